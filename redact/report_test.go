package redact

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestObserverHearsOfEachCallOnce(t *testing.T) {
	var lines []string
	var s *Session
	observer := func(ctx context.Context, r CallReport) {
		must.Get(s.ForLogs().Redact(ctx, "the observer may use the session"))
		equal(t, r.Duration > 0 && r.Owner == "alice" && r.Session == "chat", true)
		equal(t, strings.Contains(fmt.Sprint(r), "example.com"), false)
		lines = append(lines, fmt.Sprint(r.Operation, " ", r.Tool, " ", r.ByCategory, r.ByRule, r.Denied, r.Err != nil))
	}
	s = newManager(t, parsed("[.tool_egress.send]\nrestore_args = true"), &Options{Observer: observer}).Session("alice", "chat")

	safe := redacted(t, s, "mei@example.com, lin@example.com")
	restored(t, s, safe, Recipient{ID: "bob"})
	stream := s.RestoreWriter(t.Context(), io.Discard, owner)
	for _, c := range []byte(safe) {
		must.Get(stream.Write([]byte{c}))
	}
	equal(t, stream.Close(), nil)
	args := `{"to":` + quoted(safe) + `}`
	must.Get(callTool(t, s, "send", args, `"sent"`))
	_, err := callTool(t, s, "search", args, `"none"`)
	failsWith(t, err, "denied")
	must.Get(s.DryRun(t.Context(), nil, []byte("mei@example.com")))

	equal(t, strings.Join(lines, "\n"), `redact  map[EMAIL:2] map[email:2] 0 false
restore  map[] map[] 2 false
restore  map[EMAIL:2] map[email:2] 0 false
egress send map[EMAIL:2] map[email:2] 0 false
redact send map[] map[] 0 false
egress search map[] map[] 2 true`)
}
