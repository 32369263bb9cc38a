package filecopy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A source is a file or folder to copy.
type source struct {
	path string
	// names lead to its copy from the output folder, before they are masked or restored.
	names []string
	info  fs.FileInfo
	// refusal is set for one that is left out unread.
	refusal error
}

func (s source) size() int64 {
	if s.refusal != nil || s.info.IsDir() {
		return 0
	}
	return s.info.Size()
}

var (
	errLink    = errors.New("it is a link, which could lead anywhere; name its target to copy that")
	errSpecial = errors.New("it is a pipe or a device")
	errPrivate = errors.New("it is redactkit's home, which has the key")
	errHistory = errors.New("it is version history, which cannot be inspected")
)

// A finder walks the folders that are to be copied.
type finder struct {
	out, private fs.FileInfo // nil if they do not exist
	sources      []source
}

func findSources(paths []string, out, private string) ([]source, error) {
	f := &finder{}
	f.out, _ = os.Stat(out)
	f.private, _ = os.Stat(private)
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(target)
		if err != nil {
			return nil, err
		}
		s := source{path: target, info: info}
		if name := filepath.Base(path); filepath.IsLocal(name) && name != "." {
			s.names = []string{name}
		}
		place, _ := os.Stat(filepath.Join(out, filepath.Join(s.names...)))
		if os.SameFile(info, place) || os.SameFile(info, f.out) {
			return nil, fmt.Errorf("the copy of %s would replace it; give --out another folder", path)
		}
		f.add(s)
	}
	return f.sources, nil
}

// isLitter recognises what Finder, Explorer and Office leave beside the user's files.
func isLitter(name string) bool {
	return slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, name) ||
		strings.HasPrefix(name, "~$") || strings.HasPrefix(name, ".~lock.") || strings.HasPrefix(name, "._")
}

func (f *finder) add(s source) {
	var entries []fs.DirEntry
	switch {
	case s.info.Mode()&fs.ModeSymlink != 0:
		s.refusal = errLink
	case s.info.Mode().IsRegular():
	case !s.info.IsDir():
		s.refusal = errSpecial
	case os.SameFile(s.info, f.out):
		return
	case os.SameFile(s.info, f.private):
		s.refusal = errPrivate
	case slices.Contains([]string{".git", ".hg", ".svn"}, s.info.Name()):
		s.refusal = errHistory
	default:
		var err error
		entries, err = os.ReadDir(s.path)
		s.refusal = withoutPath(err)
	}
	f.sources = append(f.sources, s)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || isLitter(entry.Name()) { // it has just been removed
			continue
		}
		names := append(slices.Clip(s.names), entry.Name())
		f.add(source{path: filepath.Join(s.path, entry.Name()), names: names, info: info})
	}
}

// withoutPath drops the path from an error, since it may hold a value.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
