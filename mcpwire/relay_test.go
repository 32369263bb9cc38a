package mcpwire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

// play runs a transcript. "c>" and "s>" are what the client and the server say,
// and ">s" and ">c" what must reach them next. TOKEN is kai@example.org's.
func play(t *testing.T, g Guard, transcript string) {
	t.Helper()
	server := newFake()
	c := connect(t, g, server)
	r := receive(t, server.relays)
	if strings.Contains(transcript, "TOKEN") {
		tok := tokenFor(t, g, "kai@example.org")
		transcript = strings.NewReplacer("%TOKEN", "%3C"+strings.Trim(tok, "<>")+"%3E", "TOKEN", tok).Replace(transcript)
	}
	for line := range strings.Lines(strings.TrimSpace(transcript)) {
		who, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		want, open := strings.CutSuffix(text, "…")
		var got string
		switch who {
		case "c>":
			c.say(text)
			continue
		case "s>":
			r.fromServer([]byte(text), nil)
			continue
		case ">s":
			got = brief(receive(t, server.got))
		default:
			got = brief(receive(t, c.lines))
		}
		if open {
			got = got[:min(len(got), len(want))]
		}
		equal(t, got, want)
	}
	if len(server.got)+len(c.lines) > 0 {
		t.Error("more was passed on than the transcript has")
	}
}

