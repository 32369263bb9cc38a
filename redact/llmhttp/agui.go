package llmhttp

import (
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

// State, raw and custom events keep their tokens, since a front end may act on them.
var agui = &protocol{
	whole: func(_ *reply, body []byte) []byte { return body },
	event: (*stream).aguiEvent,
	failure: func(message string) sse.Event {
		return sse.Event{Data: fmt.Appendf(nil, `{"type":"RUN_ERROR","code":%q,"message":%s}`, failedType, rawjson.Quote(message))}
	},
}

func (s *stream) aguiEvent(event rawjson.Object) rawjson.Object {
	kind := rawjson.Text(event.Get("type"))
	cut := max(strings.LastIndexByte(kind, '_'), 0)
	family, stage := kind[:cut], kind[cut:]
	id := rawjson.Text(event.Get("messageId"))
	if family == "TOOL_CALL" {
		id = rawjson.Text(event.Get("toolCallId"))
	}
	key := family + "/" + id + "/"
	if stage == "_CHUNK" && id == "" && strings.HasPrefix(s.open, family) {
		key = s.open
	}
	if s.open != "" && key != s.open && kind != "RAW" { // a chunk ends when anything else begins
		s.flush(s.open)
		s.open = ""
	}
	var tool *envelope.ToolUse
	if family == "TOOL_CALL" {
		s.begin(key, &envelope.ToolUse{ID: id, Name: rawjson.Text(event.Get("toolCallName"))})
		tool = s.tool(key)
	}
	switch {
	case kind == "TOOL_CALL_RESULT":
		return change(event, "content", s.aguiContent)
	case kind == "MESSAGES_SNAPSHOT":
		return change(change(event, "messages.*.content", s.aguiContent), "messages.*.toolCalls.*", s.functionCall)
	case kind == "RUN_FINISHED", kind == "RUN_ERROR":
		s.flush("")
		return change(event, "result", s.document(nil))
	case family != "TEXT_MESSAGE" && family != "REASONING_MESSAGE" && family != "TOOL_CALL":
	case stage == "_END":
		s.flush(key)
	case stage == "_CHUNK":
		s.open = key
		fallthrough
	default:
		return s.feedAt(event, "delta", key, tool)
	}
	return event
}

func (r *reply) aguiContent(content []byte) []byte {
	return at(r.text(nil)(content), r.text(nil), "*.text")
}
