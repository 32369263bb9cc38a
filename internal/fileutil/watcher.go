package fileutil

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// In a folder of more than largeFolder entries, a stat of each file on each call
// would cost more than the call. Those files are checked once in sweepInterval.
const (
	largeFolder   = 64
	sweepInterval = time.Second
)

// A Watcher remembers the files that were read through it, and reports when one
// of them has changed. It has no goroutine: its owner asks before each use, so
// an edit needs no signal. The zero value is ready, and safe for concurrent use.
type Watcher struct {
	// Files, if set, makes each read wait for a save that is under way. It carries what the files held from one
	// Watcher to the next.
	Files *Files

	mu           sync.RWMutex
	byPath       map[string]*version
	largeFolders map[string]bool
	always       []*version // checked by each call of Changed
	swept        []*version // the files of large folders

	lastSweep atomic.Pointer[time.Time]
	changed   atomic.Bool
}

// Read returns the outcome of read, and watches for it to differ. A path is read
// only once: later calls get the same bytes, which they must not modify.
func (w *Watcher) Read(path string, read ReadFunc) ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if v, ok := w.byPath[path]; ok {
		return v.outcome()
	}
	v := w.readVersion(path, read)
	if w.byPath == nil {
		w.byPath = map[string]*version{}
	}
	w.byPath[path] = v
	if w.largeFolders[filepath.Dir(path)] {
		w.swept = append(w.swept, v)
	} else {
		w.always = append(w.always, v)
	}
	return v.outcome()
}

func (w *Watcher) readVersion(path string, read ReadFunc) *version {
	if w.Files == nil {
		return readVersion(path, read)
	}
	v := &version{path: path, read: read}
	s, refusal := w.Files.At(path).settle(path, read)
	v.refusal = refusal
	if s == nil {
		w.changed.Store(true) // so that it is read again
		return v
	}
	v.data = s.data
	v.err = s.err
	return v
}

// ReadFile is [Watcher.Read] with [os.ReadFile].
func (w *Watcher) ReadFile(path string) ([]byte, error) { return w.Read(path, os.ReadFile) }

// ReadDir is [os.ReadDir], and watches for an entry to be added, removed or replaced.
func (w *Watcher) ReadDir(dir string) ([]fs.DirEntry, error) {
	if _, err := w.Read(dir, listNames); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > largeFolder {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.largeFolders == nil {
			w.largeFolders = map[string]bool{}
		}
		w.largeFolders[dir] = true
	}
	return entries, err
}

// listNames includes the folder's own time, which changes when a file is saved by rename.
func listNames(dir string) ([]byte, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	list := info.ModTime().AppendFormat(nil, time.RFC3339Nano)
	for _, entry := range entries {
		list = append(list, '/')
		list = append(list, entry.Name()...)
	}
	return list, err
}

// Changed reports whether anything that was read would now read differently. Once
// true, it stays true. A file that is rewritten in place, in a folder that
// ReadDir found to have over 64 entries, may go unnoticed for a second.
func (w *Watcher) Changed() bool {
	if !w.changed.Load() && !w.isCurrent() {
		w.changed.Store(true)
	}
	return w.changed.Load()
}

func (w *Watcher) isCurrent() bool {
	w.mu.RLock()
	always := w.always
	swept := w.swept
	w.mu.RUnlock()

	for _, v := range always {
		if !v.isCurrent() {
			return false
		}
	}
	if len(swept) == 0 {
		return true
	}
	now := time.Now()
	last := w.lastSweep.Load()
	sweepDue := last == nil || now.Sub(*last) >= sweepInterval
	for _, v := range swept {
		// A file without trusted metadata is new, and may still be being written.
		if (sweepDue || v.trusted.Load() == nil) && !v.isCurrent() {
			return false
		}
	}
	if sweepDue {
		w.lastSweep.Store(&now)
	}
	return true
}
