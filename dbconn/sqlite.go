//go:build cgo && !redactkit_nosqlite

package dbconn

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/internal/access"
)

type sqLite struct {
	conn *sqlite3.SQLiteConn
	// path and file are those of the database, unless it is in memory.
	path string
	file os.FileInfo
	// isGuarded turns the authorizer on, and refusal is the first thing that it refused.
	isGuarded bool
	refusal   error
}

// inMemory matches a database that this process holds, as file_query makes them.
var inMemory = regexp.MustCompile(`^file:/[^?]+\?vfs=memdb$`)

func openSQLite(_ context.Context, s Source) (engine, error) {
	l := &sqLite{}
	dsn := s.URL
	if !inMemory.MatchString(dsn) {
		var err error
		l.path, err = filepath.Abs(s.URL)
		if err == nil {
			l.file, err = os.Stat(l.path)
		}
		if err != nil || !l.file.Mode().IsRegular() {
			return nil, connectError("its url is not the path of a file", nil)
		}
		dsn = "file:" + (&url.URL{Path: filepath.ToSlash(l.path)}).EscapedPath() + "?mode=ro"
	}
	dsn += fmt.Sprintf("&_query_only=true&_busy_timeout=%d", s.timeout().Milliseconds())
	conn, err := (&sqlite3.SQLiteDriver{}).Open(dsn)
	if err != nil {
		return nil, connectError("the file cannot be opened as an SQLite database", err)
	}
	l.conn = conn.(*sqlite3.SQLiteConn)
	l.conn.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	l.conn.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, maxMessageBytes)
	l.conn.RegisterAuthorizer(l.authorize)
	if err := l.addMathFunctions(); err != nil {
		l.close()
		return nil, sqliteError(err)
	}
	return l, nil
}

var errReplaced = errors.New("the database file was replaced")

func (l *sqLite) begin(ctx context.Context) (version string, err error) {
	if l.file != nil {
		// A file that was copied over this one can have the same schema_version.
		now, err := os.Stat(l.path)
		if err != nil || !os.SameFile(now, l.file) {
			return "", errReplaced
		}
		version = now.ModTime().String()
	}
	if _, err := l.conn.Exec("BEGIN", nil); err != nil {
		return "", sqliteError(err)
	}
	err = l.each(ctx, "PRAGMA schema_version", nil, func(row []string) { version += row[0] })
	return version, err
}

func (l *sqLite) rollback(context.Context) error {
	_, err := l.conn.Exec("ROLLBACK", nil)
	return err
}

// close ends the connection, which rolls the transaction back.
func (l *sqLite) close() { _ = l.conn.Close() }

const sqliteRecursive = 33 // the driver has no name for it

// authorize is asked by SQLite about each thing that a statement would do. It is the layer behind the parser.
func (l *sqLite) authorize(action int, name, _, _ string) int {
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqliteRecursive:
		return sqlite3.SQLITE_OK
	}
	if !l.isGuarded {
		return sqlite3.SQLITE_OK
	}
	table := strings.ToLower(name)
	isSchema := table == "sqlite_master" || table == "sqlite_schema"
	switch {
	case action != sqlite3.SQLITE_READ:
		l.refusal = access.Refusal(errors.New("the source is read-only"))
	case table == "dbstat", strings.HasPrefix(table, "pragma_"), strings.HasPrefix(table, "sqlite_") && !isSchema:
		l.refusal = errSystemTable
	default:
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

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

// aboutTheStatement matches the errors of preparing that an agent can mend.
var aboutTheStatement = regexp.MustCompile(`^(?:near |no such |ambiguous |misuse |wrong number |` +
	`incomplete |unrecognized |SELECTs |sub-select |\d+\w\w (?:ORDER|GROUP) )`)

func (l *sqLite) run(ctx context.Context, sql string, args []any, into *rawRows, _ bool) error {
	l.isGuarded = true
	defer func() { l.isGuarded = false }()
	return l.query(ctx, sql, args, into)
}

// query runs the first statement of a text, and never another.
func (l *sqLite) query(ctx context.Context, sql string, args []any, into *rawRows) error {
	l.refusal = nil
	stmt, err := l.conn.Prepare(sql)
	switch {
	case err != nil && l.refusal != nil:
		return l.refusal
	case err != nil && aboutTheStatement.MatchString(err.Error()):
		return errors.New("the database says: " + err.Error())
	case err != nil:
		return sqliteError(err)
	}
	defer func() { _ = stmt.Close() }() // it repeats the error of the last step
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := stmt.(driver.StmtQueryContext).QueryContext(ctx, values)
	if err != nil {
		return sqliteError(err)
	}
	defer func() { _ = rows.Close() }() // likewise
	return scanSQLite(rows.(*sqlite3.SQLiteRows), into)
}

func scanSQLite(rows *sqlite3.SQLiteRows, into *rawRows) error {
	into.names = rows.Columns()
	// The driver would turn a DATETIME into a time, and one that it cannot read
	// into year 1. This is its own list of types, so clearing it stops that.
	declared := rows.DeclTypes()
	for _, name := range declared {
		into.kinds = append(into.kinds, sqliteKind(name))
	}
	clear(declared)
	cells := make([]driver.Value, len(into.names))
	for !into.more {
		err := rows.Next(cells)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return sqliteError(err)
		}
		row := make([]any, len(cells))
		for i, cell := range cells {
			row[i] = cell
		}
		into.add(row)
	}
	return nil
}
