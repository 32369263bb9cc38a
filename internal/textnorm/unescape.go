package textnorm

import (
	"encoding/hex"
	"html"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// Unescaped returns a decoded view of each line that holds percent-encoding, backslash escapes or HTML entities,
// and of each run of base64 that holds text. Rules must still match on v itself, because a password may hold %20
// or \n and mean just that.
func (v *View) Unescaped() []View {
	s := v.Text
	views := v.appendBase64(nil, base64Layers)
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
		if strings.Contains(s[start:end], "%") { // base64 in a URL has its signs escaped
			views = folded.appendBase64(views, 1)
		}
	}
	return views
}

// Splits reports whether an offset falls inside one of the escapes that v decoded. v must come from
// from.Unescaped, and the offset is in from.
func (v *View) Splits(from *View, at int) bool {
	if v.source.source.depth() != from.depth() {
		return false
	}
	shifts := v.source.shifts
	at -= v.source.base
	i := sort.Search(len(shifts), func(i int) bool { return int(shifts[i].rawEnd) > at })
	return i < len(shifts) && int(shifts[i].rawStart) < at
}

// SpanIn maps a range of v, which must come from from.Unescaped, to that view.
func (v *View) SpanIn(from *View, start, end int) (int, int) {
	for range v.depth() - from.depth() {
		start = v.sourceStart(start)
		end = v.sourceEnd(end)
		v = v.source
	}
	return start, end
}

// depth counts the views between v and the original text.
func (v *View) depth() (depth int) {
	for ; v.source != nil; v = v.source {
		depth++
	}
	return depth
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
		return decodeBytes(rest, "%")
	case '+':
		if inQuery(s, at) {
			return " ", 1
		}
	case '&':
		return decodeEntity(rest)
	case '\\':
		// Text that was quoted twice has two backslashes to an escape.
		extra := 0
		for extra < 3 && extra+1 < len(rest) && rest[extra+1] == '\\' {
			extra++
		}
		if size := spelledColourLength(rest[extra:]); size > 0 {
			return "", extra + size
		}
		if strings.HasPrefix(rest, `\x`) {
			return decodeBytes(rest, `\x`)
		}
		if r, n := jsontape.DecodeEscape(rest[extra:]); n > 0 && r != '\\' && r != '\b' && r != '\f' {
			return string(r), extra + n
		}
	}
	return "", 0
}

// decodeEntity decodes the HTML entity that starts s, which may have been escaped twice.
func decodeEntity(s string) (string, int) {
	if strings.HasPrefix(s, "&amp;#") {
		if text, size := decodeEntity("&" + s[len("&amp;"):min(len(s), 16)]); size > 0 {
			return text, size + len("amp;")
		}
	}
	semicolon := strings.IndexByte(s[:min(len(s), 10)], ';')
	if semicolon <= 2 {
		return "", 0
	}
	text := html.UnescapeString(s[:semicolon+1])
	if utf8.RuneCountInString(text) != 1 {
		return "", 0
	}
	return text, semicolon + 1
}

// mostPercentLayers is how often a URL may have been put inside another: %40, %2540, %252540.
const mostPercentLayers = 3

// decodeBytes decodes the groups, such as %E5 or \xe5, of one character.
func decodeBytes(s, mark string) (string, int) {
	var buffer [utf8.UTFMax]byte
	raw := buffer[:0]
	at := 0
	for strings.HasPrefix(s[at:], mark) && !utf8.FullRune(raw) {
		next := at + len(mark)
		c, ok := hexByte(s, next)
		if !ok {
			break
		}
		for layer := 1; layer < mostPercentLayers && c == '%' && mark == "%"; layer++ {
			if inner, ok := hexByte(s, next+2); ok {
				c = inner
				next += 2
			}
		}
		raw = append(raw, c)
		at = next + 2
	}
	if len(raw) == 0 || !utf8.Valid(raw) || raw[0] < '\t' && mark != "%" {
		return "", 0
	}
	return string(raw), at
}

func hexByte(s string, at int) (byte, bool) {
	if at+2 > len(s) {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], []byte(s[at:at+2]))
	return decoded[0], err == nil
}

// inQuery reports whether the plus sign at s[at] is a space in a URL's query.
func inQuery(s string, at int) bool {
	word := s[max(0, at-96):at]
	word = word[strings.LastIndexAny(word, " \n\t\"")+1:]
	equals := strings.LastIndexByte(word, '=')
	return equals >= 0 && equals < len(word)-1 && strings.ContainsAny(word[:equals], "?&")
}
