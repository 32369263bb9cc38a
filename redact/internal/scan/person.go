package scan

// PersonRules returns the rules that mask values under this key only in a person's record.
func (k *Key) PersonRules() []int {
	if !k.NeedsPerson() {
		return nil
	}
	var rules []int
	for _, c := range k.personCues {
		rules = append(rules, c.rule)
	}
	return rules
}
