package home

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/mattn/go-sqlite3" // the vault's driver

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

// storageKeys are the config keys that a Manager is made with and cannot reload.
type storageKeys struct {
	vault, key, audit string
	keep              int
}

func storageOf(cfg redact.Config) storageKeys {
	return storageKeys{cfg.Vault, cfg.Key, cfg.Audit, cfg.AuditKeep}
}

// openStorage fills in the parts of the options that outlive the process.
func (h Home) openStorage(ctx context.Context, keys storageKeys, stderr io.Writer, opts *redact.Options) (_ io.Closer, err error) {
	if err := os.MkdirAll(h.Path("redaction"), 0o700); err != nil {
		return nil, err
	}
	if opts.Key, err = h.masterKey(keys.key, true); err != nil {
		return nil, err
	}
	if opts.Audit = stderr; keys.audit != "stderr" {
		if opts.Audit, err = redact.OpenAuditLog(h.AuditPath(keys.audit), keys.keep); err != nil {
			return nil, err
		}
	}
	switch keys.vault {
	case "memory":
		opts.Vault = nil
		return io.NopCloser(nil), nil
	case "", "sqlite":
		return h.openSQLite(ctx, opts)
	}
	if strings.HasPrefix(keys.vault, "secret://") {
		return nil, errors.New(`redaction.vault: this release has no PostgreSQL vault; use "sqlite" or "memory"`)
	}
	return nil, errors.New(`redaction.vault must be "sqlite" or "memory"`)
}

func (h Home) openSQLite(ctx context.Context, opts *redact.Options) (io.Closer, error) {
	// SQLite would make it readable by all, and gives its side files the same mode.
	if file, err := os.OpenFile(h.VaultPath(), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	path := (&url.URL{Path: filepath.ToSlash(h.VaultPath())}).EscapedPath()
	db, err := sql.Open("sqlite3", "file:"+path+"?_busy_timeout=30000&_secure_delete=on&_synchronous=NORMAL")
	if err != nil {
		return nil, err
	}
	if opts.Vault, err = sqlvault.SQLite(ctx, db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", h.VaultPath(), err), db.Close())
	}
	return db, nil
}
