package home

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/redactkit/redactkit/ner"
	"github.com/redactkit/redactkit/ner/model"
	"github.com/redactkit/redactkit/redact"
)

// ModelInstaller returns the installer for a [redaction.ner] table, whose paths
// replace those of opts. A relative one is under the home.
func (h Home) ModelInstaller(cfg redact.NERConfig, opts model.Options) *model.Installer {
	resolve := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return h.Path(path)
	}
	opts.ModelDir, opts.Runtime = resolve(cfg.ModelDir), resolve(cfg.Runtime)
	return model.New(h.Dir, &opts)
}

// ModelStats returns the figures of the model in use, which are zero if none is.
func (r *Runtime) ModelStats() ner.Stats {
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	if r.model.open == nil {
		return ner.Stats{}
	}
	return r.model.open.Stats()
}

// A liveDetector stands for whichever model the home has now.
type liveDetector struct {
	mu   sync.Mutex
	cfg  redact.NERConfig
	open *ner.Detector
	err  error
	// The model's files when it was opened, and when the runtime last asked.
	// Both are "" until a rule wants it.
	opened, watched string
	closed          bool
}

func (d *liveDetector) configure(h Home, cfg redact.NERConfig) {
	cfg.ModelDir, cfg.Runtime = h.ModelInstaller(cfg, model.Options{}).Paths()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !reflect.DeepEqual(cfg, d.cfg) {
		d.drop()
		d.cfg, d.watched = cfg, ""
	}
}

func (d *liveDetector) drop() {
	if d.open != nil {
		_ = d.open.Close() // it cannot fail, and lets calls under way finish
	}
	d.open, d.err, d.opened = nil, nil, ""
}

// files describes the model and the runtime, apart from downloads under way.
func (d *liveDetector) files() string {
	paths := []string{d.cfg.Runtime}
	for _, dir := range []string{d.cfg.ModelDir, filepath.Join(d.cfg.ModelDir, "onnx")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); !strings.HasSuffix(name, ".part") && !strings.HasPrefix(name, ".") {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	state := []byte("files")
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			state = fmt.Appendln(state, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	}
	return string(state)
}

// changed reports whether a model that some rule wants differs from last time.
func (d *liveDetector) changed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.watched
	if last != "" {
		d.watched = d.files()
	}
	return d.watched != last
}

func (d *liveDetector) current() (*ner.Detector, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, os.ErrClosed
	}
	if files := d.files(); files != d.opened {
		d.drop()
		d.open, d.err = ner.New(d.cfg)
		if d.opened = files; d.watched == "" {
			d.watched = files
		}
	}
	return d.open, d.err
}

func (d *liveDetector) Ready(labels []string) error {
	detector, err := d.current()
	if err != nil {
		return err
	}
	return detector.Ready(labels)
}

func (d *liveDetector) Revision() string {
	if detector, err := d.current(); err == nil {
		return detector.Revision()
	}
	return ""
}

func (d *liveDetector) Detect(ctx context.Context, samples []redact.Sample) ([][]redact.Entity, error) {
	detector, err := d.current()
	if err != nil {
		return nil, noModel{err}
	}
	return detector.Detect(ctx, samples)
}

func (d *liveDetector) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.drop()
	d.closed = true
	return nil
}

// noModel is about files alone, so a caller may be shown it.
type noModel struct{ error }

func (e noModel) Safe() string { return e.Error() }

// CheckModel loads the model, if there is one, and has it read a sentence.
func (h Home) CheckModel(ctx context.Context) Finding {
	finding := func(level Level, format string, args ...any) Finding {
		return Finding{level, "model", fmt.Sprintf(format, args...)}
	}
	r := &Runtime{home: h, stderr: io.Discard, dry: true}
	defer func() { _ = r.Close() }() // it has no file open
	cfg, err := h.LoadConfig()
	if err != nil {
		return finding(Warn, "not checked, as the config cannot be read")
	}
	_ = r.load(ctx) // Check reports its mistakes; this learns whether a rule wants the model
	level, use := Fail, ""
	if r.model.watched == "" {
		if h.ModelInstaller(cfg.NER, model.Options{}).Status().State == "absent" {
			return finding(OK, "not installed, and no rule needs it")
		}
		level, use = Warn, "; no rule uses it until the profile ai_pii is on"
	}
	began := time.Now()
	if _, err := r.model.Detect(ctx, []redact.Sample{{Text: "Ingrid Halvorsen lives at 14 Birch Lane."}}); err != nil {
		return finding(level, "%v", err)
	}
	return finding(OK, "%s loads and runs in %v%s", r.model.Revision(), time.Since(began).Round(time.Millisecond), use)
}
