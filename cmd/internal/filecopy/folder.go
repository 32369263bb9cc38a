package filecopy

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A folder is where the copies go. Nothing is written outside it, whatever names and links say.
type folder struct {
	root    *os.Root
	sources []source
	// written has the copies' paths, in lower case as some file systems compare them.
	written map[string]fs.FileInfo
}

func openFolder(dir string, sources []source) (*folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &folder{root: root, sources: sources, written: map[string]fs.FileInfo{}}, err
}

func (f *folder) makeFolder(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return withoutPath(f.root.MkdirAll(filepath.Join(names...), 0o700))
}

// write replaces the copy of an earlier run, but neither an original nor a copy of this run.
func (f *folder) write(names []string, data []byte) error {
	path := filepath.Join(names...)
	if existing, err := f.root.Lstat(path); err == nil {
		if slices.ContainsFunc(f.sources, func(s source) bool { return os.SameFile(s.info, existing) }) {
			return errors.New("its copy would replace one of the originals")
		}
		if os.SameFile(f.written[strings.ToLower(path)], existing) {
			return errors.New("another file's copy has the same name")
		}
	}
	if err := f.makeFolder(names[:len(names)-1]); err != nil {
		return err
	}
	// A copy appears whole or not at all.
	temporary := filepath.Join(filepath.Dir(path), ".redactkit-"+rand.Text())
	err := f.root.WriteFile(temporary, data, 0o600)
	if err == nil {
		err = f.root.Rename(temporary, path)
	}
	if err != nil {
		_ = f.root.Remove(temporary) // it may not have been made
		return withoutPath(err)
	}
	f.written[strings.ToLower(path)], err = f.root.Lstat(path)
	return withoutPath(err)
}
