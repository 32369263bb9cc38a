package home

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/redactkit/redactkit/redact"
)

// A Runtime keeps a Manager in step with the home's files.
type Runtime struct {
	home   Home
	stderr io.Writer
	dry    bool
	model  liveDetector

	mu      sync.Mutex
	watcher watcher
	manager *redact.Manager
	storage storageKeys
	err     error
	retry   bool // err is the storage's, and may pass without an edit
	closers []io.Closer
}

// Open loads the config and opens the vault, making the home if need be.
// Warnings go to stderr.
func (h Home) Open(ctx context.Context, stderr io.Writer) (*Runtime, error) {
	return h.open(ctx, stderr, false)
}

// OpenDry is Open for commands that store nothing: it writes no file.
func (h Home) OpenDry(ctx context.Context, stderr io.Writer) (*Runtime, error) {
	return h.open(ctx, stderr, true)
}

func (h Home) open(ctx context.Context, stderr io.Writer, dry bool) (*Runtime, error) {
	r := &Runtime{home: h, stderr: stderr, dry: dry}
	if cfg, err := h.LoadConfig(); err == nil && !dry && cfg.Key == "" && !storageOf(cfg).isPostgres() {
		// Made now, a new key is not taken for a rotation. If that fails, loading says why.
		if os.MkdirAll(h.Path("redaction"), 0o700) == nil {
			_, _ = h.masterKeys("", true)
		}
	}
	r.watcher.changed(h)
	if r.err = r.load(ctx); r.err != nil {
		return nil, errors.Join(r.err, r.Close())
	}
	return r, nil
}

// Manager returns the manager for the files as they are now. While they are
// broken it returns an error, and so does the manager that it last returned.
func (r *Runtime) Manager(ctx context.Context) (*redact.Manager, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edited, swapped := r.watcher.changed(r.home), r.model.changed()
	if changed := edited || swapped; changed || r.retry {
		wasBroken := r.err != nil
		if r.err = r.load(ctx); r.err != nil && changed {
			r.warn("calls are refused until this is mended: " + r.err.Error())
		} else if r.err == nil && wasBroken {
			r.warn("the config is valid again")
		}
	}
	return r.manager, r.err
}

func (r *Runtime) warn(message string) { _, _ = fmt.Fprintln(r.stderr, "redactkit:", message) }

// LoadConfig reads the [redaction] table. Its mistakes are left for
// [redact.New] to report, together with those that compiling finds.
func (h Home) LoadConfig() (redact.Config, error) {
	data, err := h.ReadConfig()
	if err != nil {
		return redact.Config{}, err
	}
	cfg, _ := redact.ParseConfig(h.ConfigPath(), data)
	if h.Profiles != nil {
		cfg.Profiles = h.Profiles
	}
	if pattern := h.WriteBack + ".*"; h.WriteBack != "" {
		egress := map[string]redact.Egress{pattern: {RestoreArgs: "restore"}}
		maps.Copy(egress, cfg.ToolEgress)
		cfg.ToolEgress = egress
	}
	return cfg, nil
}

func (r *Runtime) load(ctx context.Context) error {
	cfg, err := r.home.LoadConfig()
	if r.retry = err != nil; err != nil {
		return err
	}
	r.model.configure(r.home, cfg.NER)
	storage := storageOf(cfg)
	storage.keyFile = r.watcher.files[r.home.KeyPath()].sum
	cfg.Vault, cfg.Key, cfg.Audit = "", "", ""
	if r.manager != nil {
		err = r.manager.Reload(cfg)
	}
	if err == nil && (r.manager == nil || storage != r.storage) {
		err = r.replace(ctx, cfg, storage)
	}
	if err == nil && cfg.Enabled != nil && !*cfg.Enabled {
		r.warn("redaction.enabled is false: everything passes through unredacted")
	}
	return err
}

// replace makes a new manager. The old one stays open, for the calls that hold it.
func (r *Runtime) replace(ctx context.Context, cfg redact.Config, storage storageKeys) error {
	opts := &redact.Options{Profiles: os.DirFS(r.home.profilesDir()), People: os.DirFS(r.home.peopleDir()), Detector: &r.model, Warn: r.warn}
	var storageErr error
	if r.dry {
		// With the real key a dry run shows the real tokens, but it can do without.
		if keys, _ := r.home.masterKeys(storage.key, false); keys != nil {
			opts.Key = keys[0]
		}
	} else if closer, err := r.home.openStorage(ctx, storage, r.stderr, opts); err == nil {
		r.closers = append(r.closers, closer)
	} else {
		storageErr, opts.Vault, opts.Key, opts.Audit = err, nil, nil, nil
	}
	manager, err := redact.New(cfg, opts)
	if err == nil && storageErr != nil {
		err = manager.Close()
	}
	if err = errors.Join(err, storageErr); err != nil {
		r.retry = storageErr != nil
		return err
	}
	r.manager, r.storage, r.closers = manager, storage, append(r.closers, manager)
	return nil
}

// Close closes the managers, their vaults and the model.
func (r *Runtime) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer.Close())
	}
	r.closers = nil
	return errors.Join(err, r.model.Close())
}
