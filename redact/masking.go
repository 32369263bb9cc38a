package redact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/registry"
)

// Masking returns what the called tool may ask about redaction. Use it between
// BeforeCall and AfterCall.
func (s *Session) Masking(call *ToolCall) (registry.Masking, error) {
	c, err := s.pin(call)
	if err != nil {
		return nil, err
	}
	return masking{s, c}, nil
}

type masking struct {
	session *Session
	call    *callState
}

func (m masking) Masked(ctx context.Context, col registry.Column) (bool, error) {
	policies, err := m.policies(ctx, col)
	return len(policies) > 0, err
}

func (m masking) Origin(ctx context.Context, key string, col registry.Column) error {
	if col == (registry.Column{}) {
		m.call.mu.Lock()
		defer m.call.mu.Unlock()
		m.call.computed = append(m.call.computed, names.Fold(key))
		return nil
	}
	policies, err := m.policies(ctx, col)
	if len(policies) == 0 {
		return err
	}
	rows, _ := jsonpath.Parse("$.rows[*]", names.Fold)
	b := &columnRules{Source: registry.Source{Tools: []string{m.call.name}, Table: col.Table}, records: []jsonpath.Path{rows}}
	for _, p := range policies {
		b.columns = append(b.columns, column{p, names.FoldTable(col.Table), []string{names.Fold(key)}})
	}
	m.call.mu.Lock()
	defer m.call.mu.Unlock()
	m.call.aliased = append(m.call.aliased, b)
	return nil
}

// policies returns the rules that mask a column. Field rules are asked by
// running them on a made-up result, so the answer cannot differ from what they do.
func (m masking) policies(ctx context.Context, col registry.Column) (found []*policy, err error) {
	e := m.call.engine
	if e.passes(ToolResults) {
		return nil, nil
	}
	probe, _ := json.Marshal(map[string]any{"table": col.Table, "rows": []any{map[string]string{col.Name: "\x7f"}}})
	for _, call := range m.callsFor(col) {
		p, err := e.find(ctx, input{text: string(probe), isJSON: true, source: ToolResults, call: call, failed: true})
		if err != nil {
			return nil, err
		}
		for _, mark := range p.top.marks {
			if p.top.Src[mark.start:mark.end] == "\x7f" && !slices.Contains(found, mark.policy) {
				found = append(found, mark.policy)
			}
		}
	}
	search := e.scanner.Begin(ctx)
	defer search.End()
	key, err := search.Key(nil, col.Name)
	if err != nil {
		return nil, err
	}
	filter := pass{mode: e.sources[ToolResults]}
	for _, rule := range key.Rules() {
		if filter.admits(e.policies[rule]) {
			found = append(found, e.policies[rule])
		}
	}
	return found, nil
}

// callsFor returns this call, and one to each tool of the column's source, all
// as if they asked for the column's table.
func (m masking) callsFor(col registry.Column) (calls []*callState) {
	like := func(name, tool, tableArg string) {
		args := map[string]json.RawMessage{}
		m.call.mu.Lock()
		_ = json.Unmarshal([]byte(m.call.args[0].Src), &args) // anything but an object has no arguments to keep
		m.call.mu.Unlock()
		if args == nil {
			args = map[string]json.RawMessage{}
		}
		args[cmp.Or(tableArg, "table")], _ = json.Marshal(col.Table)
		encoded, _ := json.Marshal(args)
		c := &callState{name: name, tool: tool}
		if c.readArgs(encoded) == nil {
			calls = append(calls, c)
		}
	}
	like(m.call.name, m.call.tool, "")
	bindings := registry.BuiltIn(col.Source)
	for _, b := range m.call.engine.columns {
		if b.name == col.Source && bindings == nil {
			bindings = []registry.Source{b.Source}
		}
	}
	for _, b := range bindings {
		for _, tool := range b.Tools {
			tool = strings.TrimSuffix(tool, "*")
			like(tool, tool, b.TableArg)
		}
	}
	return calls
}

func (m masking) Resolve(ctx context.Context, text string) (json.RawMessage, error) {
	if m.call.engine.disabled {
		return nil, nil
	}
	text = strings.TrimSpace(text)
	for _, found := range token.All(text) {
		if found.Len != len(text) {
			return nil, errors.New("a filter value must be exactly one token, or hold none")
		}
		text = found.String()
	}
	quoted, _ := json.Marshal(text)
	m.call.mu.Lock()
	defer m.call.mu.Unlock()
	return m.session.release(ctx, m.call, string(quoted), Egress{RestoreArgs: egressRestore})
}
