package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/names"
)

// LooseName returns a form that two names share if any engine could take them for one.
func LooseName(name string) string {
	if IsWord(name) && utf8.RuneCountInString(name) == len(name) {
		return strings.ToLower(name)
	}
	withoutAccents := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKD.String(name))
	return names.Fold(withoutAccents)
}

// EqualASCIIFold reports whether two names differ at most in the case of A to Z, which every engine ignores.
func EqualASCIIFold(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if a[i] != b[i] && (!isLetter(a[i]) || a[i]|0x20 != b[i]|0x20) {
			return false
		}
	}
	return true
}

// IsWord reports whether a name has no character that needs quotes.
func IsWord(name string) bool {
	for i := range len(name) {
		if !isWordByte(name[i]) {
			return false
		}
	}
	return name != ""
}
