package org

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/redactkit/redactkit/internal/fileutil"
)

const maxFileBytes = 8 << 20

// What was read within this long of its last change is read again, since a
// second change in the same tick of the clock leaves its time alone.
const clockTick = 2 * time.Second

// A cached is what was made of a file, kept while the file stays the same.
type cached[T any] struct {
	info    fs.FileInfo // nil unless the file was read
	settled bool
	data    []byte
	value   T
	err     error
	file    fileutil.File
}

// get adds one to changes if the file differs from last time.
func (c *cached[T]) get(path string, changes *int, read func(string) ([]byte, error), parse func([]byte) (T, error)) (none T, _ error) {
	info, err := os.Stat(path)
	if err == nil && c.settled && os.SameFile(c.info, info) && c.info.Size() == info.Size() && c.info.ModTime().Equal(info.ModTime()) {
		return c.value, c.err
	}
	settled := err == nil && time.Since(info.ModTime()) > clockTick
	data, err := c.file.Read(path, read)
	if err == nil && info == nil { // it was missing for a moment, in the middle of a save
		info, err = os.Stat(path)
	}
	if err != nil {
		if c.info != nil {
			c.info = nil
			c.settled = false
			*changes++
		}
		return none, err
	}
	if c.info == nil || !bytes.Equal(data, c.data) {
		c.value, c.err = parse(data)
		*changes++
	}
	c.info, c.settled, c.data = info, settled, data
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
