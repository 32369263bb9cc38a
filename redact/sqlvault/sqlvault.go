// Package sqlvault is a [redact.Vault] in an SQL database that the caller
// opens, so that the choice of driver stays the caller's.
//
//	db, err := sql.Open("sqlite3", "file:vault.db?_busy_timeout=30000&_secure_delete=on")
//	vault, err := sqlvault.SQLite(ctx, db)
//	m, err := redact.New(cfg, &redact.Options{Vault: vault, Key: key})
//
// Several processes may share one database, and may all start at once. For
// several hosts, use [Postgres].
package sqlvault

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/redactkit/redactkit/internal/sqlschema"
	"github.com/redactkit/redactkit/redact"
)

// A page ends once it holds this many batches or bytes.
const (
	pageBatches = 1024
	pageBytes   = 16 << 20
)

type vault struct {
	db      *sql.DB
	readEnd *sql.Stmt // reads a log's position
	// writing queues this process's writes to a file, where SQLite would have them poll for the lock.
	writing chan struct{}
	// readTails reads the ends of vaultlog.MaxTails logs.
	readTails *sql.Stmt
	isFile    bool // the database is SQLite, and not a server
}

// schema returns the vault's tables in SQLite's dialect.
//
// The column erase equals expires until the batch's values are erased, and is then NULL. It is a column of its own
// so that its index holds only the batches that Purge has yet to erase.
func schema() sqlschema.Schema {
	return sqlschema.Schema{
		VersionTable: "redactkit_format",
		Version:      1,
		Statements: []string{
			`CREATE TABLE IF NOT EXISTS redactkit_logs (
				owner TEXT NOT NULL, session TEXT NOT NULL, epoch INTEGER NOT NULL UNIQUE, seq INTEGER NOT NULL,
				PRIMARY KEY (owner, session)) WITHOUT ROWID`,
			`CREATE TABLE IF NOT EXISTS redactkit_batches (
				epoch INTEGER NOT NULL, seq INTEGER NOT NULL, expires INTEGER, purge INTEGER, erase INTEGER,
				sealed_tokens BLOB, sealed_values BLOB, PRIMARY KEY (epoch, seq))`,
			`CREATE INDEX IF NOT EXISTS redactkit_erase ON redactkit_batches (erase) WHERE erase IS NOT NULL`,
			`CREATE INDEX IF NOT EXISTS redactkit_purge ON redactkit_batches (purge) WHERE purge IS NOT NULL`,
		},
	}
}

func newVault(ctx context.Context, db *sql.DB, isFile bool) (redact.Vault, error) {
	readEnd, err := db.PrepareContext(ctx, `SELECT epoch, seq FROM redactkit_logs WHERE owner = $1 AND session = $2`)
	if err != nil {
		return nil, err
	}
	readTails, err := db.PrepareContext(ctx, tailsQuery())
	if err != nil {
		return nil, err
	}
	return &vault{db: db, readEnd: readEnd, readTails: readTails, isFile: isFile, writing: make(chan struct{}, 1)}, nil
}

// How long a server may take over what a call waits for, and over erasing or rewriting.
const (
	tailTimeout = 5 * time.Second
	callTimeout = 15 * time.Second
	bulkTimeout = 2 * time.Minute
)

// queueTimeout is how long a write to a file waits for this process's other writes.
const queueTimeout = time.Minute

// limit bounds the wait for a server that has stopped answering. SQLite has its busy timeout.
func (v *vault) limit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if v.isFile {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, timeout)
}

// write runs a transaction whose first statement writes, so that it waits for
// the lock at the start and never has to upgrade a read lock.
func (v *vault) write(ctx context.Context, work func(*sql.Tx) error) error {
	if v.isFile {
		select {
		case v.writing <- struct{}{}:
			defer func() { <-v.writing }()
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(queueTimeout):
			return errors.New("the database is locked, or has too many writes waiting")
		}
	}
	tx, err := v.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the first error says more
		return err
	}
	return tx.Commit()
}

func (v *vault) Commit(ctx context.Context, log redact.LogID, batch redact.Batch) (redact.Position, error) {
	return v.commit(ctx, log, []redact.Batch{batch})
}

