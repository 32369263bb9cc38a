package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	rotateBytes = 10 << 20
	defaultKeep = 5
)

// Open returns a log file that several processes may share. At 10 MiB the file becomes <path>.1, and so
// on up to keep older files (5 if keep is 0). No descriptor stays open between writes, so there is
// nothing to close.
func Open(path string, keep int) (io.Writer, error) {
	if keep <= 0 {
		keep = defaultKeep
	}
	file := rotatingFile{path: path, keep: keep, limit: rotateBytes}
	if _, err := file.Write(nil); err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	return file, nil
}

// A LazyFile is the path of a log like [Open]'s. Its first write creates the file and its directory.
type LazyFile string

// Write appends whole lines to the file.
func (f LazyFile) Write(lines []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return 0, err
	}
	file, err := Open(string(f), 0)
	if err != nil {
		return 0, err
	}
	return file.Write(lines)
}

// rotatedPath returns the path of a log's nth older file, or the log's own path if n is 0.
func rotatedPath(path string, n int) string {
	if n == 0 {
		return path
	}
	return fmt.Sprintf("%s.%d", path, n)
}

type rotatingFile struct {
	path  string
	keep  int   // how many older files are kept
	limit int64 // the size at which the file is rotated
	// isKept is set for the file of the lines that outlive their own.
	isKept bool
}

func (f rotatingFile) Write(lines []byte) (n int, err error) {
	if f.isFull() {
		if err := f.rotate(); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if len(lines) == 0 {
		return 0, nil
	}
	if endsMidLine(file) {
		if _, err := file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	return file.Write(lines)
}

// endsMidLine reports whether a crash or a full disk cut the file's last line short.
// A line appended directly to that one would be unreadable too.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (f rotatingFile) isFull() bool {
	info, err := os.Stat(f.path)
	return err == nil && info.Size() >= f.limit
}

func (f rotatingFile) rotate() (err error) {
	lock := flock.New(f.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if !f.isFull() {
		return nil // another process rotated it first
	}
	if !f.isKept {
		if err := f.saveDecisions(rotatedPath(f.path, f.keep)); err != nil {
			return err
		}
	}
	for n := f.keep; n > 0; n-- {
		err := os.Rename(rotatedPath(f.path, n-1), rotatedPath(f.path, n))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// keptPath names the log that takes the reveals and denials of a file that is about to be dropped.
func keptPath(path string) string { return path + ".kept" }

// isRoutine reports whether a line is of the kinds that ordinary work writes without end.
func isRoutine(line []byte) bool {
	for _, event := range []string{EventRedact, "access", EventRestoreMiss, EventVaultGC} {
		if bytes.Contains(line, []byte(`"event":"`+event+`"`)) {
			return true
		}
	}
	return false
}

func (f rotatingFile) saveDecisions(dropped string) error {
	data, err := os.ReadFile(dropped)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	decisions := data[:0]
	for line := range bytes.Lines(data) {
		if !isRoutine(line) {
			decisions = append(decisions, line...)
		}
	}
	if len(decisions) == 0 {
		return nil
	}
	_, err = rotatingFile{path: keptPath(f.path), keep: f.keep, limit: f.limit, isKept: true}.Write(decisions)
	return err
}
