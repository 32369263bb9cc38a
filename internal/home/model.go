package home

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/fileutil"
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
	opts.ModelDir = resolve(cfg.ModelDir)
	opts.Runtime = resolve(cfg.Runtime)
	installer := model.New(h.Dir, &opts)
	installer.SetToken(os.Getenv("HF_TOKEN"))
	return installer
}

// ModelStats returns the figures of the NER model in use, which are zero if none is.
func (r *Runtime) ModelStats() ner.Stats {
	r.detector.mu.Lock()
	defer r.detector.mu.Unlock()
	if r.detector.open == nil {
		return ner.Stats{}
	}
	return r.detector.open.Stats()
}

// Detector returns the home's NER model, and whether anything has asked for it.
// Straight after [Runtime.Load], that is whether a rule needs it.
func (r *Runtime) Detector() (detector redact.Detector, wanted bool) {
	r.detector.mu.Lock()
	defer r.detector.mu.Unlock()
	return &r.detector, r.detector.files != nil
}

// A liveDetector is a [redact.Detector] for whichever NER model the home has now.
// It opens the NER model on first use, and again when its files have changed.
type liveDetector struct {
	mu          sync.Mutex
	cfg         redact.NERConfig
	files       *fileutil.Watcher // nil until first use
	open        *ner.Detector
	err         error // why open is nil
	changeCount int
	closed      bool
}

func (d *liveDetector) configure(h Home, cfg redact.NERConfig) {
	cfg.ModelDir, cfg.Runtime = h.ModelInstaller(cfg, model.Options{}).Paths()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !reflect.DeepEqual(cfg, d.cfg) {
		d.unload()
		d.cfg = cfg
	}
}

func (d *liveDetector) unload() {
	if d.open != nil {
		_ = d.open.Close() // it cannot fail, and lets calls under way finish
	}
	d.open = nil
	d.err = nil
	d.files = nil
}

func (d *liveDetector) unloadIfChanged() {
	if d.files != nil && d.files.Changed() {
		d.unload()
		d.changeCount++
	}
}

// changes returns how many times the files of a NER model in use have changed.
func (d *liveDetector) changes() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unloadIfChanged()
	return d.changeCount
}

func (d *liveDetector) current() (*ner.Detector, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, os.ErrClosed
	}
	d.unloadIfChanged()
	if d.files == nil {
		d.files = watchModel(d.cfg)
		d.open, d.err = ner.New(d.cfg)
	}
	return d.open, d.err
}

// watchModel watches the metadata of the NER model's files, which are too large to compare.
func watchModel(cfg redact.NERConfig) *fileutil.Watcher {
	files := &fileutil.Watcher{}
	// Errors are left for ner.New to report. The watcher notices when they pass.
	_, _ = files.Read(cfg.Runtime, describeFile)
	for _, dir := range []string{cfg.ModelDir, filepath.Join(cfg.ModelDir, "onnx")} {
		names, _ := files.Read(dir, listFinishedFiles)
		for name := range strings.Lines(string(names)) {
			_, _ = files.Read(filepath.Join(dir, strings.TrimSuffix(name, "\n")), describeFile)
		}
	}
	return files
}

func describeFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return fmt.Appendln(nil, info.Size(), info.Mode(), info.ModTime().UnixNano()), nil
}

// listFinishedFiles returns a name on each line, leaving out downloads under way.
func listFinishedFiles(dir string) ([]byte, error) {
	entries, _ := os.ReadDir(dir) // a missing folder is as good as an empty one
	var names []byte
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && !strings.HasSuffix(name, ".part") && !strings.HasPrefix(name, ".") {
			names = fmt.Appendln(names, name)
		}
	}
	return names, nil
}

func (d *liveDetector) Ready(labels []string) error {
	detector, err := d.current()
	if err != nil {
		return err
	}
	return detector.Ready(labels)
}

// WaitsForRule tells package redact to leave the detector unused unless a ner rule asks for it.
func (d *liveDetector) WaitsForRule() {}

func (d *liveDetector) Revision() string {
	detector, err := d.current()
	if err != nil {
		return ""
	}
	return detector.Revision()
}

func (d *liveDetector) Detect(ctx context.Context, samples []redact.Sample) ([][]redact.Entity, error) {
	detector, err := d.current()
	if err != nil {
		return nil, noModelError{err}
	}
	return detector.Detect(ctx, samples)
}

func (d *liveDetector) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unload()
	d.closed = true
}

// A noModelError says why the NER model did not open. It quotes no input, so a caller may be shown it.
type noModelError struct{ error }

func (e noModelError) Safe() string { return e.Error() }
