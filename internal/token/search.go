package token

import (
	"iter"
	"regexp"
	"strings"
)

// All yields each token in s with its offset, altered ones too. Use it on what an LLM wrote.
func All(s string) iter.Seq2[int, Match] { return search(s, len(keywords)) }

// Exact is [All] without the tokens that are altered. Use it on text that is to be masked,
// where "redact: card: 4000007654321097" must not pass for a token.
func Exact(s string) iter.Seq2[int, Match] { return search(s, exactKeywords) }

// search looks for the first few of the keywords.
func search(s string, count int) iter.Seq2[int, Match] {
	return func(yield func(int, Match) bool) {
		var next [len(keywords)]int // where each keyword is next found, or len(s)
		for i := range next {
			next[i] = -1
		}
		floor := 0 // the end of the last token
		from := 0
		for {
			word := len(s)
			for i, keyword := range keywords[:count] {
				if next[i] < from {
					next[i] = indexFrom(s, keyword, from)
				}
				word = min(word, next[i])
			}
			if word == len(s) {
				return
			}
			start, m, ok := around(s, floor, word, count == exactKeywords)
			if !ok {
				from = word + 1
				continue
			}
			if !yield(start, m) {
				return
			}
			floor = start + m.Len
			from = floor
		}
	}
}

func indexFrom(s, word string, from int) int {
	if i := strings.Index(s[from:], word); i >= 0 {
		return from + i
	}
	return len(s)
}

// around finds the token whose keyword is at the offset word, and which starts at floor or later.
func around(s string, floor, word int, onlyExact bool) (int, Match, bool) {
	first := word
	if s[word]|0x20 == 'r' { // a tag starts at its bracket, or at the backslashes before that
		first = max(floor, word-len("u0026lt;  "))
		for limit := max(floor, first-maxBackslashes); first > limit && s[first-1] == '\\'; {
			first--
		}
	}
	for start := first; start <= word; start++ {
		previous := byte(0)
		if start > 0 {
			previous = s[start-1]
		}
		if !MayStartAfter(previous, s[start]) {
			continue
		}
		if m, status := Read(s[start:]); status == Found && start+m.Len > word && (!m.Altered || !onlyExact) {
			return start, m, true
		}
	}
	return 0, Match{}, false
}

// FirstStart returns the first offset at which a text that may go on has a token or could have
// one, or else its length. It reports whether a token is there already.
func FirstStart(s string) (offset int, found bool) {
	for i := range len(s) {
		if !MayStart(s[i]) {
			continue
		}
		if _, status := ReadPartial(s[i:]); status != Absent {
			return i, status == Found
		}
	}
	return len(s), false
}

// damaged matches the remains of a token. Any group that matches is its category.
var damaged = regexp.MustCompile(
	`(?:<|&lt;|\\u003[cC]) ?REDACT ?: ?([A-Z0-9_]{1,32}) ?[:>]` + // a bracket and a category
		`|(?i:REDACT ?: ?([A-Z0-9_]{1,32}) ?: ?[0-9a-f]{6}` + // a category and part of a hash
		`|<REDACT: ?[0-9a-f]{8}` + // a bracket and part of a hash
		`|MASK\\*_([A-Z][A-Z_\\]{0,40}?)(?:\\*_)?\d{10})` + // a compact token with much of its hash
		`|\bMASK_([A-Z][A-Z_]{2,31})\d{3,}(?:\.\.\.|…)`) // one that is cut short

// Damaged reports whether s holds the remains of a token that is no longer whole. The placeholder
// <REDACT:CATEGORY:HASH>, by which instructions to an LLM describe tokens, does not count.
func Damaged(s string) (category string, found bool) {
	if !MayHold(s) {
		return "", false
	}
	var rest strings.Builder // s with a NUL for each whole token
	done := 0
	for start, m := range All(s) {
		rest.WriteString(s[done:start] + "\x00")
		done = start + m.Len
	}
	rest.WriteString(s[done:])
	for _, m := range damaged.FindAllStringSubmatch(rest.String(), -1) {
		if category := strings.ToUpper(strings.Join(m[1:], "")); category != "CATEGORY" {
			return strings.ReplaceAll(category, `\`, ""), true
		}
	}
	return "", false
}
