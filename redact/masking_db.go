package redact

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
	"github.com/redactkit/redactkit/registry"
)

// These are the methods of [dbmask.Masking] and [access.Log], which document them.

var (
	_ dbmask.Masking = masking{}
	_ access.Log     = masking{}
)

func (m masking) HoldsPeople(ctx context.Context, table string, columns []string) (bool, error) {
	if m.filter() == nil {
		return false, nil
	}
	search := m.engine.rules.Scanner.Begin(ctx)
	defer search.End()
	key, err := search.Key(nil, table)
	if err != nil || key.IsPersonType() {
		return true, err
	}
	for _, column := range columns {
		key, err := search.Key(nil, column)
		if err != nil || key.Evidence {
			return true, err
		}
	}
	return false, nil
}

func (m masking) ColumnRules(ctx context.Context, column dbmask.Column) ([]dbmask.Rule, error) {
	policies, err := m.columnPolicies(ctx, column)
	var found []dbmask.Rule
	for _, by := range policies {
		found = append(found, dbmask.Rule{ID: by.Rule, Category: by.Category, IsCue: !by.IsField})
	}
	return found, err
}

func (m masking) columnPolicies(ctx context.Context, column dbmask.Column) ([]*rules.Policy, error) {
	if m.filter() == nil {
		return nil, nil
	}
	var policies []*rules.Policy
	if !column.NoCues && !column.Exempt {
		key, err := m.columnKey(ctx, column)
		if err != nil {
			return nil, err
		}
		m.inPerson = column.OfPeople
		policies = m.cues(key)
	}
	// A db_field rule names a place as table.column.key.
	path := append([]string{column.Name}, column.Path...)
	stored := registry.Column{Source: registry.DB, Table: column.Table, Name: strings.Join(path, ".")}
	for _, rule := range m.fieldRules(stored) {
		if rule.ByName || !column.Exempt && len(column.Path) == 0 {
			policies = append(policies, rule.Policy)
		}
	}
	if len(column.Path) > 0 && !column.Exempt {
		for i, key := range path {
			path[i] = names.Fold(key)
		}
		m.state.mu.Lock()
		defer m.state.mu.Unlock()
		policies = append(policies, m.engine.rules.ForPlace(&m.state.call, m.filter(), stored, path)...)
	}
	return policies, nil
}

// columnKey judges a column's name under its table's, so that customers.name is a customer's name.
func (m masking) columnKey(ctx context.Context, column dbmask.Column) (*scan.Key, error) {
	search := m.engine.rules.Scanner.Begin(ctx)
	defer search.End()
	var key *scan.Key
	table, err := search.Key(nil, column.Table[strings.LastIndexByte(column.Table, '.')+1:])
	if err != nil {
		return nil, err
	}
	if !table.IsCue() { // not every column of a table called addresses or passwords is one
		key = table
	}
	for _, name := range append([]string{column.Name}, column.Path...) {
		key, err = search.Key(key, name)
		if err != nil {
			return nil, err
		}
	}
	return key, nil
}

func (m masking) Fields() []dbmask.Field {
	var fields []dbmask.Field
	add := func(field dbmask.Field) {
		isSame := func(other dbmask.Field) bool {
			return other.Rule == field.Rule && slices.Equal(other.Names, field.Names)
		}
		if len(field.Names) > 1 && !slices.ContainsFunc(fields, isSame) {
			fields = append(fields, field)
		}
	}
	for _, b := range m.engine.rules.Bindings {
		if b.Name != registry.DB {
			continue
		}
		for _, column := range b.Columns {
			name := "*"
			if column.Keys != nil {
				name = column.Keys[0]
			}
			add(dbmask.Field{Rule: column.Policy.Rule, Names: strings.Split(column.Table+"."+name, ".")})
		}
	}
	for _, r := range m.engine.rules.Paths {
		for _, path := range r.Paths {
			field := dbmask.Field{Rule: r.Policy.Rule, Names: path.Keys(), IsJSONPath: true}
			isOurs := r.Tool == "db_select" || r.Tool == "" && r.Args["source"] != ""
			if table := r.Args["table"]; isOurs && table != "" && len(field.Names) > 1 && field.Names[0] == "rows" {
				field.Names = append(strings.Split(names.FoldTable(table), "."), field.Names[1:]...)
				field.IsJSONPath = false
			}
			add(field)
		}
	}
	return fields
}

// declaredTable stands for the table of every declared key, so that a result is walked once.
const declaredTable = "result"

func (m masking) DeclareKey(ctx context.Context, key dbmask.Key) error {
	declared := rules.ResultKey{CueName: key.CueName, Exempt: key.Exempt}
	var whole []*rules.Policy
	for _, mask := range key.Masks {
		policies, err := m.maskPolicies(ctx, mask)
		if err != nil {
			return err
		}
		if len(mask.Path) == 0 {
			whole = append(whole, policies...)
		} else {
			declared.Places = append(declared.Places, rules.Place{Path: mask.Path, Policies: policies})
		}
	}
	m.state.mu.Lock()
	defer m.state.mu.Unlock()
	if len(whole) > 0 {
		m.state.call.AddOrigin(key.Name, declaredTable, whole)
		declared.IsMasked = true
	}
	if m.state.call.Keys == nil {
		m.state.call.Keys = map[string]rules.ResultKey{}
	}
	m.state.call.Keys[key.Name] = declared
	return nil
}

// maskPolicies returns those of all a mask's columns. The action partial shows a value's last
// characters, which may be another column's, so it holds only if every column has it.
func (m masking) maskPolicies(ctx context.Context, mask dbmask.Mask) ([]*rules.Policy, error) {
	isPartial := func(by *rules.Policy) bool { return by.Action == rules.ActionPartial }
	var all []*rules.Policy
	allArePartial := true
	for _, column := range mask.Columns {
		policies, err := m.columnPolicies(ctx, column)
		if err != nil {
			return nil, err
		}
		allArePartial = allArePartial && slices.ContainsFunc(policies, isPartial)
		for _, by := range policies {
			if !slices.Contains(all, by) {
				all = append(all, by)
			}
		}
	}
	for i, by := range all {
		if isPartial(by) && !allArePartial {
			label := *by
			label.Action = rules.ActionLabel
			all[i] = &label
		}
	}
	return all, nil
}

func (m masking) LogAccess(_ context.Context, entry access.Entry) error {
	return m.session.record(time.Now(), audit.Line{
		Event: audit.EventAccess, Agent: entry.Agent, Tool: m.state.call.Name, Outcome: entry.Outcome,
		Source: entry.Source, Tables: entry.Tables, File: entry.File, RowCount: &entry.Rows,
	})
}