// commit appends batches to a log, and returns the position of the last.
func (v *vault) commit(ctx context.Context, log redact.LogID, batches []redact.Batch) (end redact.Position, _ error) {
	ctx, cancel := v.limit(ctx, callTimeout)
	defer cancel()
	err := v.write(ctx, func(tx *sql.Tx) error {
		// The log's row is its lock, so its batches commit in the order of their numbers.
		err := tx.QueryRowContext(ctx, `INSERT INTO redactkit_logs (owner, session, epoch, seq) VALUES ($1, $2, $3, $4)
			ON CONFLICT (owner, session) DO UPDATE SET seq = redactkit_logs.seq + $4 RETURNING epoch, seq`,
			log.Owner, log.Session, newEpoch(), len(batches)).Scan(&end.Epoch, &end.Seq)
		if err != nil {
			return err
		}
		return appendBatches(ctx, tx, end, batches)
	})
	return end, err
}

func newEpoch() int64 { return rand.Int64() | 1 }

// appendBatches inserts the batches with which a log ends at a position.
func appendBatches(ctx context.Context, tx *sql.Tx, end redact.Position, batches []redact.Batch) error {
	first := end.Seq + 1 - int64(len(batches))
	return insertBatches(ctx, tx, end.Epoch, func(i int) int64 { return first + int64(i) }, batches)
}

// insertBatches inserts several rows with each statement, to save round trips.
func insertBatches(ctx context.Context, tx *sql.Tx, epoch int64, seqOf func(i int) int64, batches []redact.Batch) error {
	const rowsAtOnce = 16
	for i := 0; i < len(batches); {
		statement := []byte(`INSERT INTO redactkit_batches (epoch, seq, expires, purge, erase, sealed_tokens, sealed_values) VALUES `)
		var args []any
		for _, batch := range batches[i:min(len(batches), i+rowsAtOnce)] {
			erase := toColumn(batch.Expires)
			if len(batch.Values) == 0 {
				erase.Valid = false
			}
			n := len(args)
			statement = fmt.Appendf(statement, "($%d, $%d, $%d, $%d, $%d, $%d, $%d),", n+1, n+2, n+3, n+4, n+5, n+6, n+7)
			args = append(args, epoch, seqOf(i), toColumn(batch.Expires), toColumn(batch.Purge), erase, batch.Tokens, batch.Values)
			i++
		}
		if _, err := tx.ExecContext(ctx, string(statement[:len(statement)-1]), args...); err != nil {
			return err
		}
	}
	return nil
}

// toColumn gives a time as it is stored: Unix seconds, or NULL for the zero time.
func toColumn(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.Unix(), Valid: !t.IsZero()} }

func fromColumn(n sql.NullInt64) time.Time {
	if !n.Valid {
		return time.Time{}
	}
	return time.Unix(n.Int64, 0)
}

func (v *vault) Read(ctx context.Context, log redact.LogID, after redact.Position) (redact.Page, error) {
	if err := ctx.Err(); err != nil {
		return redact.Page{}, err
	}
	ctx, cancel := v.limit(ctx, callTimeout)
	defer cancel()
	endCtx := ctx
	if v.isFile { // in a file this one-row read cannot block, and watching a context has a cost
		endCtx = context.WithoutCancel(ctx)
	}
	var end redact.Position
	err := v.readEnd.QueryRowContext(endCtx, log.Owner, log.Session).Scan(&end.Epoch, &end.Seq)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return redact.Page{}, nil
	case err != nil:
		return redact.Page{}, err
	case end == after:
		return redact.Page{End: end}, nil
	case end.Epoch != after.Epoch: // the reader has seen nothing of this log
		after.Seq = 0
	}
	return v.readPage(ctx, after.Seq, end)
}

// selectBatches takes an epoch, the number before the first batch, that of the last, and the most rows.
const selectBatches = `SELECT seq, expires, purge, sealed_tokens, sealed_values FROM redactkit_batches
	WHERE epoch = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4`

func scanBatch(rows *sql.Rows) (seq int64, batch redact.Batch, err error) {
	var expires, purge sql.NullInt64
	err = rows.Scan(&seq, &expires, &purge, &batch.Tokens, &batch.Values)
	batch.Expires = fromColumn(expires)
	batch.Purge = fromColumn(purge)
	return seq, batch, err
}

