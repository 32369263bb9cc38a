package home

import (
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"time"
)

// A file that was read within this long of its last change is read again,
// since a second change in the same tick of the clock leaves its time alone.
const clockTick = 2 * time.Second

// A watcher is asked before each call, so an edit needs no signal and no delay.
type watcher struct{ files map[string]watched }

type watched struct {
	info    os.FileInfo
	settled bool
	sum     [sha256.Size]byte
}

// changed reports whether the config, the key, a profile or a person's file differs from last time.
func (w *watcher) changed(h Home) bool {
	paths := []string{h.ConfigPath(), h.KeyPath()}
	for _, dir := range []string{h.profilesDir(), h.peopleDir()} {
		entries, err := os.ReadDir(dir)
		if err == nil && len(entries) == 0 {
			paths = append(paths, dir)
		}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	files := make(map[string]watched, len(paths))
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		old := w.files[path]
		if old.settled && os.SameFile(old.info, info) && old.info.Size() == info.Size() &&
			old.info.ModTime().Equal(info.ModTime()) && old.info.Mode() == info.Mode() {
			files[path] = old
			continue
		}
		now := watched{info: info, settled: time.Since(info.ModTime()) > clockTick}
		if data, err := os.ReadFile(path); err == nil {
			now.sum = sha256.Sum256(data)
		}
		files[path] = now
	}
	same := maps.EqualFunc(files, w.files, func(a, b watched) bool { return a.sum == b.sum })
	w.files = files
	return !same
}
