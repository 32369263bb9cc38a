package home

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A watchedFolder is a folder of the home, as a manager reads it. Each file that
// is read becomes part of the snapshot that is being loaded, so a file that no
// rule uses is never watched.
type watchedFolder struct {
	dir      string
	snapshot *atomic.Pointer[Snapshot]
}

func (f watchedFolder) Open(name string) (fs.File, error) {
	file, err := os.DirFS(f.dir).Open(name)
	if info, statErr := fs.Stat(os.DirFS(f.dir), name); statErr == nil && info.IsDir() {
		_, _ = f.ReadDir(name) // only to watch it
	} else {
		_, _ = f.ReadFile(name)
	}
	return file, err
}

func (f watchedFolder) ReadFile(name string) ([]byte, error) {
	read := func(string) ([]byte, error) { return fs.ReadFile(os.DirFS(f.dir), name) }
	data, err := f.snapshot.Load().files.Read(filepath.Join(f.dir, name), read)
	return append([]byte(nil), data...), err // an fs.FS lets its caller modify the bytes
}

func (f watchedFolder) ReadDir(name string) ([]fs.DirEntry, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrInvalid}
	}
	return f.snapshot.Load().files.ReadDir(filepath.Join(f.dir, name))
}
