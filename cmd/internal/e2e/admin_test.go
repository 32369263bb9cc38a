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
	h := newHome(t, "", "REDACTKIT_ADMIN_TOKEN=")
	url, stderr := h.listen(redactkitPath, "serve", "--listen", ":0")
	contains(t, url, "http://127.0.0.1:")
	token := regexp.MustCompile(`admin token: (\w{20,})`).FindStringSubmatch(stderr.String())[1]
	call := func(token, method, params string) string {
		request := must(http.NewRequest(http.MethodPost, url+"/rpc", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		defer func() { _ = response.Body.Close() }()
		return string(must(io.ReadAll(response.Body)))
	}
	h.write("Project Bluebird", "attachments", "note.txt")
	client := h.pipe(proxyFor("notes", []string{"env", "REDACTKIT_HOME=" + h.dir, redactkitPath, "mcp-server", "--agent", "a", "--profile", "general"})...)
	client.initialize()
	const rule = `{"label":"Project","kind":"keyword","keywords":["bluebird"]}`
	contains(t, call("", "redaction.custom_rules.upsert", rule), "needs the admin token")
	contains(t, client.call("file_read", `{"path":"note.txt"}`), "Bluebird")
	contains(t, call(token, "redaction.custom_rules.upsert", rule), `"applied":true`)
	contains(t, client.call("file_read", `{"path":"note.txt"}`), "REDACT:CUSTOM_PROJECT")

	contains(t, call(token, "redaction.suggest_pattern", `{"examples":["ZQ-4471","ZQ-9902"]}`), `"all_ok":true`)
	lacks(t, stderr.String()+h.read("redaction", "audit.jsonl"), "ZQ-", "luebird")
}
