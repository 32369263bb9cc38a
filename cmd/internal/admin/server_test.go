package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

type fixture struct {
	testing.TB
	*Server
	home home.Home
}

func newFixture(t testing.TB, config string) fixture {
	f := fixture{TB: t, home: home.Home{Dir: t.TempDir()}}
	f.write("config.toml", config)
	f.Server = New(t.Context(), f.home, Options{Token: "right", Hosts: []string{"admin.example"}, Stderr: io.Discard})
	t.Cleanup(func() { must.Do(f.Close()) })
	return f
}

func (f fixture) write(path, text string) {
	path = f.home.Path(path)
	must.Do(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (f fixture) config() string { return string(must.Get(f.home.ReadConfig())) }

func (f fixture) post(body string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8484/rpc", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer right")
	if header != nil {
		if r.Header.Set(header[0], header[1]); header[0] == "Host" {
			r.Host = header[1]
		}
	}
	f.ServeHTTP(w, r)
	return w
}

// has checks that a text holds each part, and none that starts with "!".
func (f fixture) has(text string, parts ...string) string {
	f.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			f.Errorf("%q is there: %t, in %.3000s", part, unwanted, text)
		}
	}
	return text
}

// ask calls a method, and checks its whole answer with has.
func (f fixture) ask(method, params string, parts ...string) string {
	f.Helper()
	return f.has(f.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)).Body.String(), parts...)
}

func resultOf[T any](answer string) T {
	var body struct{ Result T }
	must.Do(json.Unmarshal([]byte(answer), &body))
	return body.Result
}

func TestWhoMayCall(t *testing.T) {
	f := newFixture(t, "")
	for header, want := range map[[2]string]int{
		{"Authorization", ""}: 401, {"Authorization", "Bearer wrong"}: 401, {"Authorization", "Basic right"}: 401, {"Authorization", "bearer right"}: 200,
		{"Host", "other.example:8484"}: 403, {"Host", "localhost.other.example"}: 403, {"Host", "localhost:9"}: 200, {"Host", "[::1]:9"}: 200, {"Host", "Admin.Example"}: 200,
		{"Origin", "http://other.example"}: 403, {"Origin", "null"}: 403, {"Origin", "http://127.0.0.1:1"}: 403, {"Origin", "http://127.0.0.1:8484"}: 200,
	} {
		w := f.post(`{"jsonrpc":"2.0","id":1,"method":"redaction.custom_rules.list"}`, header[:]...)
		if w.Code != want || strings.Contains(w.Body.String(), `"rules":[]`) != (want == 200) {
			t.Errorf("%q: %d %s", header, w.Code, w.Body)
		}
		f.has(w.Header().Get("Content-Security-Policy"), "default-src 'none'", "!unsafe")
	}
}

func TestProtocol(t *testing.T) {
	f := newFixture(t, "")
	const list = `{"jsonrpc":"2.0","method":"redaction.custom_rules.list"`
	for body, want := range map[string]string{
		`{`: `"id":null,"error":{"code":-32700`, "\"\xff\"": "-32700", `[]`: "-32600", `{"id":7}`: `"id":7,"error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":"a","method":"nope"}`:  "-32601",
		list + `,"id":12345678901234567890}`:          `"id":12345678901234567890,"result"`,
		list + `,"id":1,"params":[]}`:                 `"result"`,
		list + `,"id":1,"params":[1]}`:                "-32602",
		list + `,"id":1,"params":{"x":1}}`:            `-32602,"message":"params: unknown field`,
		"[" + list + "}," + list + `,"id":2}]`:        `[{"jsonrpc":"2.0","id":2,"result":{"rules":[]}}]`,
		strings.Repeat(" ", maxRequestBytes+1) + "{}": "at most 8 MiB",
	} {
		f.has(f.post(body).Body.String(), want)
	}
	if w := f.post(list + "}"); w.Code != http.StatusNoContent {
		t.Errorf("a notification got %d", w.Code)
	}
}

func TestEveryMethodIsDocumented(t *testing.T) {
	f := newFixture(t, "")
	manual := string(must.Get(os.ReadFile("../../../docs/admin-api.md")))
	for name := range f.methods {
		f.has(manual, "`"+name+"`")
	}
}

func TestSuggestionsAreLimited(t *testing.T) {
	var w window
	start := time.Unix(1e9, 0)
	for i := range suggestionsPerMinute {
		if w.take(start.Add(time.Duration(i)*time.Second)) != 0 {
			t.Fatalf("call %d must wait", i+1)
		}
	}
	if late, next := w.take(start.Add(59*time.Second)), w.take(start.Add(time.Minute)); late != time.Second || next != 0 {
		t.Errorf("waits of %v and %v", late, next)
	}
	f := newFixture(t, "")
	f.ask("redaction.suggest_pattern", `{"examples":["A-1"]}`, "-32602", "!A-1")
	for range suggestionsPerMinute {
		f.ask("redaction.suggest_pattern", `{"examples":["A-1","B/2"]}`, `"pattern":null`, `"all_ok":false`)
	}
	f.ask("redaction.suggest_pattern", `{"examples":["A-1","B-2"]}`, "-32029")
}

// Whatever the parameters, the answer is JSON and the saved rules still compile.
func FuzzParams(f *testing.F) {
	methods := []string{"redaction.update", "redaction.dry_run", "redaction.playground", "redaction.custom_rules.upsert", "data_sources.upsert", "delegation.set"}
	for i, params := range []string{
		`{"rules":{"a":{"type":"keyword","values":["ab",null],"category":"A","priority":1e3}}}`, `{"sample_json":{"a":1},"tool":"a.b","draft":{"allow":[]}}`,
		`{"text":"😀 mei@example.com"}`, `{"label":"A","kind":"regex","pattern":"a"}`, `{"source":{"label":"A","tools":["a.b"],"table":"t"}}`, `{"allow":[["a"]]}`,
	} {
		f.Add(uint8(i), params)
	}
	s := newFixture(f, "[redaction]\nprofiles = ['taiwan_minimal']\n")
	f.Fuzz(func(t *testing.T, method uint8, params string) {
		s.TB = t
		if answer := s.ask(methods[int(method)%len(methods)], params); answer != "" && !json.Valid([]byte(answer)) {
			t.Errorf("got %s", answer)
		}
		if poison := s.refusal(t.Context()); poison != nil {
			t.Error(poison.Reason)
		}
	})
}
