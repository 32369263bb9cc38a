package llmhttp_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

var requests = [][2]string{
	{chatPath, `{"model":"m@2025","seed":4000007654321097,"max_tokens":123456,"user":"«u@example.org»","metadata":{"«k@example.org»":"«v@example.org»"},"novel":{"x":["«n@example.org»"]},
	"tools":[{"type":"function","function":{"name":"send","description":"ask «d@example.org»","parameters":{"type":"object","properties":{"password":{"type":"string"}}}}}],
	"messages":[{"role":"system","content":"«s@example.org»"},{"role":"user","content":[{"type":"text","text":"«佐藤太郎»さん"},{"type":"image_url","image_url":{"url":"https://example.org/a?u=«i%40example.org»"}}]},
	{"role":"assistant","content":null,"audio":null,"tool_calls":[{"id":"c","type":"function","function":{"name":"send","arguments":"{\"card\":\"«4000007654321097»\",\"x\":1.50}"}}]},
	{"role":"tool","tool_call_id":"c","content":"to «kai\u0040example.org»"}]}`},
	{responsesPath, `{"model":"m","instructions":"«s@example.org»","previous_response_id":"resp_1","prompt":{"id":"p","variables":{"customer_name":"«Mira Stone»"}},"input":[{"role":"user","content":"«a@example.org»"},
	{"type":"reasoning","id":"r","encrypted_content":"ghp_aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5","summary":[{"type":"summary_text","text":"«b@example.org»"}]},{"id":"item_1"},
	{"type":"custom_tool_call","call_id":"c","name":"x","input":"«c@example.org»"},{"type":"function_call_output","call_id":"c","output":[{"type":"input_text","text":"«d@example.org»"}]}]}`},
	{"/v1/embeddings", `{"model":"m","input":["«a@example.org»","plain"]}`},
	{messagesPath + "/count_tokens", `{"model":"m","system":[{"type":"text","text":"«s@example.org»","cache_control":{"type":"ephemeral"}}],"metadata":{"user_id":"«u@example.org»"},
	"tools":[{"type":"bash_20250124","name":"bash"}],"messages":[{"role":"assistant","content":[
	{"type":"thinking","thinking":"s@example.org \u003c","signature":"ghp_aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"},{"type":"thinking","thinking":"«x@example.org»"},
	{"type":"tool_use","id":"c","name":"send","input":{"signature":"«ghp_aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY6»","type":"«t@example.org»","card":"«4000007654321097»"}}]},
	{"role":"user","content":[{"type":"document","title":"«t@example.org»","source":{"type":"text","media_type":"text/plain","data":"«d@example.org»"}}]}]}`},
	{aguiPath, `{"threadId":"«t@example.org»","runId":"r","state":{},"messages":[{"id":"1","role":"activity","activityType":"a","content":{"k":["«a@example.org»"]}},
	{"id":"2","role":"reasoning","content":"«b@example.org»","encryptedValue":"ghp_aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"},
	{"id":"3","role":"user","metadata":{"m":"«c@example.org»"},"content":[{"type":"image","source":{"type":"url","value":"https://example.org/?u=«d@example.org»"}}]}]}`},
}

func TestEveryPartIsMaskedAndNothingElse(t *testing.T) {
	for _, request := range requests {
		r := newRig(t)
		r.masks(request[0], request[1])
		first := r.provider.Body()
		if r.masks(request[0], request[1]); r.provider.Body() != first {
			t.Errorf("the same history masked otherwise the second time: %s", request[0])
		}
	}
}

func TestALongMessageIsScannedAgainUnderNewRules(t *testing.T) {
	r := newRig(t)
	message := func(text string) string {
		return `{"messages":[{"role":"user","content":"` + strings.Repeat("so ", 200) + text + `"}]}`
	}
	for range 2 {
		r.masks(chatPath, message("orca «kai@example.org»"))
	}
	must.Do(r.manager.Reload(redact.Config{Rules: map[string]redact.Rule{"k": {Type: "keyword", Category: "K", Values: []string{"orca"}}}}))
	r.masks(chatPath, message("«orca» «kai@example.org»"))
}

func TestAGUIsOwnFieldsAreEmptied(t *testing.T) {
	got := newRig(t).sent(aguiPath+"?u=kai@example.org", `{"redactionPolicyId":"p","state":"zed","tools":[{"name":"zed"}],"context":[{"value":"zed"}],"forwardedProps":{"a":"zed"},"resume":[1],"messages":[]}`)
	if want := `{"state":{},"tools":[],"context":[],"forwardedProps":{},"resume":[],"messages":[]}`; got != want {
		t.Error(got)
	}
}

func TestAQueryIsMasked(t *testing.T) {
	r := newRig(t)
	r.sent(messagesPath+"?beta=true&api-version=2024-10-21&u=kai@example.org", `{"messages":[]}`)
	if seen := r.provider.Seen()[0]; !strings.Contains(seen, "?api-version=2024-10-21&beta=true&u=%3CREDACT") {
		t.Error(seen)
	}
}

