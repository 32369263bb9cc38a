package home

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/redactkit/redactkit/redact"
)

// Options configures a [Runtime].
type Options struct {
	// Dry is for commands that store nothing: no file is made or written.
	Dry bool
	// Stderr receives the audit log if redaction.audit is "stderr".
	Stderr io.Writer
	// Warn receives what an operator should know. The default prints to Stderr.
	Warn func(message string)
}

// A Runtime keeps a [Snapshot] and a Manager in step with the home's files. It
// is safe for concurrent use.
type Runtime struct {
	home     Home
	options  Options
	detector liveDetector
	audit    auditSwitch

	state atomic.Pointer[state] // nil until the first load
	// loading is the snapshot through which managers read profiles and people.
	loading atomic.Pointer[Snapshot]

	mu          sync.Mutex // held while loading or closing
	instance    *instance
	memoryVault redact.Vault // outlives an instance, so that a new key loses no token
	closing     chan struct{}
	retired     sync.WaitGroup
}

// A state is the outcome of one load.
type state struct {
	snapshot *Snapshot
	instance *instance // nil if err is set
	err      error
	// retry is set if err is the storage's, which may recover without an edit.
	retry        bool
	modelChanges int
}

// NewRuntime returns a runtime that has read nothing yet, and so cannot fail.
func (h Home) NewRuntime(options Options) *Runtime {
	if options.Stderr == nil {
		options.Stderr = io.Discard
	}
	if options.Warn == nil {
		options.Warn = func(message string) { _, _ = fmt.Fprintln(options.Stderr, "redactkit:", message) }
	}
	return &Runtime{home: h, options: options, closing: make(chan struct{})}
}

// Watch returns a runtime for an editor, which must run while the config is broken.
func (h Home) Watch(stderr io.Writer) *Runtime { return h.NewRuntime(Options{Stderr: stderr}) }

// Open loads the config and opens the vault, making the home if need be.
// Warnings go to stderr.
func (h Home) Open(ctx context.Context, stderr io.Writer) (*Runtime, error) {
	return h.open(ctx, Options{Stderr: stderr})
}

// OpenDry is [Home.Open] for commands that store nothing: it writes no file.
func (h Home) OpenDry(ctx context.Context, stderr io.Writer) (*Runtime, error) {
	return h.open(ctx, Options{Dry: true, Stderr: stderr})
}

