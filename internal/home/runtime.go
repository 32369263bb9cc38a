package home

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/fileutil"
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
	// Keys, if set, gives the master keys in place of the home's own. See [redact.Options].
	Keys func(context.Context) ([][]byte, error)
	// Observer, if set, gets a report of each call.
	Observer func(context.Context, redact.CallReport)

	// erasesInSteps is set by [Home.Forget] for a full disk.
	erasesInSteps bool
}

// A Runtime keeps a [Snapshot] and a Manager in step with the home's files. It
// is safe for concurrent use.
type Runtime struct {
	home     Home
	options  Options
	detector liveDetector
	audit    auditSwitch
	vault    liveVault
	keys     atomic.Pointer[[][]byte]
	files    fileutil.Files

	state atomic.Pointer[state] // nil until the first load
	// loading is the snapshot through which the manager reads profiles and people.
	loading atomic.Pointer[Snapshot]

	// mu is held while loading or closing, and guards the fields below.
	mu      sync.Mutex
	manager *redact.Manager // nil until a load has succeeded
	// hadConfig is set if the first config that loaded was not blank.
	hadConfig bool
	closed    bool
}

// A state is the outcome of one load.
type state struct {
	snapshot *Snapshot
	manager  *redact.Manager // nil if err is set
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
	return &Runtime{home: h, options: options, vault: liveVault{warn: options.Warn, erasesInSteps: options.erasesInSteps}}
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
	return r.load(ctx, r.read()).err
}

// Home returns the home that the runtime follows.
func (r *Runtime) Home() Home { return r.home }

// Current returns the home as it is now. The Snapshot is never nil. The error
// says why there is no Manager, and calls must then be refused.
//
// A runtime has one Manager for life, and it is Current that gives it new rules,
// keys and storage. So ask before each call.
func (r *Runtime) Current(ctx context.Context) (*Snapshot, *redact.Manager, error) {
	current := r.refresh(ctx)
	return current.snapshot, current.manager, current.err
}

// Manager is [Runtime.Current] without the Snapshot.
func (r *Runtime) Manager(ctx context.Context) (*redact.Manager, error) {
	current := r.refresh(ctx)
	return current.manager, current.err
}

// Snapshot is [Runtime.Current] without the Manager.
func (r *Runtime) Snapshot(ctx context.Context) *Snapshot { return r.refresh(ctx).snapshot }

// LastSnapshot returns the Snapshot that [Runtime.Current] last returned, without looking at the files.
// The runtime must have been loaded.
func (r *Runtime) LastSnapshot() *Snapshot { return r.state.Load().snapshot }

// Err returns why calls are refused, or nil.
func (r *Runtime) Err(ctx context.Context) error { return r.refresh(ctx).err }

// refresh takes the lock only if something has to be loaded.
func (r *Runtime) refresh(ctx context.Context) *state {
	seen := r.state.Load()
	if !r.isStale(seen) && !seen.retry {
		return seen
	}
	began := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.state.Load()
	// Callers that queued behind a slow failure share it, and do not each wait for their own.
	if last != seen && last.err != nil && time.Since(began) > time.Second {
		return last
	}
	stale := r.isStale(last)
	// A load serves every caller, so it does not end when this one leaves.
	ctx = context.WithoutCancel(ctx)
	var next *state
	switch {
	case stale:
		next = r.load(ctx, r.read())
	case last.retry && last == seen:
		next = r.load(ctx, last.snapshot)
	default: // another caller has loaded it meanwhile
		return last
	}
	switch {
	case errors.Is(next.err, errClosed):
	case next.err != nil && (last == nil || last.err == nil || last.err.Error() != next.err.Error()):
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

// read takes a snapshot, which is unreadable if it would put the defaults in the place of a config. The caller
// holds r.mu.
func (r *Runtime) read() *Snapshot {
	s := r.home.snapshot(&r.files)
	if s.readErr == nil && r.hadConfig && IsBlankConfig(s.text) {
		s.readErr = fmt.Errorf("%s has been removed or emptied; put it back, or restart to use the defaults",
			r.home.ConfigPath())
		s.redactionErr = s.readErr
	}
	return s
}

// load puts a snapshot in force. The caller holds r.mu.
func (r *Runtime) load(ctx context.Context, s *Snapshot) *state {
	next := &state{snapshot: s, modelChanges: r.detector.changes()}
	isFirst := r.manager == nil
	if r.closed {
		next.err = errClosed
	} else {
		next.retry, next.err = r.apply(ctx, s)
	}
	if next.err == nil {
		next.manager = r.manager
		r.warnOf(s)
		if isFirst {
			r.hadConfig = !IsBlankConfig(s.text)
		}
	}
	r.state.Store(next)
	return next
}

func (r *Runtime) warnOf(s *Snapshot) {
	if !s.Enabled() {
		r.options.Warn("redaction.enabled is false: everything passes through unredacted")
	}
	if info, err := os.Stat(r.home.ConfigPath()); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		r.options.Warn(r.home.ConfigPath() + " is empty, so the defaults are in force")
	}
}

// apply gives the snapshot's rules, keys and storage to the manager. It reports
// whether an error may pass by itself.
func (r *Runtime) apply(ctx context.Context, s *Snapshot) (retry bool, err error) {
	if s.readErr != nil {
		return false, s.readErr
	}
	r.loading.Store(s)
	r.detector.configure(r.home, s.redaction.NER)
	rules := withoutStorage(s.redaction)
	options := r.managerOptions()
	if r.options.Dry {
		// With the real key a dry run shows the real tokens, but it can do without.
		if keys, _ := s.MasterKeys(); keys != nil {
			options.Key = keys[0]
		}
	} else {
		if err := r.followStorage(ctx, s); err != nil {
			return true, errors.Join(r.checkRules(rules), err)
		}
		options.Vault = &r.vault
		options.Audit = &r.audit
		options.Keys = r.masterKeys
		options.Observer = r.options.Observer
	}
	if r.manager == nil {
		r.manager, err = redact.New(rules, options)
	} else {
		err = r.manager.Reload(rules)
	}
	// Both also use the vault, which can fail while the rules are sound.
	return err != nil && r.checkRules(rules) == nil, err
}

func (r *Runtime) masterKeys(ctx context.Context) ([][]byte, error) {
	if r.options.Keys != nil {
		return r.options.Keys(ctx)
	}
	// A call that began before a rotation may meet what another process has sealed since.
	if r.loading.Load().files.Changed() {
		s := r.home.snapshot(&r.files)
		if keys, err := s.MasterKeys(); err == nil && keys != nil && s.redaction.Key == r.loading.Load().redaction.Key {
			return keys, nil
		}
	}
	return *r.keys.Load(), nil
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

// Close closes the manager, its vault and the NER model.
func (r *Runtime) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	if last := r.state.Load(); last != nil {
		r.state.Store(&state{snapshot: last.snapshot, err: errClosed})
	}
	var err error
	if r.manager != nil {
		err = r.manager.Close()
	}
	r.detector.close()
	return errors.Join(err, r.vault.close())
}
