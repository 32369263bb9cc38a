package spelling

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/textnorm"
)

const (
	// shortestInside is the length, in bytes, below which a value is inside others by chance.
	shortestInside = 6
	// phoneDigits is how many digits end a phone number, with or without its country's code.
	phoneDigits = 9
)

// A Value is something of a person's that is to be erased, however it was written.
type Value struct {
	words []string
	// joined is its letters and digits, in lower case.
	joined string
	// inside matches it as whole words of a longer text. It is nil for a short value.
	inside *regexp.Regexp
	isName func(text string) bool
}

// NewValue reports false for a text with no letter or digit, or one that is not UTF-8.
func NewValue(text string) (*Value, bool) {
	v := &Value{words: wordsOf(textnorm.String(text)), isName: Of(text)}
	v.joined = strings.Join(v.words, "")
	if v.joined == "" || !utf8.ValidString(text) {
		return nil, false
	}
	if len(v.joined) < shortestInside {
		return v, true
	}
	before := `(?:^|[^a-z0-9])`
	after := `(?:$|[^a-z0-9])`
	if strings.Contains(text, "@") { // another's address may begin or end as this one does
		before = `(?:^|[^a-z0-9._+-])`
		after = `\.?(?:$|[^a-z0-9._-])`
	}
	// It fails only for a value far longer than any of a person's, which must then be whole.
	v.inside, _ = regexp.Compile(`(?i)` + before + strings.Join(v.words, `[^\pL\pN]*`) + after)
	return v, true
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// IsIn reports whether a stored text is the value, or holds it. If the text was
// stored as a name, another spelling or one part of the value counts too.
func (v *Value) IsIn(text string, isName, isPhone bool) bool {
	view := textnorm.Of(text)
	readings := append(view.Unescaped(), view)
	return slices.ContainsFunc(readings, func(reading textnorm.View) bool {
		joined := strings.Join(wordsOf(reading.Text), "")
		switch {
		case joined == v.joined:
			return true
		case isName && (slices.Contains(v.words, joined) || v.isName(reading.Text)):
			return true
		case isPhone && len(v.joined) >= phoneDigits && strings.HasSuffix(joined, v.joined[len(v.joined)-phoneDigits:]):
			return true
		}
		return v.inside != nil && strings.Contains(joined, v.joined) && v.inside.MatchString(reading.Text)
	})
}
