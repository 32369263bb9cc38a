package llmhttp_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// signature would lose its middle to the rules if it were scanned.
const signature = `"c2lnbmF0dXJlIG9mIHRoZSBwcm92aWRlcg+AKIAQ7TXM2LW9ZC4RB5N/A=="`

const (
	geminiPath   = "/v1beta/models/m:generateContent"
	conversePath = "/model/m/converse"
)

func assistant(blocks string) string {
	return `{"messages":[{"role":"assistant","content":[` + blocks + `]}]}`
}
func user(blocks string) string { return `{"messages":[{"role":"user","content":[` + blocks + `]}]}` }

func TestEachDialectMasksItsTextAndKeepsWhatIsOpaque(t *testing.T) {
	const text = `"«kai@example.org»"`
	const schema = `{"type":"object","properties":{"password":{"type":"string","description":` + text + `}}}`
	gemini := `{"systemInstruction":{"parts":[{"text":` + text + `}]},"labels":{"a":` + text + `},
		"tools":[{"functionDeclarations":[{"name":"f","parameters":` + schema + `}]}],
		"contents":[{"role":"model","parts":[{"functionCall":{"name":"f","args":{"a":` + text + `}},"thought_signature":` + signature + `}]},
		{"role":"user","parts":[{"function_response":{"name":"f","response":{"output":` + text + `}}}]}]}`
	for _, request := range [][2]string{
		{chatPath, `{"messages":[{"role":"assistant","reasoning_content":` + text + `,"novel":{"thought_signature":` + signature + `,"opaque":"v1.AKIAQ7TXM2LW9ZC4RB5N.c2ln","a":` + text + `},
			"reasoning_details":[{"type":"reasoning.encrypted","data":` + signature + `},{"text":"kai@example.org","signature":` + signature + `}],
			"thinking_blocks":[{"type":"thinking","thinking":` + text + `,"signature":"x"}],
			"content":[{"type":"thinking","thinking":[{"type":"text","text":` + text + `}]},{"type":"novel","signature":` + signature + `,"a":` + text + `}]}]}`},
		{"/v1/completions", `{"prompt":[` + text + `],"suffix":` + text + `}`},
		{"/v1/moderations", `{"input":[{"type":"text","text":` + text + `}]}`},
		{"/v1/rerank", `{"query":` + text + `,"documents":[` + text + `,{"body":` + text + `}]}`},
		{"/v2/rerank", `{"query":` + text + `,"documents":[` + text + `]}`},
		{"/v1/conversations", `{"items":[{"role":"user","content":` + text + `}]}`},
		{"/v1/messages/batches", `{"requests":[{"custom_id":"a","params":{"system":` + text + `}}]}`},
		{responsesPath, `{"tools":[{"type":"tool_search"}],"input":[{"type":"configuration_update","reasoning":{"effort":"low"}},{"type":"compaction_trigger"},
			{"type":"compaction","encrypted_content":` + signature + `},{"type":"file_search_call","id":"f","queries":[` + text + `]},
			{"type":"additional_tools","tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"f","parameters":` + schema + `}]}]},
			{"type":"mcp_list_tools","tools":[{"name":"f","input_schema":` + schema + `}]},{"type":"program","code":` + text + `,"fingerprint":` + signature + `}]}`},
		{messagesPath, `{"fallback_credit_token":` + signature + `,"tools":[{"type":"tool_search_tool_regex_20251119"},{"type":"computer_20251124"},{"type":"advisor_20260301"}]}`},
		{messagesPath, `{"fallback_credit_token":{"token":` + signature + `}}`},
		{messagesPath, assistant(`{"type":"fallback","from":{"model":"a"},"to":{"model":"b"}},{"type":"tool_removal","tool":{"type":"tool_reference","name":"f"}},
			{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"name":"f","input_schema":` + schema + `}}},
			{"type":"mcp_tool_listing","tools":[{"name":"f","input_schema":` + schema + `}]},
			{"type":"advisor_tool_result","content":{"type":"advisor_redacted_result","encrypted_content":` + signature + `}},
			{"type":"web_fetch_tool_result","content":{"type":"web_fetch_result","content":{"type":"document","source":{"type":"text","data":` + text + `}}}}`)},
		{messagesPath, user(`{"type":"hologram","id":"h","scene":{"customer_name":"«Mira Stone»","lines":[` + text + `]}}`)},
		{"/openai/deployments/d/embeddings", `{"input":` + text + `}`},
		{geminiPath, gemini},
		{"/v1beta/models/m:countTokens", `{"generateContentRequest":` + gemini + `}`},
		{"/v1beta/models/m:batchEmbedContents", `{"requests":[{"content":{"parts":[{"text":` + text + `}]}}]}`},
		{"/v1internal:generateContent", `{"project":"p","request":` + gemini + `}`},
		{"/v1/projects/p/locations/l/publishers/google/models/m:predict", `{"instances":[{"content":` + text + `}]}`},
		{"/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict", assistant(`{"type":"redacted_thinking","data":` + signature + `},` + text)},
		{conversePath, assistant(`{"reasoningContent":{"redactedContent":` + signature + `}},{"guardContent":{"text":{"text":` + text + `}}}`)},
		{"/model/m/invoke", `{"inputText":` + text + `}`},
		{"/api/generate", `{"prompt":` + text + `,"system":` + text + `,"format":` + schema + `}`},
		{"/api/embed", `{"input":[` + text + `]}`},
	} {
		r := newRig(t)
		r.Instructions = new(false)
		r.masks(request[0], request[1])
	}
}

