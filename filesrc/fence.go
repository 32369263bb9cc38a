package filesrc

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

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/registry"
)

// A Fence is the files that may be read. The zero Fence has none.
type Fence struct {
	// Roots are folders. A relative path is looked for in each in turn.
	Roots []string
	// Private are files and folders that stay closed, though a root holds them
	// or is one of them. A root further inside one is still open.
	Private []string
	// Encoding is that of a text with no byte-order mark: "utf-8" (the default),
	// "shift_jis", "big5", "euc-jp" or "windows-1252".
	Encoding string
}

// No error repeats the path, which may hold a token's value.
var (
	errOutside = errors.New("the path is outside the allowed folders: the agent's own, attachments, and [files] allowed_roots")
	errMissing = errors.New("there is no such file")
)

// open returns a regular file inside the fence.
func (f Fence) open(ctx context.Context, path string, masking registry.Masking) (_ table.File, _ io.Closer, err error) {
	if path, err = lookUp(ctx, path, masking); err != nil {
		return table.File{}, nil, err
	}
	target, err := f.resolve(path)
	if err != nil {
		return table.File{}, nil, err
	}
	dir, inside := f.rootOf(target)
	if !inside {
		return table.File{}, nil, errOutside
	}
	file, size, err := openIn(dir, target)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = errors.New("the file cannot be opened: " + failure.Err.Error())
	}
	if err != nil {
		return table.File{}, nil, err
	}
	names := slices.Compact([]string{filepath.Base(path), filepath.Base(target)})
	return table.File{Data: io.NewSectionReader(file, 0, size), Names: names, Encoding: f.Encoding}, file, nil
}

// lookUp puts back the tokens in a name, which the agent may know only masked.
func lookUp(ctx context.Context, name string, masking registry.Masking) (string, error) {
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

// resolve follows a path's links. Its errors do not tell what exists outside the fence.
func (f Fence) resolve(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("path is required")
	case slices.Contains(strings.Split(strings.ReplaceAll(path, `\`, "/"), "/"), ".."):
		return "", errors.New(`a path with ".." is refused; give the file's own path`)
	case !filepath.IsLocal(filepath.Base(path)): // on Windows, a device or a stream
		return "", errOutside
	case !filepath.IsAbs(path):
		i := slices.IndexFunc(f.Roots, func(root string) bool { _, err := os.Lstat(filepath.Join(root, path)); return err == nil })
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
		return "", errors.New("the path has a symlink that leads outside the allowed folders, or nowhere")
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
	identify := func(paths []string) (infos []fs.FileInfo) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				infos = append(infos, info)
			}
		}
		return infos
	}
	roots, private := identify(f.Roots), identify(f.Private)
	for dir, last := path, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		info, err := os.Stat(dir)
		same := func(other fs.FileInfo) bool { return err == nil && os.SameFile(info, other) }
		if slices.ContainsFunc(private, same) {
			break
		}
		if slices.ContainsFunc(roots, same) {
			return dir, true
		}
	}
	return "", false
}

// openIn opens a file through its root, so that a link made since the path was
// checked cannot lead out.
func openIn(dir, path string) (*os.File, int64, error) {
	checked, err := os.Lstat(path)
	if err != nil {
		return nil, 0, err
	}
	if !checked.Mode().IsRegular() {
		return nil, 0, errors.New("the path is a folder, a pipe or a device, not a regular file")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = root.Close() }()    // the file stays open
	relative, _ := filepath.Rel(dir, path) // dir is above it
	file, err := root.OpenFile(relative, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(checked, opened) {
		return nil, 0, errors.Join(errors.New("the file was replaced while it was being opened"), file.Close())
	}
	return file, opened.Size(), nil
}
