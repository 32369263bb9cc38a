package home

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const memoryVaultBytes = 256 << 20

type vaultKind int

const (
	memoryVault vaultKind = iota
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
	}
	return vaultSetting{kind: sqliteVault, name: s.home.VaultPath(), source: s.home.VaultPath()}, nil
}

// followStorage puts the snapshot's keys, audit log and vault in force.
func (r *Runtime) followStorage(ctx context.Context, s *Snapshot) error {
	if IsSecretReference(s.redaction.Vault) && s.redaction.Key == "" && r.options.Keys == nil {
		return errors.New("a PostgreSQL vault needs redaction.key, since every host must have the same master key")
	}
	keys, err := r.readKeys(s)
	if err != nil {
		return err
	}
	if err := r.audit.follow(s, r.options.Stderr); err != nil {
		return err
	}
	setting, err := s.vaultSetting()
	if err != nil {
		return err
	}
	if err := r.vault.follow(ctx, setting); err != nil {
		return err
	}
	r.keys.Store(&keys)
	return nil
}

// readKeys makes a key only for a runtime that has never had one.
func (r *Runtime) readKeys(s *Snapshot) ([][]byte, error) {
	switch {
	case r.options.Keys != nil:
		return nil, nil
	case r.keys.Load() == nil:
		return s.EnsureMasterKeys()
	}
	keys, err := s.MasterKeys()
	if err == nil && keys == nil {
		err = fmt.Errorf("%s has been removed; put it back", s.home.KeyPath())
	}
	return keys, err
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
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	return db, nil
}

func (v vaultSetting) openPostgres() (*sql.DB, error) {
	cfg, err := pgx.ParseConfig(v.source)
	if err != nil { // which quotes the connection string
		return nil, fmt.Errorf("redaction.vault: %s is not a PostgreSQL connection string", v.name)
	}
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 5*time.Second)
	db := stdlib.OpenDB(*cfg)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}
