package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestAuditLines(t *testing.T) {
	var log strings.Builder
	config := strings.Replace(crm, "profiles = []", "profiles = ['general']", 1) + "[.tool_egress.send]\nrestore_args = true"
	s := newManager(t, parsed(config), &Options{Audit: &log}).Session("alice", "chat")
	const result = `{"kai@example.org":{"name":"Anna Berg"}}`
	tok := anyToken.FindAllString(must.Get(callTool(t, s, "select", customers, result)), -1)[1]
	must.Get(callTool(t, s, "select", customers, result))
	restored(t, s, tok+tok+"<REDACT:X:0123456789abcdef>", owner)
	restored(t, s, tok, Recipient{ID: "bob"})
	must.Get(callTool(t, s, "send", `{"to":"`+tok+`"}`, `{}`))
	_, _ = callTool(t, s, "search", `{"q":"`+tok+`"}`, `{}`)
	_, _ = callTool(t, s, "select", customers, `"Bo Chen"`)
	equal(t, s.Forget(t.Context()), nil)

	var got []string
	for text := range strings.Lines(log.String()) {
		var line audit.Line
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

func TestAuditVolumeIsBounded(t *testing.T) {
	var log bytes.Buffer
	m := newManager(t, Config{}, &Options{Audit: &log})
	history := ""
	for turn := range 20 {
		history += fmt.Sprintf("u%d@example.org ", turn)
		redacted(t, m.Transient("alice"), history)
	}
	equal(t, strings.Count(log.String(), "\n"), 20)

	log.Reset()
	for i := range maxTokenLines + 500 {
		history += fmt.Sprintf("v%d@example.org ", i)
	}
	redacted(t, m.Session("alice", "chat"), history)
	equal(t, strings.Count(log.String(), "\n"), maxTokenLines+1)
	equal(t, strings.HasSuffix(log.String(), `"count":520}`+"\n"), true)
}
