package redact

import (
	"cmp"
	"context"
	"slices"
)

// A KnownValue is a value that a session masks wherever it turns up, and not only where a rule finds it.
type KnownValue struct {
	// Token gives the value back through [Session.Restore].
	Token    string `json:"token"`
	Category string `json:"category"`
	// RuleID is the rule that found the value first.
	RuleID string `json:"rule_id"`
}

// KnownValues lists what the session masks everywhere, by category and then by rule. Look here for the cause
// when an ordinary word has become a token. To release one, add it to [Config.Allow].
func (s *Session) KnownValues(ctx context.Context) ([]KnownValue, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	txn, err := s.lock(ctx, e)
	if err != nil {
		return nil, err
	}
	defer txn.End()
	values, err := txn.Spreading()
	if err != nil {
		return nil, err
	}
	known := []KnownValue{}
	for _, value := range values {
		by := value.Policy
		known = append(known, KnownValue{Token: value.Token().Spell(e.rules.TokenStyle), Category: by.Category, RuleID: by.Rule})
	}
	slices.SortFunc(known, func(a, b KnownValue) int {
		return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.RuleID, b.RuleID), cmp.Compare(a.Token, b.Token))
	})
	return known, nil
}
