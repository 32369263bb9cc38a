package llmhttp

import (
	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

// Thinking keeps its tokens: it is signed, and must come back as it was sent.
var anthropic = &protocol{
	whole: func(r *reply, body []byte) []byte { return at(body, r.block, "content.*") },
	event: func(s *stream, event rawjson.Object) rawjson.Object {
		key := string(event.Get("index")) + "/"
		switch rawjson.Text(event.Get("type")) + " " + rawjson.Text(event.Get("delta", "type")) {
		case "content_block_start ":
			if block := event.Get("content_block"); str(block, "type") == "tool_use" {
				s.begin(key, blockUse(block))
			}
			return change(event, "content_block", s.block)
		case "content_block_delta text_delta":
			return s.feedAt(event, "delta.text", key, nil)
		case "content_block_delta input_json_delta":
			return s.feedAt(event, "delta.partial_json", key, s.tool(key))
		case "content_block_stop ":
			s.flush(key)
		case "message_delta ", "message_stop ", "error ":
			s.flush("")
		}
		return event
	},
	failure: func(message string) sse.Event {
		event, _ := rawjson.Parse(envelope.ErrorBody(failedType, message))
		return sse.Event{Name: "error", Data: event.With("type", []byte(`"error"`)).Bytes()}
	},
}

func blockUse(block []byte) *envelope.ToolUse {
	return &envelope.ToolUse{ID: str(block, "id"), Name: str(block, "name")}
}

func (r *reply) block(block []byte) []byte {
	switch str(block, "type") {
	case "text":
		return at(block, r.text(nil), "text")
	case "tool_use":
		return at(block, r.document(blockUse(block)), "input")
	}
	return block
}
