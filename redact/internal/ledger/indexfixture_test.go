package ledger_test

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

var (
	firstKey  = bytes.Repeat([]byte{7}, 32)
	secondKey = bytes.Repeat([]byte{8}, 32)
	alice     = redact.Recipient{ID: "alice", Scopes: []string{"hr"}}
)

// fieldRules mask by place only, so whatever is masked in running text is masked because it is known.
const fieldRules = `
[redaction]
profiles = []
purge_after_expire_days = 1
%s
[redaction.rules]
name = { type = "json_path", paths = ["$.name"], category = "NAME" }
patient = { type = "json_path", paths = ["$.patient"], category = "PATIENT_NAME", priority = 90 }
code = { type = "json_path", paths = ["$.code"], category = "CODE" }
quiet = { type = "json_path", paths = ["$.quiet"], category = "QUIET", propagate = false }
`

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a database, with what its next process starts with.
type site struct {
	t     testing.TB
	db    *sql.DB
	vault redact.Vault
	keys  [][]byte
	// settings are lines of [redaction] in place of a TTL of two hours, and rules are further rules.
	settings, rules string
	// batchesRead counts the batches that were loaded from the log's start or end, and not through an index.
	batchesRead atomic.Int64
	// indexErr, if it is set, is what reading an index fails with.
	indexErr atomic.Pointer[error]
}

func newSite(t testing.TB) *site {
	db := must.Get(sql.Open("sqlite3", "file:"+filepath.Join(t.TempDir(), "vault.db")+"?_busy_timeout=30000&_synchronous=OFF"))
	t.Cleanup(func() { check(t, db.Close()) })
	return &site{t: t, db: db, vault: must.Get(sqlvault.SQLite(t.Context(), db)), keys: [][]byte{firstKey}}
}

// A hostVault keeps no indexes, so its logs are loaded whole.
type hostVault struct {
	redact.RewritableVault
	vaultlog.TailReader
}

// A watchedVault keeps indexes.
type watchedVault struct {
	redact.RewritableVault
	vaultlog.IndexedVault
	vaultlog.TailReader
	site *site
}

func (v watchedVault) Read(ctx context.Context, log redact.LogID, after redact.Position) (redact.Page, error) {
	page, err := v.RewritableVault.Read(ctx, log, after)
	if !vaultlog.IsReserved(log.Owner) {
		v.site.batchesRead.Add(int64(len(page.Batches)))
	}
	return page, err
}

func (v watchedVault) WithIndexes(ctx context.Context, use func(context.Context, vaultlog.IndexStore) error) error {
	if err := v.site.indexErr.Load(); err != nil {
		return *err
	}
	return v.IndexedVault.WithIndexes(ctx, use)
}

// start returns a new process that uses indexes.
func (s *site) start() *redact.Manager {
	return s.startOn(watchedVault{s.vault.(redact.RewritableVault), s.vault.(vaultlog.IndexedVault), s.vault.(vaultlog.TailReader), s})
}

// startWhole returns one that knows of none.
func (s *site) startWhole() *redact.Manager {
	return s.startOn(hostVault{s.vault.(redact.RewritableVault), s.vault.(vaultlog.TailReader)})
}

func (s *site) startOn(vault redact.Vault) *redact.Manager {
	cfg := must.Get(redact.ParseConfig("config.toml", []byte(fmt.Sprintf(fieldRules, cmp.Or(s.settings, "vault_ttl_hours = 2"))+s.rules)))
	m := must.Get(redact.New(cfg, &redact.Options{Vault: vault, Key: s.keys[0], PreviousKeys: s.keys[1:]}))
	s.t.Cleanup(func() { check(s.t, m.Close()) })
	return m
}

func (s *site) exec(statement string, args ...any) {
	must.Get(s.db.ExecContext(s.t.Context(), statement, args...))
}

// indexRows counts the headers and pages of all indexes.
func (s *site) indexRows() (count int) {
	check(s.t, s.db.QueryRowContext(s.t.Context(), `SELECT count(*) FROM redactkit_batches WHERE seq < 0`).Scan(&count))
	return count
}

func chat(m *redact.Manager) *redact.Session { return m.Session("alice", "chat") }

// store masks values under one of the rules' keys, and returns their tokens.
func store(t testing.TB, s *redact.Session, key string, values ...string) []string {
	var masked map[string][]string
	check(t, json.Unmarshal(must.Get(s.RedactJSON(t.Context(), must.Get(json.Marshal(map[string]any{key: values})))), &masked))
	return masked[key]
}

// codes returns some values that no other range has.
func codes(first, count int) []string {
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprintf("KX-%06d", first+i)
	}
	return values
}

// fill stores codes in a process of its own, which indexes them as it ends.
func (s *site) fill(first, count int) (tokens []string) {
	m := s.start()
	tokens = store(s.t, chat(m), "code", codes(first, count)...)
	check(s.t, m.Close())
	return tokens
}
