package upkeep

import (
	"archive/zip"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/gateway"
	"github.com/redactkit/redactkit/internal/vaultlog"
)

// A table is saved as one JSON array for each row, so a backup of SQLite can be restored to PostgreSQL and back.
type table struct {
	name, columns string
	// kinds has a letter for each column: t for text, i for an integer, b for bytes.
	kinds string
}

var (
	logsTable    = table{"redactkit_logs", "owner, session, epoch, seq", "ttii"}
	batchesTable = table{"redactkit_batches", "epoch, seq, expires, purge, erase, sealed_tokens, sealed_values", "iiiiibb"}

	tables = []table{
		logsTable,
		batchesTable,
		{"redactkit_policy_tenants", "tenant", "t"},
		{"redactkit_policies", "tenant, name, version, status, body, created", "ttittt"},
		{"redactkit_stored", "id, tenant, used", "tti"},
	}
)

// newRow returns a pointer to each column's value, for both SQL and JSON. Text is kept as bytes, since SQLite's
// need not be UTF-8.
func (t table) newRow() []any {
	row := make([]any, len(t.kinds))
	for i, kind := range t.kinds {
		if kind == 'i' {
			row[i] = new(*int64)
		} else {
			row[i] = new([]byte)
		}
	}
	return row
}

// values returns a row as a statement's arguments.
func (t table) values(row []any) []any {
	values := make([]any, len(row))
	for i, kind := range t.kinds {
		switch kind {
		case 'i':
			values[i] = *row[i].(**int64)
		case 't':
			values[i] = string(*row[i].(*[]byte))
		default:
			values[i] = *row[i].(*[]byte)
		}
	}
	return values
}

func countSessions(ctx context.Context, tx *sql.Tx) (count int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) FROM redactkit_logs WHERE owner NOT IN ($1, $2)`,
		vaultlog.KeysOwner, vaultlog.TracesOwner).Scan(&count)
	return count, err
}

func dumpTables(ctx context.Context, archive *zip.Writer, db *sql.DB, isPostgres bool) (sessions int, err error) {
	if err := gateway.EnsureTables(ctx, db, isPostgres); err != nil {
		return 0, err
	}
	var options *sql.TxOptions // in SQLite every transaction reads one moment
	if isPostgres {
		options = &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	}
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	for _, t := range tables {
		out, err := archive.Create(vaultFolder + t.name)
		if err != nil {
			return 0, err
		}
		if err := t.dump(ctx, tx, json.NewEncoder(out)); err != nil {
			return 0, err
		}
	}
	return countSessions(ctx, tx)
}

func (t table) dump(ctx context.Context, tx *sql.Tx, out *json.Encoder) error {
	rows, err := tx.QueryContext(ctx, `SELECT `+t.columns+` FROM `+t.name)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports a failure
	for row := t.newRow(); rows.Next(); {
		if err := rows.Scan(row...); err != nil {
			return err
		}
		if err := out.Encode(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// loadTables replaces the rows in one transaction. The traces that the vault has stay: they include the backup's,
// and the values that were restored since must not go upstream either.
func loadTables(ctx context.Context, archive *zip.Reader, db *sql.DB, isPostgres bool) (sessions int, err error) {
	if err := gateway.EnsureTables(ctx, db, isPostgres); err != nil {
		return 0, err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	var statements []string
	if isPostgres {
		statements = append(statements, `LOCK TABLE redactkit_logs, redactkit_batches IN EXCLUSIVE MODE`)
	}
	statements = append(statements,
		`DELETE FROM redactkit_logs WHERE owner <> '`+vaultlog.TracesOwner+`'`,
		`DELETE FROM redactkit_batches WHERE NOT EXISTS
			(SELECT 1 FROM redactkit_logs l WHERE l.epoch = redactkit_batches.epoch)`)
	for _, t := range tables[2:] {
		statements = append(statements, `DELETE FROM `+t.name)
	}
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return 0, err
		}
	}
	skipped := map[int64]bool{} // the epochs of the backup's logs that the vault has too
	for _, t := range tables {
		if err := t.load(ctx, tx, archive, skipped); err != nil {
			return 0, fmt.Errorf("%s: %w", t.name, err)
		}
	}
	if sessions, err = countSessions(ctx, tx); err != nil {
		return 0, err
	}
	return sessions, tx.Commit()
}

func (t table) load(ctx context.Context, tx *sql.Tx, archive *zip.Reader, skipped map[int64]bool) error {
	file, err := archive.Open(vaultFolder + t.name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	marks := make([]string, len(t.kinds))
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	insert := `INSERT INTO ` + t.name + ` (` + t.columns + `) VALUES (` + strings.Join(marks, ", ") + `) ON CONFLICT DO NOTHING`
	for in := json.NewDecoder(file); in.More(); {
		values, err := t.decode(in)
		if err != nil {
			return err
		}
		if t == batchesTable && skipped[epochIn(values[0])] {
			continue
		}
		result, err := tx.ExecContext(ctx, insert, values...)
		if err != nil {
			return err
		}
		if count, _ := result.RowsAffected(); count == 0 && t == logsTable { // both drivers count rows
			skipped[epochIn(values[2])] = true
		}
	}
	return nil
}

func (t table) decode(in *json.Decoder) ([]any, error) {
	var columns []json.RawMessage
	if err := in.Decode(&columns); err != nil {
		return nil, err
	}
	row := t.newRow()
	if len(columns) != len(row) {
		return nil, fmt.Errorf("a row has %d columns, not %d", len(columns), len(row))
	}
	for i, column := range columns {
		if err := json.Unmarshal(column, row[i]); err != nil {
			return nil, err
		}
	}
	return t.values(row), nil
}

func epochIn(value any) int64 { return *cmp.Or(value.(*int64), new(int64)) }
