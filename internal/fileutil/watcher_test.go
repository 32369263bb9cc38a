package fileutil

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheFilesOfALargeFolderAreCheckedOnlyNowAndThen(t *testing.T) {
	dir := t.TempDir()
	longAgo := time.Unix(0, 0) // and so before the fake clock's start
	var paths []string
	for i := range largeFolder + 1 {
		path := filepath.Join(dir, strconv.Itoa(i))
		save(t, path, whole)
		if err := os.Chtimes(path, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	synctest.Test(t, func(t *testing.T) {
		var watcher Watcher
		if _, err := watcher.ReadDir(dir); err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			if _, err := watcher.ReadFile(path); err != nil {
				t.Fatal(err)
			}
		}
		if watcher.Changed() {
			t.Fatal("untouched files have changed")
		}
		if err := os.WriteFile(paths[0], []byte("edited in place"), 0o600); err != nil {
			t.Fatal(err)
		}
		if watcher.Changed() {
			t.Error("each file was looked at again on the next call")
		}
		time.Sleep(sweepInterval)
		if !watcher.Changed() {
			t.Error("the edit was never noticed")
		}
	})
}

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
