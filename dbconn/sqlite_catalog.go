//go:build cgo && !redactkit_nosqlite

package dbconn

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
)

// each calls visit with the texts of each row of a catalogue query.
func (l *sqLite) each(ctx context.Context, sql string, args []any, visit func(row []string)) error {
	return l.query(ctx, sql, args, &rawRows{stream: func(row []any) error {
		texts := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				texts[i] = fmt.Sprint(cell)
			}
		}
		visit(texts)
		return nil
	}})
}

// shadowSuffix ends the name of a table in which a virtual table keeps its data, under other column names.
var shadowSuffix = regexp.MustCompile(`_(?:content|data|idx|docsize|config|segments|segdir|stat|node|parent|rowid)$`)

func (l *sqLite) relations(ctx context.Context) ([]*Table, error) {
	all := []*Table{}
	virtual := map[string]bool{}
	const query = `SELECT name, type, sql FROM sqlite_master
		WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`
	err := l.each(ctx, query, nil, func(row []string) {
		t := &Table{Name: row[0], QualifiedName: "main." + row[0], Kind: row[1], schema: "main", bare: row[0], definition: row[2]}
		virtual[t.Name] = t.isVirtual()
		all = append(all, t)
	})
	isShadow := func(t *Table) bool {
		return shadowSuffix.MatchString(t.Name) && virtual[shadowSuffix.ReplaceAllString(t.Name, "")]
	}
	return slices.DeleteFunc(all, isShadow), err
}

func (l *sqLite) isStale(context.Context, *Table) bool { return false }

var textAffinity = regexp.MustCompile(`(?i)char|clob|text|^$`)

func (l *sqLite) columns(ctx context.Context, t *Table) error {
	t.Columns = []Column{}
	const query = `SELECT name, type, "notnull" = 0 AND pk = 0 FROM pragma_table_xinfo(?) WHERE hidden <> 1`
	return l.each(ctx, query, []any{t.bare}, func(row []string) {
		c := Column{Name: row[0], Type: row[1], Nullable: row[2] == "1", kind: sqliteKind(row[1])}
		c.class = c.kind.class(textAffinity.MatchString(c.Type))
		t.Columns = append(t.Columns, c)
	})
}

func sqliteKind(declared string) kind {
	switch base, _, _ := strings.Cut(strings.ToLower(declared), "("); strings.TrimSpace(base) {
	case "bool", "boolean":
		return kindBool
	case "decimal", "numeric":
		return kindDecimal
	case "json":
		return kindJSON
	case "blob":
		return kindBinary
	case "datetime", "timestamp":
		return kindLocalTime
	}
	return kindPlain
}

func (l *sqLite) details(ctx context.Context, t *Table) error {
	keys := keyList{table: t}
	return l.each(ctx, `SELECT 'p', '', ?1, name, '', '', pk FROM pragma_table_info(?1) WHERE pk > 0
		UNION ALL SELECT 'u', l.name, ?1, i.name, '', '', i.seqno FROM pragma_index_list(?1) l, pragma_index_info(l.name) i
			WHERE l."unique" AND l.origin <> 'pk' AND NOT l.partial
		UNION ALL SELECT 'f', f.id, m.name, f."from", f."table",
			coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1)), f.seq
			FROM sqlite_master m, pragma_foreign_key_list(m.name) f
		WHERE m.type = 'table' AND (m.name = ?1 OR f."table" = ?1 COLLATE NOCASE)
		ORDER BY 1, 3, 2, 7`, []any{t.bare}, func(row []string) { keys.add(row[0], row[1], row[2], row[3], row[4], row[5]) })
}

func (l *sqLite) warnings(context.Context) ([]string, error) { return nil, nil }

func (l *sqLite) follow(c *call, stmt sqltext.Statement) []sqltree.Column {
	query, err := sqltree.ParseSQLite(stmt.Text)
	if err != nil {
		c.analysis.Fail(err)
		return nil
	}
	return sqltree.Follow(c.analysis, parsedSchema{c}, query)
}

func (l *sqLite) followView(c *call, t *Table) []lineage.Value {
	return c.followParsedView(t, func() (*sqltree.Query, error) { return sqltree.ParseSQLite(t.definition) })
}
