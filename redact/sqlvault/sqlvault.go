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
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// A page ends once it holds this many batches or bytes.
const (
	pageBatches = 1024
	pageBytes   = 16 << 20
)

type vault struct {
	db   *sql.DB
	head *sql.Stmt // runs on every call, so it is prepared once
	// erased runs after anything is deleted, to clear the copies that the database keeps.
	// It is nil for a server.
	erased func(context.Context)
}

const formatVersion = 1

// erase is expires for as long as the values are there, and then NULL. It has
// a column of its own so that its index holds only the work that is left.
var schema = []string{
	`CREATE TABLE IF NOT EXISTS redactkit_format (id INTEGER PRIMARY KEY, version INTEGER NOT NULL)`,
	`CREATE TABLE IF NOT EXISTS redactkit_logs (
		owner TEXT NOT NULL, session TEXT NOT NULL, epoch INTEGER NOT NULL UNIQUE, seq INTEGER NOT NULL,
		PRIMARY KEY (owner, session)) WITHOUT ROWID`,
	`CREATE TABLE IF NOT EXISTS redactkit_batches (
		epoch INTEGER NOT NULL, seq INTEGER NOT NULL, expires INTEGER, purge INTEGER, erase INTEGER,
		sealed_tokens BLOB, sealed_values BLOB, PRIMARY KEY (epoch, seq))`,
	`CREATE INDEX IF NOT EXISTS redactkit_erase ON redactkit_batches (erase) WHERE erase IS NOT NULL`,
	`CREATE INDEX IF NOT EXISTS redactkit_purge ON redactkit_batches (purge) WHERE purge IS NOT NULL`,
	fmt.Sprintf(`INSERT INTO redactkit_format VALUES (1, %d) ON CONFLICT DO NOTHING`, formatVersion),
}

// setUp calls create only if the tables are not there, so that an account that cannot make them can use them.
func setUp(ctx context.Context, db *sql.DB, create func() error) error {
	var version int
	readVersion := func() error {
		return db.QueryRowContext(ctx, `SELECT version FROM redactkit_format`).Scan(&version)
	}
	if readVersion() != nil {
		if err := cmp.Or(create(), readVersion()); err != nil {
			return err
		}
	}
	if version != formatVersion {
		return fmt.Errorf("it has format %d, and this release reads format %d", version, formatVersion)
	}
	return nil
}

func newVault(ctx context.Context, db *sql.DB, erased func(context.Context)) (redact.Vault, error) {
	head, err := db.PrepareContext(ctx, `SELECT epoch, seq FROM redactkit_logs WHERE owner = $1 AND session = $2`)
	if err != nil {
		return nil, err
	}
	return &vault{db, head, erased}, nil
}

