package sqlvault_test

import (
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
	"github.com/redactkit/redactkit/redact/vaulttest"
)

func TestPostgres(t *testing.T) {
	server := testdb.Postgres(t)
	var schemas atomic.Int32
	// Both hosts start at once on an empty schema.
	hosts := func(t *testing.T) (a, b redact.Vault) {
		schema := fmt.Sprint("s", schemas.Add(1))
		server.Exec("CREATE SCHEMA " + schema)
		var started sync.WaitGroup
		for _, vault := range []*redact.Vault{&a, &b} {
			db, err := sql.Open("pgx", server.URL+"&search_path="+schema)
			check(t, err)
			t.Cleanup(func() { check(t, db.Close()) })
			started.Go(func() {
				if *vault, err = sqlvault.Postgres(t.Context(), db); err != nil {
					t.Error(err)
				}
			})
		}
		started.Wait()
		return a, b
	}
	vaulttest.Run(t, hosts)

	t.Run("a purge loses no batch that is committed meanwhile", func(t *testing.T) {
		a, b := hosts(t)
		ctx, past := t.Context(), time.Unix(1, 0)
		for i := range 200 {
			log := redact.LogID{Owner: "alice", Session: fmt.Sprint(i)}
			_, err := a.Commit(ctx, log, redact.Batch{Values: []byte("old"), Expires: past, Purge: past})
			check(t, err)
			purged := make(chan error)
			go func() {
				_, _, err := b.Purge(ctx, time.Now())
				purged <- err
			}()
			time.Sleep(time.Duration(i) * 5 * time.Microsecond)
			_, err = a.Commit(ctx, log, redact.Batch{Values: []byte("new")})
			check(t, err)
			check(t, <-purged)
			if page, err := a.Read(ctx, log, redact.Position{}); err != nil || len(page.Batches) != 1 {
				t.Fatalf("round %d: %v, %v", i, page, err)
			}
		}
	})
}
