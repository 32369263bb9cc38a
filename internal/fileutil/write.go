// Package fileutil lets processes share files: it replaces a file atomically,
// takes a lock with a timeout, and detects that a file has changed.
package fileutil

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace replaces a file so that a reader sees all of the old contents or all
// of the new. It writes through a symbolic link, and keeps the permissions.
// It is written out because renameio does not build for Windows.
func Replace(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return write(path, data, info.Mode().Perm())
}

// Write is [Replace] that also makes a missing file and its folders, private to the user.
func Write(path string, data []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return Replace(path, data)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return write(path, data, 0o600)
}

func write(path string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, if all went well
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Update replaces a file with what change makes of it, while other callers of
// Update wait, in this process or another. The lock is the file .<name>.lock
// beside it. For a missing file change gets nil, and the file and its folders
// are made private to the user. Nothing is written if the contents stay the same.
func Update(ctx context.Context, path string, change func(old []byte) ([]byte, error)) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a link to a file that is missing", path)
	}
	lockPath := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
	return WithLock(ctx, lockPath, func() error {
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		data, err := change(old)
		if err != nil {
			return err
		}
		if bytes.Equal(data, old) {
			return nil
		}
		return Write(path, data)
	})
}
