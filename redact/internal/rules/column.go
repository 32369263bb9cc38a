package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/registry"
)

// A ColumnRule is a field rule that masks a column.
type ColumnRule struct {
	Policy *Policy
	// ByName is false if the rule masks the table's columns whatever they are called.
	ByName bool
}

// ForColumn returns the field rules that would mask a column if this call, or any
// tool of the column's source, returned its table as {"table": …, "rows": […]}.
// It selects them with [Set.FieldRulesFor], as the masking of a result does.
func (s *Set) ForColumn(call *Call, filter *Filter, column registry.Column) []ColumnRule {
	name := names.Fold(column.Name)
	tablesIn := func(b *Binding) []string {
		table, ok := b.TableName(column.Table)
		if !ok || b.TableResult != "/table" {
			return nil
		}
		return []string{table}
	}
	var found []ColumnRule
	add := func(rule ColumnRule) {
		if !slices.Contains(found, rule) {
			found = append(found, rule)
		}
	}
	for _, asking := range s.callsFor(call, column) {
		selected := s.FieldRulesFor(asking, filter, tablesIn)
		for _, r := range selected.Paths {
			if masks, byName := r.masksColumn(column.Table, name); masks {
				add(ColumnRule{Policy: r.Policy, ByName: byName})
			}
		}
		for _, b := range selected.Bindings {
			for _, c := range b.Columns {
				if slices.Contains(c.Keys, name) || c.Keys == nil && name != RowID {
					add(ColumnRule{Policy: c.Policy, ByName: c.Keys != nil})
				}
			}
		}
	}
	return found
}

// callsFor returns the call, and one to each tool of the column's source, all
// asking for the column's table.
func (s *Set) callsFor(call *Call, column registry.Column) []*Call {
	asking := func(name, tool, tableArg string) *Call {
		asked := &askedTable{arg: cmp.Or(tableArg, "table"), table: column.Table}
		return &Call{Name: name, Tool: tool, Args: call.Args[:min(len(call.Args), 1)], asked: asked}
	}
	calls := []*Call{asking(call.Name, call.Tool, "")}
	sources := registry.BuiltIn(column.Source)
	if i := slices.IndexFunc(s.Bindings, func(b *Binding) bool { return b.Name == column.Source }); sources == nil && i >= 0 {
		sources = []registry.Source{s.Bindings[i].Source}
	}
	for _, source := range sources {
		for _, pattern := range source.Tools {
			tool := strings.TrimSuffix(pattern, "*")
			calls = append(calls, asking(tool, tool, source.TableArg))
		}
	}
	return calls
}

// masksColumn reports whether the rule masks a table's column, and whether one
// of its paths ends in the column's name. The name must be folded.
func (r *PathRule) masksColumn(table, name string) (masks, byName bool) {
	if !r.meetsTable(table) {
		return false, false
	}
	return r.masksRoute([]jsonpath.Hop{{Key: "rows"}, {IsElement: true}, {Key: name}})
}

// meetsTable checks the rule's match_result against a result that names only its table.
func (r *PathRule) meetsTable(table string) bool {
	for pointer, want := range r.Result {
		if pointer != "/table" || !GateMatches("table", table, want) {
			return false
		}
	}
	return true
}

// masksRoute is masksColumn for the route from a result's root to a value.
func (r *PathRule) masksRoute(route []jsonpath.Hop) (masks, byName bool) {
	isExcluded := func(hop jsonpath.Hop) bool { return !hop.IsElement && slices.Contains(r.Exclude, hop.Key) }
	for _, path := range r.Paths {
		for _, depth := range path.Reaches(route) {
			if !slices.ContainsFunc(route[depth:], isExcluded) {
				masks = true
				byName = byName || depth == len(route) && path.EndsInKey()
			}
		}
	}
	return masks, byName
}
