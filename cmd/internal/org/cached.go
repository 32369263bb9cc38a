package org

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/redactkit/redactkit/internal/fileutil"
)

const maxFileBytes = 8 << 20

// A cached holds a parsed file for as long as the file stays the same. The zero value is ready.
type cached[T any] struct {
	files   fileutil.Files
	watcher *fileutil.Watcher // nil until the first get
	value   T
	err     error
}

// get returns the file's value as it is now. If that took a new read, it sets changed.
func (c *cached[T]) get(path string, read fileutil.ReadFunc, parse func([]byte) (T, error), changed *bool) (T, error) {
	if c.watcher != nil && !c.watcher.Changed() {
		return c.value, c.err
	}
	*changed = true
	c.watcher = &fileutil.Watcher{Files: &c.files}
	data, err := c.watcher.Read(path, read)
	if err != nil {
		c.value = *new(T)
		c.err = err
	} else {
		c.value, c.err = parse(data)
	}
	return c.value, c.err
}

// readFile refuses a pipe or a device, which could keep a call waiting.
func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		err = fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	return data, errors.Join(err, file.Close())
}