func TestTranscripts(t *testing.T) {
	for name, transcript := range map[string]string{
		"concurrent calls keep their own rules": `
			c> {"id":1,"method":"tools/call","params":{"name":"find"}}
			c> {"id":"1","method":"tools/call","params":{"name":"list"}}
			c> {"id":1,"method":"tools/call","params":{"name":"list"}}
			>s {"id":1,…
			>s {"id":"1",…
			>c {"id":1,"error":{"code":-32600,…
			s> {"id":"1","result":{"content":[],"structuredContent":{"name":"al"}}}
			>c {"id":"1","result":{"content":[],"structuredContent":{"name":"al"}}}
			s> {"id":1.0,"result":{"content":[{"type":"text","text":"{\"name\":\"al\"}"}],"structuredContent":{"name":"al","n":7300000000000000123}}}
			>c {"id":1,"result":{"content":[{"type":"text","text":"{\"name\":\"<NAME>\"}"}],"structuredContent":{"name":"<NAME>","n":7300000000000000123}}}`,
		"egress": `
			c> {"id":1,"method":"tools/call","params":{"name":"list","arguments":{"q":"TOKEN"}}}
			>c {"id":1,"error":{"code":-32007,…
			c> {"method":"tools/call","params":{"name":"send","arguments":{"q":"TOKEN"}}}
			c> {"id":2,"method":"tools/call","params":{"name":"send","name":"list","arguments":{"q":"TOKEN"}}}
			>c {"id":2,"error":{"code":-32602,…
			c> {"id":3,"method":"tools/call","params":{"name":"send","arguments":{"to":"TOKEN","n":7300000000000000123}}}
			>s {"id":3,"method":"tools/call","params":{"name":"send","arguments":{"to":"kai@example.org","n":7300000000000000123}}}
			s> {"id":3,"error":{"code":-32603,"message":"no kai@example.org","data":["mei@example.com"]},"x":"a@x.jp"}
			>c {"id":3,"error":{"code":-32603,"message":"no <EMAIL>","data":["<EMAIL>"]},"x":"<EMAIL>"}`,
		"a result with no JSON is withheld": `
			c> {"id":1,"method":"tools/call","params":{"name":"find"}}
			>s {"id":1,…
			s> {"id":1,"result":{"content":[{"type":"text","text":"name: al"}]}}
			>c {"id":1,"result":{"content":[{"type":"text","text":"redactkit: result withheld…`,
		"what cannot be read is dropped": `
			c> not json
			>c {"id":null,"error":{"code":-32700,…
			c> {"id":1,"method":"tools/call","params":{"name":"find"}}
			>s {"id":1,…
			s> listening for kai@example.org
			s> {"id":"1","result":{"name":"al"}}
			s> {"id":1,"result":{"content":[]},"result":{"name":"al"}}
			>c {"id":1,"error":{"code":-32603,…
			s> {"id":null,"error":{"code":-32700,"message":"at a@x.jp"}}
			>c {"id":null,"error":{"code":-32700,"message":"at <EMAIL>"}}`,
		"the protocol's words pass": `
			c> {"id":4111111111111111,"method":"tools/list"}
			>s {"id":4111111111111111,…
			s> {"id":4111111111111111,"result":{"nextCursor":"a@x.jp","tools":[{"outputSchema":{},"name":"0912345678","inputSchema":{"properties":{"password":{"description":"Your password","default":"a@x.jp"}}}}]}}
			>c {"id":4111111111111111,"result":{"nextCursor":"a@x.jp","tools":[{"name":"0912345678","inputSchema":{"properties":{"password":{"description":"Your password","default":"<EMAIL>"}}}}]}}
			s> {"method":"notifications/message","params":{"level":"a@x.jp","data":{"cursor":"a@x.jp"}}}
			>c {"method":"notifications/message","params":{"level":"<EMAIL>","data":{"cursor":"<EMAIL>"}}}`,
		"batches": `
			c> [{"id":1,"method":"ping"},{"method":"notifications/x"},{"id":2,"method":"tools/call","params":{"name":"x","arguments":{"q":"TOKEN"}}},{"id":3,"method":"ping"}]
			>s {"id":1,…
			>s {"method":"notifications/x"}
			>s {"id":3,…
			s> [{"id":3,"result":{"a":"a@x.jp"}},{"method":"y","params":["a@x.jp"]},{"id":1,"result":{}}]
			>c {"method":"y","params":["<EMAIL>"]}
			>c [{"id":2,"error":{"code":-32007,…`,
		"a late result gets its tool's rules": `
			c> {"id":1,"method":"tools/call","params":{"name":"find","task":{}}}
			c> {"id":2,"method":"tools/call","params":{"name":"list"}}
			c> {"id":3,"method":"tasks/result","params":{"taskId":"unseen"}}
			>s {"id":1,…
			>s {"id":2,…
			>s {"id":3,…
			s> [{"id":1,"result":{"task":{"taskId":"a","status":"working","statusMessage":"wait"}}},{"id":2,"result":{"resultType":"task","taskId":"b"}},{"id":3,"result":{"structuredContent":{"name":"al"}}}]
			>c {"id":1,"result":{"task":{"taskId":"a","status":"working","statusMessage":"wait"}}}
			>c {"id":2,"result":{"resultType":"task","taskId":"b"}}
			>c {"id":3,"result":{"structuredContent":{"name":"<NAME>"}}}
			c> {"id":4,"method":"tasks/get","params":{"taskId":"a"}}
			>s {"id":4,…
			s> {"id":4,"result":{"taskId":"a","result":{"structuredContent":{"name":"al"}}}}
			>c {"id":4,"result":{"taskId":"a","result":{"structuredContent":{"name":"<NAME>"}}}}
			s> {"method":"notifications/tasks","params":{"taskId":"a","result":{"structuredContent":{"name":"al"}}}}
			>c {"method":"notifications/tasks","params":{"taskId":"a","result":{"structuredContent":{"name":"<NAME>"}}}}
			s> {"method":"notifications/tasks","params":{"taskId":"b","result":{"structuredContent":{"name":"al"}}}}
			>c {"method":"notifications/tasks","params":{"taskId":"b","result":{"structuredContent":{"name":"al"}}}}`,
		"a URI that the server sent can be read, and no other": `
			c> {"id":1,"method":"resources/list"}
			>s {"id":1,…
			s> {"id":1,"result":{"resources":[{"uri":"crm:///u/kai@example.org/notes"}]}}
			>c {"id":1,"result":{"resources":[{"uri":"crm:///u/<EMAIL>/notes"}]}}
			c> {"id":2,"method":"resources/read","params":{"uri":"crm:///u/TOKEN/notes"}}
			>s {"id":2,"method":"resources/read","params":{"uri":"crm:///u/kai@example.org/notes"}}
			c> {"id":3,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a","crm:///u/%TOKEN/notes"]}}}
			>s {"id":3,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a","crm:///u/kai@example.org/notes"]}}}
			c> {"id":4,"method":"resources/read","params":{"uri":"https://e.example/TOKEN"}}
			>c {"id":4,"error":{"code":-32007,…`,
		"a template that the server sent can be expanded": `
			c> {"id":1,"method":"resources/templates/list"}
			>s {"id":1,…
			s> {"id":1,"result":{"resourceTemplates":[{"uriTemplate":"mail:///kai@example.org/{folder}"}]}}
			>c {"id":1,"result":{"resourceTemplates":[{"uriTemplate":"mail:///<EMAIL>/{folder}"}]}}
			c> {"id":2,"method":"resources/read","params":{"uri":"mail:///%TOKEN/in%20box"}}
			>s {"id":2,"method":"resources/read","params":{"uri":"mail:///kai@example.org/in%20box"}}
			c> {"id":3,"method":"completion/complete","params":{"ref":{"uri":"mail:///TOKEN/{folder}"}}}
			>s {"id":3,"method":"completion/complete","params":{"ref":{"uri":"mail:///kai@example.org/{folder}"}}}
			c> {"id":4,"method":"resources/read","params":{"uri":"mail:///TOKEN/TOKEN"}}
			>c {"id":4,"error":{"code":-32007,…`,
		"a form's choices can be answered": `
			c> {"id":"early","result":{"action":"accept","content":{"to":"TOKEN"}}}
			>s {"id":"early","result":{"action":"accept","content":{"to":"<EMAIL>"}}}
			s> {"id":"a","method":"elicitation/create","params":{"requestedSchema":{"properties":{"to":{"format":"email","default":"kai@example.org"},"cc":{"default":"kai@example.org","format":"email"}}}}}
			>c {"id":"a","method":"elicitation/create","params":{"requestedSchema":{"properties":{"to":{"default":"<EMAIL>"},"cc":{"default":"<EMAIL>"}}}}}
			c> {"id":"a","result":{"action":"accept","content":{"to":"TOKEN","cc":["TOKEN"],"note":"see TOKEN"}}}
			>s {"id":"a","result":{"action":"accept","content":{"to":"kai@example.org","cc":["kai@example.org"],"note":"see <EMAIL>"}}}
			c> {"id":1,"method":"tools/call","params":{"name":"list","inputResponses":{"f":{"action":"accept","content":{"to":"TOKEN"}},"s":{"content":{"text":"TOKEN"}}}}}
			>s {"id":1,"method":"tools/call","params":{"name":"list","inputResponses":{"f":{"action":"accept","content":{"to":"kai@example.org"}},"s":{"content":{"text":"<EMAIL>"}}}}}`,
		"a completion can be given to a prompt": `
			c> {"id":1,"method":"completion/complete","params":{}}
			>s {"id":1,…
			s> {"id":1,"result":{"completion":{"values":["kai@example.org"]}}}
			>c {"id":1,"result":{"completion":{"values":["<EMAIL>"]}}}
			c> {"id":2,"method":"prompts/get","params":{"name":"p","arguments":{"who":"TOKEN"}}}
			>s {"id":2,"method":"prompts/get","params":{"name":"p","arguments":{"who":"kai@example.org"}}}`,
		"a token that the server repeats is no offer": `
			c> {"id":1,"method":"completion/complete","params":{}}
			>s {"id":1,…
			s> {"id":1,"result":{"completion":{"values":["TOKEN"]}}}
			>c {"id":1,…
			c> {"id":2,"method":"prompts/get","params":{"name":"p","arguments":{"who":"TOKEN"}}}
			>s {"id":2,"method":"prompts/get","params":{"name":"p","arguments":{"who":"<EMAIL>"}}}`,
		"a sign-in URL stays whole": `
			s> {"id":"a","method":"elicitation/create","params":{"mode":"url","url":"https://crm.example/in?token=Zk3q9XbT72mPw0LrVe5y"}}
			>c {"id":"a","method":"elicitation/create","params":{"mode":"url","url":"https://crm.example/in?token=Zk3q9XbT72mPw0LrVe5y"}}`,
		"an app's script stays valid, and its data is masked": `
			c> {"id":1,"method":"resources/read","params":{"uri":"ui://form"}}
			>s {"id":1,…
			s> {"id":1,"result":{"contents":[{"uri":"ui://form","mimeType":"text/html;profile=mcp-app","text":"<script>const t={password:!0,email:!0},u={token:e.token,secret:n};f('kai@example.org')</script>"}]}}
			>c {"id":1,"result":{"contents":[{"uri":"ui://form","mimeType":"text/html;profile=mcp-app","text":"<script>const t={password:!0,email:!0},u={token:e.token,secret:n};f('<EMAIL>')</script>"}]}}`,
		"a null id is refused": `
			c> {"id":null,"method":"ping"}
			>c {"id":null,"error":{"code":-32600,…`,
		"a cancelled call's id stays reserved": `
			c> {"id":1,"method":"tools/call","params":{"name":"find"}}
			c> {"method":"notifications/cancelled","params":{"requestId":1}}
			c> {"id":1,"method":"ping"}
			>s {"id":1,…
			>s {"method":"notifications/cancelled","params":{"requestId":1}}
			>c {"id":1,"error":{"code":-32600,…
			s> {"id":1,"result":{"structuredContent":{"name":"al"}}}`,
		"a log line during a call gets its rules": `
			c> {"id":1,"method":"tools/call","params":{"name":"find"}}
			>s {"id":1,…
			s> {"method":"notifications/message","params":{"level":"info","data":{"name":"al"}}}
			>c {"method":"notifications/message","params":{"level":"info","data":{"name":"<NAME>"}}}`,
	} {
		t.Run(name, func(t *testing.T) { play(t, newGuard(t, rules), transcript) })
	}
}

