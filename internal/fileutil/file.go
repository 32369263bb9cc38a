package fileutil

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// How long new contents must have stood before they are believed. An editor that saves in place empties the
// file first, and half a config often parses, so the more a file looks cut short, the longer is the wait.
const (
	settleTime         = 50 * time.Millisecond
	settleTimeShrunk   = 300 * time.Millisecond
	settleTimeCutShort = 2 * time.Second

	// longestSave is how long a reader waits for a save to end.
	longestSave = 5 * time.Second
	pollEvery   = 5 * time.Millisecond
)

var (
	// ErrBeingWritten is returned for a file whose save has not ended after five seconds.
	ErrBeingWritten = errors.New("is still being written; close it in the program that is writing it")
	// ErrEmptied is returned for a file that had contents, and now has none.
	ErrEmptied = errors.New("has been emptied; put its contents back")
)

// A File reads one file again and again, and never returns a save that is under way. The zero value is ready,
// and safe for concurrent use.
type File struct {
	mu sync.Mutex
	// last is the outcome that was last believed.
	last *sighting
	// hadContents is set once the file has been more than white space.
	hadContents bool
}

// A sighting is a file at one moment.
type sighting struct {
	data []byte
	err  error
	info fs.FileInfo // nil if the file is missing
}

func (s *sighting) equal(other *sighting) bool {
	if other == nil || (s.err == nil) != (other.err == nil) || (s.info == nil) != (other.info == nil) {
		return false
	}
	return bytes.Equal(s.data, other.data)
}

// Read returns the outcome of read, once it has stood long enough to be the end of a save. For a file that has
// been left alone, or was saved unchanged, it does not wait.
func (f *File) Read(path string, read ReadFunc) ([]byte, error) {
	s, err := f.settle(path, read)
	if err != nil {
		return nil, err
	}
	return s.data, s.err
}

// settle returns a sighting with [ErrEmptied], and none with [ErrBeingWritten].
func (f *File) settle(path string, read ReadFunc) (*sighting, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	began := time.Now()
	var candidate *sighting
	var seenAt time.Time
	for {
		s := &sighting{}
		s.data, s.err = read(path)
		s.info, _ = os.Stat(path) // after the read, so that a write during it shows in the time
		if !s.equal(candidate) {
			candidate = s
			seenAt = time.Now()
		}
		age := max(time.Since(seenAt), time.Since(changedAt(path, s)))
		if s.equal(f.last) || f.isSettled(path, s, age) {
			return s, f.believe(path, s)
		}
		if max(age, time.Since(began)) > longestSave {
			return nil, fmt.Errorf("%s %w", path, ErrBeingWritten)
		}
		time.Sleep(pollEvery)
	}
}

// changedAt returns when a file was written, or for a missing one when its folder last changed.
func changedAt(path string, s *sighting) time.Time {
	if s.info != nil {
		return s.info.ModTime()
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return time.Time{}
	}
	return folder.ModTime()
}

func (f *File) isSettled(path string, s *sighting, age time.Duration) bool {
	if s.info != nil && isStream(s.info) {
		return true
	}
	isOpen := false
	isSure := true
	if s.info != nil && s.info.Mode().IsRegular() {
		isOpen, isSure = isOpenForWriting(path)
	}
	wait := settleTime
	if last := f.last; last != nil && last.info != nil && !last.info.IsDir() && len(s.data) < len(last.data) {
		// A whole file that was renamed into place has no writer, and is another file.
		mayBePart := len(s.data) == 0 || !isSure || os.SameFile(s.info, last.info)
		switch {
		case mayBePart && bytes.HasPrefix(last.data, s.data):
			wait = settleTimeCutShort
		case mayBePart:
			wait = settleTimeShrunk
		}
	}
	return !isOpen && age >= wait
}

func (f *File) believe(path string, s *sighting) error {
	f.last = s
	if s.err != nil || s.info == nil {
		return nil
	}
	isBlank := len(bytes.TrimSpace(s.data)) == 0
	if isBlank && f.hadContents {
		return fmt.Errorf("%s %w", path, ErrEmptied)
	}
	f.hadContents = f.hadContents || !isBlank
	return nil
}

// Files holds a [File] for each path. The zero value is ready, and safe for concurrent use.
type Files struct{ byPath sync.Map }

// At returns the File for a path.
func (f *Files) At(path string) *File {
	file, ok := f.byPath.Load(path)
	if !ok {
		file, _ = f.byPath.LoadOrStore(path, &File{})
	}
	return file.(*File)
}
