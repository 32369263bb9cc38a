package llmhttp_test

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/fakeprovider"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

func quote(s string) string { return string(must.Get(json.Marshal(s))) }

const config = `
[redaction.sources]
user_input = "off"
tool_results = { mode = "on", exclude_categories = ["EMAIL"] }
[redaction.tool_egress.send]
restore_args = true
[redaction.tool_egress."crm.update"]
restore_args = true
categories = ["NICK"]
[redaction.data_sources.crm]
tools = ["crm.select"]
table_arg = "table"
[redaction.rules.nicks]
type = "db_field"
source = "crm"
fields = ["customers.nick"]
category = "NICK"
[redaction.rules.stop]
type = "keyword"
values = ["Top Secret"]
category = "STOP"
action = "block"`

type rig struct {
	testing.TB
	*llmhttp.Transport
	manager  *redact.Manager
	provider *fakeprovider.Server
	audit    strings.Builder
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, provider: fakeprovider.New(t)}
	r.manager = must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(config))), &redact.Options{Audit: &r.audit}))
	t.Cleanup(func() { _ = r.manager.Close() })
	r.Transport = &llmhttp.Transport{Session: r.manager.Session("alice", "chat")}
	return r
}

func (r *rig) post(path, body string) (int, string) {
	resp, err := (&http.Client{Transport: r.Transport}).Post(r.provider.URL+path, "application/json", strings.NewReader(body))
	must.Do(err)
	defer func() { _ = resp.Body.Close() }()
	return resp.StatusCode, string(must.Get(io.ReadAll(resp.Body)))
}

var anyToken = regexp.MustCompile(`<REDACT:\w+:[0-9a-f]{16}>`)

// sent returns what the provider got, with <T> for each token.
func (r *rig) sent(path, body string) string {
	r.Helper()
	if status, reply := r.post(path, body); status != http.StatusOK {
		r.Fatalf("%s: %d %s", body, status, reply)
	}
	return anyToken.ReplaceAllString(r.provider.Body(), "<T>")
}

// masks checks that only what stands between « and » is replaced.
func (r *rig) masks(path, marked string) {
	r.Helper()
	want := regexp.MustCompile(`«.*?»`).ReplaceAllString(marked, "<T>")
	if got := r.sent(path, strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want {
		r.Errorf("%s\n got %s\nwant %s", path, got, want)
	}
}

const (
	chatPath      = "/v1/chat/completions"
	responsesPath = "/v1/responses"
	messagesPath  = "/v1/messages"
	aguiPath      = "/agent/run"
)

var choice = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

// say has the provider answer with a text, and with a call if its name and arguments follow.
func (r *rig) say(text string, call ...string) {
	r.provider.Script = func(string) (string, []fakeprovider.Call) {
		if call == nil {
			return text, nil
		}
		return text, []fakeprovider.Call{{Name: call[0], Args: call[1]}}
	}
}