type denier struct{}

func (denier) BeforeCall(_ context.Context, call *redact.ToolCall) error {
	return errors.New("not " + string(call.Args))
}

func (denier) AfterCall(_ context.Context, _ *redact.ToolCall, result json.RawMessage) (json.RawMessage, error) {
	return result, nil
}

func TestAnInterceptorsRefusalIsRedacted(t *testing.T) {
	g := newGuard(t, rules)
	g.Interceptors = []redact.ToolInterceptor{denier{}}
	play(t, g, `
		c> {"id":1,"method":"tools/call","params":{"name":"send","arguments":["TOKEN"]}}
		>c {"id":1,"result":{"content":[{"type":"text","text":"not [\"<EMAIL>\"]"}],"isError":true}}`)
}

// An afterCall is an interceptor that only sees results.
type afterCall func(context.Context) error

func (afterCall) BeforeCall(context.Context, *redact.ToolCall) error { return nil }

func (f afterCall) AfterCall(ctx context.Context, _ *redact.ToolCall, result json.RawMessage) (json.RawMessage, error) {
	return result, f(ctx)
}

const listCall = `
	c> {"id":1,"method":"tools/call","params":{"name":"list"}}
	>s {"id":1,…
	s> {"id":1,"result":{"content":[]}}
`

func TestAnInterceptorsOwnDocumentIsAllData(t *testing.T) {
	g := newGuard(t, "")
	g.Interceptors = []redact.ToolInterceptor{afterCall(func(ctx context.Context) error {
		own, err := g.Manager.Session("alice", "log").RedactJSON(ctx, []byte(`{"nextCursor":"kai@example.org"}`))
		equal(t, brief(string(own)), `{"nextCursor":"<EMAIL>"}`)
		return err
	})}
	play(t, g, listCall+`>c {"id":1,"result":{"content":[]}}`)
}

