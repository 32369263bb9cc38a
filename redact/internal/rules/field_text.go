package rules

import "slices"

// KeysAnywhere returns the keys that the rule masks wherever they stand, and so in notations other than JSON too.
func (r *PathRule) KeysAnywhere() []string {
	var keys []string
	for _, path := range r.Paths {
		// Only JSON can meet a match_result.
		if key, ok := path.KeyAnywhere(); ok && len(r.Result) == 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

// PathRuleApplies reports whether the json_path rule with a policy is for the result of a call, which may be nil.
func (s *Set) PathRuleApplies(by *Policy, call *Call) bool {
	return slices.ContainsFunc(s.Paths, func(r *PathRule) bool { return r.Policy == by && call.meets(r) })
}
