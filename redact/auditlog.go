package redact

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

const (
	auditRotateBytes = 10 << 20
	defaultAuditKeep = 5
)

// OpenAuditLog returns a file for [Options.Audit] that several processes may
// share. At 10 MiB it becomes <path>.1, and so on up to keep older files (5 if
// keep is 0). It holds no descriptor between writes, so there is nothing to close.
func OpenAuditLog(path string, keep int) (io.Writer, error) {
	if keep <= 0 {
		keep = defaultAuditKeep
	}
	log := auditLog{path, keep, auditRotateBytes}
	if _, err := log.Write(nil); err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	return log, nil
}

type auditLog struct {
	path  string
	keep  int
	limit int64
}

func (l auditLog) Write(lines []byte) (n int, err error) {
	if l.isFull() {
		if err := l.rotate(); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if len(lines) > 0 && endsMidLine(file) {
		if _, err := file.WriteString("\n"); err != nil {
			return 0, err
		}
	}
	return file.Write(lines)
}

// endsMidLine finds a line that a crash or a full disk cut short, which must
// not take the next one with it.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (l auditLog) isFull() bool {
	info, err := os.Stat(l.path)
	return err == nil && info.Size() >= l.limit
}

func (l auditLog) rotate() (err error) {
	lock := flock.New(l.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if !l.isFull() {
		return nil // another process was first
	}
	for n := l.keep; n > 0; n-- {
		from := l.path
		if n > 1 {
			from = fmt.Sprintf("%s.%d", l.path, n-1)
		}
		if err := os.Rename(from, fmt.Sprintf("%s.%d", l.path, n)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
