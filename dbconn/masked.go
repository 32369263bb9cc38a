package dbconn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/names"
)

// A place is a stored column, or a place inside its documents, with what the rules make of it.
type place struct {
	lineage.Column
	// table and column are nil for a place in a document that the query made.
	table  *Table
	column *Column
	// maskedAs lists the names under which rules mask it: its own, its parent table's, its document's.
	maskedAs []dbmask.Column
	rules    []dbmask.Rule

	inside map[string]*place
}

// decide asks the rules about a place under each of its names, and registers it.
func (c *call) decide(p *place, asked ...dbmask.Column) error {
	c.places[&p.Column] = p
	if c.masking == nil {
		return nil
	}
	isListed := func(entry string) bool {
		return slices.ContainsFunc(asked, func(column dbmask.Column) bool { return isEntryFor(entry, column) })
	}
	isExempt := p.Exempt || slices.ContainsFunc(c.UnmaskedColumns, isListed)
	for _, column := range asked {
		column.Exempt = isExempt
		rules, err := c.masking.ColumnRules(c.ctx, column)
		if err != nil {
			return err
		}
		if len(rules) > 0 {
			p.maskedAs = append(p.maskedAs, column)
			p.rules = append(p.rules, rules...)
		}
	}
	p.Masked = len(p.maskedAs) > 0
	p.Exempt = isExempt && !p.Masked
	for entry, view := range c.CoarseColumns {
		if isListed(entry) {
			p.Coarse, _ = lineage.ParseCoarse(view) // Validate has read it
		}
	}
	return nil
}

// isEntryFor reports whether an entry such as "customers.email" names a column. The entry may leave
// out the schema. Since it opens the column up, it is matched strictly, with no globs.
func isEntryFor(entry string, column dbmask.Column) bool {
	full := names.FoldTable(strings.Join(slices.Concat([]string{column.Table, column.Name}, column.Path), "."))
	entry = names.FoldTable(entry)
	namesTable := strings.Count(entry, ".") > len(column.Path)
	return namesTable && (full == entry || strings.HasSuffix(full, "."+entry))
}

// ruleNames returns the names by which rules know a table, and the tables that share its rows.
func (c *call) ruleNames(t *Table) []string {
	if c.Driver != "postgres" {
		return []string{t.bare}
	}
	return append([]string{t.QualifiedName}, t.family...)
}

func (c *call) storedColumn(t *Table, column *Column, template dbmask.Column) (*place, error) {
	p := &place{table: t, column: column}
	p.Column = lineage.Column{Table: t.Name, Name: column.Name, Type: column.class}
	template.Name = column.Name
	template.NoCues = template.NoCues || column.kind == kindBool
	var asked []dbmask.Column
	for _, template.Table = range c.ruleNames(t) {
		asked = append(asked, template)
	}
	return p, c.decide(p, asked...)
}

// values returns what a relation's columns hold, in their order. A failure goes to the analysis.
func (c *call) values(t *Table) []lineage.Value {
	values, isKnown := c.followed[t]
	if isKnown && values == nil {
		c.analysis.Fail(fmt.Errorf("the view %s is defined by itself", t.Name))
	}
	if isKnown {
		return values
	}
	c.followed[t] = nil
	err := c.load(t)
	if err == nil && t.Kind == "view" {
		values, err = c.viewValues(t)
	} else if err == nil {
		values, err = c.tableValues(t)
	}
	c.analysis.Fail(err)
	if c.analysis.Err() != nil {
		values = make([]lineage.Value, len(t.Columns))
	}
	c.followed[t] = append([]lineage.Value{}, values...)
	return values
}

func (c *call) tableValues(t *Table) ([]lineage.Value, error) {
	var template dbmask.Column
	if c.masking != nil {
		var err error
		template.OfPeople, err = c.masking.HoldsPeople(c.ctx, t.bare, t.columnNames())
		if err != nil {
			return nil, err
		}
	}
	values := make([]lineage.Value, len(t.Columns))
	for i := range t.Columns {
		p, err := c.storedColumn(t, &t.Columns[i], template)
		if err != nil {
			return nil, err
		}
		values[i] = lineage.Read(&p.Column)
	}
	return values, nil
}

// viewValues follows a view's columns down to its tables. The view's own names can mask more.
func (c *call) viewValues(t *Table) ([]lineage.Value, error) {
	if c.masking == nil && !c.isFreeSQL {
		return make([]lineage.Value, len(t.Columns)), nil
	}
	values := c.analysis.View(func() []lineage.Value { return c.followView(c, t) })
	if c.analysis.Err() != nil {
		return nil, c.analysis.Err()
	}
	if len(values) != len(t.Columns) {
		return nil, unreadableView(t, "its columns are not those of its definition")
	}
	for i, v := range values {
		isDecided := v.IsMasked() || v.IsFigure || v.Stored != nil && v.Stored.Exempt
		own, err := c.storedColumn(t, &t.Columns[i], dbmask.Column{NoCues: isDecided})
		if err != nil {
			return nil, err
		}
		switch {
		case own.Masked:
			values[i] = v.MaskedAs(&own.Column)
		case own.Exempt && !c.isRuled(v), v.Stored == nil && !v.IsMasked() && !v.IsFigure:
			values[i] = lineage.Read(&own.Column)
		}
	}
	return values, nil
}

// isRuled reports whether a field rule, and not just a cue, masks a value.
func (c *call) isRuled(v lineage.Value) bool {
	return slices.ContainsFunc(v.Masked, func(column *lineage.Column) bool {
		return slices.ContainsFunc(c.places[column].rules, func(r dbmask.Rule) bool { return !r.IsCue })
	})
}

func unreadableView(t *Table, reason string) error {
	return fmt.Errorf("the view %s cannot be checked for masked columns, so it cannot be read: %s", t.Name, reason)
}

// LacksAtSign implements [lineage.Catalog].
func (c *call) LacksAtSign(column *lineage.Column) (bool, error) {
	p := c.places[column]
	if p.table == nil || len(p.Path) > 0 {
		return true, nil
	}
	name := c.dialect.Quote(p.Name)
	rows, err := c.peek(fmt.Sprintf("SELECT 1 FROM %s WHERE %s NOT LIKE '%%@%%' AND %s <> ''", c.quoted(p.table), name, name), 1)
	if errors.Is(err, errDenied) {
		return true, nil
	}
	return len(rows) > 0, err
}
