package redact

// An ActiveRule is a rule that is in force.
type ActiveRule struct {
	ID string
	// Profile is the one that declares the rule, or "" for [Config.Rules].
	Profile  string
	Category string
}

// ActiveRules lists by id the rules that now mask the text of a source. It leaves out those that are
// switched off, replaced by a later rule with their id, or excluded by [Config.Sources]. If the list
// is empty, no rule looks at that source's text.
func (m *Manager) ActiveRules(source Source) ([]ActiveRule, error) {
	e, err := m.engine()
	if err != nil || e.rules.Passes(string(source)) {
		return nil, err
	}
	filter := e.rules.Filters[string(source)]
	var active []ActiveRule
	for _, rule := range e.rules.Declared {
		if filter.Admits(rule.Policy) {
			active = append(active, ActiveRule{ID: rule.Policy.Rule, Profile: rule.Profile, Category: rule.Policy.Category})
		}
	}
	return active, nil
}
