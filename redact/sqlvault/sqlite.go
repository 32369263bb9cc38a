package sqlvault

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/redactkit/redactkit/redact"
)

const formatVersion = 1

// erase is expires for as long as the values are there, and then NULL. It has
// a column of its own so that its index holds only the work that is left.
var sqliteSchema = []string{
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

// SQLite returns a vault in an SQLite database, which it puts in WAL mode. It
// makes its tables, all named redactkit_*, if they are not there.
//
// Open db with a busy timeout, so that processes wait for each other, and with
// secure_delete, so that erased ciphertext is overwritten.
func SQLite(ctx context.Context, db *sql.DB) (redact.Vault, error) {
	err := setUp(ctx, db)
	// Switching to WAL ignores the busy timeout, so processes that start together retry.
	for deadline := time.Now().Add(30 * time.Second); err != nil && isBusy(err) && time.Now().Before(deadline); {
		time.Sleep(time.Duration(5+rand.IntN(45)) * time.Millisecond)
		err = setUp(ctx, db)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the vault: %w", err)
	}
	return newVault(ctx, db, func(ctx context.Context) {
		// If a reader keeps this from finishing, the next checkpoint does the same.
		_, _ = db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	})
}

// isBusy goes by SQLite's own wording, since each driver has its own error type.
func isBusy(err error) bool { return strings.Contains(err.Error(), "is locked") }

func setUp(ctx context.Context, db *sql.DB) error {
	var version int
	readVersion := func() error {
		return db.QueryRowContext(ctx, `SELECT version FROM redactkit_format`).Scan(&version)
	}
	if readVersion() != nil {
		for _, statement := range append([]string{`PRAGMA journal_mode = WAL`}, sqliteSchema...) {
			if _, err := db.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		if err := readVersion(); err != nil {
			return err
		}
	}
	if version != formatVersion {
		return fmt.Errorf("it has format %d, and this release reads format %d", version, formatVersion)
	}
	return nil
}
