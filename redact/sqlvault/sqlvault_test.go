package sqlvault_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
	"github.com/redactkit/redactkit/redact/vaulttest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) (redact.Vault, *sql.DB) {
	t.Helper()
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(dir, "vault.db")+"?_busy_timeout=30000&_secure_delete=on&_synchronous=NORMAL")
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	vault, err := sqlvault.SQLite(t.Context(), db)
	check(t, err)
	return vault, db
}

func TestConformance(t *testing.T) {
	vaulttest.Run(t, func(t *testing.T) (a, b redact.Vault) {
		dir := t.TempDir()
		a, _ = open(t, dir)
		b, _ = open(t, dir)
		return a, b
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	_, db := open(t, t.TempDir())
	_, err := db.ExecContext(t.Context(), `UPDATE redactkit_format SET version = 2`)
	check(t, err)
	if _, err := sqlvault.SQLite(t.Context(), db); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Fatal(err)
	}
}

func TestErasedCiphertextLeavesTheFiles(t *testing.T) {
	dir := t.TempDir()
	vault, _ := open(t, dir)
	stored := func(text string) (found bool) {
		files, _ := filepath.Glob(filepath.Join(dir, "vault.db*"))
		for _, file := range files {
			if !strings.HasSuffix(file, "-shm") {
				data, _ := os.ReadFile(file)
				found = found || bytes.Contains(data, []byte(text))
			}
		}
		return found
	}
	now := time.Now()
	for _, name := range []string{"forgotten", "expired"} {
		batch := redact.Batch{Values: []byte("ciphertext-" + name), Expires: now, Purge: now.Add(time.Hour)}
		_, err := vault.Commit(t.Context(), redact.LogID{Owner: name}, batch)
		check(t, err)
	}
	check(t, vault.ForgetOwner(t.Context(), "forgotten"))
	if stored("ciphertext-forgotten") || !stored("ciphertext-expired") {
		t.Fatal("forgetting erased too little or too much")
	}
	_, _, err := vault.Purge(t.Context(), now)
	check(t, err)
	if stored("ciphertext-expired") {
		t.Fatal("an expired value's ciphertext is still on disk")
	}
}

// BenchmarkNewValue compares what one new value adds to a call, audit line
// included, with one bare SQLite commit.
func BenchmarkNewValue(b *testing.B) {
	const perCall = 1000
	dir := b.TempDir()
	vault, db := open(b, dir)
	audit, err := redact.OpenAuditLog(filepath.Join(dir, "audit.jsonl"), 1)
	check(b, err)
	m, err := redact.New(redact.Config{}, &redact.Options{Vault: vault, Key: make([]byte, 32), Audit: audit})
	check(b, err)
	defer func() { check(b, m.Close()) }()
	_, err = db.ExecContext(b.Context(), `CREATE TABLE bare (token TEXT PRIMARY KEY, value BLOB)`)
	check(b, err)
	var ours, bare time.Duration
	calls := 0
	for ; b.Loop(); calls++ {
		var text strings.Builder
		for i := range perCall {
			fmt.Fprintf(&text, "user%d.%d@example.org\n", calls, i)
		}
		start := time.Now()
		_, err := m.Session("alice", fmt.Sprint(calls/100)).Redact(b.Context(), text.String())
		check(b, err)
		ours, start = ours+time.Since(start), time.Now()
		for i := range perCall / 10 {
			_, err := db.Exec(`INSERT INTO bare VALUES (?, zeroblob(50))`, fmt.Sprint(i, "-", calls))
			check(b, err)
		}
		bare += 10 * time.Since(start)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours.Nanoseconds())/float64(calls*perCall), "ns/value")
	b.ReportMetric(float64(ours)/float64(bare), "value/commit")
}
