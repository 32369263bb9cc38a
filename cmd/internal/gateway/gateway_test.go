package gateway_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/redactkit/redactkit/cmd/internal/gateway"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/testutil/fakeprovider"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

// A rig is a gateway in front of a fake provider.
type rig struct {
	*testing.T
	*gateway.Gateway
	provider *fakeprovider.Server
	dir      string
	log      *strings.Builder
}

// newRig takes a config in which PROVIDER is the provider's URL, and KEYS/NAME is a secret whose value is NAME.
func newRig(t *testing.T, config string) *rig {
	r := &rig{T: t, provider: fakeprovider.New(t), dir: t.TempDir(), log: &strings.Builder{}}
	for _, name := range []string{"operator", "acme", "other"} {
		r.write(name, name)
	}
	r.write("config.toml", strings.NewReplacer("PROVIDER", r.provider.URL, "KEYS", "secret://file/"+r.dir).Replace(config))
	h := must.Get(home.Find(r.dir))
	runtime := must.Get(h.Open(t.Context(), io.Discard))
	t.Cleanup(func() { _ = runtime.Close() })
	r.Gateway = must.Get(gateway.Open(t.Context(), h, runtime, gateway.Options{Owner: "local", Log: r.log}))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *rig) write(name, content string) {
	must.Do(os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

// send posts a body, or gets a path if there is none. Each header is NAME: VALUE.
func (r *rig) send(path, body string, headers ...string) *httptest.ResponseRecorder {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request := httptest.NewRequest(method, "http://127.0.0.1"+path, strings.NewReader(body))
	request.RemoteAddr = "127.0.0.1:1"
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response := httptest.NewRecorder()
	r.ServeHTTP(response, request)
	return response
}

// forwarded returns a request as the provider got it.
func (r *rig) forwarded(path, body string, headers ...string) string {
	r.Helper()
	if response := r.send(path, body, headers...); response.Code != http.StatusOK {
		r.Fatalf("%s: %d %s", path, response.Code, response.Body)
	}
	seen := r.provider.Seen()
	return seen[len(seen)-1]
}

const (
	chatPath = "/v1/chat/completions"
	question = `{"messages":[{"role":"user","content":"Write to kai@example.org"}]}`
	openAI   = "[gateway.upstreams.openai]\nurl = 'PROVIDER'\n"
	tenants  = "[[gateway.keys]]\ntenant = 'acme'\nrole = 'app'\nkey = 'KEYS/acme'\n" +
		"[[gateway.keys]]\ntenant = 'other'\nrole = 'app'\nkey = 'KEYS/other'\n"
)

func TestARequestGoesWhereTheProviderDocuments(t *testing.T) {
	for _, c := range []struct{ upstream, setting, path, want string }{
		{"openai", "url = 'PROVIDER/proxy'", chatPath, "/proxy" + chatPath},
		{"openai", "url = 'PROVIDER/v1'", "/chat/completions/", chatPath},
		{"openai", "base_url = 'PROVIDER/v1beta/openai/'", chatPath, "/v1beta/openai/chat/completions"},
		{"openai", "base_url = 'PROVIDER/backend-api/codex'", "/v1/responses", "/backend-api/codex/responses"},
		{"openai", "base_url = 'PROVIDER/openai/deployments/d?api-version=1'", chatPath, "/openai/deployments/d/chat/completions?api-version=1"},
		{"anthropic", "base_url = 'PROVIDER/anthropic'", "/v1/messages?beta=true", "/anthropic/v1/messages?beta=true"},
		{"azure", "url = 'PROVIDER'", "/openai/responses?api-version=2", "/openai/responses?api-version=2"},
		{"gemini", "base_url = 'PROVIDER/v1beta'", "/v1beta/models/m:countTokens?key=AIzaSyD8x2Qm7Lw9Zc4Rb5Nq7Txm2Lw9Zc4Rb5N", "/v1beta/models/m:countTokens?key=AIzaSyD8x2Qm7Lw9Zc4Rb5Nq7Txm2Lw9Zc4Rb5N"},
		{"ollama", "url = 'PROVIDER'", chatPath, chatPath},
		{"bedrock", "url = 'PROVIDER'\napi_key = 'KEYS/operator'", "/model/arn%3Aaws%2Fm/count-tokens", "/model/arn%3Aaws%2Fm/count-tokens"},
	} {
		r := newRig(t, fmt.Sprintf("[gateway.upstreams.%s]\n%s\n", c.upstream, c.setting))
		if got := r.forwarded(c.path, question); !strings.HasPrefix(got, c.want+"\n") || strings.Contains(got, "kai@") {
			t.Errorf("%s, %s: %s", c.setting, c.path, got)
		}
	}
}

func TestTheListOfModelsIsThatOfTheClientsProvider(t *testing.T) {
	config := ""
	for _, name := range []string{"openai", "anthropic", "gemini"} {
		config += fmt.Sprintf("[gateway.upstreams.%s]\nurl = 'PROVIDER/%[1]s'\napi_key = 'KEYS/operator'\n", name)
	}
	r := newRig(t, config)
	for _, c := range [][3]string{
		{"/v1/models/meta-llama/Llama-3", "Accept: */*", "/openai"},
		{"/v1/models", "Accept: */*", "/openai"},
		{"/v1/models", "Anthropic-Version: 1", "/anthropic"},
		{"/v1/models", "X-Goog-Api-Key: k", "/gemini"},
	} {
		if got := r.forwarded(c[0], "", c[1]); !strings.HasPrefix(got, c[2]+c[0]+"\n") {
			t.Errorf("%s: %s", c, got)
		}
	}
}

func TestOnlyNeededHeadersPassAndTheOperatorsKeyChoosesTheAccount(t *testing.T) {
	needed := []string{"X-Client-Request-Id: kept", "Traceparent: kept", "Originator: kept", "Session_id: kept", "X-Title: kept", "X-Team: kept"}
	accounts := []string{"Chatgpt-Account-Id: account", "Anthropic-Workspace-Id: account", "Anthropic-User-Profile-Id: account"}
	headers := append(append([]string{"Cookie: private", "Http-Referer: https://example.org/?u=kai@example.org"}, needed...), accounts...)
	for key, want := range map[string]int{"": len(accounts), "api_key = 'KEYS/operator'": 0} {
		got := newRig(t, openAI+"pass_headers = ['X-Team']\n"+key).forwarded(chatPath, question, headers...)
		if strings.Count(got, "[kept]") != len(needed) || strings.Count(got, "[account]") != want ||
			strings.Contains(got, "private") || strings.Contains(got, "kai") {
			t.Error(got)
		}
	}
}

func TestEachProvidersKeyHeaderTakesTheGatewaysKey(t *testing.T) {
	for _, c := range [][3]string{
		{"azure", "/openai/deployments/d/embeddings", "Api-Key"},
		{"gemini", "/v1beta/models/m:countTokens", "X-Goog-Api-Key"},
		{"anthropic", "/v1/messages", "X-Api-Key"},
	} {
		r := newRig(t, tenants+"[gateway.upstreams."+c[0]+"]\nurl = 'PROVIDER'\napi_key = 'KEYS/operator'\n")
		if got := r.forwarded(c[1], question, c[2]+": acme"); !strings.Contains(got, c[2]+":[operator]") || strings.Contains(got, "acme") {
			t.Error(got)
		}
	}
}

func TestAReplacedKeyStopsWorkingAtOnce(t *testing.T) {
	r := newRig(t, tenants+openAI)
	r.forwarded(chatPath, question, "X-Api-Key: acme")
	r.write("acme", "a new key")
	if response := r.send(chatPath, question, "X-Api-Key: acme"); response.Code != http.StatusUnauthorized {
		t.Error(response.Code)
	}
	r.write("acme", "a-newer-key")
	r.forwarded(chatPath, question, "X-Api-Key: a-newer-key")
}

func TestOnlyItsOwnTenantReachesAStoredResponse(t *testing.T) {
	r := newRig(t, tenants+openAI+"api_key = 'KEYS/operator'\n")
	r.forwarded("/v1/responses", `{"background":true}`, "X-Api-Key: acme")
	r.forwarded("/v1/responses/resp_1", "", "X-Api-Key: acme")
	r.forwarded("/v1/responses/resp_1/cancel", "{}", "X-Api-Key: acme")
	for _, c := range [][2]string{{"/v1/responses/resp_1", "other"}, {"/v1/responses/resp_2", "acme"}, {"/v1/files", "acme"}} {
		if response := r.send(c[0], "", "X-Api-Key: "+c[1]); response.Code != http.StatusNotFound {
			t.Errorf("%s: %d", c, response.Code)
		}
	}
}

func TestACompressedBodyIsMasked(t *testing.T) {
	r := newRig(t, openAI)
	var gzipped bytes.Buffer
	writer := gzip.NewWriter(&gzipped)
	must.Get(io.WriteString(writer, question))
	must.Do(writer.Close())
	for encoding, body := range map[string][]byte{
		"gzip": gzipped.Bytes(), "zstd": must.Get(zstd.NewWriter(nil)).EncodeAll([]byte(question), nil),
	} {
		if got := r.forwarded(chatPath, string(body), "Content-Encoding: "+encoding); !strings.Contains(got, "Write to <REDACT:EMAIL:") {
			t.Error(got)
		}
	}
}

func TestARefusalIsInTheProvidersFormat(t *testing.T) {
	config := ""
	for _, name := range []string{"openai", "anthropic", "gemini", "ollama"} {
		config += "[gateway.upstreams." + name + "]\nurl = 'PROVIDER'\n"
	}
	r := newRig(t, config)
	for _, c := range [][3]string{
		{"/v1/responses", `{"tools":[{"type":"mcp"}]}`, `"param":"/tools/0"`},
		{"/v1/embeddings", `{"input":[[1]]}`, `check_embedding_ctx_length=False`},
		{"/v1/messages", `{"tools":[{"type":"web_search_1"}]}`, `},"type":"error"}`},
		{"/v1beta/models/m:generateContent", `{"cachedContent":"c"}`, `"status":"INVALID_ARGUMENT"`},
		{"/api/generate", `{"context":[1]}`, `{"error":"REDACTION_UNSUPPORTED: `},
		{"/v1/v1/chat/completions", question, `base URL`},
	} {
		if response := r.send(c[0], c[1]); response.Code != 422 || !strings.Contains(response.Body.String(), c[2]) {
			t.Errorf("%s: %d %s", c[0], response.Code, response.Body)
		}
	}
	if seen := r.provider.Seen(); seen != nil {
		t.Error("the provider was called:", seen)
	}
}

func TestAnOperatorCanAllowAToolAndHaveTokensExplained(t *testing.T) {
	r := newRig(t, openAI+"allow = ['web_search*']\ninstructions = true\n[gateway.upstreams.ollama]\nurl = 'PROVIDER'\n")
	const sentence = "stands for a hidden value"
	for _, c := range [][2]string{
		{"/v1/responses", `{"tools":[{"type":"web_search_preview"}],"input":"kai@example.org"}`}, {"/api/chat", question},
	} {
		if got := r.forwarded(c[0], c[1]); !strings.Contains(got, sentence) {
			t.Error(got)
		}
	}
	if got := newRig(t, openAI).forwarded(chatPath, question); strings.Contains(got, sentence) {
		t.Error(got)
	}
}
