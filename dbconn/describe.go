package dbconn

import (
	"context"
	"fmt"
	"slices"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/registry"
)

// Tables describes every allowed table and view, those that the role cannot
// read included: an agent that is not told of a table makes do with a wrong one.
func (s Source) Tables(ctx context.Context, masking registry.Masking) ([]Table, error) {
	return use(ctx, s, masking, func(ctx context.Context, c *call) ([]Table, error) {
		tables := []Table{}
		for _, t := range c.allowed() {
			if err := c.describe(ctx, t); err != nil {
				return nil, err
			}
			tables = append(tables, *t)
		}
		return tables, nil
	})
}

// Describe describes one allowed table or view.
func (s Source) Describe(ctx context.Context, table string, masking registry.Masking) (*Table, error) {
	return use(ctx, s, masking, func(ctx context.Context, c *call) (*Table, error) {
		t, err := c.table(table)
		if err == nil {
			err = c.describe(ctx, t)
		}
		if err != nil {
			return nil, err
		}
		return t, nil
	})
}

// Readable is the view for people: it leaves out the tables and columns that
// their privileges say cannot be selected.
func Readable(tables []Table) []Table {
	shown := []Table{}
	for _, t := range tables {
		t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.Selectable != nil && !*c.Selectable })
		if len(t.Columns) > 0 {
			shown = append(shown, t)
		}
	}
	for i := range shown {
		shown[i].Relations = slices.DeleteFunc(slices.Clone(shown[i].Relations), func(r Relation) bool {
			has := func(name string) bool {
				return slices.ContainsFunc(shown, func(t Table) bool { return t.Name == name })
			}
			return !has(r.Table) || !has(r.References)
		})
	}
	return shown
}

func (c *call) describe(ctx context.Context, t *Table) error {
	if err := c.load(ctx, t); err != nil {
		return err
	}
	if err := c.details(ctx, t); err != nil {
		return err
	}
	allowed := c.allowed()
	t.Relations = slices.DeleteFunc(t.Relations, func(r Relation) bool {
		return !slices.Contains(allowed, find(c.all, r.Table)) || !slices.Contains(allowed, find(c.all, r.References))
	})
	origins, unknown := c.origins(ctx, t)
	for i := range t.Columns {
		// A view that cannot be followed is not read at all, so none of its values come back plain.
		if t.Columns[i].Masked = true; unknown == nil {
			masked, err := c.onlyMasked(ctx, origins[i])
			if t.Columns[i].Masked = len(masked) > 0; err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (c *call) load(ctx context.Context, t *Table) error {
	if t.Columns != nil {
		return nil
	}
	t.Columns = []Column{}
	return c.columns(ctx, t)
}

// origins returns, for each column, those whose rules apply to it. The first is itself.
func (c *call) origins(ctx context.Context, t *Table) (origins [][]registry.Column, err error) {
	if err := c.load(ctx, t); err != nil {
		return nil, err
	}
	if origins = make([][]registry.Column, len(t.Columns)); c.masking != nil {
		if origins, err = c.lineage(ctx, c, t); err != nil {
			return nil, err
		}
	}
	table := t.bare
	if c.Driver == "postgres" {
		table = t.QualifiedName
	}
	for i, column := range t.Columns {
		origins[i] = append([]registry.Column{origin(table, column.Name)}, origins[i]...)
	}
	return origins, nil
}

// find returns the relation with a name: exactly, or else loosely if only one has it.
func find(all []*Table, name string) (found *Table) {
	if i := slices.IndexFunc(all, func(t *Table) bool { return t.Name == name || t.QualifiedName == name }); i >= 0 {
		return all[i]
	}
	name = names.FoldTable(name)
	for _, t := range all {
		if names.FoldTable(t.Name) == name || names.FoldTable(t.QualifiedName) == name {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

func (c *call) allowed() (tables []*Table) {
	if c.allowsAll() {
		return c.all
	}
	for _, name := range c.AllowedTables {
		if t := find(c.all, name); t != nil && !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	return tables
}

// table answers alike for a table that is not allowed and one that is not there.
func (c *call) table(name string) (*Table, error) {
	if t := find(c.all, name); t != nil && slices.Contains(c.allowed(), t) {
		return t, nil
	}
	return nil, fmt.Errorf("there is no table %q among the source's allowed_tables; db_tables lists them", name)
}
