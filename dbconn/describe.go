package dbconn

import (
	"context"
	"slices"

	"github.com/redactkit/redactkit/registry"
)

// Tables describes every allowed table and view, those that the role cannot
// read included: an agent that is not told of a table makes do with a wrong one.
func (s Source) Tables(ctx context.Context, masking registry.Masking) ([]Table, error) {
	return use(ctx, s, masking, func(c *call) ([]Table, error) {
		tables := []Table{}
		for _, t := range c.allowed() {
			described, err := c.describe(t)
			if err != nil {
				return nil, err
			}
			tables = append(tables, *described)
		}
		return tables, nil
	})
}

// Describe describes one allowed table or view.
func (s Source) Describe(ctx context.Context, table string, masking registry.Masking) (*Table, error) {
	return use(ctx, s, masking, func(c *call) (*Table, error) {
		t, err := c.table(table)
		if err != nil {
			return nil, err
		}
		return c.describe(t)
	})
}

// Readable is the view for people: it leaves out the tables and columns that
// their privileges say cannot be selected.
func Readable(tables []Table) []Table {
	shown := []Table{}
	for _, t := range tables {
		t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool {
			return c.Selectable != nil && !*c.Selectable
		})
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

// loadIfReadable is load, but leaves a view whose table is gone, or a virtual table whose module
// is missing, without columns. Such a relation must not hide all the others.
func (c *call) loadIfReadable(t *Table) error {
	err := c.load(t)
	if err != nil && (t.Kind == "view" || t.isVirtual()) {
		return c.ctx.Err()
	}
	return err
}

// describe returns a copy of a relation, with its details.
func (c *call) describe(t *Table) (*Table, error) {
	if err := c.loadIfReadable(t); err != nil {
		return nil, err
	}
	described := *t
	described.Columns = append([]Column{}, t.Columns...)
	if t.Columns == nil {
		return &described, nil
	}
	if err := c.details(c.ctx, &described); err != nil {
		return nil, err
	}
	allowed := c.allowed()
	described.Relations = slices.DeleteFunc(described.Relations, func(r Relation) bool {
		return !slices.Contains(allowed, find(c.all, r.Table)) || !slices.Contains(allowed, find(c.all, r.References))
	})
	c.newAnalysis()
	for i, v := range c.values(t) {
		// A view that cannot be followed is not read at all, so none of its values come back plain.
		described.Columns[i].Masked = v.IsMasked() || c.analysis.Err() != nil
	}
	return &described, c.ctx.Err()
}
