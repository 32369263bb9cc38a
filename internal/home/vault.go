package home

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/sqlvault"
)

// An openVault is one vault, for as long as the config names it and its file stays in place.
type openVault struct {
	setting vaultSetting
	vault   redact.Vault
	db      *sql.DB // for a vault in memory, nil until it is asked for
	dbMu    sync.Mutex
	file    *sqliteFile // nil unless it is SQLite
	// users counts the calls under way.
	users sync.WaitGroup
}

func (s vaultSetting) open(ctx context.Context) (*openVault, error) {
	const timeout = 45 * time.Second // longer than SQLite waits for a lock
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	v := &openVault{setting: s}
	var err error
	switch s.kind {
	case sqliteVault:
		err = v.openSQLiteVault(ctx, s.source)
	case postgresVault:
		v.db, err = s.openPostgres()
		if err != nil {
			return nil, err
		}
		v.vault, err = sqlvault.Postgres(ctx, v.db)
	default:
		v.vault = redact.NewMemoryVault(memoryVaultBytes)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", s.name, withAdvice(err)), v.close())
	}
	return v, nil
}

func (v *openVault) close() error {
	v.users.Wait()
	var err error
	if v.file != nil {
		err = v.file.close()
	}
	if v.db != nil {
		err = errors.Join(err, v.db.Close())
	}
	return err
}

func (v *openVault) isInPlace() bool { return v.file == nil || v.file.isInPlace(v.db) }

// ErrVaultDamaged is in the error of a SQLite vault that cannot be read as one.
var ErrVaultDamaged = errors.New("the vault is damaged: restore it with 'redactkit backup restore', or move " +
	"vault.db away to start an empty one, in which no earlier token restores")

// withAdvice goes by SQLite's own wording, since each driver has its own error type.
func withAdvice(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "image is malformed"), strings.Contains(err.Error(), "is not a database"):
		return fmt.Errorf("%w; %w", err, ErrVaultDamaged)
	case isDiskFull(err):
		return fmt.Errorf("%w; make room on the vault's disk: until then nothing is masked or restored, "+
			"no token is lost, and 'redactkit forget' still works", err)
	}
	return err
}

// A liveVault is a [redact.RewritableVault] that passes each call to whichever vault the home has now. A manager
// notices by itself that the logs have changed.
type liveVault struct {
	warn        func(message string)
	writeFailed atomic.Bool
	// erasesInSteps is set for a full disk.
	erasesInSteps bool

	mu      sync.Mutex
	current *openVault
	closed  bool
	retired sync.WaitGroup
}

// follow opens the vault of a setting, unless it is open. If that fails, the previous one stays.
func (l *liveVault) follow(ctx context.Context, setting vaultSetting) error {
	l.mu.Lock()
	isOpen := l.current != nil && l.current.setting == setting
	l.mu.Unlock()
	if isOpen {
		return nil
	}
	next, err := setting.open(ctx)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replace(next)
	return nil
}

// replace closes the current vault when its calls have ended. The caller holds the mutex.
func (l *liveVault) replace(next *openVault) {
	if old := l.current; old != nil {
		l.retired.Go(func() {
			if err := old.close(); err != nil {
				l.warn("closing the previous vault: " + err.Error())
			}
		})
	}
	l.current = next
}

// acquire returns the vault with one more user.
func (l *liveVault) acquire(ctx context.Context) (*openVault, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.current == nil {
		return nil, errClosed
	}
	if !l.current.isInPlace() {
		next, err := l.current.setting.open(ctx)
		if err != nil {
			return nil, err
		}
		l.warn(next.setting.name + " was deleted or replaced; tokens that the new file lacks no longer restore")
		l.replace(next)
	}
	l.current.users.Add(1)
	return l.current, nil
}

func (l *liveVault) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.retired.Wait()
	if l.current == nil {
		return nil
	}
	return l.current.close()
}

// withVault calls use with the vault that the home has now.
func withVault[T any](ctx context.Context, l *liveVault, use func(*openVault) (T, error)) (T, error) {
	v, err := l.acquire(ctx)
	if err != nil {
		var none T
		return none, err
	}
	defer v.users.Done()
	result, err := use(v)
	return result, withAdvice(err)
}

func (l *liveVault) Commit(ctx context.Context, log redact.LogID, batch redact.Batch) (redact.Position, error) {
	return withVault(ctx, l, func(v *openVault) (redact.Position, error) {
		at, err := v.vault.Commit(ctx, log, batch)
		return at, l.checkCommit(ctx, v, err)
	})
}

func (l *liveVault) CommitAll(ctx context.Context, log vaultlog.ID, batches []vaultlog.Batch) (vaultlog.Position, error) {
	return withVault(ctx, l, func(v *openVault) (vaultlog.Position, error) {
		indexed, ok := v.vault.(vaultlog.IndexedVault)
		if !ok {
			return vaultlog.Position{}, errors.ErrUnsupported
		}
		at, err := indexed.CommitAll(ctx, log, batches)
		return at, l.checkCommit(ctx, v, err)
	})
}

// checkCommit returns a commit's error, or one of its own if the commit went to a file that is no longer the vault.
func (l *liveVault) checkCommit(ctx context.Context, v *openVault, err error) error {
	if err == nil && !v.isInPlace() {
		err = fmt.Errorf("%s was deleted or replaced during the call", v.setting.name)
	}
	l.writeFailed.Store(err != nil && ctx.Err() == nil)
	return err
}

