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

// SQLite returns a vault in an SQLite database, which it puts in WAL mode. It
// makes its tables, all named redactkit_*, if they are not there.
//
// Open db with a busy timeout, so that processes wait for each other, and with
// secure_delete, so that erased ciphertext is overwritten.
func SQLite(ctx context.Context, db *sql.DB) (redact.Vault, error) {
	create := func() error {
		for _, statement := range append([]string{`PRAGMA journal_mode = WAL`}, schema...) {
			if _, err := db.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
	err := setUp(ctx, db, create)
	// Switching to WAL ignores the busy timeout, so processes that start together retry.
	for deadline := time.Now().Add(30 * time.Second); err != nil && isBusy(err) && time.Now().Before(deadline); {
		time.Sleep(time.Duration(5+rand.IntN(45)) * time.Millisecond)
		err = setUp(ctx, db, create)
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
