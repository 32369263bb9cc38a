package redact

import (
	"context"
	"slices"

	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/redact/internal/learnt"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

var _ dbmask.Learner = masking{}

// Learn implements [dbmask.Learner].
func (m masking) Learn() dbmask.Lesson { return lesson{m, learnt.NewBuilder()} }

// A lesson is a [dbmask.Lesson] for the owner of a masking's session.
type lesson struct {
	masking masking
	builder *learnt.Builder
}

func (l lesson) Table(ctx context.Context, keys []dbmask.Key) (func(row []string), error) {
	columns := make([]learnt.Column, len(keys))
	for i, key := range keys {
		policies, err := l.masking.maskPolicies(ctx, key.Masks[0])
		if err != nil {
			return nil, err
		}
		isName := slices.ContainsFunc(policies, (*rules.Policy).IsName)
		columns[i], err = l.builder.Column(key.CueName, combined(policies), isName)
		if err != nil {
			return nil, err
		}
	}
	return func(row []string) { l.builder.AddRow(columns, row) }, nil
}

// combined returns the policy that outranks the others, with all their scopes and the strictest action.
func combined(policies []*rules.Policy) *rules.Policy {
	winner := policies[0]
	for _, by := range policies {
		if by.Outranks(winner) {
			winner = by
		}
	}
	all := *winner
	for _, by := range policies {
		all.Scope = all.Scope.And(by.Scope)
		all.Action = max(all.Action, by.Action)
	}
	return &all
}

func (l lesson) Store(ctx context.Context, name string) (int, error) {
	s := l.masking.session
	return s.manager.store.Learn(ctx, s.Owner(), name, l.builder)
}
