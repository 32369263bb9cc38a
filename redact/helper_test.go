package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var (
	owner    = Recipient{ID: "alice"}
	testKey  = bytes.Repeat([]byte{7}, 32)
	anyToken = regexp.MustCompile(`<REDACT:(\w+):[0-9a-f]{16}>`)
)

func newManager(t testing.TB, cfg Config, opts *Options) *Manager {
	t.Helper()
	m, err := New(cfg, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// parsed returns a config from the inside of a [redaction] table, in which
// "[." stands for "[redaction.".
func parsed(text string) Config {
	cfg, _ := ParseConfig("config.toml", []byte("[redaction]\n"+strings.ReplaceAll(text, "[.", "[redaction.")))
	return cfg
}

func newSession(t testing.TB, config string) *Session {
	t.Helper()
	return newManager(t, parsed(config), nil).Session("alice", "chat")
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func failsWith(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// numbered writes tokens as <1>, <2>… in the order of their first appearance.
func numbered[T ~string | ~[]byte](text T) string {
	numbers := map[string]int{}
	return anyToken.ReplaceAllStringFunc(string(text), func(tok string) string {
		if numbers[tok] == 0 {
			numbers[tok] = len(numbers) + 1
		}
		return fmt.Sprintf("<%d>", numbers[tok])
	})
}

// categorised writes tokens as <CATEGORY>.
func categorised[T ~string | ~[]byte](text T) string {
	return anyToken.ReplaceAllString(string(text), "<$1>")
}

func redacted(t testing.TB, s *Session, text string) string {
	t.Helper()
	return must.Get(s.Redact(t.Context(), text))
}

func restored(t testing.TB, s *Session, text string, to Recipient) string {
	t.Helper()
	return must.Get(s.Restore(t.Context(), text, to))
}

// callTool runs both halves of a call. The tool is "server.tool" or "tool".
func callTool(t testing.TB, s *Session, tool, args, result string) (string, error) {
	t.Helper()
	call := &ToolCall{Tool: tool, Args: json.RawMessage(args)}
	if server, name, ok := strings.Cut(tool, "."); ok {
		call.Server, call.Tool = server, name
	}
	if err := s.BeforeCall(t.Context(), call); err != nil {
		return "", err
	}
	out, err := s.AfterCall(t.Context(), call, json.RawMessage(result))
	return string(out), err
}

func quoted(s string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s)
	return strings.TrimSpace(out.String())
}

func textResult(text string) string {
	return `{"content":[{"type":"text","text":` + quoted(text) + `}]}`
}

const crm = `
profiles = []
[.data_sources.crm]
tools = ["select"]
table_arg = "table"
[.rules.names]
type = "db_field"
source = "crm"
fields = ["customers.name"]
category = "NAME"
`

const customers = `{"table":"customers"}`
