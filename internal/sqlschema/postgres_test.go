//go:build unix

package sqlschema

import (
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

func TestEnsurePostgres(t *testing.T) {
	db := testdb.Postgres(t).DB
	checkEnsure(t, db, func(s Schema) error { return s.EnsurePostgres(t.Context(), db, "INTEGER") })
}
