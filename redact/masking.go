package redact

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
	"github.com/redactkit/redactkit/registry"
)

// Masking returns what the called tool may ask about redaction. Use it between
// BeforeCall and AfterCall. The value is also a [registry.FileMasking].
func (s *Session) Masking(call *ToolCall) (registry.Masking, error) {
	c, err := s.stateOf(call)
	if err != nil {
		return nil, err
	}
	e, err := s.withOptions(c.engine)
	if err != nil {
		return nil, err
	}
	return masking{session: s, state: c, engine: e}, nil
}

type masking struct {
	session *Session
	state   *callState
	engine  *engine
	// inPerson is set if the columns are those of a table of people, where "name" is a cue.
	inPerson bool
}

var _ registry.FileMasking = masking{}

// filter returns the one for tool results, or nil if they are not masked at all.
func (m masking) filter() *rules.Filter {
	if m.engine.rules.Passes(string(ToolResults)) {
		return nil
	}
	return new(m.engine.rules.Filters[string(ToolResults)])
}

func (m masking) Masked(ctx context.Context, column registry.Column) (bool, error) {
	policies, err := m.policies(ctx, column)
	return len(policies) > 0, err
}

func (m masking) Origin(ctx context.Context, key string, column registry.Column) error {
	if column == (registry.Column{}) {
		m.state.mu.Lock()
		defer m.state.mu.Unlock()
		m.state.call.Computed = append(m.state.call.Computed, names.Fold(key))
		return nil
	}
	policies, err := m.policies(ctx, column)
	if len(policies) == 0 {
		return err
	}
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	m.state.call.AddOrigin(key, column.Table, policies)
	return nil
}

// policies returns the field rules and the cues that mask a column.
func (m masking) policies(ctx context.Context, column registry.Column) ([]*rules.Policy, error) {
	if m.filter() == nil {
		return nil, nil
	}
	search := m.engine.rules.Scanner.Begin(ctx)
	defer search.End()
	key, err := search.Key(nil, column.Name)
	if err != nil {
		return nil, err
	}
	policies := m.cues(key)
	for _, rule := range m.fieldRules(column) {
		if !slices.Contains(policies, rule.Policy) {
			policies = append(policies, rule.Policy)
		}
	}
	return policies, nil
}

func (m masking) fieldRules(column registry.Column) []rules.ColumnRule {
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	return m.engine.rules.ForColumn(&m.state.call, m.filter(), column)
}

// cues returns the rules that mask values for standing under a key.
func (m masking) cues(key *scan.Key) []*rules.Policy {
	numbers := key.Rules()
	if m.inPerson {
		numbers = append(numbers, key.PersonRules()...)
	}
	filter := m.filter()
	var policies []*rules.Policy
	for _, number := range numbers {
		if by := m.engine.rules.Policies[number]; filter.Admits(by) {
			policies = append(policies, by)
		}
	}
	return policies
}

func (m masking) Resolve(ctx context.Context, text string) (json.RawMessage, error) {
	if m.engine.rules.Disabled {
		return nil, nil
	}
	text = strings.TrimSpace(text)
	for _, match := range token.All(text) {
		if hintLength, _ := token.ReadHint(text[match.Len:]); match.Len+hintLength != len(text) {
			return nil, safeerr.New("a filter value must be exactly one token, or hold none")
		}
		text = match.String()
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	value, err := jsontape.Parse(string(quoted))
	if err != nil {
		return nil, err
	}
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	return m.session.releaseToCall(ctx, m.state, &value, rules.Egress{Mode: rules.EgressRestore})
}
