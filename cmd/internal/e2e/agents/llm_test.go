//go:build soak

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

type object = map[string]any

// A turn is what the LLM answers: a tool's call, or with no tool a text.
type turn struct {
	tool string
	args any // an object, or a string for a tool that takes free text
	text string
	// fillsContext reports so many tokens that the client compacts its history.
	fillsContext bool
}

// A step makes a turn, given the text of the latest tool result or prompt.
type step func(last string) turn

// An llm answers a conversation's requests with the steps of a script, in each provider's format.
type llm struct {
	*httptest.Server
	t testing.TB

	mu          sync.Mutex
	steps       []step
	subSteps    []step // for the conversation of a sub-agent
	requests    []string
	calls       []turn
	compactions int
}

// subtask starts the prompt of a sub-agent.
const subtask = "SUBTASK-7"

func newLLM(t testing.TB) *llm {
	l := &llm{t: t}
	l.Server = httptest.NewServer(l)
	t.Cleanup(l.Close)
	return l
}

func (l *llm) script(steps ...step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.steps = steps
}

func (l *llm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	var body object
	if json.Unmarshal(raw, &body) != nil {
		status := http.StatusNotFound
		if r.Header.Get("Upgrade") != "" {
			status = http.StatusUpgradeRequired
		}
		w.WriteHeader(status)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, fmt.Sprintln(r.URL, r.Header)+string(raw))
	if dir := os.Getenv("REDACTKIT_TEST_DUMP"); dir != "" {
		name := fmt.Sprintf("%s-%03d.json", strings.ReplaceAll(l.t.Name(), "/", "-"), len(l.requests))
		must.Do(os.WriteFile(filepath.Join(dir, name), raw, 0o600))
	}
	id := fmt.Sprintf("%04d", len(l.requests))
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "count_tokens"), strings.HasSuffix(path, ":countTokens"):
		writeJSON(w, object{"input_tokens": 100, "totalTokens": 100})
	case strings.HasSuffix(path, "/messages"):
		answerMessages(w, id, body, l.next(list(body["messages"]), len(list(body["tools"])) > 0))
	case strings.HasSuffix(path, "/responses"):
		answerResponses(w, id, body, l.next(list(body["input"]), true))
	default:
		answerGemini(w, strings.Contains(path, "stream"), l.next(list(body["contents"]), body["tools"] != nil))
	}
}

// compactionPrompts are in each client's request for a summary of the history.
var compactionPrompts = []string{"compaction_trigger", "CONTEXT CHECKPOINT", "<state_snapshot>", "summary of the conversation", "anchored summary", "Summarize"}

func (l *llm) next(history []any, hasTools bool) turn {
	last := sinceLastReply(history)
	isIn := func(text string) bool { return strings.Contains(last, text) }
	isOpening := hasTools && !slices.ContainsFunc(history, isReply)
	if !isOpening && slices.ContainsFunc(compactionPrompts, isIn) && !isIn(summary) {
		l.compactions++
		return turn{text: "<summary><state_snapshot>" + summary + "</state_snapshot></summary>"}
	}
	steps := &l.steps
	if isSubagents(history) {
		steps = &l.subSteps
	}
	if !hasTools || len(*steps) == 0 {
		return turn{text: "Done."}
	}
	next := (*steps)[0](last)
	*steps = (*steps)[1:]
	if next.tool != "" {
		l.calls = append(l.calls, next)
	}
	return next
}

const summary = "The settings were read and edited."

func isReply(item any) bool {
	turn, _ := item.(object)
	kind, _ := turn["type"].(string)
	return turn["role"] == "assistant" || turn["role"] == "model" || strings.HasSuffix(kind, "_call")
}

func isSubagents(history []any) bool {
	end := slices.IndexFunc(history, isReply)
	if end < 0 {
		end = len(history)
	}
	return strings.Contains(textOf(history[:end]), subtask)
}

func sinceLastReply(history []any) string {
	start := len(history)
	for start > 0 && !isReply(history[start-1]) {
		start--
	}
	return textOf(history[start:])
}

// textOf joins the strings in a value, and those of any JSON inside them.
func textOf(value any) string {
	var text strings.Builder
	switch value := value.(type) {
	case string:
		var inner object
		if json.Unmarshal([]byte(value), &inner) == nil {
			return textOf(inner)
		}
		return value + "\n"
	case []any:
		for _, element := range value {
			text.WriteString(textOf(element))
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "tools" {
				text.WriteString(textOf(value[key]))
			}
		}
	}
	return text.String()
}

func list(value any) []any {
	elements, _ := value.([]any)
	return elements
}

func (t turn) usedTokens() int {
	if t.fillsContext {
		return 990_000
	}
	return 100
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", must.Get(json.Marshal(event)))
	}
}

func answerMessages(w http.ResponseWriter, id string, request object, t turn) {
	usage := object{"input_tokens": t.usedTokens(), "output_tokens": 10}
	message := object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": request["model"], "content": []any{}, "usage": usage}
	block, stop, whole := object{"type": "text", "text": ""}, "end_turn", t.text
	deltaType, deltaKey := "text_delta", "text"
	if t.tool != "" {
		block, stop, whole = object{"type": "tool_use", "id": "toolu_" + id, "name": t.tool, "input": object{}}, "tool_use", string(must.Get(json.Marshal(t.args)))
		deltaType, deltaKey = "input_json_delta", "partial_json"
	}
	if request["stream"] != true {
		message["content"], message["stop_reason"] = []any{object{"type": "text", "text": t.text}}, "end_turn"
		writeJSON(w, message)
		return
	}
	events := []object{{"type": "message_start", "message": message}, {"type": "content_block_start", "index": 0, "content_block": block}}
	for piece := range slices.Chunk([]rune(whole), 13) {
		events = append(events, object{"type": "content_block_delta", "index": 0, "delta": object{"type": deltaType, deltaKey: string(piece)}})
	}
	writeEvents(w, append(events,
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})...)
}

func answerResponses(w http.ResponseWriter, id string, request object, t turn) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []any{object{"type": "output_text", "text": t.text}}}
	switch input, isText := t.args.(string); {
	case strings.Contains(sinceLastReply(list(request["input"])), "compaction_trigger"):
		item = object{"type": "compaction", "encrypted_content": "gAAAAABopaque" + id}
	case isText:
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": t.tool, "input": input}
	case t.tool != "":
		namespace, name, _ := strings.Cut(t.tool, ".")
		item = object{"type": "function_call", "call_id": "call_" + id, "namespace": namespace, "name": name, "arguments": string(must.Get(json.Marshal(t.args)))}
	}
	usage := object{"input_tokens": t.usedTokens(), "output_tokens": 10, "total_tokens": t.usedTokens() + 10}
	writeEvents(w,
		object{"type": "response.created", "response": object{"id": "resp_" + id}},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}})
}

func answerGemini(w http.ResponseWriter, streams bool, t turn) {
	part := object{"text": t.text}
	if t.tool != "" {
		part = object{"functionCall": object{"name": t.tool, "args": t.args}}
	}
	response := object{
		"candidates":    []any{object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": t.usedTokens(), "candidatesTokenCount": 10, "totalTokenCount": t.usedTokens() + 10},
	}
	if streams {
		writeEvents(w, response)
	} else {
		writeJSON(w, response)
	}
}
