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

func (g *Gateway) say(text, policy string, headers ...string) string {
	return request("POST", g.URL+"/agent/run", `{"redactionPolicyId":`+policy+`,"messages":[{"id":"m","role":"user","content":`+Encode(text)+`}]}`, headers...)
}

// refuses also checks that the provider was not called.
func (g *Gateway) refuses(try func() string, parts ...string) {
	g.Helper()
	before := len(g.Provider.Seen())
	if Contains(g, try(), parts...); len(g.Provider.Seen()) != before {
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
	g := NewGateway(t, "[redaction]\nprofiles = []\n[redaction.rules.person]\nenabled = false\n")
	Contains(t, g.say("佐藤太郎さんの連絡先を教えてください", `"pii-standard"`, "X-User", "kai@example.org"), "200 ")
	Contains(t, g.Provider.Body(), `{"messages":[{"id":"m","role":"user","content":"[氏名]さんの連絡先を教えてください"}]}`)
	g.say("kai@example.org", "null", "X-Redaction-Policy", "pii-standard-en")
	Contains(t, g.Provider.Body(), `"[EMAIL]"`)
	Lacks(t, strings.Join(g.Provider.Seen(), ""), "kai@", "Redaction")
	for _, id := range []string{`"nope"`, `""`, `" "`, `7`} {
		g.refuses(func() string { return g.say("a", id) }, "422 ", "UNKNOWN_REDACTION_POLICY")
	}
	g.refuses(func() string { return g.say("a", "null", "Origin", "https://example.org") }, "403 ")
	g.refuses(func() string { return request("POST", g.URL+"/v1/files", "a") }, "422 ", "REDACTION_UNSUPPORTED")
	g.refuses(func() string { return request("GET", g.URL+"/v1/redaction-policies", "") }, "404 ")
	Contains(t, request("GET", g.URL+"/v1/models", ""), "200 ")
	Contains(t, request("GET", g.URL+"/metrics", ""), `redactkit_gateway_requests_total{code="422",route="POST /agent/run"} 4`)
	Contains(t, request("GET", g.URL+"/healthz", ""), "200 ")

	g.Configure("[redaction]\nenabeld = true\n" + g.Upstreams)
	g.refuses(func() string { return g.say("a", "null") }, "503 ", "REDACTION_UNAVAILABLE")
	Contains(t, request("GET", g.URL+"/healthz", ""), "503 ")
	g.Configure("[gateway]\ndefault_policy = \"\"\nmax_body_bytes = 200\nrequests_per_minute = 2\n" + g.Upstreams)
	g.say("kai@example.org", "null")
	Contains(t, g.Provider.Body(), "kai@example.org")
	g.refuses(func() string { return g.say(strings.Repeat("a", 200), "null") }, "413 ")
	g.refuses(func() string { return g.say("a", "null") }, "429 ")

	redirect := httptest.NewServer(http.RedirectHandler(g.Provider.URL+"/agent/run", http.StatusTemporaryRedirect))
	defer redirect.Close()
	g.Configure(Upstreams(redirect.URL))
	g.refuses(func() string { return g.say("kai@example.org", "null") }, "502 ")
	if err := g.Command(RedactkitPath, "gateway", "--listen", "0.0.0.0:0").Run(); err == nil {
		t.Error("it listened beyond loopback with no keys")
	}
}

func TestTenantPolicies(t *testing.T) {
	t.Parallel()
	local := fakeprovider.New(t)
	g := NewGateway(t, gatewayKeys)
	policy := func(stdin string, args ...string) string {
		t.Helper()
		out, _ := g.Run(stdin, append([]string{RedactkitPath, "policy"}, args...)...)
		return out
	}
	body := "@" + g.Write("\ufeff"+`{"name":"contracts","businessConfidential":{"definition":"未公開の計画","include":[{"text":"契約金額","mode":"value_clause"}],"examples":["Project Heron"]}}`, "policy.json")
	Contains(t, policy("", "create", "--json", body, "--dry-run"), `"dryRun":true`)
	Contains(t, policy("", "list"), `{"policies":[]}`)
	Contains(t, policy("", "validate", "--json", body), `"valid":true`)
	Contains(t, policy("", "create", "--json", body), `"version":1,"status":"DRAFT"`)
	app := []string{"Authorization", "Bearer app-key", "X-Api-Key", "own-key"}
	say := func(text string) func() string { return func() string { return g.say(text, `"contracts"`, app...) } }
	g.refuses(say("a"), "UNKNOWN_REDACTION_POLICY")
	Contains(t, policy(`{"expectedActiveVersion":null}`, "activate", "--name", "contracts", "--version", "1", "--json", "@-", "--yes"), `"ACTIVE"`)
	say(`架空会社Aとの契約金額は３，２００万円です。kai@example.org Otter計画`)()
	Contains(t, g.Provider.Body(), `"[業務機密]。[メールアドレス] Otter計画"`)
	say(`{"契約金額":3200,"n":1}`)()
	Contains(t, g.Provider.Body(), `"{\"契約金額\":\"[業務機密]\",\"n\":1}"`)
	Contains(t, g.Provider.Seen()[0], "own-key")
	Lacks(t, g.Provider.Seen()[0], "app-key")

	api := g.URL + "/v1/redaction-policies"
	Contains(t, request("GET", api, "", app...), "403 ")
	Contains(t, request("GET", api, ""), "401 ")
	Contains(t, request("GET", api+"/contracts", "", "X-Api-Key", "other-key"), "404 ")
	Contains(t, request("POST", api+"/contracts/versions/1/activate", `{}`, "X-Api-Key", "admin-key"), "422 ")
	Contains(t, request("POST", api+"/contracts/archive", `{"expectedActiveVersion":2}`, "X-Api-Key", "admin-key"), "409 ", "ACTIVE_VERSION_CONFLICT")
	g.refuses(func() string { return g.say("a", `"contracts"`, "X-Api-Key", "other-key") }, "UNKNOWN_REDACTION_POLICY")

	withModel := func(url string) {
		g.Configure(gatewayKeys + "[redaction.models.local]\nmodel = \"m\"\nurl = \"" + url + "\"\n" + g.Upstreams + "api_key = \"secret://env/UPSTREAM\"\n")
	}
	withModel(local.URL)
	local.Script = func(question string) (string, []fakeprovider.Call) {
		if strings.Contains(question, "garble") {
			return "I cannot", nil
		}
		return "```json\n{\"matches\":[\"Otter計画\",\"not in the text\"]}\n```", nil
	}
	say("来月のOtter計画について")()
	Contains(t, g.Provider.Body(), `"来月の[業務機密]について"`)
	Contains(t, local.Body(), `\"definition\":\"未公開の計画\"`, "Project Heron")
	g.refuses(say("garble"), `"type":"RUN_ERROR","code":"REDACTION_FAILED"`)
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	withModel(down.URL)
	g.refuses(say("a"), "503 ", "REDACTION_UNAVAILABLE")

	request("POST", g.URL+"/v1/embeddings", `{"input":"a"}`, app...)
	last := g.Provider.Seen()[len(g.Provider.Seen())-1]
	Contains(t, last, "Bearer upstream-key")
	Lacks(t, last, "own-key")
	g.refuses(func() string { return request("GET", g.URL+"/v1/files", "", app...) }, "404 ")
}

func TestGatewayAndProxyShareASession(t *testing.T) {
	t.Parallel()
	g := NewGateway(t, "[redaction.rules.people]\ntype = \"json_path\"\npaths = [\"$.entities[*].name\"]\ncategory = \"CUSTOMER\"\n")
	g.Env = append(g.Env, "MEMORY_FILE_PATH="+g.Write(`{"type":"entity","name":"王小明","entityType":"buyer","observations":[]}`, "..", "memory.jsonl"))
	p := g.Pipe(proxy("crm", append([]string{"--session", "chat-1", "--"}, npmServer(t, "server-memory")...)...)...)
	p.Initialize()
	body := `{"messages":[{"role":"user","content":"王小明是誰"},{"role":"tool","tool_call_id":"c","content":` + Encode(p.Call("read_graph", "{}")) + `}]}`
	Contains(t, request("POST", g.URL+"/v1/chat/completions", body, "X-Redaction-Session", "chat-1"), "宛先は王小明です")
	Lacks(t, g.Provider.Body(), "王小明")
	Lacks(t, request("POST", g.URL+"/v1/chat/completions", strings.Replace(body, "王小明", "", 1), "X-Redaction-Session", "chat-2"), "王小明")
}

func TestGatewayUsesTheModel(t *testing.T) {
	t.Parallel()
	g := NewGateway(t, fmt.Sprintf("[redaction]\nprofiles = [\"ai_pii\"]\nner = { threads = 1, model_dir = %q, runtime = %q }\n",
		testenv.ModelPart(t, "bert"), testenv.ModelPart(t, "libonnxruntime")))
	g.say("Yesterday Ingrid Halvorsen wrote from ih@example.com.", `"pii-standard-en"`)
	Contains(t, g.Provider.Body(), "Yesterday [NAME] wrote from [EMAIL].")
}

func TestGatewayFinishesARequestBeforeItStops(t *testing.T) {
	t.Parallel()
	provider := fakeprovider.New(t)
	h := NewHome(t, Upstreams(provider.URL))
	p := h.Pipe(RedactkitPath, "gateway", "--listen", "127.0.0.1:0")
	Eventually(t, "it listens", func() bool { return Listening.MatchString(p.Stderr.String()) })
	url := Listening.FindStringSubmatch(p.Stderr.String())[1]
	provider.Script = func(string) (string, []fakeprovider.Call) {
		must(0, p.Cmd.Process.Signal(syscall.SIGTERM))
		Eventually(t, "it takes no new request", func() bool {
			resp, err := http.Get(url + "/healthz")
			return err != nil || resp.Body.Close() != nil
		})
		return "finished", nil
	}
	Contains(t, request("POST", url+"/v1/messages", "{}"), "200 ", "finished")
	must(0, p.Close())
}
