package filequery

import (
	"context"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/registry"
)

// A tableMasking answers dbconn's questions about the loaded tables with the rules on their files.
type tableMasking struct {
	registry.Masking
	tables []*loadedTable
}

// origins returns the columns of files that a column of the database stands for, and whom to ask about them.
func (m tableMasking) origins(asked registry.Column) (registry.Masking, []registry.Column) {
	name := strings.TrimPrefix(asked.Table, "main.")
	i := slices.IndexFunc(m.tables, func(t *loadedTable) bool { return strings.EqualFold(t.name, name) })
	if i < 0 {
		return m.Masking, []registry.Column{asked}
	}
	t := m.tables[i]
	j := slices.IndexFunc(t.columns, func(c column) bool { return strings.EqualFold(c.name, asked.Name) })
	if j < 0 { // such as a key inside a JSON column
		return t.source.Masking(), t.source.Origins([]string{asked.Name})
	}
	return t.source.Masking(), t.source.Origins(t.columns[j].maskedAs)
}

func (m tableMasking) Masked(ctx context.Context, asked registry.Column) (bool, error) {
	masking, origins := m.origins(asked)
	for _, origin := range origins {
		if masked, err := masking.Masked(ctx, origin); masked || err != nil {
			return masked, err
		}
	}
	return false, nil
}

func (m tableMasking) Origin(ctx context.Context, key string, asked registry.Column) error {
	masking, origins := m.origins(asked)
	for _, origin := range origins {
		if err := masking.Origin(ctx, key, origin); err != nil {
			return err
		}
	}
	return nil
}
