// Package fence opens files and folders for an agent, inside the folders that it may read. No error repeats the path,
// which may hold a token's value.
package fence

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/registry"
)

// A Fence has the fields of filesrc.Fence, which describes them.
type Fence struct {
	Roots    []string
	Private  []string
	Encoding string
}

var (
	errOutside = access.Refusal(errors.New("the path is outside the allowed folders: " +
		"the agent's own, attachments, and [files] allowed_roots"))
	errUpward  = access.Refusal(errors.New(`a path with ".." is refused; give the file's own path`))
	errLink    = access.Refusal(errors.New("the path has a symlink that leads outside the allowed folders, or nowhere"))
	errMissing = errors.New("there is no such file; file_list shows what there is")
)

// Open returns a regular file inside the fence. The path may hold tokens.
func (f Fence) Open(ctx context.Context, path string, masking registry.Masking) (table.File, io.Closer, error) {
	path, err := Resolve(ctx, path, masking)
	if err != nil {
		return table.File{}, nil, err
	}
	file, info, err := f.open(path, false)
	if err != nil {
		return table.File{}, nil, err
	}
	return table.File{
		Data:     io.NewSectionReader(file, 0, info.Size()),
		Names:    slices.Compact([]string{filepath.Base(path), filepath.Base(file.Name())}),
		Encoding: f.Encoding,
	}, file, nil
}

// Resolve puts back the tokens in a name, which the agent may know only masked.
func Resolve(ctx context.Context, name string, masking registry.Masking) (string, error) {
	if masking == nil {
		return name, nil
	}
	var out strings.Builder
	done := 0
	for start, m := range token.All(name) {
		raw, err := masking.Resolve(ctx, m.String())
		if err != nil || raw == nil {
			return name, err
		}
		value := string(raw)
		if raw[0] == '"' {
			value = rawjson.Text(raw)
		}
		out.WriteString(name[done:start] + value)
		done = start + m.Len
	}
	return out.String() + name[done:], nil
}

// An Entry is a file or folder that the agent may open.
type Entry struct {
	Name   string
	IsLink bool
	// FileInfo is the target's, for a link.
	fs.FileInfo
}

// ReadFolder returns up to limit entries of a folder inside the fence, by name. It leaves out whatever [Fence.Open]
// would refuse, so that a listing tells nothing about private files.
func (f Fence) ReadFolder(path string, limit int) ([]Entry, error) {
	folder, _, err := f.open(path, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }() // it was only read
	names, err := folder.Readdirnames(limit + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, withoutPath(err)
	}
	if len(names) > limit {
		return nil, errors.New("the folder has too many entries to list; divide it")
	}
	slices.Sort(names)
	private := identify(f.Private)
	var entries []Entry
	for _, name := range names {
		path := filepath.Join(folder.Name(), name)
		info, err := os.Lstat(path)
		isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
		if isLink {
			if path, err = f.follow(path); err == nil {
				info, err = os.Stat(path)
			}
		}
		if err == nil && (info.IsDir() || info.Mode().IsRegular()) && !isAmong(private, info) {
			entries = append(entries, Entry{name, isLink, info})
		}
	}
	return entries, nil
}

func (f Fence) open(path string, isFolder bool) (*os.File, fs.FileInfo, error) {
	target, err := f.follow(path)
	if err != nil {
		return nil, nil, err
	}
	root, inside := f.rootOf(target)
	if !inside {
		return nil, nil, errOutside
	}
	checked, err := os.Lstat(target)
	switch {
	case err != nil:
		return nil, nil, withoutPath(err)
	case isFolder && !checked.IsDir():
		return nil, nil, errors.New("the path is not a folder")
	case !isFolder && !checked.Mode().IsRegular():
		return nil, nil, errors.New("the path is a folder, a pipe or a device, not a regular file")
	}
	file, err := openIn(root, target)
	if err != nil {
		return nil, nil, withoutPath(err)
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(checked, opened) {
		return nil, nil, errors.Join(errors.New("the file was replaced while it was being opened"), file.Close())
	}
	return file, opened, nil
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return errors.New("the file cannot be opened: " + failure.Err.Error())
	}
	return err
}

// openIn opens a file through its root, so that a link made since the path was
// checked cannot lead out.
func openIn(dir, path string) (*os.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()    // the file stays open
	relative, _ := filepath.Rel(dir, path) // dir is above it
	return root.OpenFile(relative, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// follow returns a path without its links. Its errors do not tell what exists outside the fence.
func (f Fence) follow(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("path is required")
	case slices.Contains(strings.Split(strings.ReplaceAll(path, `\`, "/"), "/"), ".."):
		return "", errUpward
	case !filepath.IsLocal(filepath.Base(path)): // on Windows, a device or a stream
		return "", errOutside
	case !filepath.IsAbs(path):
		i := slices.IndexFunc(f.Roots, func(root string) bool {
			_, err := os.Lstat(filepath.Join(root, path))
			return err == nil
		})
		if i < 0 {
			return "", errMissing
		}
		path = filepath.Join(f.Roots[i], path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	_, seemsInside := f.rootOf(path)
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		if _, inside := f.rootOf(target); inside {
			return target, nil
		}
	}
	switch {
	case !seemsInside:
		return "", errOutside
	case err == nil || hasLink(path):
		return "", errLink
	}
	return "", errMissing
}

// hasLink reports whether the last part of a path that exists is a link.
func hasLink(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			return info.Mode()&fs.ModeSymlink != 0
		}
	}
	return false
}

// rootOf returns the nearest root above a path, unless something private is as
// near. It compares files, not names, which a file system may spell in many ways.
func (f Fence) rootOf(path string) (dir string, inside bool) {
	roots := identify(f.Roots)
	private := identify(f.Private)
	for dir = path; ; dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		switch {
		case err == nil && isAmong(private, info):
			return "", false
		case err == nil && isAmong(roots, info):
			return dir, true
		case dir == filepath.Dir(dir):
			return "", false
		}
	}
}

// identify returns the files that exist among some paths.
func identify(paths []string) (infos []fs.FileInfo) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

func isAmong(infos []fs.FileInfo, info fs.FileInfo) bool {
	return slices.ContainsFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}
