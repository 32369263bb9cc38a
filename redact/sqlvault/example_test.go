package sqlvault_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log"
	"os"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

func ExampleSQLite() {
	ctx, key := context.Background(), make([]byte, 32)
	rand.Read(key)
	dir, _ := os.MkdirTemp("", "vault")
	defer func() { _ = os.RemoveAll(dir) }()

	db, err := sql.Open("sqlite3", "file:"+dir+"/vault.db?_busy_timeout=30000&_secure_delete=on")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	vault, err := sqlvault.SQLite(ctx, db)
	if err != nil {
		log.Fatal(err)
	}
	m, err := redact.New(redact.Config{}, &redact.Options{Vault: vault, Key: key})
	if err != nil {
		log.Fatal(err)
	}
	safe, _ := m.Session("alice", "chat-1").Redact(ctx, "mei@example.com")
	_ = m.Close()

	later, _ := redact.New(redact.Config{}, &redact.Options{Vault: vault, Key: key})
	defer func() { _ = later.Close() }()
	fmt.Println(later.Session("alice", "chat-1").Restore(ctx, safe, redact.Recipient{ID: "alice"}))
	// Output: mei@example.com <nil>
}

func ExamplePostgres() {
	db, err := sql.Open("pgx", os.Getenv("VAULT_URL"))
	if err != nil {
		log.Fatal(err)
	}
	vault, err := sqlvault.Postgres(context.Background(), db)
	if err != nil {
		log.Fatal(err)
	}
	key, err := os.ReadFile("/run/secrets/master-key") // the same 32 bytes on every host
	if err != nil {
		log.Fatal(err)
	}
	if _, err := redact.New(redact.Config{}, &redact.Options{Vault: vault, Key: key}); err != nil {
		log.Fatal(err)
	}
}
