package home

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
)

// probeBytes is about what a large call writes.
const probeBytes = 128 << 10

var probeLog = redact.LogID{Owner: vaultlog.TracesOwner, Session: "probe"}

// Health returns why the next call would be refused, or nil. It reads the vault, and writes only if the last
// write failed, so it may be called often.
func (r *Runtime) Health(ctx context.Context) error {
	if err := r.Err(ctx); err != nil {
		return err
	}
	if _, err := r.vault.Tails(ctx, []vaultlog.ID{vaultlog.ID(probeLog)}); err != nil {
		return err
	}
	if r.vault.writeFailed.Load() {
		if err := r.ProbeVault(ctx); err != nil {
			return err
		}
	}
	if r.audit.writeFailed.Load() {
		return r.ProbeAudit(ctx)
	}
	return nil
}

// ProbeVault stores some zeros in the vault, and erases them.
func (r *Runtime) ProbeVault(ctx context.Context) error {
	header := make([]byte, len(vaultlog.Mark{}))
	header[0] = 1 // of a batch under a key that nobody has, which readers skip
	if _, err := r.vault.Commit(ctx, probeLog, redact.Batch{Values: make([]byte, probeBytes), Tokens: header}); err != nil {
		return err
	}
	return r.vault.Forget(ctx, probeLog)
}

// ProbeAudit opens the audit log, and writes a file beside it to see that its disk has room.
func (r *Runtime) ProbeAudit(ctx context.Context) error {
	setting := r.Snapshot(ctx).redaction.Audit
	if setting != "stderr" {
		if _, err := r.audit.write(nil); err != nil {
			return err
		}
		if err := probeDisk(r.home.AuditPath(setting)); err != nil {
			return err
		}
	}
	r.audit.writeFailed.Store(false)
	return nil
}

func probeDisk(log string) error {
	if info, err := os.Stat(log); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(log, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteString("\n") // readers skip an empty line
		return errors.Join(err, file.Close())
	}
	file, err := os.CreateTemp(filepath.Dir(log), ".probe-*")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, probeBytes))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