func TestAResultGetsItsCallsFieldRules(t *testing.T) {
	history := func(name, table, result string) string {
		return `{"messages":[{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"` + name + `","arguments":"{\"table\":\"` + table + `\"}"}}]},` +
			`{"role":"tool","tool_call_id":"c","content":"` + result + `"}]}`
	}
	newRig(t).masks(chatPath, history("mcp__crm__select", "customers", `[{\"nick\":\"«zed»\"}]`))
	newRig(t).masks(chatPath, history("mcp__crm__select", "pets", `[{\"nick\":\"rex\"}]`))
	newRig(t).masks(chatPath, history("mcp__other__list", "customers", `[{\"nick\":\"rex\"}]`))
	newRig(t).masks(responsesPath, `{"input":[{"type":"function_call_output","call_id":"gone","output":"{\"nick\":\"«zed»\"}"},{"type":"function_call_output","call_id":"gone","output":"done"}]}`)
	newRig(t).masks(messagesPath, `{"messages":[{"role":"user","content":"Who is «Mira Stone»?"},{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"mcp__crm__select","input":{"table":"customers"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[{"type":"text","text":"{\"rows\":[{\"nick\":\"«Mira Stone»\"}]}"}]},
		{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"no such table"}]}]}`)
	if got := newRig(t).sent(chatPath, history("mcp__crm__select", "customers", `nick\nzed kai@example.org`)); strings.Contains(got, "zed") || !strings.Contains(got, "result withheld") || !json.Valid([]byte(got)) {
		t.Error(got)
	}
}

func TestWhatCannotBeInspectedIsRefused(t *testing.T) {
	r := newRig(t)
	part := func(p string) string { return `{"messages":[{"role":"user","content":[` + p + `]}]}` }
	for _, request := range [][2]string{
		{chatPath, part(`{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`)},
		{chatPath, part(`{"type":"image_url","image_url":{"url":"\u0044ATA:image\/png;base64,AAAA"}}`)},
		{chatPath, part(`{"type":"input_audio","input_audio":{"data":"AAAA"}}`)}, {chatPath, part(`{"type":"hologram","data":"aGk="}`)},
		{chatPath, part(`{"type":"text","type":"file"}`)}, {chatPath, `{"messages":[],"messages":[]}`},
		{chatPath, `{"web_search_options":{}}`}, {chatPath, `[]`}, {chatPath, `{"a":`}, {chatPath, "{\"a\":\"\xff\"}"}, {chatPath, "\x1f\x8b"},
		{"/v1/embeddings", `{"input":[[1,2]]}`}, {"/v1/embeddings", `{"input":[1]}`}, {"/v1/files", `{}`}, {"/v1/completions", `{"prompt":[1]}`},
		{responsesPath, `{"tools":[{"type":"web_search"}]}`}, {responsesPath, `{"tools":[{"type":"mcp"}]}`}, {responsesPath, `{"input":[{"type":"novel","file_id":"f"}]}`},
		{responsesPath, `{"tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`},
		{responsesPath, `{"input":[{"role":"user","content":[{"type":"input_file","file_data":"AAAA"}]}]}`},
		{responsesPath, `{"prompt":{"variables":{"a":{"type":"input_file","file_data":"AAAA"}}}}`},
		{messagesPath, part(`{"type":"image","source":{"type":"base64","data":"AAAA"}}`)}, {messagesPath, `{"tools":[{"type":"web_search_20250305"}]}`},
		{messagesPath, part(`{"type":"tool_result","content":[{"type":"document","source":{"type":"file","file_id":"f"}}]}`)}, {messagesPath, `{"mcp_servers":[{}]}`},
		{aguiPath, `{"novel":1}`}, {aguiPath, `{"messages":[{"role":"user","novel":1}]}`}, {aguiPath, part(`{"type":"binary","data":"AAAA"}`)},
	} {
		if status, reply := r.post(request[0], request[1]); status != 422 || !strings.Contains(reply, `"REDACTION_UNSUPPORTED"`) {
			t.Errorf("%s: %d %s", request, status, reply)
		}
	}
	for want, body := range map[string]string{"REDACTION_BLOCKED": part(`"Top Secret"`), "REQUEST_TOO_LARGE": strings.Repeat(" ", llmhttp.MaxBodyBytes+1)} {
		if _, reply := r.post(chatPath, body); !strings.Contains(reply, want) {
			t.Error(reply)
		}
	}
	_ = r.manager.Reload(redact.Config{Profiles: []string{"gone"}})
	if status, reply := r.post(chatPath, part(`"a"`)); status != 503 || !strings.Contains(reply, "REDACTION_UNAVAILABLE") {
		t.Error(reply)
	}
	if seen := r.provider.Seen(); len(seen) > 0 {
		t.Error("the provider was called:", seen)
	}
}

func TestOneWayStoresNothing(t *testing.T) {
	r := newRig(t)
	r.Label = llmhttp.JapaneseLabel
	got := r.sent(aguiPath, `{"messages":[{"role":"user","content":"佐藤太郎さんの連絡先を教えてください"},{"role":"user","content":"{\"tel\":\"090-0000-1234\",\"card\":4000007654321097} kai@example.org 東京都新宿区西新宿2-8-1 A123456789 198.51.100.23 password=Zq81mmTTx0pL"}]}`)
	want := `{"messages":[{"role":"user","content":"[氏名]さんの連絡先を教えてください"},{"role":"user","content":"{\"tel\":\"[電話番号]\",\"card\":\"[カード番号]\"} [メールアドレス] [住所] [ID] [個人情報] password=[認証情報]"}]}`
	if got != want || r.audit.Len() > 0 {
		t.Error(got, r.audit.String())
	}
}

func FuzzRequest(f *testing.F) {
	for i, request := range requests {
		f.Add(uint8(i), request[1])
	}
	r := newRig(f)
	var sent []byte
	r.Base = roundTrip(func(req *http.Request) (*http.Response, error) {
		sent = must.Get(io.ReadAll(req.Body))
		return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
	})
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		sent, r.Session = nil, r.manager.Transient("alice")
		r.audit.Reset()
		if r.post(requests[int(route)%len(requests)][0], body); len(sent) > 0 && !json.Valid(sent) {
			t.Errorf("%s became %s", body, sent)
		}
	})
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
