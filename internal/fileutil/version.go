package fileutil

import (
	"bytes"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// clockTick is the coarsest resolution of a file system's timestamps. Two writes
// within one tick can leave the same time, so a younger file's time proves nothing.
const clockTick = 2 * time.Second

// A ReadFunc returns what matters about the file at path, as [os.ReadFile] does.
type ReadFunc func(path string) ([]byte, error)

// A version is the outcome of reading a file once. It is safe for concurrent use.
type version struct {
	path string
	read ReadFunc
	data []byte
	err  error
	// refusal says why the outcome is not to be believed.
	refusal error
	// trusted is metadata under which the file is known to hold data. While it
	// is nil, only reading the file again can tell.
	trusted atomic.Pointer[fs.FileInfo]
	// looking lets one caller at a time wait for the file system, since each who does holds a thread.
	looking sync.Mutex
}

func (v *version) outcome() ([]byte, error) {
	if v.refusal != nil {
		return nil, v.refusal
	}
	return v.data, v.err
}

func readVersion(path string, read ReadFunc) *version {
	v := &version{path: path, read: read}
	info := settledInfo(path) // before the read, so that a write during it shows later
	v.data, v.err = read(path)
	if info != nil && v.err == nil {
		v.trusted.Store(&info)
	}
	return v
}

// settledInfo returns a file's metadata, or nil if a write might not change it.
func settledInfo(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if !isStream(info) && time.Since(info.ModTime()) <= clockTick {
		return nil
	}
	return info
}

// isStream reports whether a file is a pipe or a device, which cannot be read twice.
func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

// isCurrent reports whether reading the file now would have the same outcome.
// For a file that has been left alone, that takes one stat.
func (v *version) isCurrent() bool {
	v.looking.Lock()
	defer v.looking.Unlock()
	if trusted := v.trusted.Load(); trusted != nil {
		info, err := os.Stat(v.path)
		if err == nil && sameMetadata(*trusted, info) {
			return true
		}
	}
	now := readVersion(v.path, v.read)
	if !sameOutcome(v, now) {
		return false
	}
	v.trusted.Store(now.trusted.Load())
	return true
}

func sameMetadata(a, b fs.FileInfo) bool {
	if !os.SameFile(a, b) || a.Mode() != b.Mode() {
		return false
	}
	return isStream(a) || a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func sameOutcome(a, b *version) bool {
	if a.err != nil && b.err != nil {
		return a.err.Error() == b.err.Error()
	}
	return a.err == nil && b.err == nil && bytes.Equal(a.data, b.data)
}
