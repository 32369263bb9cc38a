package rules

import "slices"

// Copy returns a Set to which rules can be added without changing s.
func (s *Set) Copy() *Set {
	other := *s
	other.Policies = slices.Clip(s.Policies)
	other.Paths = slices.Clip(s.Paths)
	other.Bindings = slices.Clip(s.Bindings)
	other.NER = slices.Clip(s.NER)
	other.Declared = slices.Clip(s.Declared)
	return &other
}
