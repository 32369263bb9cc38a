package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/fakeprovider"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

type gateway struct {
	*home
	url       string
	stderr    *syncBuffer
	provider  *fakeprovider.Server
	upstreams string
}

func upstreams(url string) (config string) {
	for _, name := range []string{"anthropic", "agui", "openai"} {
		config += fmt.Sprintf("\n[gateway.upstreams.%s]\nurl = %q\n", name, url)
	}
	return config
}

func newGateway(t testing.TB, config string, env ...string) *gateway {
	g := &gateway{provider: fakeprovider.New(t)}
	g.upstreams = upstreams(g.provider.URL)
	g.home = newHome(t, config+g.upstreams, append(env, "ADMIN=admin-key", "APP=app-key", "OTHER=other-key", "UPSTREAM=upstream-key")...)
	g.url, g.stderr = g.listen(redactkitPath, "gateway", "--listen", "127.0.0.1:0")
	g.env = append(g.env, "REDACTKIT_GATEWAY_URL="+g.url, "REDACTKIT_API_KEY=admin-key")
	return g
}

// request returns the status and the body. Headers are names and values in turn.
func request(method, url, body string, headers ...string) string {
	req := must(http.NewRequest(method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return send(http.DefaultClient, req)
}

func send(client *http.Client, req *http.Request) string {
	resp, err := client.Do(req)
	must(0, err)
	defer func() { _ = resp.Body.Close() }()
	return fmt.Sprintf("%d %s", resp.StatusCode, must(io.ReadAll(resp.Body)))
}

func (g *gateway) say(text, policy string, headers ...string) string {
	return request("POST", g.url+"/agent/run", `{"redactionPolicyId":`+policy+`,"messages":[{"id":"m","role":"user","content":`+encode(text)+`}]}`, headers...)
}

// refuses also checks that the provider was not called.
func (g *gateway) refuses(try func() string, parts ...string) {
	g.Helper()
	before := len(g.provider.Seen())
	if contains(g, try(), parts...); len(g.provider.Seen()) != before {
		g.Error("the provider was called")
	}
}

const gatewayKeys = `
[[gateway.keys]]
tenant = "acme"
role = "all"
key = "secret://env/ADMIN"
[[gateway.keys]]
tenant = "acme"
role = "app"
key = "secret://env/APP"
[[gateway.keys]]
tenant = "other"
role = "all"
key = "secret://env/OTHER"
`

func TestGatewayWithoutKeys(t *testing.T) {
	t.Parallel()
	g := newGateway(t, "[redaction]\nprofiles = []\n[redaction.rules.person]\nenabled = false\n")
	contains(t, g.say("佐藤太郎さんの連絡先を教えてください", `"pii-standard"`, "X-User", "kai@example.org"), "200 ")
	contains(t, g.provider.Body(), `{"messages":[{"id":"m","role":"user","content":"[氏名]さんの連絡先を教えてください"}]}`)
	g.say("kai@example.org", "null", "X-Redaction-Policy", "pii-standard-en")
	contains(t, g.provider.Body(), `"[EMAIL]"`)
	lacks(t, strings.Join(g.provider.Seen(), ""), "kai@", "Redaction")
	for _, id := range []string{`"nope"`, `""`, `" "`, `7`} {
		g.refuses(func() string { return g.say("a", id) }, "422 ", "UNKNOWN_REDACTION_POLICY")
	}
	g.refuses(func() string { return g.say("a", "null", "Origin", "https://example.org") }, "403 ")
	g.refuses(func() string { return request("POST", g.url+"/v1/files", "a") }, "422 ", "REDACTION_UNSUPPORTED")
	g.refuses(func() string { return request("GET", g.url+"/v1/redaction-policies", "") }, "404 ")
	contains(t, request("GET", g.url+"/v1/models", ""), "200 ")
	contains(t, request("GET", g.url+"/metrics", ""), `redactkit_gateway_requests_total{code="422",route="POST /agent/run"} 4`)
	contains(t, request("GET", g.url+"/healthz", ""), "200 ")

	g.configure("[redaction]\nenabeld = true\n" + g.upstreams)
	g.refuses(func() string { return g.say("a", "null") }, "503 ", "REDACTION_UNAVAILABLE")
	contains(t, request("GET", g.url+"/healthz", ""), "503 ")
	g.configure("[gateway]\ndefault_policy = \"\"\nmax_body_bytes = 200\nrequests_per_minute = 2\n" + g.upstreams)
	g.say("kai@example.org", "null")
	contains(t, g.provider.Body(), "kai@example.org")
	g.refuses(func() string { return g.say(strings.Repeat("a", 200), "null") }, "413 ")
	g.refuses(func() string { return g.say("a", "null") }, "429 ")

	redirect := httptest.NewServer(http.RedirectHandler(g.provider.URL+"/agent/run", http.StatusTemporaryRedirect))
	defer redirect.Close()
	g.configure(upstreams(redirect.URL))
	g.refuses(func() string { return g.say("kai@example.org", "null") }, "502 ")
	if err := g.command(redactkitPath, "gateway", "--listen", "0.0.0.0:0").Run(); err == nil {
		t.Error("it listened beyond loopback with no keys")
	}
}

func TestTenantPolicies(t *testing.T) {
	t.Parallel()
	local := fakeprovider.New(t)
	g := newGateway(t, gatewayKeys)
	policy := func(stdin string, args ...string) string {
		t.Helper()
		out, _ := g.run(stdin, append([]string{redactkitPath, "policy"}, args...)...)
		return out
	}
	body := "@" + g.write("\ufeff"+`{"name":"contracts","businessConfidential":{"definition":"未公開の計画","include":[{"text":"契約金額","mode":"value_clause"}],"examples":["Project Heron"]}}`, "policy.json")
	contains(t, policy("", "create", "--json", body, "--dry-run"), `"dryRun":true`)
	contains(t, policy("", "list"), `{"policies":[]}`)
	contains(t, policy("", "validate", "--json", body), `"valid":true`)
	contains(t, policy("", "create", "--json", body), `"version":1,"status":"DRAFT"`)
	app := []string{"Authorization", "Bearer app-key", "X-Api-Key", "own-key"}
	say := func(text string) func() string { return func() string { return g.say(text, `"contracts"`, app...) } }
	g.refuses(say("a"), "UNKNOWN_REDACTION_POLICY")
	contains(t, policy(`{"expectedActiveVersion":null}`, "activate", "--name", "contracts", "--version", "1", "--json", "@-", "--yes"), `"ACTIVE"`)
	say(`架空会社Aとの契約金額は３，２００万円です。kai@example.org Otter計画`)()
	contains(t, g.provider.Body(), `"[業務機密]。[メールアドレス] Otter計画"`)
	say(`{"契約金額":3200,"n":1}`)()
	contains(t, g.provider.Body(), `"{\"契約金額\":\"[業務機密]\",\"n\":1}"`)
	contains(t, g.provider.Seen()[0], "own-key")
	lacks(t, g.provider.Seen()[0], "app-key")

	api := g.url + "/v1/redaction-policies"
	contains(t, request("GET", api, "", app...), "403 ")
	contains(t, request("GET", api, ""), "401 ")
	contains(t, request("GET", api+"/contracts", "", "X-Api-Key", "other-key"), "404 ")
	contains(t, request("POST", api+"/contracts/versions/1/activate", `{}`, "X-Api-Key", "admin-key"), "422 ")
	contains(t, request("POST", api+"/contracts/archive", `{"expectedActiveVersion":2}`, "X-Api-Key", "admin-key"), "409 ", "ACTIVE_VERSION_CONFLICT")
	g.refuses(func() string { return g.say("a", `"contracts"`, "X-Api-Key", "other-key") }, "UNKNOWN_REDACTION_POLICY")

	withModel := func(url string) {
		g.configure(gatewayKeys + "[redaction.models.local]\nmodel = \"m\"\nurl = \"" + url + "\"\n" + g.upstreams + "api_key = \"secret://env/UPSTREAM\"\n")
	}
	withModel(local.URL)
	local.Script = func(question string) (string, []fakeprovider.Call) {
		if strings.Contains(question, "garble") {
			return "I cannot", nil
		}
		return "```json\n{\"matches\":[\"Otter計画\",\"not in the text\"]}\n```", nil
	}
	say("来月のOtter計画について")()
	contains(t, g.provider.Body(), `"来月の[業務機密]について"`)
	contains(t, local.Body(), `\"definition\":\"未公開の計画\"`, "Project Heron")
	g.refuses(say("garble"), `"type":"RUN_ERROR","code":"REDACTION_FAILED"`)
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	withModel(down.URL)
	g.refuses(say("a"), "503 ", "REDACTION_UNAVAILABLE")

	request("POST", g.url+"/v1/embeddings", `{"input":"a"}`, app...)
	last := g.provider.Seen()[len(g.provider.Seen())-1]
	contains(t, last, "Bearer upstream-key")
	lacks(t, last, "own-key")
	g.refuses(func() string { return request("GET", g.url+"/v1/files", "", app...) }, "404 ")
}

func TestGatewayAndProxyShareASession(t *testing.T) {
	t.Parallel()
	g := newGateway(t, "[redaction.rules.people]\ntype = \"json_path\"\npaths = [\"$.entities[*].name\"]\ncategory = \"CUSTOMER\"\n")
	g.env = append(g.env, "MEMORY_FILE_PATH="+g.write(`{"type":"entity","name":"王小明","entityType":"buyer","observations":[]}`, "..", "memory.jsonl"))
	p := g.pipe(proxy("crm", append([]string{"--session", "chat-1", "--"}, npmServer(t, "server-memory")...)...)...)
	p.initialize()
	body := `{"messages":[{"role":"user","content":"王小明是誰"},{"role":"tool","tool_call_id":"c","content":` + encode(p.call("read_graph", "{}")) + `}]}`
	contains(t, request("POST", g.url+"/v1/chat/completions", body, "X-Redaction-Session", "chat-1"), "宛先は王小明です")
	lacks(t, g.provider.Body(), "王小明")
	lacks(t, request("POST", g.url+"/v1/chat/completions", strings.Replace(body, "王小明", "", 1), "X-Redaction-Session", "chat-2"), "王小明")
}

func TestGatewayUsesTheModel(t *testing.T) {
	t.Parallel()
	g := newGateway(t, fmt.Sprintf("[redaction]\nprofiles = [\"ai_pii\"]\nner = { threads = 1, model_dir = %q, runtime = %q }\n",
		testenv.ModelPart(t, "bert"), testenv.ModelPart(t, "libonnxruntime")))
	g.say("Yesterday Ingrid Halvorsen wrote from ih@example.com.", `"pii-standard-en"`)
	contains(t, g.provider.Body(), "Yesterday [NAME] wrote from [EMAIL].")
}

func TestGatewayFinishesARequestBeforeItStops(t *testing.T) {
	t.Parallel()
	provider := fakeprovider.New(t)
	h := newHome(t, upstreams(provider.URL))
	p := h.pipe(redactkitPath, "gateway", "--listen", "127.0.0.1:0")
	eventually(t, "it listens", func() bool { return listening.MatchString(p.stderr.String()) })
	url := listening.FindStringSubmatch(p.stderr.String())[1]
	provider.Script = func(string) (string, []fakeprovider.Call) {
		must(0, p.cmd.Process.Signal(syscall.SIGTERM))
		eventually(t, "it takes no new request", func() bool {
			resp, err := http.Get(url + "/healthz")
			return err != nil || resp.Body.Close() != nil
		})
		return "finished", nil
	}
	contains(t, request("POST", url+"/v1/messages", "{}"), "200 ", "finished")
	must(0, p.close())
}
