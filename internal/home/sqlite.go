package home

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

// connections bounds a vault's pool. A call that waits inside SQLite holds a thread, so this bounds those too.
const connections = 8

// A sqliteFile is vault.db as it was opened. SQLite goes on using a file that was deleted or replaced, and
// tokens stored there would restore nowhere else.
type sqliteFile struct {
	path string
	// seen is the file's metadata when it was last looked at.
	seen atomic.Pointer[fs.FileInfo]
	// keeper is never used. It keeps the side files in place while the pool's connections come and go.
	keeper *sql.Conn
	users  *flock.Flock
}

func openSQLite(path string) (*sql.DB, error) {
	// SQLite would make the file readable by all, and gives its side files the same mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	escaped := (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	db, err := sql.Open("sqlite3", "file:"+escaped+"?"+sqliteOptions)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections + 1)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// openSQLiteVault opens the vault at a path, which may have been replaced under other processes.
func (v *openVault) openSQLiteVault(ctx context.Context, path string) error {
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	file := &sqliteFile{path: path, users: flock.New(hidden + ".users")}
	v.file = file
	return fileutil.WithLock(ctx, hidden+".lock", func() (err error) {
		if err := file.removeStaleSideFiles(); err != nil {
			return err
		}
		if v.db, err = openSQLite(path); err != nil {
			return err
		}
		if v.vault, err = sqlvault.SQLite(ctx, v.db); err != nil {
			return err
		}
		keepReserve(path)
		return file.register(ctx, v.db)
	})
}

// The users' file holds the inodes of the database and its two side files, and each process that has them open
// holds a shared lock on it.
func (f *sqliteFile) paths() []string { return []string{f.path, f.path + "-wal", f.path + "-shm"} }

// removeStaleSideFiles removes a write-ahead log that running processes hold for another database than the one
// at the path. SQLite would apply it to this one.
func (f *sqliteFile) removeStaleSideFiles() error {
	var held [3]uint64
	text, _ := os.ReadFile(f.users.Path()) // without it nobody holds anything
	_, _ = fmt.Sscan(string(text), &held[0], &held[1], &held[2])
	info, err := os.Stat(f.path)
	if held[0] == 0 || err == nil && info.Size() > 0 && inode(f.path) == held[0] {
		return nil
	}
	if isUnused, err := f.users.TryLock(); err != nil || isUnused { // and then the numbers may have been reused
		return errors.Join(err, f.users.Unlock())
	}
	for i, path := range f.paths() {
		if i > 0 && held[i] != 0 && inode(path) == held[i] || i == 0 && err == nil && info.Size() == 0 {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *sqliteFile) register(ctx context.Context, db *sql.DB) (err error) {
	if f.keeper, err = db.Conn(ctx); err != nil {
		return err
	}
	if _, err := f.keeper.ExecContext(ctx, `SELECT count(*) FROM redactkit_format`); err != nil {
		return err
	}
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	f.seen.Store(&info)
	var held []byte
	for _, path := range f.paths() {
		held = fmt.Appendln(held, inode(path))
	}
	if old, _ := os.ReadFile(f.users.Path()); !bytes.Equal(old, held) {
		_ = os.WriteFile(f.users.Path(), held, 0o600) // a full disk must not keep the vault from opening
	}
	return f.users.RLock()
}

// isInPlace reports whether the path still leads to the open file. If the file has been written, by a checkpoint
// or by someone copying a backup over it, the pages that idle connections have cached are dropped.
func (f *sqliteFile) isInPlace(db *sql.DB) bool {
	seen := f.seen.Load()
	info, err := os.Stat(f.path)
	if err != nil || !os.SameFile(*seen, info) || info.Size() == 0 {
		return false
	}
	if !info.ModTime().Equal((*seen).ModTime()) || info.Size() != (*seen).Size() {
		db.SetMaxIdleConns(0)
		db.SetMaxIdleConns(connections)
		f.seen.Store(&info)
	}
	return true
}

func (f *sqliteFile) close() error {
	var err error
	if f.keeper != nil {
		err = f.keeper.Close()
	}
	return errors.Join(err, f.users.Close())
}

// shrink gives the space of erased values back to the file system, once they are half of the file.
func shrink(ctx context.Context, db *sql.DB) {
	const leastPages = 256
	var free, all int
	err := db.QueryRowContext(ctx, `SELECT * FROM pragma_freelist_count, pragma_page_count`).Scan(&free, &all)
	if err == nil && free > max(leastPages, all/2) {
		_, _ = db.ExecContext(ctx, `VACUUM`) // if it fails, new values reuse the space
		_, _ = db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
}
