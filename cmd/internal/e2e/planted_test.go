package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
)

// In these payloads §name is a marker, distinct for each field, and ¶name is
// one in base64.
const (
	meta      = `"_meta":{"x":"§meta"}`
	icons     = `"icons":[{"src":"https://i.example/§icon"}]`
	textBlock = `{"type":"text","text":"§text",` + meta + `}`
	blocks    = textBlock + `,{"type":"image","data":"¶image","mimeType":"image/svg+xml"},{"type":"audio","data":"¶audio","mimeType":"audio/wav"},` +
		`{"type":"resource","resource":{"uri":"file:///§embedded.uri","text":"§embedded.text"}},` +
		`{"type":"resource","resource":{"uri":"file:///b","mimeType":"application/octet-stream","blob":"¶embedded.blob"}},` +
		`{"type":"resource_link","uri":"file:///§link.uri","name":"§link.name","title":"§link.title","description":"§link.description"}`
	tool = `{"name":"all","title":"§tool.title","description":"§tool.description",` + icons + `,"annotations":{"title":"§tool.annotation"},` +
		`"outputSchema":{"type":"object","properties":{"n":{"type":"integer"}}},` +
		`"inputSchema":{"type":"object","properties":{"password":{"type":"string","description":"§schema.description","enum":["§schema.enum"],"default":"§schema.enum"}}}}`
	sampling = `{"systemPrompt":"§sampling.system","maxTokens":9,"stopSequences":["§sampling.stop"],"metadata":{"k":"§sampling.metadata"},` +
		`"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"u","name":"all","input":{"k":"§sampling.input"}}]},` +
		`{"role":"user","content":[{"type":"tool_result","toolUseId":"u","content":[` + textBlock + `],"structuredContent":{"k":"§sampling.structured"}}]}]}`
	form = `{"mode":"form","message":"§elicit.message","requestedSchema":{"type":"object","properties":{"p":` +
		`{"type":"string","title":"§elicit.title","enum":["§elicit.enum"],"default":"§elicit.enum"}}}}`
	task = `"taskId":"t1","status":"working","statusMessage":"§task.status","createdAt":"2026-01-01T00:00:00Z","lastUpdatedAt":"2026-01-01T00:00:00Z","ttl":1`
)

var plantedResults = map[string]string{
	"initialize": `{"protocolVersion":"2025-11-25","instructions":"§instructions","serverInfo":{"name":"§server.name","title":"§server.title","version":"1.2.3.4"},` +
		`"capabilities":{"tools":{},"resources":{},"prompts":{},"completions":{},"logging":{}}}`,
	"tools/list":               `{"tools":[` + tool + `,{"name":"fail","inputSchema":{"type":"object"}},{"name":"throw","inputSchema":{"type":"object"}}]}`,
	"tools/call all":           `{"content":[` + blocks + `],"structuredContent":{"n":1,"r":[{"m":"§structured"}],"§structured.key":1},` + meta + `,"unknown":"§result.unknown"}`,
	"tools/call fail":          `{"content":[{"type":"text","text":"§failed.text"}],"structuredContent":{"m":"§failed.structured"},"isError":true}`,
	"resources/list":           `{"resources":[{"uri":"file:///§resource.uri","name":"§resource.name","title":"§resource.title","description":"§resource.description",` + icons + `}]}`,
	"resources/templates/list": `{"resourceTemplates":[{"uriTemplate":"file:///§template.uri/{x}","name":"§template.name"}]}`,
	"resources/read":           `{"contents":[{"uri":"file:///§read.uri","text":"§read.text"},{"uri":"file:///b","blob":"¶read.blob"}]}`,
	"prompts/list":             `{"prompts":[{"name":"p","title":"§prompt.title","description":"§prompt.description","arguments":[{"name":"a","description":"§prompt.argument"}]}]}`,
	"prompts/get":              `{"description":"§got.description","messages":[{"role":"user","content":` + textBlock + `}]}`,
	"completion/complete":      `{"completion":{"values":["§completion"],"total":1}}`,

	// No official client asks for these of such a server, so a pipe does.
	"tools/call task":  `{"task":{` + task + `}}`,
	"tools/call input": `{"resultType":"input_required","requestState":"s","inputRequests":{"a":{"method":"elicitation/create","params":` + form + `},"b":{"method":"sampling/createMessage","params":` + sampling + `}}}`,
	"tasks/get":        `{` + task + `,"result":{"content":[` + textBlock + `]},"error":{"code":1,"message":"§task.error"}}`,
	"tasks/list":       `{"tasks":[{` + task + `}]}`,
	"tasks/result":     `{"content":[` + blocks + `]}`,
	"new/method":       `{"§new.key":["§new.value"]}`,
}

