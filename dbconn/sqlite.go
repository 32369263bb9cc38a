//go:build cgo

package dbconn

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

type sqLite struct {
	source Source
	conn   *sqlite3.SQLiteConn

	// These steer the authorizer, and hold what it saw.
	guarded, strict bool
	blind           []registry.Column
	reads           []registry.Column
	refusal         error
}

func openSQLite(_ context.Context, s Source) (engine, error) {
	path, err := filepath.Abs(s.URL)
	if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return nil, connectError("its url is not the path of a file", nil)
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	conn, err := (&sqlite3.SQLiteDriver{}).Open(fmt.Sprintf("file:%s?mode=ro&_query_only=true&_busy_timeout=%d", escaped, s.timeout().Milliseconds()))
	if err != nil {
		return nil, connectError("the file cannot be opened as an SQLite database", err)
	}
	l := &sqLite{source: s, conn: conn.(*sqlite3.SQLiteConn)}
	l.conn.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	l.conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, maxMessageBytes)
	l.conn.RegisterAuthorizer(l.authorize)
	if _, err := l.conn.Exec("BEGIN", nil); err != nil {
		l.close()
		return nil, sqliteError(err)
	}
	return l, nil
}

// close ends the connection, which rolls the transaction back.
func (l *sqLite) close() { _ = l.conn.Close() }

func sqliteError(err error) error {
	refusal, ok := errors.AsType[sqlite3.Error](err)
	switch {
	case !ok:
		return errors.New("the query failed")
	case refusal.Code == sqlite3.ErrTooBig:
		return errRowTooLarge
	}
	return errors.New("the query failed: " + refusal.Code.Error())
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

// aboutTheStatement matches the errors of preparing that an agent can mend.
var aboutTheStatement = regexp.MustCompile(`^(?:near |no such |ambiguous |misuse |wrong number |incomplete |unrecognized |SELECTs |sub-select |\d+\w\w (?:ORDER|GROUP) )`)

// query runs the first statement of a text, and never another.
func (l *sqLite) query(ctx context.Context, sql string, args []any, limit int) (*rawRows, error) {
	l.refusal = nil
	stmt, err := l.conn.Prepare(sql)
	switch {
	case l.refusal != nil:
		return nil, l.refusal
	case err != nil && aboutTheStatement.MatchString(err.Error()):
		return nil, errors.New("the database says: " + err.Error())
	case err != nil:
		return nil, sqliteError(err)
	}
	defer func() { _ = stmt.Close() }() // it repeats the error of the last step
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(ctx, values)
	if err != nil {
		return nil, sqliteError(err)
	}
	defer func() { _ = rows.Close() }() // likewise
	raw := &rawRows{names: rows.Columns()}
	// The driver would turn a DATETIME into a time, and one that it cannot read
	// into year 1. This is its own list of types, so clearing it stops that.
	declared := rows.(*sqlite3.SQLiteRows).DeclTypes()
	for _, name := range declared {
		raw.kinds = append(raw.kinds, sqliteKind(name))
	}
	clear(declared)
	for cells := make([]driver.Value, len(raw.names)); !raw.more; {
		if err := rows.Next(cells); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, sqliteError(err)
		}
		row := make([]any, len(cells))
		for i, cell := range cells {
			row[i] = cell
		}
		raw.add(row, limit)
	}
	return raw, nil
}

func (l *sqLite) run(ctx context.Context, sql string, args []any, limit int, own bool) (*rawRows, error) {
	l.guarded, l.strict = true, !own
	defer func() { l.guarded = false }()
	return l.query(ctx, sql, args, limit)
}

// each calls visit with the texts of each row of a catalogue query.
func (l *sqLite) each(ctx context.Context, sql string, args []any, visit func(row []string)) error {
	raw, err := l.query(ctx, sql, args, math.MaxInt)
	if err != nil {
		return err
	}
	if raw.more {
		return errors.New("the schema is too large to read")
	}
	for _, row := range raw.rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				texts[i] = fmt.Sprint(cell)
			}
		}
		visit(texts)
	}
	return nil
}

func (l *sqLite) relations(ctx context.Context) (all []*Table, err error) {
	err = l.each(ctx, `SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`,
		nil, func(row []string) {
			all = append(all, &Table{Name: row[0], QualifiedName: "main." + row[0], Kind: row[1], schema: "main", bare: row[0]})
		})
	return all, err
}

func (l *sqLite) columns(ctx context.Context, t *Table) error {
	return l.each(ctx, "PRAGMA table_xinfo("+sqltext.SQLite.Quote(t.bare)+")", nil, func(row []string) {
		if name, declared, notNull, key, hidden := row[1], row[2], row[3], row[5], row[6]; hidden != "1" {
			t.Columns = append(t.Columns, Column{Name: name, Type: declared, Nullable: notNull == "0" && key == "0", kind: sqliteKind(declared)})
		}
	})
}

func (l *sqLite) details(ctx context.Context, t *Table) error {
	keys := keyList{table: t}
	return l.each(ctx, `SELECT 'p', '', ?1, name, '', '', pk FROM pragma_table_info(?1) WHERE pk > 0
		UNION ALL SELECT 'u', l.name, ?1, i.name, '', '', i.seqno FROM pragma_index_list(?1) l, pragma_index_info(l.name) i
			WHERE l."unique" AND l.origin <> 'pk' AND NOT l.partial
		UNION ALL SELECT 'f', f.id, m.name, f."from", f."table", coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1)), f.seq
			FROM sqlite_master m, pragma_foreign_key_list(m.name) f WHERE m.type = 'table' AND (m.name = ?1 OR f."table" = ?1 COLLATE NOCASE)
		ORDER BY 1, 3, 2, 7`, []any{t.bare}, func(row []string) { keys.add(row[0], row[1], row[2], row[3], row[4], row[5]) })
}

func (l *sqLite) warnings(context.Context) ([]string, error) { return nil, nil }