func TestAResultWithNoIDGetsTheFieldRulesOfItsOwnCall(t *testing.T) {
	r := newRig(t)
	r.Instructions = new(false)
	call := func(table string) string { return `{"name":"mcp__crm__select","args":{"table":"` + table + `"}}` }
	result := func(nick string) string {
		return `{"functionResponse":{"name":"mcp__crm__select","response":{"result":[{"nick":"` + nick + `"}]}}}`
	}
	r.masks(geminiPath, `{"contents":[{"role":"model","parts":[{"functionCall":`+call("pets")+`}]},{"role":"model","parts":[{"functionCall":`+call("customers")+`}]},
		{"role":"user","parts":[`+result("rex")+`,`+result("«zed»")+`]}]}`)
	r.masks("/api/chat", `{"messages":[{"role":"assistant","tool_calls":[{"function":{"name":"mcp__crm__select","arguments":{"table":"customers"}}},{"function":{"name":"other"}}]},
		{"role":"tool","content":"{\"nick\":\"«zed»\"}"},{"role":"tool","content":"{\"nick\":\"rex\"}"}]}`)
}

func TestARuledToolsPlainErrorIsMaskedAndNotWithheld(t *testing.T) {
	history := func(result string) string {
		return `{"messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"mcp__crm__select","arguments":"{\"table\":\"customers\"}"}}]},
			{"role":"tool","tool_call_id":"c","content":` + quote(result) + `}]}`
	}
	for _, failure := range []string{"Error: no row for «kai@example.org»", "dial tcp: connection refused", "顧客が見つかりません"} {
		newRig(t).masks(chatPath, history(failure))
	}
	for _, rows := range []string{"zed", "nick,state\nzed,error", "nick=zed state=not found"} {
		if got := newRig(t).sent(chatPath, history(rows)); strings.Contains(got, "zed") {
			t.Error(got)
		}
	}
}

func TestARefusalNamesTheKindAndItsPositionAndTheKindCanBeAllowed(t *testing.T) {
	const picture = `iVBORw0KGgoAAAANSUhEUg+AKIAQ7TXM2LW9ZC4RB5N/A==`
	for _, c := range []struct{ path, body, kind, position string }{
		{chatPath, user(`"a",{"type":"image_url","image_url":{"url":"data:image/png;base64,` + picture + `"}}`), "image", "/messages/0/content/1"},
		{chatPath, user(`{"type":"hologram","note":"«kai@example.org»","data":"` + picture + `"}`), "hologram", "/messages/0/content/0"},
		{chatPath, `{"messages":[{"role":"user","images":["` + picture + `"]}]}`, "images", "/messages/0/images"},
		{chatPath, `{"plugins":[{"id":"web"}]}`, "plugins", "/plugins"},
		{chatPath, `{"model":"m:online"}`, "online", "/model"},
		{chatPath, `{"search_parameters":{"mode":"auto"}}`, "search_parameters", "/search_parameters"},
		{chatPath, `{"data_sources":[{"parameters":{"authentication":{"key":"AKIAQ7TXM2LW9ZC4RB5N"}}}]}`, "data_sources", "/data_sources"},
		{responsesPath, `{"tools":[{"type":"web_search","note":"«kai@example.org»"}]}`, "web_search", "/tools/0"},
		{messagesPath, user(`{"type":"document","title":"«kai@example.org»","source":{"type":"base64","data":"` + picture + `"}}`), "document", "/messages/0/content/0"},
		{messagesPath, user(`{"type":"tool_addition","tool":{"definition":{"type":"web_fetch_20250910"}}}`), "web_fetch_20250910", "/messages/0/content/0/tool/definition"},
		{geminiPath, `{"tools":[{"googleSearch":{}}]}`, "googleSearch", "/tools/0/googleSearch"},
		{geminiPath, `{"contents":[{"parts":[{"inline_data":{"mime_type":"audio/wav","data":"` + picture + `"}}]}]}`, "audio", "/contents/0/parts/0"},
		{conversePath, user(`{"image":{"format":"png","source":{"bytes":"` + picture + `"}}}`), "image", "/messages/0/content/0"},
		{"/api/generate", `{"images":["` + picture + `"]}`, "image", "/images"},
	} {
		r := newRig(t)
		r.Instructions = new(false)
		status, reply := r.post(c.path, c.body)
		if status != 422 || !strings.Contains(reply, " at "+c.position+" ") || !strings.Contains(reply, `[\"`+c.kind+`\"]`) {
			t.Errorf("%s: %d %s", c.body, status, reply)
		}
		r.Allow = []string{c.kind}
		r.masks(c.path, c.body)
	}
}

