package rules

import (
	"strings"
	"unicode"
)

// A Policy is what a rule does with the values that it finds.
type Policy struct {
	Rule, Category string
	Priority       int
	Scope          Scope
	Action         Action
	Propagation    Propagation
	// Stable gives a value one token in all of an owner's sessions.
	Stable         bool
	InSystemPrompt bool
	// IsField is set for a json_path or db_field rule.
	IsField bool
	// Revision names the detector's model, if a detector found the value.
	Revision string
}

// Outranks reports whether p gives its category to a value that both rules find.
// A field rule wins whatever the priority of a pattern inside the field.
func (p *Policy) Outranks(other *Policy) bool {
	switch {
	case p.IsField != other.IsField:
		return p.IsField
	case p.Priority != other.Priority:
		return p.Priority > other.Priority
	}
	return p.Rule < other.Rule
}

// An Action is what a value is replaced with.
type Action uint8

// The actions, in rising order of what they withhold from the owner.
const (
	ActionToken Action = iota
	ActionPartial
	ActionLabel
	ActionBlock
)

// ActionNames has the config's word for each Action.
var ActionNames = [...]string{"token", "partial", "label", "block"}

// Propagation says whether a masked value is masked wherever else it turns up.
type Propagation uint8

// The values of a rule's propagate key: unset, true and false.
const (
	PropagateIfDistinct Propagation = iota
	PropagateAlways
	PropagateNever
)

// Propagates reports whether a value that this rule found is masked everywhere.
func (p *Policy) Propagates(value string) bool {
	return p.Propagation == PropagateAlways || p.Propagation == PropagateIfDistinct && isDistinct(value)
}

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
