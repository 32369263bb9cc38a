package redact

import (
	"context"
	"errors"
	"slices"

	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/registry"
)

// These are the methods of [registry.FileMasking] by which a document's reader passes on what the layout says.

func (m masking) RulesFor(ctx context.Context, column registry.Column) ([]registry.Rule, error) {
	policies, err := m.policies(ctx, column)
	var found []registry.Rule
	for _, by := range policies {
		found = append(found, by)
	}
	return found, err
}

// textRedaction starts on a text that will be part of the call's result.
func (m masking) textRedaction(text string) *redaction {
	r := m.session.From(ToolResults).newRedaction(m.engine, text, false)
	r.agent = m.state.agent
	return r
}

func (m masking) Find(ctx context.Context, text string) ([]registry.Finding, error) {
	edits, err := m.textRedaction(text).preview(ctx)
	if err != nil {
		return nil, err
	}
	var found []registry.Finding
	for _, e := range edits {
		if e.By != nil {
			found = append(found, registry.Finding{Start: int(e.Start), End: int(e.End), Rule: e.By, Category: e.By.Category})
		}
	}
	return found, nil
}

func (m masking) Mask(ctx context.Context, text string, also []registry.Finding) ([]registry.Edit, error) {
	r := m.textRedaction(text)
	r.onlyEdits = true
	for _, f := range also {
		if f.Start < 0 || f.End < f.Start || f.End > len(text) {
			return nil, errors.New("a range to be masked lies outside the text")
		}
		by, err := m.policyOf(f)
		if err != nil {
			return nil, err
		}
		if by != nil {
			r.input.Claims = append(r.input.Claims, find.Claim{Start: f.Start, End: f.End, By: by})
		}
	}
	if _, err := r.run(ctx); err != nil {
		return nil, err
	}
	edits := make([]registry.Edit, len(r.edits))
	for i, e := range r.edits {
		edits[i] = registry.Edit{Start: int(e.Start), End: int(e.End), Text: e.Text}
		if e.By != nil {
			edits[i].Category = e.By.Category
		}
	}
	return edits, nil
}

// policyOf returns nil for a finding whose category no rule has.
func (m masking) policyOf(f registry.Finding) (*rules.Policy, error) {
	by, ok := f.Rule.(*rules.Policy)
	if !ok && f.Rule != nil {
		return nil, errors.New("a range to be masked has a rule from another Masking")
	}
	if by == nil {
		policies := m.engine.rules.Policies
		i := slices.IndexFunc(policies, func(p *rules.Policy) bool { return p.Category == f.Category })
		if i < 0 {
			return nil, nil
		}
		by = policies[i]
	}
	if !f.IsGuess {
		return by, nil
	}
	guess := *by
	guess.Propagation = rules.PropagateNever
	return &guess, nil
}
