package e2e

import (
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestARunningProxyPicksUpASave(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "", "REDACTKIT_ADMIN_TOKEN=")
	url, stderr := h.Listen(RedactkitPath, "serve", "--listen", ":0")
	Contains(t, url, "http://127.0.0.1:")
	token := regexp.MustCompile(`admin token: (\w{20,})`).FindStringSubmatch(stderr.String())[1]
	call := func(token, method, params string) string {
		request := must(http.NewRequest(http.MethodPost, url+"/rpc", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		defer func() { _ = response.Body.Close() }()
		return string(must(io.ReadAll(response.Body)))
	}
	h.Write("Project Bluebird", "attachments", "note.txt")
	client := h.Pipe(proxyFor("notes", []string{"env", "REDACTKIT_HOME=" + h.Dir, RedactkitPath, "mcp-server", "--agent", "a", "--profile", "general"})...)
	client.Initialize()
	const rule = `{"label":"Project","kind":"keyword","keywords":["bluebird"]}`
	Contains(t, call("", "redaction.custom_rules.upsert", rule), "needs the admin token")
	Contains(t, client.Call("file_read", `{"path":"note.txt"}`), "Bluebird")
	Contains(t, call(token, "redaction.custom_rules.upsert", rule), `"applied":true`)
	Contains(t, client.Call("file_read", `{"path":"note.txt"}`), "REDACT:CUSTOM_PROJECT")

	Contains(t, call(token, "redaction.suggest_pattern", `{"examples":["ZQ-4471","ZQ-9902"]}`), `"all_ok":true`)
	Lacks(t, stderr.String()+h.Read("redaction", "audit.jsonl"), "ZQ-", "luebird")
}
