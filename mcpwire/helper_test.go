package mcpwire

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

const rules = `
[redaction.rules.names]
type = "json_path"
match_tool = "crm.find"
paths = ["$..name"]
category = "NAME"
[redaction.tool_egress."crm.send"]
restore_args = true
`

func newGuard(t *testing.T, config string) Guard {
	t.Helper()
	m := must.Get(redact.New(must.Get(redact.ParseConfig("config.toml", []byte(config))), nil))
	t.Cleanup(func() { _ = m.Close() })
	return Guard{Manager: m, Owner: "alice", Session: "chat", Server: "crm"}
}

func tokenFor(t *testing.T, g Guard, value string) string {
	t.Helper()
	return must.Get(g.Manager.Session(g.Owner, g.Session).Redact(t.Context(), value))
}

var anyToken = regexp.MustCompile(`<REDACT:(\w+):[0-9a-f]{16}>`)

// brief drops the version from messages, and writes tokens as <CATEGORY>.
func brief(text string) string {
	return anyToken.ReplaceAllString(strings.ReplaceAll(strings.TrimSpace(text), `"jsonrpc":"2.0",`, ""), "<$1>")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %s", part, text)
		}
	}
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(20 * time.Second):
		t.Fatal("nothing came")
	}
	return value
}

// A fake is an upstream that a test speaks for.
type fake struct {
	relays chan *relay
	got    chan string
}

func newFake() *fake { return &fake{make(chan *relay, 8), make(chan string, 64)} }

func (f *fake) connect(r *relay) (link, error) { f.relays <- r; return f, nil }
func (f *fake) send(m message, _ *request) error {
	f.got <- string(m.Bytes())
	return nil
}
func (f *fake) abandon(_ *request, notice message) { _ = f.send(notice, nil) }
func (f *fake) close(context.Context)              {}

// A client is the far end of a stdio proxy.
type client struct {
	in    io.Writer
	lines chan string
}

func connect(t *testing.T, g Guard, upstream Upstream) client {
	t.Helper()
	proxyIn, in := io.Pipe()
	out, proxyOut := io.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- g.ServeStdio(ctx, upstream, proxyIn, proxyOut) }()
	lines := linesOf(out)
	t.Cleanup(func() {
		go func() {
			for range lines { // the errors for the calls that are still under way
				continue
			}
		}()
		cancel()
		_, _, _ = in.Close(), <-done, out.Close()
	})
	return client{in, lines}
}

func linesOf(r io.Reader) chan string {
	lines := make(chan string, 64)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			if scanner.Text() != "" {
				lines <- scanner.Text()
			}
		}
	}()
	return lines
}

func (c client) say(line string) { must.Get(io.WriteString(c.in, line+"\n")) }

func (c client) ask(t *testing.T, line string) string {
	t.Helper()
	c.say(line)
	return brief(receive(t, c.lines))
}
