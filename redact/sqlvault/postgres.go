package sqlvault

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/redact"
)

// Postgres returns a vault in a PostgreSQL database, which any number of hosts
// may share. It makes its tables, all named redactkit_*, if they are not there.
//
// What it erases stays in the server's files, as ciphertext, until a vacuum reuses the space.
func Postgres(ctx context.Context, db *sql.DB) (redact.Vault, error) {
	types := strings.NewReplacer("INTEGER", "BIGINT", "BLOB", "BYTEA", " WITHOUT ROWID", "")
	err := setUp(ctx, db, func() error {
		return (&vault{db: db}).write(ctx, func(tx *sql.Tx) error {
			// IF NOT EXISTS fails when two hosts run it at once, so they take turns.
			for _, statement := range append([]string{`SELECT pg_advisory_xact_lock(hashtext('redactkit'))`}, schema...) {
				if _, err := tx.ExecContext(ctx, types.Replace(statement)); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, fmt.Errorf("opening the vault: %w", err)
	}
	return newVault(ctx, db, nil)
}
