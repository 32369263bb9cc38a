package names

import (
	"cmp"
	"strings"
	"unicode"
)

// FoldLabel is [Fold] for a file's header, which people type. It spells alike "First Name *", "first_name" and
// "firstname (required)".
func FoldLabel(label string) string {
	label = Fold(label)
	if open := strings.IndexAny(label, "([【"); open > 0 {
		label = label[:open]
	}
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, label), label)
}
