package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsCredit reports whether a text is written as a source file credits a person: two or more words, each with one
// capital, that are not all ordinary. Types, constants and products are written otherwise.
func IsCredit(text string) bool {
	words := 0
	for word := range strings.FieldsSeq(text) {
		first, size := utf8.DecodeRuneInString(word)
		switch {
		case nameParticles[word], unicode.IsUpper(first) && strings.Trim(word[size:], ".") == "":
		case !unicode.IsUpper(first) || word == strings.ToUpper(word) && words == 0:
			return false
		default:
			words++
		}
	}
	return strings.Contains(text, " ") && words > 0 && !isPhrase(text)
}

// IsInLicence reports whether a range is in the licence notice of a source file, where an address is its publisher's.
func IsInLicence(text string, start, end int) bool {
	start, end = notInLicence(text, start, end)
	return start == end
}
