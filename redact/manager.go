package redact

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Options are a [Manager]'s parts that are not rules. Any may be left out.
type Options struct {
	// Vault keeps the sealed values. The default is 256 MiB of memory.
	Vault Vault
	// Key is the 32-byte master key, which a Vault of the caller's needs. The
	// default is random, so tokens differ from one Manager to the next.
	Key []byte
	// PreviousKeys open what was stored before Key replaced them. They seal nothing.
	PreviousKeys [][]byte
	// Audit receives JSON Lines: one for each new token, reveal and denial, and
	// never a value. A failed write fails the call. See [OpenAuditLog].
	Audit io.Writer
	// Detector serves the ner rules.
	Detector Detector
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
}

// A Manager holds the rules and the sessions' values. It is safe for concurrent use.
type Manager struct {
	options Options
	rules   atomic.Pointer[ruleSet]
	// hashMask lets a test make collisions likely.
	hashMask uint64

	reloading sync.Mutex
	auditing  sync.Mutex
	cache     ledgerCache
	stop      context.CancelFunc
	stopped   chan struct{}
}

// A ruleSet is an engine, or why there is none.
type ruleSet struct {
	engine *engine
	err    error
	// withDefaults adds the default profiles, whatever the config says of them.
	withDefaults func() (*engine, error)
}

func (m *Manager) load(cfg Config) error {
	e, err := compile(cfg, &m.options)
	m.rules.Store(&ruleSet{e, err, sync.OnceValues(func() (*engine, error) {
		if full, changed := cfg.withDefaults(); changed && err == nil {
			return compile(full, &m.options)
		}
		return e, err
	})})
	return err
}

// New compiles a config. Its error lists every mistake, one to a line. The
// Manager runs a goroutine that erases expired values until it is closed.
func New(cfg Config, opts *Options) (*Manager, error) {
	m := &Manager{options: orDefault(opts, Options{}), hashMask: math.MaxUint64, stopped: make(chan struct{})}
	err := m.load(cfg)
	o := &m.options
	switch {
	case err != nil:
		return nil, err
	case o.Key == nil && o.Vault != nil:
		return nil, errors.New("a vault needs Options.Key, or nothing could open it again")
	case o.Key != nil && len(o.Key) != keyBytes, slices.ContainsFunc(o.PreviousKeys, func(key []byte) bool { return len(key) != keyBytes }):
		return nil, fmt.Errorf("the master key must be %d bytes", keyBytes)
	}
	if o.Key = bytes.Clone(o.Key); o.Key == nil {
		o.Key = make([]byte, keyBytes)
		rand.Read(o.Key)
	}
	vault := o.Vault
	if vault == nil {
		vault = NewMemoryVault(defaultMemoryVaultBytes)
	}
	m.cache = ledgerCache{vault: vault, keys: [][]byte{o.Key}, ledgers: map[LogID]*ledger{}}
	for _, key := range o.PreviousKeys {
		m.cache.keys = append(m.cache.keys, bytes.Clone(key))
	}
	ctx, stop := context.WithCancel(context.Background())
	if err := m.purge(ctx); err != nil {
		stop()
		return nil, err
	}
	m.stop = stop
	go m.tidy(ctx)
	return m, nil
}

// Reload swaps the rules. Calls under way finish with the old ones. If the
// config is refused, so is every new call until a Reload succeeds: the rules
// that the operator meant to replace do not stay quietly in force.
func (m *Manager) Reload(cfg Config) error {
	m.reloading.Lock()
	defer m.reloading.Unlock()
	if errors.Is(m.rules.Load().err, ErrClosed) {
		return ErrClosed
	}
	return m.load(cfg)
}

func (m *Manager) engine() (*engine, error) {
	rules := m.rules.Load()
	return rules.engine, rules.err
}

// Labels returns the display names that the profiles in force give to categories.
func (m *Manager) Labels() (map[string]string, error) {
	e, err := m.engine()
	if err != nil {
		return nil, err
	}
	return maps.Clone(e.labels), nil
}

// Forget erases all of an owner's values, in every session.
func (m *Manager) Forget(ctx context.Context, owner string) error {
	if err := m.cache.vault.ForgetOwner(ctx, owner); err != nil {
		return fmt.Errorf("erasing from the vault: %w", err)
	}
	m.cache.erase(func(id LogID) bool { return id.Owner == owner })
	return m.record(time.Now(), auditLine{Event: "forget", Owner: owner})
}

// Close drops the values from memory and refuses new calls. It closes nothing
// that came in [Options].
func (m *Manager) Close() error {
	m.reloading.Lock()
	defer m.reloading.Unlock()
	m.rules.Store(&ruleSet{err: ErrClosed})
	m.stop()
	<-m.stopped
	m.cache.erase(func(LogID) bool { return true })
	return nil
}

// How often idle sessions learn what has been erased, and the vault is purged.
const (
	tidyEvery  = 30 * time.Second
	purgeEvery = 10 * time.Minute
)

func (m *Manager) tidy(ctx context.Context) {
	defer close(m.stopped)
	tidy, purge := time.NewTicker(tidyEvery), time.NewTicker(purgeEvery)
	defer tidy.Stop()
	defer purge.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-tidy.C:
			var afterExpiry time.Duration
			if e, err := m.engine(); err == nil {
				afterExpiry = e.afterExpiry
			}
			m.cache.tidy(ctx, now, afterExpiry)
		case <-purge.C:
			if err := m.purge(ctx); err != nil && ctx.Err() == nil {
				m.options.warn(err.Error())
			}
		}
	}
}

func (m *Manager) purge(ctx context.Context) error {
	now := time.Now()
	expired, removed, err := m.cache.vault.Purge(ctx, now)
	if err != nil {
		return fmt.Errorf("purging the vault: %w", err)
	}
	if expired+removed == 0 {
		return nil
	}
	return m.record(now, auditLine{Event: "vault_gc", ExpiredMarked: &expired, Purged: &removed})
}
