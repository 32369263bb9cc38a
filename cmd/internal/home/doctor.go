package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact"
)

// A Level is how a [Finding] should be taken.
type Level string

// Only Fail stops anything from working.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "FAIL"
)

// A Finding is the outcome of one check.
type Finding struct {
	Level         Level
	Part, Message string
}

// Check tries the config, the key, the vault, the audit log and one session.
func (h Home) Check(ctx context.Context, owner, session string) (findings []Finding) {
	add := func(level Level, part, format string, args ...any) {
		findings = append(findings, Finding{level, part, fmt.Sprintf(format, args...)})
	}
	var warnings strings.Builder
	rules, err := h.OpenDry(ctx, &warnings)
	if err != nil {
		add(Fail, "config", "%v", err)
		return findings
	}
	_ = rules.Close() // it has no file open
	cfg, _ := h.LoadConfig()
	if exists(h.ConfigPath()) {
		add(OK, "config", "%s", h.ConfigPath())
	} else {
		add(OK, "config", "the defaults, as there is no %s", h.ConfigPath())
	}
	for line := range strings.Lines(warnings.String()) {
		add(Warn, "config", "%s", strings.TrimSpace(strings.TrimPrefix(line, "redactkit:")))
	}
	for _, source := range slices.Sorted(maps.Keys(cfg.Sources)) {
		if mode := cfg.Sources[source].Mode; mode != "on" && (mode != "selective" || source != redact.SystemPrompt) {
			add(Warn, "sources", "%s is %q, so it passes through unredacted", source, mode)
		}
	}
	if err := h.checkStorage(ctx, owner, session); err != nil {
		add(Fail, "storage", "%v", err)
		return findings
	}
	add(OK, "key", "%s", cmp.Or(cfg.Key, h.KeyPath()))
	if cfg.Vault == "memory" {
		add(Warn, "vault", "in memory, so a token can be restored only by the process that made it")
	} else {
		where := h.VaultPath()
		if storageOf(cfg).isPostgres() {
			where = "PostgreSQL at " + cfg.Vault
		}
		add(OK, "vault", "%s; session %q of owner %q opens", where, session, owner)
	}
	if cfg.Audit != "stderr" {
		add(OK, "audit", "%s", h.AuditPath(cfg.Audit))
	}
	for _, path := range []string{h.Path("redaction"), h.KeyPath()} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			add(Warn, "key", "other users can read %s; run chmod go-rwx on it", path)
		}
	}
	return findings
}

func (h Home) checkStorage(ctx context.Context, owner, session string) error {
	r, err := h.Open(ctx, io.Discard)
	if err != nil {
		return err
	}
	// Any text with this word makes a session read its whole log, and this one adds nothing to it.
	_, err = r.manager.Session(owner, session).Restore(ctx, "REDACT", redact.Recipient{ID: owner})
	return errors.Join(err, r.Close())
}
