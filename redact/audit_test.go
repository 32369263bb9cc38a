package redact

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestAuditLines(t *testing.T) {
	var log strings.Builder
	config := strings.Replace(crm, "profiles = []", "profiles = ['general']", 1) + "[.tool_egress.send]\nrestore_args = true"
	s := newManager(t, parsed(config), &Options{Audit: &log}).Session("alice", "chat")
	const result = `{"kai@example.org":{"name":"Anna Berg"}}`
	tok := anyToken.FindAllString(must(callTool(t, s, "select", customers, result)), -1)[1]
	must(callTool(t, s, "select", customers, result))
	restored(t, s, tok+tok+"<REDACT:X:0123456789abcdef>", owner)
	restored(t, s, tok, Recipient{ID: "bob"})
	must(callTool(t, s, "send", `{"to":"`+tok+`"}`, `{}`))
	_, _ = callTool(t, s, "search", `{"q":"`+tok+`"}`, `{}`)
	_, _ = callTool(t, s, "select", customers, `"Bo Chen"`)
	equal(t, s.Forget(t.Context()), nil)

	var got []string
	for text := range strings.Lines(log.String()) {
		var line auditLine
		equal(t, json.Unmarshal([]byte(text), &line), nil)
		equal(t, line.Version == 1 && line.Time != "" && line.Owner == "alice" && line.Session == "chat", true)
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(line.Event, " ", line.Path, " ", line.Caller, " ", line.Tool)), " "))
	}
	equal(t, strings.Join(got, "; "), "redact; redact /*/name; restore_ok owner:alice; restore_miss owner:alice; restore_denied user:bob; "+
		"egress_allow send; egress_deny search; result_denied select; forget")
	for _, value := range []string{"kai", "Anna", "Chen"} {
		equal(t, strings.Contains(log.String(), value), false)
	}
}

func TestAuditLogRotatesAndLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	equal(t, os.WriteFile(path, []byte(`{"torn`), 0o600), nil)
	must(auditLog{path, 50, 1000}.Write([]byte("first\n")))
	equal(t, string(must(os.ReadFile(path))), "{\"torn\nfirst\n")
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 100 {
				must(auditLog{path, 50, 1000}.Write([]byte(strings.Repeat("x", 49) + "\n")))
			}
		})
	}
	writers.Wait()
	lines := 0
	files := must(filepath.Glob(path + "*"))
	for _, file := range files {
		lines += strings.Count(string(must(os.ReadFile(file))), "x\n")
	}
	equal(t, lines, 400)
	equal(t, len(files) > 10, true)

	path = filepath.Join(t.TempDir(), "audit.jsonl")
	for range 10 {
		must(auditLog{path, 2, 1}.Write([]byte("x\n")))
	}
	equal(t, len(must(filepath.Glob(path+".[0-9]"))), 2)
	_, err := OpenAuditLog(filepath.Join(path, "under-a-file"), 0)
	failsWith(t, err, "audit log")
}
