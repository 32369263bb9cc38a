package redact

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/slogtest"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
		return slog.Attr{}
	}
	return a
}

func TestLogHandlerMasksAndStoresNothing(t *testing.T) {
	var audit, out bytes.Buffer
	reports := 0
	m := newManager(t, parsed(`
[.sources.tool_results]
mode = "off"
[.rules.code]
type = "keyword"
values = ["Bluebird"]
category = "PROJECT"
action = "block"`), &Options{Audit: &audit, Observer: func(context.Context, CallReport) { reports++ }})
	s := m.Session("alice", "chat").From(UserInput)
	text := slog.NewTextHandler(&out, &slog.HandlerOptions{ReplaceAttr: withoutTime})
	logger := slog.New(m.LogHandler(text, func(context.Context) *Session { return s })).With("about", "Qorvath")
	redacted(t, s, `{"last_name":"Qorvath"}`) // after the attribute was added
	audit.Reset()
	held := m.store.Held()

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	type account struct{ Plan, secret string }
	logger.WithGroup("req").InfoContext(cancelled, "mail mei@example.com on Bluebird", "password", "hunter2", "n", 3,
		"err", fmt.Errorf("no user lin@example.com"), "account", account{"gold", "x"}, "raw", "\xff")
	equal(t, out.String(), `msg="mail [EMAIL] on [PROJECT]" about=[PERSON] req.password=[SECRET] req.n=3 `+
		`req.err="no user [EMAIL]" req.account="{Plan:gold secret:}" req.raw="[not UTF-8]"`+"\n")
	equal(t, fmt.Sprint(audit.Len(), m.store.Held()-held, reports), "0 0 1")

	out.Reset()
	equal(t, m.Close(), nil)
	logger.Info("mail mei@example.com")
	equal(t, strings.Contains(out.String(), "withheld") && !strings.Contains(out.String(), "mei"), true)
}

// A loggingVault logs each call, as a traced database driver does.
type loggingVault struct {
	Vault
	logger *slog.Logger
}

func (v *loggingVault) Read(ctx context.Context, log LogID, after Position) (Page, error) {
	v.logger.InfoContext(ctx, "read")
	return v.Vault.Read(ctx, log, after)
}

func (v *loggingVault) Commit(ctx context.Context, log LogID, batch Batch) (Position, error) {
	v.logger.InfoContext(ctx, "commit for mei@example.com")
	return v.Vault.Commit(ctx, log, batch)
}

func TestAVaultMayLogThroughTheHandler(t *testing.T) {
	vault := &loggingVault{NewMemoryVault(1 << 20), slog.New(slog.DiscardHandler)}
	m := newManager(t, Config{}, &Options{Vault: vault, Key: testKey})
	s := m.Session("alice", "chat")
	var out bytes.Buffer
	vault.logger = slog.New(m.LogHandler(slog.NewTextHandler(&out, nil), func(context.Context) *Session { return s }))
	redacted(t, s, "lin@example.com")
	vault.logger.Info("done")
	equal(t, strings.Contains(out.String(), "commit for [EMAIL]") && strings.Contains(out.String(), "done"), true)
	equal(t, strings.Contains(out.String(), "withheld"), false)
}

func TestLogHandlerMeetsSlogsRules(t *testing.T) {
	m := newManager(t, Config{}, nil)
	var out bytes.Buffer
	slogtest.Run(t, func(*testing.T) slog.Handler {
		out.Reset()
		return m.LogHandler(slog.NewJSONHandler(&out, nil), nil)
	}, func(*testing.T) (record map[string]any) {
		must.Do(json.Unmarshal(out.Bytes(), &record))
		return record
	})
}
