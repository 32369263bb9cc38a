// Package rules holds a compiled rule set, and the terms in which packages find,
// ledger and restore speak of values. Package redact compiles a Config into a
// [Set]; nothing here reads a document or stores a value.
package rules

import (
	"slices"
	"time"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/scan"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

// A Set is one compiled config. It never changes, so a call that holds one is
// unaffected by reloads.
type Set struct {
	// Disabled passes everything through.
	Disabled bool

	// Declared has every rule, in the order of their ids.
	Declared []Declared
	// Scanner runs the regex, keyword and identity rules. Policies is indexed by
	// its rule numbers.
	Scanner  *scan.Scanner
	Policies []*Policy
	// People finds the names of the identity rules in their other spellings.
	People spelling.Index[*Policy]
	// Paths are the json_path rules, and Bindings hold the db_field rules.
	Paths    []*PathRule
	Bindings []*Binding
	NER      []*NERRule
	// BuiltInNER are the builtin_ner rules. NameThreshold is the probability that they ask of a name.
	BuiltInNER    []*NERRule
	NameThreshold float64

	// HasStable is set if some rule is cross_session_stable.
	HasStable bool
	// HasCustomPolicy is set if some rule does more than make a token for the owner.
	HasCustomPolicy bool

	// TokenStyle is how new tokens are spelt.
	TokenStyle token.Style
	// Labels gives categories their display names.
	Labels map[string]string
	// Filters is keyed by the names in [redaction.sources].
	Filters map[string]Filter
	// Egress is keyed by a tool's name, or by a prefix that ends in a star.
	Egress map[string]Egress
	Allow  AllowList
	// BinaryTools are the tools whose binary content passes uninspected.
	BinaryTools []string
	Limits      Limits
}

// Declared is a rule, with the profile that declares it or "" for the config itself.
type Declared struct {
	Policy  *Policy
	Profile string
}

// Limits say how many values a session keeps, and for how long.
type Limits struct {
	// TTL is how long a value stays restorable, or 0 for ever.
	TTL time.Duration
	// AfterExpiry is how long after that its token is still known to have expired.
	AfterExpiry time.Duration
	MaxValues   int
}

// Passes reports whether a source's text goes through untouched.
func (s *Set) Passes(source string) bool { return s.Disabled || s.Filters[source].Off }

// AllowsBinary reports whether a tool's binary content passes uninspected.
func (s *Set) AllowsBinary(tool string) bool {
	return slices.ContainsFunc(s.BinaryTools, func(pattern string) bool { return names.Glob(pattern, tool) })
}

// A Filter says which rules apply to the text of one source. The zero Filter
// admits them all.
type Filter struct {
	// Off passes the text through.
	Off bool
	// SystemPromptOnly admits only the rules with apply_to_system_prompt.
	SystemPromptOnly bool
	// Only, if not empty, lists the categories to mask. Exclude lists those to leave.
	Only, Exclude []string
}

// Admits reports whether a rule applies.
func (f *Filter) Admits(by *Policy) bool {
	return (!f.SystemPromptOnly || by.InSystemPrompt) && f.AdmitsCategory(by.Category)
}

// AdmitsCategory reports whether values of a category are masked.
func (f *Filter) AdmitsCategory(category string) bool {
	if slices.Contains(f.Exclude, category) {
		return false
	}
	return len(f.Only) == 0 || slices.Contains(f.Only, category)
}