// write runs a transaction whose first statement writes, so that it waits for
// the lock at the start and never has to trade a read lock up.
func (v *vault) write(ctx context.Context, work func(*sql.Tx) error) error {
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

func (v *vault) Commit(ctx context.Context, log redact.LogID, batch redact.Batch) (at redact.Position, _ error) {
	err := v.write(ctx, func(tx *sql.Tx) error {
		// The log's row is its lock, so its batches commit in the order of their numbers.
		err := tx.QueryRowContext(ctx, `INSERT INTO redactkit_logs (owner, session, epoch, seq) VALUES ($1, $2, $3, 1)
			ON CONFLICT (owner, session) DO UPDATE SET seq = redactkit_logs.seq + 1 RETURNING epoch, seq`,
			log.Owner, log.Session, rand.Int64()|1).Scan(&at.Epoch, &at.Seq)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO redactkit_batches (epoch, seq, expires, purge, erase, sealed_tokens, sealed_values)
			VALUES ($1, $2, $3, $4, $3, $5, $6)`, at.Epoch, at.Seq, seconds(batch.Expires), seconds(batch.Purge), batch.Tokens, batch.Values)
		return err
	})
	return at, err
}

func seconds(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.Unix(), Valid: !t.IsZero()} }

func moment(n sql.NullInt64) time.Time {
	if !n.Valid {
		return time.Time{}
	}
	return time.Unix(n.Int64, 0)
}

func (v *vault) Read(ctx context.Context, log redact.LogID, after redact.Position) (page redact.Page, err error) {
	if err := ctx.Err(); err != nil {
		return page, err
	}
	headCtx := ctx
	if v.erased != nil { // in a file this one-row read cannot block, and watching a context has a cost
		headCtx = context.WithoutCancel(ctx)
	}
	err = v.head.QueryRowContext(headCtx, log.Owner, log.Session).Scan(&page.End.Epoch, &page.End.Seq)
	if errors.Is(err, sql.ErrNoRows) {
		return redact.Page{}, nil
	}
	if err != nil || page.End == after {
		return page, err
	}
	if page.End.Epoch != after.Epoch {
		after.Seq = 0
	}
	rows, err := v.db.QueryContext(ctx, `SELECT seq, expires, purge, sealed_tokens, sealed_values FROM redactkit_batches
		WHERE epoch = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4`, page.End.Epoch, after.Seq, page.End.Seq, pageBatches)
	if err != nil {
		return redact.Page{}, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	for size := 0; !page.More && rows.Next(); {
		var batch redact.Batch
		var seq int64
		var expires, purge sql.NullInt64
		if err := rows.Scan(&seq, &expires, &purge, &batch.Tokens, &batch.Values); err != nil {
			return redact.Page{}, err
		}
		batch.Expires, batch.Purge = moment(expires), moment(purge)
		page.Batches, size = append(page.Batches, batch), size+len(batch.Values)
		if len(page.Batches) == pageBatches || size >= pageBytes {
			page.End.Seq, page.More = seq, true
		}
	}
	return page, nil
}

func (v *vault) Forget(ctx context.Context, log redact.LogID) error {
	return v.forget(ctx, `owner = $1 AND session = $2`, log.Owner, log.Session)
}

func (v *vault) ForgetOwner(ctx context.Context, owner string) error {
	return v.forget(ctx, `owner = $1`, owner)
}

func (v *vault) forget(ctx context.Context, where string, args ...any) error {
	err := v.write(ctx, func(tx *sql.Tx) error {
		// The logs go first: that waits for a commit under way, whose batch then goes too.
		rows, err := tx.QueryContext(ctx, `DELETE FROM redactkit_logs WHERE `+where+` RETURNING epoch`, args...)
		if err != nil {
			return err
		}
		var epochs []int64
		for epoch := int64(0); err == nil && rows.Next(); epochs = append(epochs, epoch) {
			err = rows.Scan(&epoch)
		}
		err = cmp.Or(err, rows.Err(), rows.Close())
		for i := 0; err == nil && i < len(epochs); i++ {
			_, err = tx.ExecContext(ctx, `DELETE FROM redactkit_batches WHERE epoch = $1`, epochs[i])
		}
		return err
	})
	if err == nil && v.erased != nil {
		v.erased(ctx)
	}
	return err
}

func (v *vault) Purge(ctx context.Context, now time.Time) (expired, removed int, err error) {
	// Every process purges when it starts, and most find nothing to take the write lock for.
	var due bool
	err = v.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM redactkit_batches WHERE erase <= $1)
		OR EXISTS (SELECT 1 FROM redactkit_batches WHERE purge <= $1)`, now.Unix()).Scan(&due)
	if err != nil || !due {
		return 0, 0, err
	}
	var counts [3]int64
	err = v.write(ctx, func(tx *sql.Tx) error {
		for i, statement := range []string{
			`UPDATE redactkit_batches SET sealed_values = NULL, erase = NULL WHERE erase <= $1`,
			`DELETE FROM redactkit_batches WHERE purge <= $1`,
			// A log that gains a batch meanwhile has another seq, and so stays.
			`DELETE FROM redactkit_logs WHERE CAST($1 AS BIGINT) > 0 AND (epoch, seq) IN (SELECT epoch, seq FROM redactkit_logs l
				WHERE NOT EXISTS (SELECT 1 FROM redactkit_batches b WHERE b.epoch = l.epoch))`,
		} {
			result, err := tx.ExecContext(ctx, statement, now.Unix())
			if err == nil {
				counts[i], err = result.RowsAffected()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	if v.erased != nil {
		v.erased(ctx)
	}
	return int(counts[0]), int(counts[1]), nil
}