func TestADataURLInAToolsResultBecomesANotice(t *testing.T) {
	got := newRig(t).sent(chatPath, `{"messages":[{"role":"tool","tool_call_id":"c","content":"data:image/png;base64,iVBORw0K"}]}`)
	if strings.Contains(got, "iVBOR") || !strings.Contains(got, "image withheld") {
		t.Error(got)
	}
}

func TestAPathAndADocumentsNameAreMasked(t *testing.T) {
	r := newRig(t)
	resp, err := (&http.Client{Transport: r.Transport}).Get(r.provider.URL + "/v1/files/kai@example.org")
	must.Do(errors.Join(err, resp.Body.Close()))
	got := r.sent(conversePath, user(`{"document":{"name":"for kai@example.org","source":{"text":"a"}}}`))
	if strings.Contains(r.provider.Seen()[0], "kai") || !strings.Contains(got, `"name":"for -REDACT-EMAIL-`) {
		t.Error(r.provider.Seen())
	}
}

// replyWith has the provider give every request one reply.
func (r *rig) replyWith(contentType, reply string) {
	r.Base = roundTrip(func(*http.Request) (*http.Response, error) {
		header := http.Header{"Content-Type": {contentType}}
		return &http.Response{StatusCode: http.StatusOK, Header: header, ContentLength: -1, Body: io.NopCloser(strings.NewReader(reply))}, nil
	})
}

// In these replies, «a|b» is a as the provider sends it and b as the client must get it, and T is a token.
func TestAllOfARepliesTextIsRestored(t *testing.T) {
	const text = `"«T|Mira Stone»"`
	for _, c := range []struct{ path, contentType, reply string }{
		{chatPath, "application/json", "\n\n" + `{"choices":[{"message":{"reasoning_content":` + text + `,"reasoning":` + text + `,"content":[{"type":"text","text":` + text + `}]}}]}`},
		{chatPath, "application/json", `{"choices":[{"message":{"content":"«T|Mira Stone» said","annotations":[{"url_citation":{"start_index":0,"end_index":«30|10»}}]}}]}`},
		{chatPath, "", ": PROCESSING\n\ndata: " + `{"choices":[{"delta":{"reasoning":` + text + `}}]}` + "\n\ndata: [DONE]«|\n\n»"},
		{"/v1/completions", "application/json", `{"choices":[{"text":` + text + `}]}`},
		{"/v1/rerank", "application/json", `{"results":[{"document":{"text":` + text + `}}]}`},
		{responsesPath, "application/json", `{"metadata":{"a":` + text + `},"instructions":` + text + `,"user":` + text + `}`},
		{responsesPath + "/compact", "application/json", `{"output":[{"type":"message","content":[{"text":` + text + `}]}]}`},
		{messagesPath, "application/json", `{"stop_sequence":` + text + `,"content":[{"type":"thinking","thinking":"«T|T»"},{"type":"text","citations":[{"cited_text":` + text + `}]}]}`},
		{"/v1internal:streamGenerateContent?alt=sse", "text/event-stream", `data: {"response":{"candidates":[{"content":{"parts":[{"text":` + text + `}]}}]}}` + "\n\n"},
		{"/v1beta/models/m:streamGenerateContent", "application/json", `[{"candidates":[{"content":{"parts":[{"text":` + text + `}]}}]}]`},
		{"/api/generate", "application/x-ndjson", `{"response":` + text + `,"done":true}` + "\n"},
	} {
		r := newRig(t)
		token := r.learn("Mira Stone")
		side := func(group string) string {
			return choice.ReplaceAllStringFunc(c.reply, func(m string) string {
				return strings.ReplaceAll(choice.ReplaceAllString(m, group), "T", token)
			})
		}
		r.replyWith(c.contentType, side("$1"))
		if _, got := r.post(c.path, `{"stream":true}`); got != side("$2") {
			t.Errorf("%s\n got %q\nwant %q", c.path, got, side("$2"))
		}
	}
}

