package rules

import (
	"slices"
	"strings"
)

// AdminScope lets its holder have any value back.
const AdminScope = "RedactionAdmin"

// A Scope is everything that a recipient must be and hold to have a value back.
// Since any_scope names just one, every combination of scopes is a conjunction.
type Scope struct {
	// Owner requires the recipient to be the session's owner.
	Owner bool
	// Names are the scopes to hold: sorted, with commas between.
	Names string
}

// OwnerOnly is the scope of a rule that sets none.
var OwnerOnly = Scope{Owner: true}

// NewScope returns the scope that requires all the names.
func NewScope(owner bool, names []string) Scope {
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	return Scope{Owner: owner, Names: strings.Join(sorted, ",")}
}

// List returns the names.
func (s Scope) List() []string {
	return strings.FieldsFunc(s.Names, func(r rune) bool { return r == ',' })
}

// And returns the scope that requires both.
func (s Scope) And(other Scope) Scope {
	if s == other {
		return s
	}
	return NewScope(s.Owner || other.Owner, append(s.List(), other.List()...))
}

// Admits reports whether a recipient who holds some scopes may have the value.
func (s Scope) Admits(isOwner bool, held []string) bool {
	if slices.Contains(held, AdminScope) {
		return true
	}
	if s.Owner && !isOwner {
		return false
	}
	for _, name := range s.List() {
		if !slices.Contains(held, name) {
			return false
		}
	}
	return true
}

// String returns the audit log's spelling, such as "owner+any:FinanceRead".
func (s Scope) String() string {
	var parts []string
	if s.Owner {
		parts = append(parts, "owner")
	}
	switch {
	case strings.Contains(s.Names, ","):
		parts = append(parts, "all:"+s.Names)
	case s.Names != "":
		parts = append(parts, "any:"+s.Names)
	}
	return strings.Join(parts, "+")
}
