package sqlvault

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/redactkit/redactkit/redact"
)

// SQLite returns a vault in an SQLite database, which it puts in WAL mode. It
// makes its tables, all named redactkit_*, if they are not there.
//
// Open db with a busy timeout, so that processes wait for each other, and with
// secure_delete, so that erased ciphertext is overwritten.
func SQLite(ctx context.Context, db *sql.DB) (redact.Vault, error) {
	tables := schema()
	tables.Statements = slices.Insert(tables.Statements, 0, `PRAGMA journal_mode = WAL`)
	if err := tables.EnsureSQLite(ctx, db); err != nil {
		return nil, fmt.Errorf("opening the vault: %w", err)
	}
	return newVault(ctx, db, true)
}

// truncateWAL clears the copies of deleted rows from SQLite's write-ahead log. On a server it does nothing.
func (v *vault) truncateWAL(ctx context.Context) {
	if v.isFile {
		// If a reader keeps this from finishing, the next checkpoint does the same.
		_, _ = v.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
}
