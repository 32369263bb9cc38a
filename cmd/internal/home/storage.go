package home

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3" // the vault's driver

	"github.com/redactkit/redactkit/cmd/internal/secret"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

// storageKeys are the config keys that a Manager is made with and cannot reload.
type storageKeys struct {
	vault, key, audit string
	keep              int
	keyFile           [sha256.Size]byte // what master.key held, so that a rotation is followed
}

func storageOf(cfg redact.Config) storageKeys {
	return storageKeys{vault: cfg.Vault, key: cfg.Key, audit: cfg.Audit, keep: cfg.AuditKeep}
}

// openStorage fills in the parts of the options that outlive the process.
func (h Home) openStorage(ctx context.Context, keys storageKeys, stderr io.Writer, opts *redact.Options) (_ io.Closer, err error) {
	if err := os.MkdirAll(h.Path("redaction"), 0o700); err != nil {
		return nil, err
	}
	if keys.isPostgres() && keys.key == "" {
		return nil, errors.New("a PostgreSQL vault needs redaction.key, since every host must have the same master key")
	}
	masters, err := h.masterKeys(keys.key, true)
	if err != nil {
		return nil, err
	}
	opts.Key, opts.PreviousKeys = masters[0], masters[1:]
	if opts.Audit = stderr; keys.audit != "stderr" {
		if opts.Audit, err = redact.OpenAuditLog(h.AuditPath(keys.audit), keys.keep); err != nil {
			return nil, err
		}
	}
	if keys.vault == "memory" {
		opts.Vault = nil
		return io.NopCloser(nil), nil
	}
	db, name, err := h.openDatabase(keys)
	if err != nil {
		return nil, err
	}
	open := sqlvault.SQLite
	if keys.isPostgres() {
		open = sqlvault.Postgres
	}
	if opts.Vault, err = open(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), db.Close())
	}
	return db, nil
}

func (k storageKeys) isPostgres() bool { return strings.HasPrefix(k.vault, "secret://") }

// OpenDatabase opens the vault's database, for what is stored beside it. For a
// memory vault that is one in memory too.
func (h Home) OpenDatabase() (db *sql.DB, isPostgres bool, err error) {
	cfg, err := h.LoadConfig()
	if err != nil {
		return nil, false, err
	}
	if cfg.Vault == "memory" {
		if db, err = sql.Open("sqlite3", ":memory:"); err == nil {
			db.SetMaxOpenConns(1) // each connection would have a database of its own
		}
		return db, false, err
	}
	db, _, err = h.openDatabase(storageOf(cfg))
	return db, storageOf(cfg).isPostgres(), err
}

// openDatabase also returns a name for messages, which is never the connection string.
func (h Home) openDatabase(keys storageKeys) (db *sql.DB, name string, err error) {
	switch {
	case keys.isPostgres():
		db, err = openPostgres(keys.vault)
		return db, keys.vault, err
	case keys.vault != "" && keys.vault != "sqlite":
		return nil, "", errors.New(`redaction.vault must be "sqlite", "memory", or a secret:// reference to a PostgreSQL URL`)
	}
	// SQLite would make it readable by all, and gives its side files the same mode.
	if file, err := os.OpenFile(h.VaultPath(), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	path := (&url.URL{Path: filepath.ToSlash(h.VaultPath())}).EscapedPath()
	db, err = sql.Open("sqlite3", "file:"+path+"?_busy_timeout=30000&_secure_delete=on&_synchronous=NORMAL")
	return db, h.VaultPath(), err
}

const postgresConnections = 8

func openPostgres(reference string) (*sql.DB, error) {
	dsn, err := secret.Resolve(reference)
	if err != nil {
		return nil, fmt.Errorf("redaction.vault: %w", err)
	}
	cfg, err := pgx.ParseConfig(dsn)
	if err != nil { // whose text quotes the string
		return nil, fmt.Errorf("redaction.vault: %s is not a PostgreSQL connection string", reference)
	}
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*cfg)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return db, nil
}