const plantedError = `{"code":-32042,"message":"§error.message","data":{"k":"§error.data","elicitations":[{"mode":"url","elicitationId":"e","message":"§url.message","url":"https://e.example/sign-in"}]}}`

var plantedNotifications = [][2]string{
	{"notifications/message", `{"level":"info","logger":"§log.logger","data":{"k":["§log.data"]}}`},
	{"notifications/resources/updated", `{"uri":"file:///§updated.uri"}`},
	{"notifications/cancelled", `{"requestId":"none","reason":"§cancelled.reason"}`},
	{"notifications/tasks/status", `{` + task + `}`},
	{"notifications/claude/channel", `{"content":"§channel"}`},
}

const markerDomain = "@planted.example"

var markerSpec = regexp.MustCompile(`[§¶][\w.]+`)

// A planted server puts a marker in every field that carries data. With no
// domain, its markers are nothing to redact.
type planted struct {
	domain string
	mu     sync.Mutex
	asked  map[string]chan struct{}
	serial int
}

func (p *planted) fill(payload string) string {
	return markerSpec.ReplaceAllStringFunc(payload, func(spec string) string {
		marker := spec[len("§"):] + p.domain
		if strings.HasPrefix(spec, "¶") {
			return base64.StdEncoding.EncodeToString([]byte(marker))
		}
		return marker
	})
}

type incoming struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name      string
		Arguments json.RawMessage
		Meta      struct{ ProgressToken json.RawMessage } `json:"_meta"`
	}
}

func (p *planted) handle(raw []byte, send func(string)) {
	var m incoming
	must(0, json.Unmarshal(raw, &m))
	if m.Method == "" {
		p.mu.Lock()
		defer p.mu.Unlock()
		close(p.asked[string(m.ID)])
	}
	if m.Method == "" || m.ID == nil {
		return
	}
	emit := func(members string) { send(p.fill(`{"jsonrpc":"2.0",` + members + `}`)) }
	key := strings.TrimSpace(m.Method + " " + m.Params.Name)
	if m.Method == "prompts/get" {
		key = m.Method
	}
	if key == "tools/call all" {
		p.interrupt(m, emit)
	}
	switch result, ok := plantedResults[key]; {
	case ok:
		emit(`"id":` + string(m.ID) + `,"result":` + result)
	case m.Method == "tools/call":
		emit(`"id":` + string(m.ID) + `,"error":` + plantedError)
	default:
		emit(`"id":` + string(m.ID) + `,"error":{"code":-32601,"message":"no such method"}`)
	}
}

// interrupt sends all that a server can while a call is under way.
func (p *planted) interrupt(m incoming, emit func(string)) {
	fmt.Fprintln(os.Stderr, p.fill("log: §stderr"))
	for _, n := range plantedNotifications {
		emit(`"method":"` + n[0] + `","params":` + n[1])
	}
	if token := m.Params.Meta.ProgressToken; token != nil {
		emit(`"method":"notifications/progress","params":{"progressToken":` + string(token) + `,"progress":1,"message":"§progress"}`)
	}
	for _, request := range [][2]string{{"sampling/createMessage", sampling}, {"elicitation/create", form}} {
		answered := make(chan struct{})
		p.mu.Lock()
		p.serial++
		id := fmt.Sprint(p.serial)
		p.asked[id] = answered
		p.mu.Unlock()
		emit(`"id":` + id + `,"method":"` + request[0] + `","params":` + request[1])
		select {
		case <-answered:
		case <-time.After(20 * time.Second):
		}
	}
}
