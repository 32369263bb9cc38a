//go:build cgo

package dbconn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

const sqliteRecursive = 33 // the driver has no name for it

// authorize is asked by SQLite about each thing that a statement would do.
func (l *sqLite) authorize(action int, first, second, _ string) int {
	var refusal error
	switch table := strings.ToLower(first); {
	case !l.guarded, action == sqlite3.SQLITE_SELECT, action == sqliteRecursive:
	case action == sqlite3.SQLITE_FUNCTION:
		if l.strict && !sqltext.SQLite.Pure(second) && !l.source.allowsFunction(second) {
			refusal = functionRefused(second)
		}
	case action != sqlite3.SQLITE_READ:
		refusal = errors.New("the source is read-only")
	case table == "dbstat", strings.HasPrefix(table, "pragma_"), strings.HasPrefix(table, "sqlite_") && table != "sqlite_master" && table != "sqlite_schema":
		refusal = errSystemTable
	case slices.Contains(l.blind, origin(first, second)):
		return sqlite3.SQLITE_IGNORE
	case second != "":
		l.reads = append(l.reads, origin(first, second))
	}
	if l.refusal = cmp.Or(l.refusal, refusal); refusal != nil {
		return sqlite3.SQLITE_DENY
	}
	return sqlite3.SQLITE_OK
}

// program returns a statement's bytecode, compiled as if some columns were NULL.
func (l *sqLite) program(ctx context.Context, sql string, strict bool, blind ...registry.Column) (string, error) {
	l.guarded, l.strict, l.blind, l.reads = true, strict, blind, nil
	defer func() { l.guarded, l.blind = false, nil }()
	var code strings.Builder
	err := l.each(ctx, "EXPLAIN "+sql, nil, func(row []string) { code.WriteString(strings.Join(row, " ") + "\n") })
	return code.String(), err
}

// maskedReads returns the masked columns that a statement needs. The authorizer
// hears of every column of a view, so each is tried: one that can be made NULL
// without a change to the program is not read.
func (l *sqLite) maskedReads(ctx context.Context, c *call, sql string, strict bool) (needed []registry.Column, _ error) {
	code, err := l.program(ctx, sql, strict)
	if err != nil {
		return nil, err
	}
	masked, err := c.onlyMasked(ctx, l.reads)
	for _, column := range masked {
		if without, err := l.program(ctx, sql, strict, column); err != nil || without != code {
			needed = append(needed, column)
		}
	}
	return needed, err
}

func (l *sqLite) lineage(ctx context.Context, c *call, t *Table) (origins [][]registry.Column, err error) {
	origins = make([][]registry.Column, len(t.Columns))
	for i := 0; t.Kind == "view" && i < len(origins) && err == nil; i++ {
		origins[i], err = l.maskedReads(ctx, c, "SELECT "+c.dialect.Quote(t.Columns[i].Name)+" FROM main."+c.dialect.Quote(t.bare), false)
	}
	return origins, err
}

func (l *sqLite) vet(ctx context.Context, c *call, stmt sqltext.Statement) ([][]registry.Column, error) {
	needed, err := l.maskedReads(ctx, c, stmt.Text, true)
	if err != nil {
		return nil, err
	}
	if len(needed) > 0 {
		return nil, c.maskedRefusal(needed[0])
	}
	// The authorizer does not hear of the columns that these two joins compare.
	var joined sqltext.Tokens
	for i, t := range stmt.Tokens {
		if t.Is("using") {
			joined = append(joined, stmt.Tokens[i:min(stmt.Closing(i+1), len(stmt.Tokens))]...)
		}
	}
	if natural := stmt.Has("natural"); natural || joined != nil {
		return nil, c.refuseMentions(ctx, stmt.Tokens, c.mentions(joined), natural)
	}
	return nil, nil
}
