package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Propagation says whether a masked value is masked wherever else it turns up.
type Propagation uint8

const (
	// PropagateIfDistinct is for a rule without the key propagate. [Policy.Decide] makes one of the others of it.
	PropagateIfDistinct Propagation = iota
	// PropagateNever and those after it are in rising order of reach.
	PropagateNever
	// PropagateInNames is for a name that is short or an ordinary word, such as Li or Rose. It is masked
	// elsewhere only where package spelling reads it as a name.
	PropagateInNames
	PropagateAlways
)

// Decide says how far a value propagates that this rule found.
func (p *Policy) Decide(value string, basis scan.Basis) Propagation {
	switch {
	case basis.Reason == scan.BySpelling: // the name that it spells propagates already
		return PropagateNever
	case p.Propagation != PropagateIfDistinct:
		return p.Propagation
	case basis.Tier == scan.Guess:
		return PropagateNever
	case isDistinct(value) && !scan.IsCommon(strings.TrimSpace(value)):
		return PropagateAlways
	case p.IsName():
		return PropagateInNames
	}
	return PropagateNever
}

var nameCategories = strings.Fields(`PERSON NAME PERSON_NAME FULL_NAME FIRST_NAME LAST_NAME GIVEN_NAME FAMILY_NAME
	SURNAME CUSTOMER_NAME CLIENT_NAME EMPLOYEE_NAME PATIENT_NAME`)

// IsName reports whether the rule's values are people's names, which are known in their other spellings too.
func (p *Policy) IsName() bool { return slices.Contains(nameCategories, p.Category) }

var phoneCategory = regexp.MustCompile(`PHONE|(?:^|_)(?:MOBILE|LANDLINE|TEL|FAX)(?:_|$)`)

// IsPhone reports whether the rule's values are phone numbers, which are the same with or without a country code.
func (p *Policy) IsPhone() bool { return phoneCategory.MatchString(p.Category) }

// firstCJK is below every Han, kana and Hangul character that a name can have.
const firstCJK = 0x2e80

// isDistinct is false for a value that would vanish all over unrelated text,
// such as 42, paid or 林.
func isDistinct(value string) bool {
	var all, cjk, digits, letters, lower int
	for _, r := range strings.TrimSpace(value) {
		all++
		switch {
		case r >= firstCJK && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			cjk++
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLower(r):
			letters++
			lower++
		case unicode.IsLetter(r):
			letters++
		}
	}
	switch {
	case cjk >= 2:
		return true
	case cjk+letters == 0:
		return digits >= 6
	}
	return all >= 4 && lower < all
}
