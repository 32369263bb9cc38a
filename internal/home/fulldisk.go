package home

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// SQLite needs room even to delete, since it writes each page that changes to its log first. So a reserve file
// beside the vault holds some, and only [Home.Forget] may use it.
const (
	reserveBytes = 1 << 20
	// overwriteBytes is how much one transaction overwrites. Its log must fit in the reserve.
	overwriteBytes = reserveBytes / 4
	// reserveLoan is how long a reserve that has been emptied is left so, for the process that emptied it.
	reserveLoan = 5 * time.Minute
)

// emptyLog moves SQLite's log into the file, and gives the log's room back.
const emptyLog = `PRAGMA wal_checkpoint(TRUNCATE)`

// isDiskFull also goes by SQLite's own wording, since each driver has its own error type.
func isDiskFull(err error) bool {
	if err == nil {
		return false
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		strings.Contains(err.Error(), "disk is full") || strings.Contains(err.Error(), "disk I/O error")
}

func reservePath(vaultPath string) string {
	return filepath.Join(filepath.Dir(vaultPath), "."+filepath.Base(vaultPath)+".reserve")
}

// keepReserve fills a vault's reserve, unless it is full or on loan.
func keepReserve(vaultPath string) {
	info, err := os.Stat(reservePath(vaultPath))
	if err != nil || info.Size() < reserveBytes && time.Since(info.ModTime()) > reserveLoan {
		fillReserve(vaultPath)
	}
}

func fillReserve(vaultPath string) {
	filler := make([]byte, reserveBytes)
	rand.Read(filler)                                       // a file system may compress zeros away
	_ = os.WriteFile(reservePath(vaultPath), filler, 0o600) // the vault works with less, or none
}

// Forget opens the home and calls forget, which must erase whole sessions and be safe to call twice. It works on a
// full disk too.
func (h Home) Forget(ctx context.Context, stderr io.Writer, forget func(*redact.Manager) error) error {
	attempt := func(options Options) error {
		r, err := h.open(ctx, options)
		if err != nil {
			return err
		}
		manager, err := r.Manager(ctx)
		if err == nil {
			err = forget(manager)
		}
		if _, isUnlogged := errors.AsType[auditWriteError](err); isUnlogged { // the line is written last
			err = fmt.Errorf("the values are erased, but that is not logged: %w", err)
		}
		return errors.Join(err, r.Close())
	}
	err := attempt(Options{Stderr: stderr})
	if !isDiskFull(err) {
		return err
	}
	if os.Truncate(reservePath(h.VaultPath()), 0) == nil {
		defer fillReserve(h.VaultPath())
	}
	return attempt(Options{Stderr: stderr, erasesInSteps: true})
}

// forgetInSteps erases the logs that meet a condition, however large, with little room. The vault itself would
// delete and overwrite them in one transaction. The logs' own rows go first, so no reader sees a part of one.
func (f *sqliteFile) forgetInSteps(ctx context.Context, where string, args ...any) (err error) {
	db, err := openSQLite(f.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1) // the pragma holds for one connection
	// This leaves alone the pages that become free, of which one row can have any number.
	if _, err := db.ExecContext(ctx, `PRAGMA secure_delete = FAST`); err != nil {
		return err
	}
	err = deleteInSteps(ctx, db,
		`DELETE FROM redactkit_logs WHERE epoch IN (SELECT epoch FROM redactkit_logs WHERE `+where+` LIMIT ?)`, args...)
	if err != nil {
		return err
	}
	err = deleteInSteps(ctx, db, `DELETE FROM redactkit_batches WHERE rowid IN (
		SELECT rowid FROM redactkit_batches WHERE epoch NOT IN (SELECT epoch FROM redactkit_logs) LIMIT ?)`)
	if err == nil {
		err = overwriteFreePages(ctx, db)
	}
	if err != nil {
		return fmt.Errorf("the tokens no longer restore, but their ciphertext is still in the file: %w", err)
	}
	return nil
}

// deleteInSteps repeats a DELETE until no row is left. Its last parameter is the most rows
// to delete at once, which is halved whenever the disk has no room for that many.
func deleteInSteps(ctx context.Context, db *sql.DB, statement string, args ...any) error {
	rowsAtOnce := 1024
	for {
		if _, err := db.ExecContext(ctx, emptyLog); err != nil {
			return err
		}
		result, err := db.ExecContext(ctx, statement, append(slices.Clip(args), rowsAtOnce)...)
		if isDiskFull(err) && rowsAtOnce > 1 {
			rowsAtOnce /= 2
			continue
		}
		if err != nil {
			return err
		}
		if deleted, err := result.RowsAffected(); err != nil || deleted == 0 {
			return err
		}
	}
}

// overwriteFreePages fills the free pages with a table of zeros, and drops it.
func overwriteFreePages(ctx context.Context, db *sql.DB) error {
	if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS redactkit_zeros (zeros BLOB)`); err != nil {
		return err
	}
	for {
		var freePages, pageBytes int
		err := db.QueryRowContext(ctx, `SELECT * FROM pragma_freelist_count, pragma_page_size`).Scan(&freePages, &pageBytes)
		if err != nil {
			return err
		}
		if freePages == 0 {
			_, err := db.ExecContext(ctx, `DROP TABLE redactkit_zeros`)
			return err
		}
		// A page that a blob only part fills may keep the rest of what it held. A blob of this size leaves a quarter
		// of a page in its row, and fills its overflow pages, each of which has a link of 4 bytes.
		size := min(freePages, overwriteBytes/pageBytes)*(pageBytes-4) + pageBytes/4
		if _, err := db.ExecContext(ctx, `INSERT INTO redactkit_zeros VALUES (zeroblob($1))`, size); err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, emptyLog); err != nil {
			return err
		}
	}
}
