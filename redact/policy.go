package redact

import (
	"slices"
	"strings"
	"unicode"
)

// AdminScope lets its holder have any value back.
const AdminScope = "RedactionAdmin"

// A policy is what a rule does with the values it finds.
type policy struct {
	rule, category string
	priority       int
	scope          scope
	action         action
	spread         spreadMode
	stable         bool
	inSystemPrompt bool
	field          bool   // from a json_path or db_field rule
	revision       string // of the model, for a ner rule
}

// outranks says whose category an overlap takes. Field rules run first, so
// theirs stands whatever the priority of a pattern inside the field.
func (p *policy) outranks(other *policy) bool {
	switch {
	case p.field != other.field:
		return p.field
	case p.priority != other.priority:
		return p.priority > other.priority
	}
	return p.rule < other.rule
}

// Actions are in rising order of what they withhold from the owner.
type action uint8

const (
	actionToken action = iota
	actionPartial
	actionLabel
	actionBlock
)

var actionNames = [...]string{"token", "partial", "label", "block"}

type spreadMode uint8

const (
	spreadIfDistinct spreadMode = iota
	spreadAlways
	spreadNever
)

// spreads reports whether a value is masked wherever else it turns up.
func (p *policy) spreads(value string) bool {
	return p.spread == spreadAlways || p.spread == spreadIfDistinct && isDistinct(value)
}

// isDistinct leaves out what would vanish all over unrelated text: 42, paid, 林.
func isDistinct(value string) bool {
	var all, cjk, digits, letters, lower int
	for _, r := range strings.TrimSpace(value) {
		all++
		switch {
		case r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			cjk++
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLower(r):
			letters, lower = letters+1, lower+1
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

// A scope is everything that a recipient must be and hold. Since any_scope
// names just one, every combination of scopes is a conjunction.
type scope struct {
	owner bool
	names string // sorted, with commas between
}

func newScope(owner bool, names []string) scope {
	return scope{owner, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")}
}

func (s scope) list() []string {
	return strings.FieldsFunc(s.names, func(r rune) bool { return r == ',' })
}

func (s scope) and(other scope) scope {
	if s == other {
		return s
	}
	return newScope(s.owner || other.owner, append(s.list(), other.list()...))
}

func (s scope) admits(isOwner bool, held []string) bool {
	if slices.Contains(held, AdminScope) {
		return true
	}
	return (isOwner || !s.owner) && !slices.ContainsFunc(s.list(), func(name string) bool { return !slices.Contains(held, name) })
}

// String is the audit log's spelling.
func (s scope) String() string {
	var parts []string
	if s.owner {
		parts = append(parts, "owner")
	}
	if strings.Contains(s.names, ",") {
		parts = append(parts, "all:"+s.names)
	} else if s.names != "" {
		parts = append(parts, "any:"+s.names)
	}
	return strings.Join(parts, "+")
}