func (h Home) open(ctx context.Context, options Options) (*Runtime, error) {
	r := h.NewRuntime(options)
	if err := r.Load(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Load makes a new runtime read the home. Unlike [Runtime.Current], it leaves
// the reporting of an error to its caller.
func (r *Runtime) Load(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.load(ctx, r.home.Snapshot()).err
}

// Home returns the home that the runtime follows.
func (r *Runtime) Home() Home { return r.home }

// Current returns the home as it is now. The Snapshot is never nil. The error
// says why there is no Manager, and calls must then be refused.
//
// The Manager stays open until ctx ends. When a new key or vault has replaced
// it, it is closed as soon as the last such context has ended, so ctx should be
// that of the call, and not of the process.
func (r *Runtime) Current(ctx context.Context) (*Snapshot, *redact.Manager, error) {
	for {
		current := r.refresh(ctx)
		if current.err != nil {
			return current.snapshot, nil, current.err
		}
		if current.instance.hold(ctx) {
			return current.snapshot, current.instance.manager, nil
		}
	}
}

// Manager is [Runtime.Current] without the Snapshot.
func (r *Runtime) Manager(ctx context.Context) (*redact.Manager, error) {
	_, manager, err := r.Current(ctx)
	return manager, err
}

// Snapshot is [Runtime.Current] without the Manager.
func (r *Runtime) Snapshot(ctx context.Context) *Snapshot { return r.refresh(ctx).snapshot }

// Err returns why calls are refused, or nil. It keeps no Manager open.
func (r *Runtime) Err(ctx context.Context) error { return r.refresh(ctx).err }

// refresh takes the lock only if something has to be loaded.
func (r *Runtime) refresh(ctx context.Context) *state {
	if last := r.state.Load(); !r.isStale(last) && !last.retry {
		return last
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.state.Load()
	stale := r.isStale(last)
	var next *state
	switch {
	case stale:
		next = r.load(ctx, r.home.Snapshot())
	case last.retry:
		next = r.load(ctx, last.snapshot)
	default: // another caller has loaded it meanwhile
		return last
	}
	switch {
	case errors.Is(next.err, errClosed):
	case next.err != nil && stale:
		r.options.Warn("calls are refused until this is mended: " + next.err.Error())
	case next.err == nil && last != nil && last.err != nil:
		r.options.Warn("the config is valid again")
	}
	return next
}

func (r *Runtime) isStale(s *state) bool {
	return s == nil || s.snapshot.files.Changed() || s.modelChanges != r.detector.changes()
}

var errClosed = errors.New("the home is closed")

// load puts a snapshot in force. The caller holds r.mu.
func (r *Runtime) load(ctx context.Context, s *Snapshot) *state {
	next := &state{snapshot: s, modelChanges: r.detector.changes()}
	previous := r.instance
	if isClosed(r.closing) {
		next.err = errClosed
	} else {
		next.retry, next.err = r.apply(ctx, s)
	}
	if next.err == nil {
		next.instance = r.instance
		if !s.Enabled() {
			r.options.Warn("redaction.enabled is false: everything passes through unredacted")
		}
	}
	r.state.Store(next)
	if previous != nil && previous != r.instance {
		r.retired.Go(func() {
			if err := previous.closeWhenIdle(r.closing); err != nil {
				r.options.Warn("closing the previous vault: " + err.Error())
			}
		})
	}
	return next
}

// apply gives the snapshot's rules to the manager, and replaces the manager if
// its key or vault differs. It reports whether an error may pass by itself.
func (r *Runtime) apply(ctx context.Context, s *Snapshot) (retry bool, err error) {
	if s.readErr != nil {
		return false, s.readErr
	}
	r.loading.Store(s)
	r.detector.configure(r.home, s.redaction.NER)
	rules := withoutStorage(s.redaction)
	if r.instance != nil {
		// A manager that is about to be replaced gets the rules too, for the calls that hold it.
		if err := r.instance.manager.Reload(rules); err != nil {
			return false, err
		}
	}
	store, err := r.resolveStorage(s)
	if err == nil && r.instance != nil && store.equal(r.instance.storage) {
		return false, nil
	}
	next := &instance{storage: store}
	options := r.managerOptions()
	if err == nil {
		err = r.openVault(ctx, next, options)
	}
	if err != nil {
		return true, errors.Join(r.checkRules(rules), err)
	}
	next.manager, err = redact.New(rules, options)
	if err != nil {
		// New also purges the vault, which can fail while the rules are sound.
		return r.checkRules(rules) == nil, errors.Join(err, next.close())
	}
	r.instance = next
	if store.kind != memoryVault {
		r.memoryVault = nil
	}
	return false, nil
}

// withoutStorage blanks the keys that a Runtime resolves, which [redact.New] would refuse.
func withoutStorage(cfg redact.Config) redact.Config {
	cfg.Vault = ""
	cfg.Key = ""
	cfg.Audit = ""
	return cfg
}

func (r *Runtime) managerOptions() *redact.Options {
	return &redact.Options{
		Profiles: watchedFolder{r.home.profilesDir(), &r.loading},
		People:   watchedFolder{r.home.peopleDir(), &r.loading},
		Detector: &r.detector,
		Warn:     r.options.Warn,
	}
}

// checkRules compiles rules that have no storage, so that one error lists every mistake.
func (r *Runtime) checkRules(rules redact.Config) error {
	options := r.managerOptions()
	options.Warn = nil
	manager, err := redact.New(rules, options)
	if err != nil {
		return err
	}
	return manager.Close()
}

// Close closes the managers, their vaults and the NER model, whoever holds them.
func (r *Runtime) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isClosed(r.closing) {
		return nil
	}
	close(r.closing)
	if last := r.state.Load(); last != nil {
		r.state.Store(&state{snapshot: last.snapshot, err: errClosed})
	}
	r.retired.Wait()
	var err error
	if r.instance != nil {
		err = r.instance.close()
	}
	r.detector.close()
	return err
}
