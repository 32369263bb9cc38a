package filequery

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/filesrc/internal/value"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

const (
	maxColumns = 2000 // that SQLite allows
	// The tables of one query together are held to the limits of one sheet.
	maxCells = sheet.MaxCells
	maxBytes = sheet.MaxExpanded
)

// A database holds one call's tables. It is never on a disk, and is gone once it is closed.
type database struct {
	url          string
	pool         *sql.DB
	tables       []*loadedTable
	cells, bytes int
}

// A loadedTable is a file's table as the SQL sees it.
type loadedTable struct {
	name string
	// source has been read to its end, so it has all its columns, and columns has one for each.
	source  *table.Table
	columns []column
	// totalRows counts the rows that were left out for being totals of others.
	totalRows, firstTotalRow int
}

func openDatabase(ctx context.Context) (*database, error) {
	db := &database{url: "file:/" + rand.Text() + "?vfs=memdb"}
	var err error
	if db.pool, err = sql.Open("sqlite3", db.url); err != nil {
		return nil, err
	}
	if err := db.pool.PingContext(ctx); err != nil {
		db.close()
		return nil, fmt.Errorf("file_query needs SQLite, and so a build with a C compiler: %w", err)
	}
	return db, nil
}

func (db *database) close() { _ = db.pool.Close() } // nothing is to be saved

// An open starts a reading of one table.
type open func() (*table.Table, io.Closer, error)

func opener(ctx context.Context, f fence.Fence, from file, masking registry.Masking) open {
	how := table.File{Sheet: from.Sheet, Delimiter: from.Delimiter, Encoding: from.Encoding}
	how.NoHeader = from.HasHeader != nil && !*from.HasHeader
	return func() (*table.Table, io.Closer, error) { return f.OpenTable(ctx, from.Path, masking, how) }
}

// eachRow visits the rows that are not blank, and returns the table as they leave it.
func (o open) eachRow(visit func(t *table.Table, row table.Row, isTotals bool) error) (*table.Table, error) {
	t, closer, err := o()
	if err != nil {
		return nil, err
	}
	defer func() { _ = closer.Close() }() // it was only read
	for {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			return t, nil
		}
		if err == nil && row.Width() > 0 {
			err = visit(t, row, value.IsTotals(row.Row, hasDecimalComma(t)))
		}
		if err != nil {
			return nil, err
		}
	}
}

func hasDecimalComma(t *table.Table) bool { return t.Delimiter == ';' }

var validName = regexp.MustCompile(`^[\pL\pN_]{1,64}$`)

// load reads a table twice: first to tell its columns and their types, and then to store its rows.
func (db *database) load(ctx context.Context, name string, o open) error {
	isTaken := slices.ContainsFunc(db.tables, func(t *loadedTable) bool { return strings.EqualFold(t.name, name) })
	if isTaken || !validName.MatchString(name) || strings.HasPrefix(strings.ToLower(name), "sqlite_") {
		return errTableName
	}
	t := &loadedTable{name: name}
	var err error
	t.source, err = o.eachRow(func(source *table.Table, row table.Row, isTotals bool) error {
		t.survey(source, row, isTotals)
		return db.spend(row)
	})
	if err != nil {
		return err
	}
	t.nameColumns()
	if len(t.columns) == 0 || len(t.columns) > maxColumns {
		return fmt.Errorf("the file has no columns, or more than %d", maxColumns)
	}
	db.tables = append(db.tables, t)
	return db.store(ctx, t, o)
}

func (db *database) spend(row table.Row) error {
	db.cells += len(row.Cells)
	for _, c := range row.Cells {
		db.bytes += len(c.Text)
	}
	if db.cells > maxCells || db.bytes > maxBytes {
		return fmt.Errorf("the files together have more than %d million cells or %d MiB", maxCells>>20, maxBytes>>20)
	}
	return nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var (
	errStore   = errors.New("the table cannot be loaded into SQLite") // whose own errors could quote a value
	errChanged = errors.New("the file changed while it was being read; try again")
)

func (db *database) store(ctx context.Context, t *loadedTable, o open) error {
	definitions := make([]string, len(t.columns))
	for i, c := range t.columns {
		definitions[i] = quote(c.name) + " " + string(c.sqlType)
	}
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return errStore
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after Commit
	create := "CREATE TABLE " + quote(t.name) + " (" + strings.Join(definitions, ", ") + ")"
	if _, err := tx.ExecContext(ctx, create); err != nil {
		return errStore
	}
	placeholders := "?" + strings.Repeat(", ?", len(t.columns)-1)
	insert, err := tx.PrepareContext(ctx, "INSERT INTO "+quote(t.name)+" VALUES ("+placeholders+")")
	if err != nil {
		return errStore
	}
	defer func() { _ = insert.Close() }()
	values := make([]any, len(t.columns))
	// The reader looks at the context for each row. The driver would start a goroutine for each.
	unwatched := context.WithoutCancel(ctx)
	again, err := o.eachRow(func(source *table.Table, row table.Row, isTotals bool) error {
		if len(source.Columns) > len(t.columns) {
			return errChanged
		}
		if isTotals {
			return nil
		}
		clear(values)
		for i, c := range row.Cells {
			if !c.IsBlank() {
				values[row.Columns[i]] = t.columns[row.Columns[i]].valueOf(c, hasDecimalComma(source))
			}
		}
		if _, err := insert.ExecContext(unwatched, values...); err != nil {
			return errStore
		}
		return nil
	})
	if err != nil {
		return err
	}
	isSame := func(a, b table.Column) bool { return a.Key == b.Key && slices.Equal(a.MaskedAs, b.MaskedAs) }
	if !slices.EqualFunc(again.Columns, t.source.Columns, isSame) {
		return errChanged
	}
	if tx.Commit() != nil {
		return errStore
	}
	return nil
}

// notes returns what could make a query's answer differ from what the files show.
func (db *database) notes(sql string) (notes []string) {
	for _, t := range db.tables {
		sentences := t.source.Remarks()
		if t.source.OneOfSeveral {
			sentences = append(sentences, `This is only the first sheet; name another as {"path": …, "sheet": …}.`)
		}
		if t.totalRows > 0 {
			sentences = append(sentences, fmt.Sprintf("%d row(s) that are themselves totals are left out, "+
				"the first being row %d.", t.totalRows, t.firstTotalRow))
		}
		for _, c := range t.columns {
			if c.isUnsure || strings.Contains(strings.ToLower(sql), strings.ToLower(c.name)) {
				sentences = append(sentences, c.notes()...)
			}
		}
		if sentences != nil {
			notes = append(notes, "Table "+t.name+": "+strings.Join(sentences, " "))
		}
	}
	return notes
}
