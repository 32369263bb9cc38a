package dbconn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

// MySQL cannot say what a statement reads. So every word that could name a
// masked column is taken to, and so is whatever reaches columns without a name.
func (m *mySQL) vet(ctx context.Context, c *call, stmt sqltext.Statement) ([][]registry.Column, error) {
	ts := stmt.Tokens
	for _, name := range ts.Calls() {
		if !sqltext.MySQL.Pure(name) && !c.allowsFunction(name) {
			return nil, functionRefused(name)
		}
	}
	before := func(symbol, name string) bool {
		for i, t := range ts {
			if t.IsName() && ts.At(i+1).Is(symbol) && sameName(t.Text) == sameName(name) {
				return true
			}
		}
		return false
	}
	var refusal error
	var isRoutine bool
	var name string
	// A stored function can have a built-in's name, and is then called by a space before the bracket.
	err := m.each(ctx, `SELECT TRUE, ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = ? AND ROUTINE_TYPE = 'FUNCTION'
		UNION ALL SELECT FALSE, SCHEMA_NAME FROM information_schema.SCHEMATA`, []any{m.schema}, []any{&isRoutine, &name}, func() {
		if isRoutine && before("(", name) && !c.allowsFunction(name) {
			refusal = functionRefused(name)
		} else if !isRoutine && name != m.schema && before(".", name) {
			refusal = fmt.Errorf("%s is another database than the source's; if you mean a table, give it another alias", name)
		}
	})
	if err != nil || refusal != nil {
		return nil, errors.Join(err, refusal)
	}
	unnamed := ts.Has("natural", "table")
	for i, t := range ts {
		unnamed = unnamed || t.Is("*") && ts.At(i+1).Is(",", "from") || t.IsName() && sameName(t.Text) == "_rowid"
	}
	named := c.mentions(ts)
	for _, t := range c.all {
		if t.Kind == "view" && named[sameName(t.bare)] && c.masking == nil {
			if _, err := m.lineage(ctx, c, t); err != nil { // for the functions that it calls
				return nil, err
			}
		}
	}
	return nil, c.refuseMentions(ctx, ts, named, unnamed)
}

// lineage reads a view's definition, in which the server has quoted every name and spelt out each *.
func (m *mySQL) lineage(ctx context.Context, c *call, t *Table) ([][]registry.Column, error) {
	if err := c.load(ctx, t); err != nil {
		return nil, err
	}
	origins := make([][]registry.Column, len(t.Columns))
	if t.Kind != "view" {
		return origins, nil
	}
	ts, err := m.definition(ctx, c, t)
	if err != nil {
		return nil, err
	}
	if t.following { // a table in another database has this view's name
		return origins, nil
	}
	t.following = true
	defer func() { t.following = false }()
	items, _ := ts.SelectList()
	tables := tableNames(ts)
	for i := range origins {
		within := ts
		if len(items) == len(origins) {
			within = items[i]
		}
		var columns []string
		for j, token := range within {
			if token.Kind == sqltext.Quoted && !within.At(j-1).Is("as") && !within.At(j+1).Is(".") {
				columns = append(columns, token.Text)
			}
		}
		for _, table := range tables {
			for _, column := range columns {
				origins[i] = append(origins[i], origin(table, column))
			}
			inner := find(c.all, table)
			if inner == nil || inner.Kind != "view" {
				continue
			}
			deeper, err := m.lineage(ctx, c, inner)
			if err != nil {
				return nil, err
			}
			for j, column := range inner.Columns {
				if slices.Contains(columns, column.Name) {
					origins[i] = append(origins[i], deeper[j]...)
				}
			}
		}
		if origins[i], err = c.onlyMasked(ctx, origins[i]); err != nil {
			return nil, err
		}
	}
	return origins, nil
}

func (m *mySQL) definition(ctx context.Context, c *call, t *Table) (sqltext.Tokens, error) {
	if ts, ok := m.views[t]; ok {
		return ts, ctx.Err()
	}
	var text string
	err := m.each(ctx, `SELECT VIEW_DEFINITION FROM information_schema.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?`,
		[]any{m.schema, t.bare}, []any{&text}, func() {})
	if err != nil {
		return nil, err
	}
	ts, err := sqltext.Lex(sqltext.MySQL, text)
	if err != nil || len(ts) == 0 {
		return nil, fmt.Errorf("the definition of the view %s cannot be read, so neither can the view; the account needs SHOW VIEW on it", t.Name)
	}
	for _, name := range ts.Calls() {
		if !sqltext.MySQL.Pure(name) && !c.allowsFunction(name, strings.TrimPrefix(name, m.schema+".")) {
			return nil, functionRefused(name)
		}
	}
	m.views[t] = ts
	return ts, nil
}

// tableNames returns the last part of each name that follows FROM, JOIN or a bracket, once a FROM has come.
func tableNames(ts sqltext.Tokens) (tables []string) {
	from := slices.IndexFunc(ts, func(t sqltext.Token) bool { return t.Is("from") })
	for i := from + 1; from >= 0 && i < len(ts); i++ {
		if ts[i].Kind != sqltext.Quoted || !ts[i-1].Is("from", "join", "straight_join", "(", ",") {
			continue
		}
		name := ts[i].Text
		if ts.At(i + 1).Is(".") {
			name = ts.At(i + 2).Text
		}
		if !slices.Contains(tables, name) {
			tables = append(tables, name)
		}
	}
	return tables
}
