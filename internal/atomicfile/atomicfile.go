// Package atomicfile replaces a file so that a reader sees all of the old
// contents or all of the new.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace writes through a symbolic link, and keeps the file's permissions.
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
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, if all went well
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