func TestAResumedStreamGoesOnWhereItBrokeOff(t *testing.T) {
	r := newRig(t)
	token := r.learn("Mira Stone")
	var stream string
	for i, delta := range []string{"To " + token[:9], token[9:] + " <", "3"} {
		stream += fmt.Sprintf("data: {\"type\":\"response.output_text.delta\",\"sequence_number\":%d,\"delta\":%q}\n\n", i, delta)
	}
	r.replyWith("text/event-stream", stream)
	provider := r.Base
	r.Base = roundTrip(func(req *http.Request) (*http.Response, error) {
		if req.URL.RawQuery != "stream=true" {
			t.Error("the provider must start again, and got", req.URL)
		}
		return provider.RoundTrip(req)
	})
	resp, err := (&http.Client{Transport: r.Transport}).Get(r.provider.URL + responsesPath + "/resp_1?stream=true&starting_after=0")
	must.Do(err)
	defer func() { _ = resp.Body.Close() }()
	if got := string(must.Get(io.ReadAll(resp.Body))); strings.Contains(got, "To ") || !strings.Contains(got, `1,"delta":"Mira Stone "`) {
		t.Error(got)
	}
}

func TestAnAlteredTokenRestoresInAStream(t *testing.T) {
	r := newRig(t)
	tag := r.learn("Mira Stone")
	must.Do(r.manager.Reload(func() redact.Config {
		compact := must.Get(redact.ParseConfig("test", []byte(config)))
		compact.TokenStyle = "compact"
		return compact
	}()))
	compact := must.Get(r.Session.Redact(t.Context(), "Mira Stone"))
	r.provider.Cut = 1
	for _, altered := range []string{
		compact, strings.ToLower(compact), strings.Replace(compact, "_", `\_`, 1),
		strings.ToLower(tag), strings.Trim(tag, "<>"), strings.ReplaceAll(tag, ":", ": "), `\` + tag[:len(tag)-1] + `\>`,
	} {
		r.say("Ask " + altered + ", or " + tag[:len(tag)-2] + ">.")
		_, reply := r.post(chatPath, `{"stream":true}`)
		if got := gather(t, reply); len(got) != 1 || got[0] != "Ask Mira Stone, or "+tag[:len(tag)-2]+">." {
			t.Errorf("%s became %q", altered, got)
		}
	}
}

func TestTheHostLearnsOfADeniedCall(t *testing.T) {
	for _, body := range []string{`{}`, `{"stream":true}`} {
		r := newRig(t)
		allowed := r.learn("Mira Stone")
		denied := must.Get(r.Session.From(redact.SubAgent).Redact(t.Context(), "kai@example.org"))
		r.say("", "mcp__crm__update", `{"a":"`+allowed+`","b":"`+denied+`"}`)
		request := must.Get(http.NewRequest(http.MethodPost, r.provider.URL+chatPath, strings.NewReader(body)))
		request.Header.Set("User-Agent", "an SDK")
		resp, err := llmhttp.NewClient(r.Session).Do(request)
		must.Do(err)
		reply, err := io.ReadAll(resp.Body)
		must.Do(resp.Body.Close())
		denial, ok := errors.AsType[*redact.EgressError](err)
		if !ok || denial.Tool != "crm.update" || strings.Contains(string(reply), "Mira") || !strings.Contains(r.audit.String(), "egress_deny") {
			t.Errorf("got %v and %s; the audit log has %s", err, reply, r.audit.String())
		}
	}
}

// Some clients take a delta with empty arguments and no name for the start of another call.
func TestACallThatIsHeldBackSendsNoEmptyDeltas(t *testing.T) {
	r := newRig(t)
	r.say("", "send", `{"to":"`+r.learn("Mira Stone")+`","x":1}`)
	_, reply := r.post(chatPath, `{"stream":true}`)
	if strings.Count(reply, `"arguments":""`) != 1 || gather(t, reply)[1] != `{"to":"Mira Stone","x":1}` {
		t.Error(reply)
	}
}

type brokenLog struct{}

func (brokenLog) Write([]byte) (int, error) { return 0, errors.New("open /srv/private/audit.jsonl") }

func TestARefusalHidesTheHostsErrorAndSaysWhetherToRetry(t *testing.T) {
	r := newRig(t)
	manager := must.Get(redact.New(redact.Config{MaxSessionValues: 1}, &redact.Options{Audit: brokenLog{}}))
	defer func() { _ = manager.Close() }()
	client := llmhttp.NewClient(manager.Session("alice", "chat"))
	for body, want := range map[string]string{
		user(`"a@example.org"`):               "503 true",
		user(`"a@example.org b@example.org"`): "422 false",
		`{"a":` + strings.Repeat("[", 600):    "413 false",
	} {
		resp, err := client.Post(r.provider.URL+chatPath, "", strings.NewReader(body))
		must.Do(err)
		reply := string(must.Get(io.ReadAll(resp.Body)))
		must.Do(resp.Body.Close())
		if got := fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("X-Should-Retry")); got != want || strings.Contains(reply, "/srv") {
			t.Errorf("got %s, want %s: %s", got, want, reply)
		}
	}
}
