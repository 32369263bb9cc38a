package dbconn

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

// A projection is a statement to run, and the one to check in its place.
type projection struct {
	sql     string
	checked sqltext.Statement
	origins [][]registry.Column
	kinds   []kind
}

// project serves the engines that cannot say where a result's column is from.
// In a query on one table it ties the plainly selected columns to their places,
// and leaves the masked ones out of what is checked: all else must be free of them.
func (c *call) project(ctx context.Context, stmt sqltext.Statement) (projection, error) {
	asItIs := projection{sql: stmt.Text, checked: stmt}
	items, rest := stmt.SelectList()
	t := c.onlyTable(rest)
	if t == nil || c.dialect == sqltext.Postgres {
		return asItIs, nil
	}
	origins, err := c.origins(ctx, t)
	if err != nil {
		return asItIs, err
	}
	var p projection
	var run, checked []string
	for _, item := range items {
		text := stmt.Text[item[0].Start:item[len(item)-1].End]
		columns, alias := plainColumns(t, item)
		if columns == nil {
			run, checked, p.origins, p.kinds = append(run, text), append(checked, text), append(p.origins, nil), append(p.kinds, kindPlain)
		}
		for _, i := range columns {
			if item[len(item)-1].Is("*") {
				text = c.dialect.Quote(t.Columns[i].Name)
			}
			run, checked = append(run, text), append(checked, text)
			p.origins, p.kinds = append(p.origins, origins[i]), append(p.kinds, t.Columns[i].kind)
			masked, err := c.onlyMasked(ctx, origins[i])
			if err != nil {
				return asItIs, err
			}
			if len(masked) == 0 {
				continue
			}
			checked[len(checked)-1] = "NULL"
			if namesPlace(rest, len(run)) || namesAlias(stmt.Tokens, item, alias) {
				return asItIs, c.maskedRefusal(origins[i][0])
			}
		}
	}
	head, tail := stmt.Text[:items[0][0].Start], " FROM "+stmt.Text[rest[0].Start:]
	p.sql = head + " " + strings.Join(run, ", ") + tail
	p.checked, err = sqltext.Guard(c.dialect, head+" "+strings.Join(checked, ", ")+tail)
	return p, err
}

// namesPlace reports whether ORDER BY or GROUP BY could name an output by its number.
func namesPlace(rest sqltext.Tokens, place int) bool {
	by := slices.IndexFunc(rest, func(t sqltext.Token) bool { return t.Is("by") })
	for i := by + 1; by >= 0 && i < len(rest) && !rest[i].Is("limit"); i++ {
		if n, err := strconv.Atoi(rest[i].Text); rest[i].Kind == sqltext.Number && (err != nil || n == place) {
			return true
		}
	}
	return false
}

// namesAlias reports whether an item's alias is used outside it.
func namesAlias(all, item sqltext.Tokens, alias string) bool {
	return alias != "" && slices.ContainsFunc(all, func(t sqltext.Token) bool {
		return (t.Start < item[0].Start || t.End > item[len(item)-1].End) && sameName(t.Text) == sameName(alias)
	})
}

// onlyTable returns the relation of a FROM clause that is "name [[AS] alias]".
func (c *call) onlyTable(rest sqltext.Tokens) *Table {
	end := slices.IndexFunc(rest, func(t sqltext.Token) bool { return t.Is("where", "group", "having", "order", "limit") })
	if end < 0 {
		end = len(rest)
	}
	if end == 0 || end > 3 || end == 3 && !rest[1].Is("as") || slices.ContainsFunc(rest[:end], func(t sqltext.Token) bool { return !t.IsName() }) {
		return nil
	}
	return find(c.all, rest[0].Text)
}

// plainColumns reads "[table.]*" and "[table.]column [AS alias]".
func plainColumns(t *Table, item sqltext.Tokens) (columns []int, alias string) {
	if item.At(0).IsName() && item.At(1).Is(".") {
		item = item[2:]
	}
	for i, column := range t.Columns {
		if len(item) == 1 && item[0].Is("*") || item.At(0).IsName() && item[0].Text == column.Name {
			columns = append(columns, i)
		}
	}
	if columns == nil && item.At(0).IsName() {
		same := func(c Column) bool {
			return len(c.Name) == len(item[0].Text) && strings.EqualFold(c.Name, item[0].Text)
		}
		if i := slices.IndexFunc(t.Columns, same); i >= 0 && !slices.ContainsFunc(t.Columns[i+1:], same) {
			columns = []int{i}
		}
	}
	switch {
	case len(item) == 1:
		return columns, ""
	case len(item) == 3 && item[1].Is("as") && item[2].IsName() && item[2].Text != "":
		return columns, item[2].Text
	}
	return nil, ""
}
