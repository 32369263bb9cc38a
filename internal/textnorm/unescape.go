package textnorm

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// Unescaped returns a decoded view of each line that holds percent-encoding, backslash escapes or HTML entities.
// Rules must still match on v itself, because a password may hold %20 or \n and mean just that.
func (v *View) Unescaped() []View {
	s := v.Text
	var views []View
	// next remembers where each kind of escape is next found, so that the text is searched once for each.
	const escapeStarts = `%\&+`
	var next [len(escapeStarts)]int
	for i := range next {
		next[i] = -1
	}
	nextEscape := func(from int) int {
		first := len(s)
		for i := range next {
			if next[i] < from {
				next[i] = findEscape(s, from, escapeStarts[i])
			}
			first = min(first, next[i])
		}
		return first
	}
	for at := nextEscape(0); at < len(s); {
		start := strings.LastIndexByte(s[:at], '\n') + 1
		end := lineEnd(s, at)
		b := builder{src: s[start:end]}
		for at < end {
			text, size := decodeEscape(s, at)
			b.put(at-start, at-start+size, text)
			at = nextEscape(at + size)
		}
		decoded := b.view()
		decoded.base = start
		decoded.source = new(*v) // a copy, so that v can stay on the stack
		folded := Of(decoded.Text)
		folded.source = &decoded
		views = append(views, folded)
	}
	return views
}

// Splits reports whether an offset falls inside one of the escapes that v decoded. v must come from
// [View.Unescaped], and the offset is in the view that it came from.
func (v *View) Splits(at int) bool {
	shifts := v.source.shifts
	at -= v.source.base
	i := sort.Search(len(shifts), func(i int) bool { return int(shifts[i].rawEnd) > at })
	return i < len(shifts) && int(shifts[i].rawStart) < at
}

// FirstSpan maps a range of v, which must come from [View.Unescaped], to the view that it came from.
func (v *View) FirstSpan(start, end int) (int, int) {
	return v.source.sourceStart(v.sourceStart(start)), v.source.sourceEnd(v.sourceEnd(end))
}

func lineEnd(s string, at int) int {
	if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(s)
}

// findEscape returns the offset of the next valid escape that begins with c, or len(s).
func findEscape(s string, at int, c byte) int {
	for {
		n := strings.IndexByte(s[at:], c)
		if n < 0 {
			return len(s)
		}
		if _, size := decodeEscape(s, at+n); size > 0 {
			return at + n
		}
		at += n + 1
	}
}

// decodeEscape returns the character that the escape at s[at] stands for. The size is 0 if there is no valid escape.
func decodeEscape(s string, at int) (text string, size int) {
	switch rest := s[at:]; rest[0] {
	case '%':
		return decodePercent(rest)
	case '+':
		if inQuery(s, at) {
			return " ", 1
		}
	case '&':
		if semi := strings.IndexByte(rest[:min(len(rest), 10)], ';'); semi > 2 {
			if text := html.UnescapeString(rest[:semi+1]); utf8.RuneCountInString(text) == 1 {
				return text, semi + 1
			}
		}
	case '\\':
		// Text that was quoted twice has two backslashes to an escape.
		extra := 0
		for extra < 3 && extra+1 < len(rest) && rest[extra+1] == '\\' {
			extra++
		}
		if r, n := jsontape.DecodeEscape(rest[extra:]); n > 0 && r != '\\' && r != '\b' && r != '\f' {
			return string(r), extra + n
		}
	}
	return "", 0
}

// decodePercent decodes the %XX groups of one character.
func decodePercent(s string) (string, int) {
	var raw []byte
	for at := 0; at+3 <= len(s) && s[at] == '%' && !utf8.FullRune(raw); at += 3 {
		n, err := strconv.ParseUint(s[at+1:at+3], 16, 8)
		if err != nil {
			break
		}
		raw = append(raw, byte(n))
	}
	if len(raw) == 0 || !utf8.Valid(raw) {
		return "", 0
	}
	return string(raw), 3 * len(raw)
}

// inQuery reports whether the plus sign at s[at] is a space in a URL's query.
func inQuery(s string, at int) bool {
	word := s[max(0, at-96):at]
	word = word[strings.LastIndexAny(word, " \n\t\"")+1:]
	equals := strings.LastIndexByte(word, '=')
	return equals >= 0 && equals < len(word)-1 && strings.ContainsAny(word[:equals], "?&")
}
