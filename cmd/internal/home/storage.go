package home

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

const (
	memoryVaultBytes    = 256 << 20
	postgresConnections = 8
)

type vaultKind int

const (
	noVault vaultKind = iota // a dry run's
	memoryVault
	sqliteVault
	postgresVault
)

// A vaultSetting is redaction.vault, resolved.
type vaultSetting struct {
	kind vaultKind
	// name stands for the vault in messages. It is never a connection string.
	name string
	// source is SQLite's path or PostgreSQL's connection string.
	source string
}

// storage is what a manager is made with and cannot reload.
type storage struct {
	vaultSetting
	keys [][]byte // the current master key first
}

func (s storage) equal(other storage) bool {
	return s.vaultSetting == other.vaultSetting && slices.EqualFunc(s.keys, other.keys, bytes.Equal)
}

const noSQLite = "this program was built without a C compiler (CGO_ENABLED=0), so it has no SQLite; " +
	"install a C compiler and build it again, or set redaction.vault to "

func (s *Snapshot) vaultSetting() (vaultSetting, error) {
	setting := s.redaction.Vault
	switch {
	case setting == "memory":
		return vaultSetting{kind: memoryVault}, nil
	case IsSecretReference(setting):
		source, err := s.Secret(setting)
		if err != nil {
			return vaultSetting{}, fmt.Errorf("redaction.vault: %w", err)
		}
		return vaultSetting{kind: postgresVault, name: setting, source: source}, nil
	case setting != "" && setting != "sqlite":
		return vaultSetting{}, errors.New(
			`redaction.vault must be "sqlite", "memory", or a secret:// reference to a PostgreSQL URL`)
	case !hasSQLite:
		return vaultSetting{}, errors.New(noSQLite + `"memory" or to a PostgreSQL database`)
	}
	return vaultSetting{kind: sqliteVault, name: s.home.VaultPath(), source: s.home.VaultPath()}, nil
}

// resolveStorage reads the snapshot's keys and vault setting, and points the audit log at its file.
func (r *Runtime) resolveStorage(s *Snapshot) (storage, error) {
	if r.options.Dry {
		keys, _ := s.MasterKeys() // with the real key a dry run shows the real tokens, but it can do without
		return storage{keys: keys}, nil
	}
	if err := os.MkdirAll(r.home.Path("redaction"), 0o700); err != nil {
		return storage{}, err
	}
	if IsSecretReference(s.redaction.Vault) && s.redaction.Key == "" {
		return storage{}, errors.New(
			"a PostgreSQL vault needs redaction.key, since every host must have the same master key")
	}
	keys, err := s.EnsureMasterKeys()
	if err != nil {
		return storage{}, err
	}
	if err := r.audit.follow(s, r.options.Stderr); err != nil {
		return storage{}, err
	}
	vault, err := s.vaultSetting()
	return storage{vaultSetting: vault, keys: keys}, err
}

// openVault opens an instance's storage, and adds it to the options of its manager.
func (r *Runtime) openVault(ctx context.Context, i *instance, options *redact.Options) error {
	if keys := i.storage.keys; len(keys) > 0 {
		options.Key = keys[0]
		options.PreviousKeys = keys[1:]
	}
	if i.storage.kind == noVault {
		return nil
	}
	options.Audit = &r.audit
	if i.storage.kind == memoryVault {
		if r.memoryVault == nil {
			r.memoryVault = redact.NewMemoryVault(memoryVaultBytes)
		}
		options.Vault = r.memoryVault
		return nil
	}
	db, err := i.storage.openDatabase()
	if err != nil {
		return err
	}
	if i.storage.kind == postgresVault {
		options.Vault, err = sqlvault.Postgres(ctx, db)
	} else {
		options.Vault, err = sqlvault.SQLite(ctx, db)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", i.storage.name, err), db.Close())
	}
	i.db = db
	return nil
}

// OpenDatabase opens the vault's database, for what is stored beside it. For a
// vault in memory, the database is in memory too.
func (h Home) OpenDatabase() (db *sql.DB, isPostgres bool, err error) {
	s := h.Snapshot()
	if s.readErr != nil {
		return nil, false, s.readErr
	}
	vault, err := s.vaultSetting()
	if err != nil {
		return nil, false, err
	}
	db, err = vault.openDatabase()
	return db, vault.kind == postgresVault, err
}

func (v vaultSetting) openDatabase() (*sql.DB, error) {
	switch v.kind {
	case postgresVault:
		return v.openPostgres()
	case sqliteVault:
		return openSQLite(v.source)
	}
	if !hasSQLite {
		return nil, errors.New(noSQLite + "a PostgreSQL database, which can hold the gateway's policies")
	}
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	return db, nil
}

func openSQLite(path string) (*sql.DB, error) {
	// SQLite would make the file readable by all, and gives its side files the same mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	return sql.Open("sqlite3", "file:"+escaped+"?_busy_timeout=30000&_secure_delete=on&_synchronous=NORMAL")
}

func (v vaultSetting) openPostgres() (*sql.DB, error) {
	cfg, err := pgx.ParseConfig(v.source)
	if err != nil { // which quotes the connection string
		return nil, fmt.Errorf("redaction.vault: %s is not a PostgreSQL connection string", v.name)
	}
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*cfg)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return db, nil
}