func (l *liveVault) WithIndexes(ctx context.Context, use func(context.Context, vaultlog.IndexStore) error) error {
	_, err := withVault(ctx, l, func(v *openVault) (struct{}, error) {
		indexed, ok := v.vault.(vaultlog.IndexedVault)
		if !ok {
			return struct{}{}, errors.ErrUnsupported
		}
		return struct{}{}, indexed.WithIndexes(ctx, use)
	})
	return err
}

func (l *liveVault) Read(ctx context.Context, log redact.LogID, after redact.Position) (redact.Page, error) {
	return withVault(ctx, l, func(v *openVault) (redact.Page, error) { return v.vault.Read(ctx, log, after) })
}

func (l *liveVault) Tails(ctx context.Context, logs []vaultlog.ID) ([]vaultlog.Tail, error) {
	return withVault(ctx, l, func(v *openVault) ([]vaultlog.Tail, error) {
		return v.vault.(vaultlog.TailReader).Tails(ctx, logs)
	})
}

func (l *liveVault) Logs(ctx context.Context, owner string) ([]redact.LogID, error) {
	return withVault(ctx, l, func(v *openVault) ([]redact.LogID, error) {
		return v.vault.(redact.RewritableVault).Logs(ctx, owner)
	})
}

func (l *liveVault) Replace(ctx context.Context, log redact.LogID, end redact.Position, with []redact.Batch) (bool, error) {
	return withVault(ctx, l, func(v *openVault) (bool, error) {
		return v.vault.(redact.RewritableVault).Replace(ctx, log, end, with)
	})
}

// erase runs a call that frees space, and reports whether it did.
func (l *liveVault) erase(ctx context.Context, erase func(*openVault) (bool, error)) error {
	_, err := withVault(ctx, l, func(v *openVault) (bool, error) {
		freed, err := erase(v)
		if err == nil && freed && v.file != nil {
			shrink(ctx, v.db)
		}
		return freed, err
	})
	return err
}

func (l *liveVault) Forget(ctx context.Context, log redact.LogID) error {
	return l.erase(ctx, func(v *openVault) (bool, error) {
		if l.erasesInSteps && v.file != nil {
			return true, v.file.forgetInSteps(ctx, `owner = ? AND session = ?`, log.Owner, log.Session)
		}
		return true, v.vault.Forget(ctx, log)
	})
}

func (l *liveVault) ForgetOwner(ctx context.Context, owner string) error {
	return l.erase(ctx, func(v *openVault) (bool, error) {
		if l.erasesInSteps && v.file != nil {
			return true, v.file.forgetInSteps(ctx, `owner = ?`, owner)
		}
		return true, v.vault.ForgetOwner(ctx, owner)
	})
}

func (l *liveVault) Purge(ctx context.Context, now time.Time) (expired, removed int, err error) {
	if l.erasesInSteps { // a purge is one transaction, for which there may be no room
		return 0, 0, nil
	}
	err = l.erase(ctx, func(v *openVault) (_ bool, err error) {
		expired, removed, err = v.vault.Purge(ctx, now)
		return expired+removed > 0, err
	})
	return expired, removed, err
}

// Vault returns the vault that the runtime's manager uses. It follows the home's changes.
func (r *Runtime) Vault() redact.RewritableVault { return &r.vault }

// Database returns the vault's database, for what is stored beside it. It is another when the vault has changed,
// and the caller must not close it. For a vault in memory, the database is in memory too.
func (r *Runtime) Database(ctx context.Context) (db *sql.DB, isPostgres bool, err error) {
	db, err = withVault(ctx, &r.vault, func(v *openVault) (_ *sql.DB, err error) {
		isPostgres = v.setting.kind == postgresVault
		v.dbMu.Lock()
		defer v.dbMu.Unlock()
		if v.db == nil {
			v.db, err = v.setting.openDatabase()
		}
		return v.db, err
	})
	return db, isPostgres, err
}

// A BareVault is a home's vault with its tables, opened without a key or rules.
type BareVault struct {
	DB         *sql.DB
	IsPostgres bool
	open       *openVault
}

// OpenBareVault opens the vault that the config names, which must not be in memory.
func (h Home) OpenBareVault(ctx context.Context) (*BareVault, error) {
	s := h.Snapshot()
	if s.readErr != nil {
		return nil, s.readErr
	}
	setting, err := s.vaultSetting()
	if err != nil {
		return nil, err
	}
	if setting.kind == memoryVault {
		return nil, errors.New(`redaction.vault is "memory", so each process has its own`)
	}
	v, err := setting.open(ctx)
	if err != nil {
		return nil, err
	}
	return &BareVault{DB: v.db, IsPostgres: setting.kind == postgresVault, open: v}, nil
}

// CheckIntegrity reads every page of a SQLite vault. PostgreSQL looks after its own.
func (v *BareVault) CheckIntegrity(ctx context.Context) error {
	if v.IsPostgres {
		return nil
	}
	var verdict string
	if err := v.DB.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return withAdvice(err)
	}
	if verdict != "ok" {
		return ErrVaultDamaged
	}
	return nil
}

// Close closes the database.
func (v *BareVault) Close() error { return v.open.close() }
