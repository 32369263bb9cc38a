package rules

import (
	"slices"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/registry"
)

// A PathRule is a compiled json_path rule.
type PathRule struct {
	Policy *Policy
	Paths  []jsonpath.Path
	// Tool, Args and Result are match_tool, match_args and match_result.
	Tool         string
	Args, Result map[string]string
	// Exclude has the folded keys whose values stay.
	Exclude []string
}

// IsTied reports whether the rule is for certain calls only.
func (r *PathRule) IsTied() bool { return r.Tool != "" || len(r.Args) > 0 }

// GateMatches compares a value of match_args or match_result. It must be equal,
// unless it is a table's name.
func GateMatches(key, got, want string) bool {
	if got == want {
		return true
	}
	return (key == "table" || key == "model") && names.CoversTable(names.FoldTable(want), names.FoldTable(got))
}

// A Binding is a group of a data source's tools, with the db_field rules on them.
type Binding struct {
	// Name is the data source's.
	Name string
	registry.Source
	// Records are where a result's rows stand.
	Records []jsonpath.Path
	Columns []Column
}

// rowsPath is where the rows stand in the results of redactkit's own tools.
var rowsPath = func() []jsonpath.Path {
	path, _ := jsonpath.Parse("$.rows[*]", names.Fold) // a constant that parses
	return []jsonpath.Path{path}
}()

// AnyTable is the Table of a [Column] that is masked in every table.
const AnyTable = ""

// A Column is one entry of a db_field rule's fields. Its names are folded.
type Column struct {
	Policy *Policy
	Table  string
	// Keys are the names that the column has in a result, or nil for table.*.
	Keys []string
}

// RowID is the one column that table.* leaves alone.
const RowID = "id"

// IsIn reports whether the column may be in one of the tables. Nil means that
// the table could not be told.
func (c Column) IsIn(tables []string) bool {
	if tables == nil || c.Table == AnyTable {
		return true
	}
	return slices.ContainsFunc(tables, func(table string) bool { return names.CoversTable(c.Table, table) })
}

// partnerLinks are the keys under which Odoo writes a link to a partner, as
// [id, name], in any other table.
var partnerLinks = []string{
	"partner_id", "partner_invoice_id", "partner_shipping_id", "commercial_partner_id", "customer", "partner",
}

// Add puts a table's column, or with "*" all of them, under a rule. The names must be folded.
func (b *Binding) Add(by *Policy, table, name string) {
	if name == "*" {
		whole := *by
		if whole.Propagation == PropagateIfDistinct {
			whole.Propagation = PropagateNever
		}
		b.Columns = append(b.Columns, Column{Policy: &whole, Table: table})
		return
	}
	keys := []string{name}
	for original, alias := range b.KeyAlias {
		if names.Fold(original) == name {
			keys = append(keys, names.Fold(alias))
		}
	}
	b.Columns = append(b.Columns, Column{Policy: by, Table: table, Keys: keys})
	if b.Name == registry.Odoo && table == "res.partner" && name == "name" {
		b.Columns = append(b.Columns, Column{Policy: by, Table: AnyTable, Keys: partnerLinks})
	}
}

// TableName folds a text from a call or a result, and reports whether it names one table.
func (b *Binding) TableName(text string) (string, bool) {
	table := names.FoldTable(text)
	return table, table != "" && (b.FreeFormNames || names.IsIdentifier(table))
}

// FieldRules are the field rules that apply to one result.
type FieldRules struct {
	Paths []*PathRule
	// Bindings have only the columns that may be in the result.
	Bindings []Binding
}

// FieldRulesFor selects the field rules for the result of a call, which is nil
// for a text that no tool returned. The function tablesIn gives the tables that
// the result itself names, for a binding with table_result.
func (s *Set) FieldRulesFor(call *Call, filter *Filter, tablesIn func(*Binding) []string) FieldRules {
	var selected FieldRules
	for _, r := range s.Paths {
		if filter.Admits(r.Policy) && call.meets(r) {
			selected.Paths = append(selected.Paths, r)
		}
	}
	if call == nil {
		return selected
	}
	for _, b := range slices.Concat(s.Bindings, call.Origins) {
		if !slices.ContainsFunc(b.Tools, call.isCalled) {
			continue
		}
		tables := call.tables(b)
		if b.TableResult != "" && call.Table == "" {
			tables = tablesIn(b)
		}
		narrowed := *b
		narrowed.Columns = slices.DeleteFunc(slices.Clone(b.Columns), func(c Column) bool {
			return !filter.Admits(c.Policy) || !c.IsIn(tables)
		})
		if len(narrowed.Columns) > 0 {
			selected.Bindings = append(selected.Bindings, narrowed)
		}
	}
	return selected
}

// Covers reports whether one of the rules is for this very tool or table, so
// that a result without fields must be withheld.
func (f FieldRules) Covers() bool {
	return slices.ContainsFunc(f.Paths, (*PathRule).IsTied) || slices.ContainsFunc(f.Bindings, func(b Binding) bool {
		return slices.ContainsFunc(b.Columns, func(c Column) bool { return c.Table != AnyTable })
	})
}
