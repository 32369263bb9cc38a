package field

import (
	"slices"
	"strings"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// A byteSet answers in one load whether it has a byte.
type byteSet [256]bool

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var identifierBytes = newByteSet(alphanumerics + "_")

func newByteSet(members string) *byteSet {
	var set byteSet
	for _, c := range []byte(members) {
		set[c] = true
	}
	return &set
}

// skip returns the first offset from at whose byte is not in the set.
func (set *byteSet) skip(text string, at int) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}

// find returns the first offset from at whose byte is in the set, or the text's length.
func (set *byteSet) find(text string, at int) int {
	for at < len(text) && !set[text[at]] {
		at++
	}
	return at
}

// byteAt returns 0 outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func skipBlanks(text string, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// indexFrom returns the offset of the next c, or the text's length.
func indexFrom(text string, at int, c byte) int {
	if n := strings.IndexByte(text[at:], c); n >= 0 {
		return at + n
	}
	return len(text)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func countDigits(s string) (n int) {
	for i := range len(s) {
		if isDigit(s[i]) {
			n++
		}
	}
	return n
}

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func isASCII(c byte) bool { return c < 0x80 }
func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// lineStart returns the start of the line that holds an offset, looking back no further than limit bytes.
func lineStart(text string, at, limit int) int {
	from := max(at-limit, 0)
	return from + strings.LastIndexByte(text[from:at], '\n') + 1
}

// trimmed returns a range without the white space at its ends.
func trimmed(text string, start, end int) (int, int) {
	for start < end && text[start] <= ' ' {
		start++
	}
	for end > start && text[end-1] <= ' ' {
		end--
	}
	return start, end
}

// hasPrefixFold is [strings.HasPrefix] in any case.
func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
