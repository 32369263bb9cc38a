package fileutil

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestWatcherReadsAFileForOneCallerAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	save(t, path, whole)
	var reading atomic.Int32
	var watcher Watcher
	_, err := watcher.Read(path, func(path string) ([]byte, error) {
		defer reading.Add(-1)
		if reading.Add(1) > 1 {
			t.Error("two callers read the file at once")
		}
		runtime.Gosched()
		return os.ReadFile(path)
	})
	if err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() {
			if watcher.Changed() {
				t.Error("an untouched file has changed")
			}
		})
	}
	all.Wait()
}
