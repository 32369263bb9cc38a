package redact

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/redact/internal/history"
	"github.com/redactkit/redactkit/redact/internal/ledger"
)

// Options configures a Manager's storage, keys, audit log and detector. A nil
// *Options keeps values in memory under a random key, so tokens cannot be
// restored after a restart.
type Options struct {
	// Vault keeps the sealed values. The default is 256 MiB of memory.
	Vault Vault
	// Key is the 32-byte master key, which a Vault of the caller's needs. The
	// default is random, so tokens differ from one Manager to the next.
	Key []byte
	// PreviousKeys open what was stored before Key replaced them. They seal nothing.
	PreviousKeys [][]byte
	// Keys takes the place of Key and PreviousKeys, for keys that come from a
	// key service or change while the Manager runs. It returns the current key
	// first. It is called by New and Reload, once a minute, and when the vault
	// has something under a key that it has not returned yet. If it fails after
	// New, the keys that it last returned stay in use.
	Keys func(ctx context.Context) ([][]byte, error)
	// Audit receives JSON Lines: one for each new token, reveal and denial, and
	// never a value. A failed write fails the call. See [OpenAuditLog].
	Audit io.Writer
	// Detector serves the ner rules. If the config has none, it runs under one
	// with the id "detector", which masks all that it finds.
	Detector Detector
	// Actions are the host's own, for [Rule.Action]. Each returns the hint that
	// follows a value's token, or "" for none. A hint is at most about 80 bytes of
	// letters, digits, spaces and : . - + _ /; any other is left out. The session
	// is locked meanwhile, so an action must be quick, and must not use it.
	Actions map[string]func(value string) string
	// Observer is given a report as each call that masks or restores ends, on that
	// call's goroutine and with its context.
	Observer func(context.Context, CallReport)
	// Profiles holds <name>.toml for each profile that is not built in.
	Profiles fs.FS
	// People holds the Markdown files whose display_name identity rules mask.
	// It and Profiles are read by New and by each Reload.
	People fs.FS
	// Warn receives what an operator should know but that stops nothing.
	Warn func(message string)
	// Logger receives the same messages as Warn, at the level of a warning.
	Logger *slog.Logger
}

func (o *Options) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
	if o.Logger != nil {
		o.Logger.Warn(message)
	}
}

// keySource returns where the master keys come from.
func (o *Options) keySource() (ledger.KeySource, error) {
	switch {
	case o.Keys != nil && (o.Key != nil || o.PreviousKeys != nil):
		return nil, errors.New("give either Options.Keys or Options.Key, not both")
	case o.Keys != nil:
		return o.Keys, nil
	case o.Key == nil && o.Vault != nil:
		return nil, errors.New("a vault needs Options.Key, or nothing could open it again")
	}
	current := bytes.Clone(o.Key)
	if current == nil {
		current = make([]byte, ledger.KeyBytes)
		rand.Read(current)
	}
	keys := [][]byte{current}
	for _, key := range o.PreviousKeys {
		keys = append(keys, bytes.Clone(key))
	}
	return func(context.Context) ([][]byte, error) { return keys, nil }, nil
}

// A Manager holds the rules and the sessions' values. It is safe for concurrent use.
type Manager struct {
	options      Options
	store        *ledger.Store
	audit        *audit.Writer
	loggedTokens *lru.Cache[loggedToken, time.Time]
	// recentParts outlives a reload, since a new rule is one thing that changes a part.
	recentParts *recentParts

	// ownerRules has an *ownerRules for each owner with rules of their own.
	ownerRules sync.Map

	reloading sync.Mutex
	loaded    atomic.Pointer[loadResult]

	stopUpkeep    context.CancelFunc
	upkeepStopped chan struct{}
}

// A loadResult is the engine in force, or why there is none.
type loadResult struct {
	engine *engine
	err    error
}

