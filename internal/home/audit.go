package home

import (
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/redactkit/redactkit/redact"
)

// An auditSwitch writes to the audit log that the config names now, so that a
// change of the log needs no new manager.
type auditSwitch struct {
	target      atomic.Pointer[io.Writer]
	writeFailed atomic.Bool
}

func (a *auditSwitch) Write(lines []byte) (int, error) {
	n, err := a.write(lines)
	a.writeFailed.Store(err != nil)
	if err != nil {
		return n, auditWriteError{err}
	}
	return n, nil
}

type auditWriteError struct{ error }

func (e auditWriteError) Unwrap() error { return e.error }

func (e auditWriteError) Error() string {
	if !isDiskFull(e.error) {
		return e.error.Error()
	}
	return e.error.Error() + "; no value is masked or restored without its line, " +
		"so make room on that disk, or set redaction.audit to another file"
}

func (a *auditSwitch) write(lines []byte) (int, error) { return (*a.target.Load()).Write(lines) }

// follow opens the snapshot's log. If that fails, the previous one stays.
func (a *auditSwitch) follow(s *Snapshot, stderr io.Writer) error {
	if s.redaction.Audit == "stderr" {
		a.target.Store(&stderr)
		return nil
	}
	if !filepath.IsAbs(s.redaction.Audit) {
		if err := os.MkdirAll(s.home.Path("redaction"), 0o700); err != nil {
			return err
		}
	}
	log, err := redact.OpenAuditLog(s.home.AuditPath(s.redaction.Audit), s.redaction.AuditKeep)
	if err != nil {
		return err
	}
	a.target.Store(&log)
	return nil
}
