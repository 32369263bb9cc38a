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
// A call gives up on a server that does not answer within 5 seconds, or 15 if it
// is reading or writing values.
//
// What it erases stays in the server's files, as ciphertext, until a vacuum reuses the space.
func Postgres(ctx context.Context, db *sql.DB) (redact.Vault, error) {
	types := strings.NewReplacer("INTEGER", "BIGINT", "BLOB", "BYTEA", " WITHOUT ROWID", "")
	tables := schema()
	for i, statement := range tables.Statements {
		tables.Statements[i] = types.Replace(statement)
	}
	if err := tables.EnsurePostgres(ctx, db, "BIGINT"); err != nil {
		return nil, fmt.Errorf("opening the vault: %w", err)
	}
	return newVault(ctx, db, false)
}