// New compiles a config. Its error lists every mistake, one to a line. The
// Manager runs a goroutine that erases expired values until it is closed.
//
// A vault belongs to the first master key that is used with it, and New returns
// [ErrWrongKey] unless that key, or one that replaced it, is among those given.
func New(cfg Config, opts *Options) (*Manager, error) {
	m := &Manager{options: orDefault(opts, Options{}), upkeepStopped: make(chan struct{})}
	if err := m.load(cfg); err != nil {
		return nil, err
	}
	keys, err := m.options.keySource()
	if err != nil {
		return nil, err
	}
	vault := m.options.Vault
	if vault == nil {
		vault = NewMemoryVault(defaultMemoryVaultBytes)
	}
	m.store, err = ledger.Open(context.Background(), ledger.Options{
		Vault: hostVault{vault}, IsPrivate: m.options.Vault == nil, Keys: keys, Warn: m.options.warn,
	})
	if err != nil {
		return nil, err
	}
	m.recentParts = newPartCache[recentPart, history.Record]()
	m.audit = audit.NewWriter(m.options.Audit)
	m.loggedTokens, _ = lru.New[loggedToken, time.Time](maxLoggedTokens) // it fails only for a size below 1
	if err := m.purge(context.Background()); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	m.stopUpkeep = stop
	go m.upkeep(ctx)
	return m, nil
}

func (m *Manager) load(cfg Config) error {
	e, err := newEngine(cfg, &m.options)
	m.loaded.Store(&loadResult{engine: e, err: err})
	return err
}

// Reload swaps the rules. Calls under way finish with the old ones. If the
// config is refused, so is every new call until a Reload succeeds: the rules
// that the operator meant to replace do not stay quietly in force.
//
// It also calls [Options.Keys]. An error of that alone refuses no call.
func (m *Manager) Reload(cfg Config) error {
	m.reloading.Lock()
	defer m.reloading.Unlock()
	if errors.Is(m.loaded.Load().err, ErrClosed) {
		return ErrClosed
	}
	if err := m.load(cfg); err != nil || m.options.Keys == nil {
		return err
	}
	return m.store.LoadKeys(context.Background())
}

// Reseal seals again, under the current master key, all that the vault holds
// under previous ones, and returns the number of sessions that it changed. Tokens
// stay as they are. The previous keys are then needed only for older backups.
//
// Call it once every process that shares the vault has the current key. They
// may go on working meanwhile. The vault must be a [RewritableVault].
func (m *Manager) Reseal(ctx context.Context) (sessions int, err error) { return m.store.Reseal(ctx) }

func (m *Manager) engine() (*engine, error) {
	loaded := m.loaded.Load()
	return loaded.engine, loaded.err
}

// Labels returns the display names that the profiles in force give to categories.
func (m *Manager) Labels() (map[string]string, error) {
	e, err := m.engine()
	if err != nil {
		return nil, err
	}
	return maps.Clone(e.rules.Labels), nil
}

// Forget erases all of an owner's values, in every session, transient ones too.
func (m *Manager) Forget(ctx context.Context, owner string) error {
	if err := m.store.ForgetOwner(ctx, owner); err != nil {
		return err
	}
	return m.record(time.Now(), audit.Line{Event: audit.EventForget, Owner: owner})
}

// Close drops the values from memory and refuses new calls. It closes nothing
// that came in [Options].
func (m *Manager) Close() error {
	m.reloading.Lock()
	defer m.reloading.Unlock()
	m.loaded.Store(&loadResult{err: ErrClosed})
	m.stopUpkeep()
	<-m.upkeepStopped
	m.store.Close()
	return nil
}

// How often idle sessions learn what has been erased, and the vault is purged.
const (
	tidyEvery  = 30 * time.Second
	keysEvery  = time.Minute
	purgeEvery = 10 * time.Minute
)

func (m *Manager) upkeep(ctx context.Context) {
	defer close(m.upkeepStopped)
	tidy := time.NewTicker(tidyEvery)
	defer tidy.Stop()
	purge := time.NewTicker(purgeEvery)
	defer purge.Stop()
	keys := time.NewTicker(keysEvery)
	defer keys.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-tidy.C:
			var afterExpiry time.Duration
			if e, err := m.engine(); err == nil {
				afterExpiry = e.rules.Limits.AfterExpiry
			}
			m.store.Tidy(ctx, now, afterExpiry)
		case <-keys.C:
			if m.options.Keys == nil {
				continue
			}
			if err := m.store.LoadKeys(ctx); err != nil && ctx.Err() == nil {
				m.options.warn("the master keys stay as they were: " + err.Error())
			}
		case <-purge.C:
			if err := m.purge(ctx); err != nil && ctx.Err() == nil {
				m.options.warn(err.Error())
			}
		}
	}
}

func (m *Manager) purge(ctx context.Context) error {
	now := time.Now()
	expired, removed, err := m.store.Purge(ctx, now)
	if err != nil || expired+removed == 0 {
		return err
	}
	return m.record(now, audit.Line{Event: audit.EventVaultGC, ExpiredMarked: &expired, Purged: &removed})
}