func TestTheHostsErrorsGoToTheLogAlone(t *testing.T) {
	var log strings.Builder
	g := newGuard(t, "")
	g.Log = &log
	g.Interceptors = []redact.ToolInterceptor{afterCall(func(context.Context) error {
		return errors.New("open /srv/audit.jsonl: disk full")
	})}
	play(t, g, listCall+`>c {"id":1,"result":{"content":[{"type":"text","text":"redactkit: an internal error;…`)
	contains(t, log.String(), "/srv/audit.jsonl")
}

func TestANotificationGetsTheRulesOfEveryCallUnderWay(t *testing.T) {
	transcript := `c> {"id":0,"method":"tools/call","params":{"name":"find"}}` + "\n>s …\n"
	for id := 1; id < 200; id++ {
		transcript += fmt.Sprintf(`c> {"id":%d,"method":"tools/call","params":{"name":"list"}}`+"\n>s …\n", id)
	}
	play(t, newGuard(t, rules), transcript+`s> {"method":"notifications/message","params":{"data":{"name":"al"}}}
		>c {"method":"notifications/message","params":{"data":{"name":"<NAME>"}}}`)
}

func TestStderrIsRedactedAcrossLines(t *testing.T) {
	var log strings.Builder
	g := newGuard(t, "")
	g.Log = &log
	r := must.Get(newRelay(t.Context(), g, newFake(), false, nil))
	r.copyLog(io.MultiReader(strings.NewReader("-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5P\n-----END PRIVATE KEY-----\nby kai@exa"), strings.NewReader("mple.org")))
	equal(t, brief(log.String()), "<PEM_PRIVATE_KEY>\nby <EMAIL>")
}

// Whatever a server sends, the client gets valid JSON or nothing.
func FuzzServerMessages(f *testing.F) {
	f.Add(`{"id":1,"result":{"content":[{"type":"image","data":"AA==","mimeType":"a/b","x":"@"}],"structuredContent":{"blob":"QA==","uri":"@"},"tools":[{"outputSchema":1}]}}`)
	f.Add(`[{"method":"sampling/createMessage","id":"a","params":{"tools":[{"outputSchema":{},"title":"@","outputSchema":2}]}},{"id":1,"error":"@"}]`)
	m := must.Get(redact.New(redact.Config{}, nil))
	f.Cleanup(func() { _ = m.Close() })
	f.Fuzz(func(t *testing.T, line string) {
		check := func(r reply) {
			if r.data != nil && !json.Valid(r.data) {
				t.Errorf("the client got %s", r.data)
			}
		}
		r := must.Get(newRelay(t.Context(), Guard{Manager: m, Owner: "alice"}, newFake(), false, func(r reply, _ []sink) { check(r) }))
		defer r.close(t.Context())
		r.fromClient([]byte(`{"id":1,"method":"tools/call","params":{"name":"x"}}`), "", check)
		r.fromServer([]byte(strings.ReplaceAll(line, "@", "kai@example.org")), nil)
	})
}
