package home

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

func TestAHomeFollowsItsConfig(t *testing.T) {
	dir := t.TempDir()
	reports := 0
	count := func(context.Context, redact.CallReport) { reports++ }
	h := must.Get(Open(t.Context(), &Options{Dir: dir, Observer: count, Logger: slog.New(slog.DiscardHandler)}))
	defer func() { must.Do(h.Close()) }()
	session := must.Get(h.Manager(t.Context())).Session("alice", "chat")
	save := func(config string) { must.Do(os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600)) }

	save("[redaction.rules.k]\ntype = \"keyword\"\ncategory = \"K\"\nvalues = [\"orca\"]\n")
	must.Get(h.Manager(t.Context()))
	if got := must.Get(session.Redact(t.Context(), "orca")); !strings.HasPrefix(got, "<REDACT:K:") || reports != 1 {
		t.Errorf("after an edit, got %q and %d reports", got, reports)
	}
	save("[redaction")
	if _, err := h.Manager(t.Context()); err == nil || h.Health(t.Context()) == nil {
		t.Error("a broken config refuses nothing")
	}
}

func TestKeysCanComeFromAFunction(t *testing.T) {
	dir := t.TempDir()
	open := func(fill byte) (*Home, error) {
		keys := func(context.Context) ([][]byte, error) { return [][]byte{bytes.Repeat([]byte{fill}, 32)}, nil }
		return Open(t.Context(), &Options{Dir: dir, Keys: keys})
	}
	must.Do(must.Get(open(1)).Close())
	if _, err := os.Stat(filepath.Join(dir, "redaction", "master.key")); err == nil {
		t.Error("a key file was made")
	}
	if _, err := open(2); !errors.Is(err, redact.ErrWrongKey) {
		t.Error("another key got", err)
	}
}
