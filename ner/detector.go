package ner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/ner/internal/marker"
	"github.com/redactkit/redactkit/redact"
)

// maxCallBytes is the most text that one call may send to the NER model, which
// reads only some kilobytes a second.
const maxCallBytes = 1 << 20

// A Detector is a [redact.Detector] over one model. It is safe for concurrent
// use, and managers may share one.
type Detector struct {
	folder             *folder
	minChars, maxChars int
	loader             loader
	meter              meter
	// cache is keyed by hash, so that it keeps no text.
	cache *lru.Cache[[sha256.Size]byte, []redact.Entity]
}

// New checks that cfg.ModelDir holds a model, and that cfg.Runtime is the ONNX
// Runtime library. The NER model is loaded by the first call that needs it, and
// unloaded when it is idle. A setting that is 0 has its default, and one out of
// range is clamped.
func New(cfg redact.NERConfig) (*Detector, error) {
	if err := checkBuild(); err != nil {
		return nil, err
	}
	f, err := readFolder(cfg.ModelDir)
	if err != nil {
		return nil, err
	}
	library, err := findRuntime(cfg.Runtime)
	if err != nil {
		return nil, err
	}
	threads := setting(cfg.Threads, min(4, runtime.GOMAXPROCS(0)), 1, 64)
	return newDetector(cfg, f, func() (graph, error) { return openGraph(library, f.graph, threads) }), nil
}

// findRuntime tries a library of the user's own at once. One that the installer
// verified can wait, which spares each start some 40 ms.
func findRuntime(library string) (string, error) {
	if library == "" {
		return "", errors.New("no ONNX Runtime library is set; " +
			"install one with package ner/model, and set NERConfig.Runtime")
	}
	// A bare name would be looked for in the system's folders.
	library, err := filepath.Abs(library)
	if err != nil || !marker.Has("", library) {
		const format = "ONNX Runtime is not at %s; %s, or name its library in redaction.ner.runtime"
		return "", fmt.Errorf(format, library, installHint)
	}
	if m, _ := marker.Read(filepath.Dir(library)); m.Files[filepath.Base(library)] != "" {
		return library, nil
	}
	return library, startRuntime(library)
}

// setting returns the value, or the fallback for 0, clamped to a range.
func setting(value, fallback, least, most int) int {
	return min(max(cmp.Or(value, fallback), least), most)
}

func newDetector(cfg redact.NERConfig, f *folder, open func() (graph, error)) *Detector {
	d := &Detector{folder: f, minChars: cmp.Or(cfg.MinChars, 24), maxChars: cmp.Or(cfg.MaxChars, 32_000)}
	entries := setting(cfg.CacheEntries, 256, 1, 4096)
	d.cache, _ = lru.New[[sha256.Size]byte, []redact.Entity](entries) // it refuses only a size below 1
	d.loader.idle = 10 * time.Minute
	if minutes := cfg.IdleUnloadMinutes; minutes != nil {
		d.loader.idle = time.Duration(setting(*minutes, 0, 0, 1440)) * time.Minute
	}
	d.loader.open = func() (*classifier, error) { return newClassifier(f, open, &d.meter) }
	return d
}

// Revision is the installed model's commit. For a model of the user's own, it
// is the folder's name and a fingerprint of its files.
func (d *Detector) Revision() string { return d.folder.revision }

// Ready returns an error if the NER model cannot find one of the labels, so that a
// rule which asks for it is refused.
func (d *Detector) Ready(labels []string) error {
	for _, label := range labels {
		if known := d.folder.tags.labels(); !slices.Contains(known, label) {
			return fmt.Errorf("the NER model in %s has no %s, only %s", d.folder.dir, label, strings.Join(known, ", "))
		}
	}
	return nil
}

// Detect finds the entities of all labels in each sample. A long text is read in
// windows that overlap, and short ones are read together. A plain number is not
// read, and a call with more than 1 MiB of new text is refused.
func (d *Detector) Detect(ctx context.Context, samples []redact.Sample) ([][]redact.Entity, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := d.loader.closedErr(); err != nil {
		return nil, err
	}
	textOf := make([]*text, len(samples))
	texts := map[redact.Sample]*text{}
	var unread []*text
	size := 0
	for i, s := range samples {
		s.MinChars = setting(s.MinChars, d.minChars, 1, 100_000)
		s.MaxChars = setting(s.MaxChars, d.maxChars, 64, 200_000)
		textOf[i] = texts[s]
		if textOf[i] != nil || !worthReading(s.Text) {
			continue
		}
		t := newText(s)
		if entities, ok := d.cache.Get(t.hash); ok {
			t.entities = entities
		} else {
			unread = append(unread, t)
			size += len(s.Text)
		}
		if size > maxCallBytes {
			const format = "the input has more than %d MiB of text for the NER model to read; send less at a time"
			return nil, safef(format, maxCallBytes>>20)
		}
		textOf[i] = t
		texts[s] = t
	}
	if err := d.read(ctx, unread); err != nil {
		return nil, err
	}
	results := make([][]redact.Entity, len(samples))
	for i, t := range textOf {
		if t != nil {
			results[i] = slices.Clone(t.entities)
		}
	}
	return results, nil
}

func (d *Detector) read(ctx context.Context, texts []*text) error {
	if len(texts) == 0 {
		return nil
	}
	model, err := d.loader.acquire(ctx)
	if err != nil {
		return err
	}
	defer d.loader.release()
	for _, p := range paginate(texts) {
		spans, err := model.spans(ctx, p.content.String(), p.texts[0].MaxChars)
		if err != nil {
			return err
		}
		p.distribute(spans)
		for _, t := range p.texts {
			d.cache.Add(t.hash, t.entities)
		}
	}
	return nil
}

// Close refuses new calls. The NER model is unloaded once those under way are done.
func (d *Detector) Close() error {
	d.loader.close()
	return nil
}

// A safeError quotes no sample, so package redact may show it.
type safeError struct{ error }

func safef(format string, args ...any) error { return safeError{fmt.Errorf(format, args...)} }

func (e safeError) Safe() string  { return e.Error() }
func (e safeError) Unwrap() error { return e.error }