// readPage reads the batches after afterSeq, up to end or until the page is full.
func (v *vault) readPage(ctx context.Context, afterSeq int64, end redact.Position) (page redact.Page, err error) {
	rows, err := v.db.QueryContext(ctx, selectBatches, end.Epoch, afterSeq, end.Seq, pageBatches)
	if err != nil {
		return redact.Page{}, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()

	page.End = end
	size := 0
	for rows.Next() {
		seq, batch, err := scanBatch(rows)
		if err != nil {
			return redact.Page{}, err
		}
		page.Batches = append(page.Batches, batch)
		size += len(batch.Values)
		if len(page.Batches) == pageBatches || size >= pageBytes {
			page.End.Seq = seq
			page.More = true
			break
		}
	}
	return page, rows.Err()
}

func (v *vault) Forget(ctx context.Context, log redact.LogID) error {
	return v.forget(ctx, `owner = $1 AND session = $2`, log.Owner, log.Session)
}

func (v *vault) ForgetOwner(ctx context.Context, owner string) error {
	return v.forget(ctx, `owner = $1`, owner)
}

// forget deletes the logs that meet a condition, with their batches.
func (v *vault) forget(ctx context.Context, where string, args ...any) error {
	ctx, cancel := v.limit(ctx, bulkTimeout)
	defer cancel()
	err := v.write(ctx, func(tx *sql.Tx) error {
		// The logs go first: that waits for a commit under way, whose batch then goes too.
		epochs, err := deleteLogs(ctx, tx, where, args)
		if err != nil {
			return err
		}
		for _, epoch := range epochs {
			if _, err := tx.ExecContext(ctx, `DELETE FROM redactkit_batches WHERE epoch = $1`, epoch); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	v.truncateWAL(ctx)
	return nil
}

func deleteLogs(ctx context.Context, tx *sql.Tx, where string, args []any) (epochs []int64, _ error) {
	rows, err := tx.QueryContext(ctx, `DELETE FROM redactkit_logs WHERE `+where+` RETURNING epoch`, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // reading to the end closes rows, and rows.Err reports a failure
	for rows.Next() {
		var epoch int64
		if err := rows.Scan(&epoch); err != nil {
			return nil, err
		}
		epochs = append(epochs, epoch)
	}
	return epochs, rows.Err()
}

func (v *vault) Purge(ctx context.Context, now time.Time) (expired, removed int, err error) {
	// Every process purges when it starts, and most find nothing to take the write lock for.
	var due bool
	err = v.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM redactkit_batches WHERE erase <= $1)
		OR EXISTS (SELECT 1 FROM redactkit_batches WHERE purge <= $1)`, now.Unix()).Scan(&due)
	if err != nil || !due {
		return 0, 0, err
	}
	err = v.write(ctx, func(tx *sql.Tx) error {
		var err error
		expired, err = execCount(ctx, tx,
			`UPDATE redactkit_batches SET sealed_values = NULL, erase = NULL WHERE erase <= $1`, now.Unix())
		if err != nil {
			return err
		}
		removed, err = execCount(ctx, tx, `DELETE FROM redactkit_batches WHERE purge <= $1 AND seq > 0`, now.Unix())
		if err != nil {
			return err
		}
		// The pages of indexes are not counted.
		if _, err := tx.ExecContext(ctx, `DELETE FROM redactkit_batches WHERE purge <= $1`, now.Unix()); err != nil {
			return err
		}
		// Empty logs go too. A log that gains a batch meanwhile has another seq, and so stays.
		_, err = tx.ExecContext(ctx, `DELETE FROM redactkit_logs WHERE (epoch, seq) IN (
			SELECT epoch, seq FROM redactkit_logs l
			WHERE NOT EXISTS (SELECT 1 FROM redactkit_batches b WHERE b.epoch = l.epoch))`)
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	v.truncateWAL(ctx)
	return expired, removed, nil
}

// execCount runs a statement and returns the number of rows that it changed.
func execCount(ctx context.Context, tx *sql.Tx, statement string, args ...any) (int, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	count, err := result.RowsAffected()
	return int(count), err
}
