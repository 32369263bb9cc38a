package llmhttp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

var chat = &protocol{
	whole: func(r *reply, body []byte) []byte {
		return at(body, func(message []byte) []byte {
			message = at(at(message, r.text(nil), "content", "refusal", "audio.transcript"), r.functionCall, "tool_calls.*")
			return at(message, r.text(legacyUse(message)), "function_call.arguments")
		}, "choices.*.message")
	},
	event: func(s *stream, chunk rawjson.Object) rawjson.Object {
		return change(chunk, "choices.*", func(choice []byte) []byte { return s.chatChoice(chunk, choice) })
	},
	failure: func(message string) sse.Event { return sse.Event{Data: envelope.ErrorBody(failedType, message)} },
}

// legacyUse is for a function_call, which has no id.
func legacyUse(message []byte) *envelope.ToolUse {
	name := str(message, "function_call", "name")
	return &envelope.ToolUse{ID: name, Name: name}
}

// nest returns {"a":{"b":value}} for the path a.b.
func nest(path string, value []byte) []byte {
	return fmt.Appendf(nil, `{"%s":%s%s`, strings.ReplaceAll(path, ".", `":{"`), value, strings.Repeat("}", strings.Count(path, ".")+1))
}

func (s *stream) chatChoice(chunk rawjson.Object, choice []byte) []byte {
	index := cmp.Or(string(rawjson.Get(choice, "index")), "0")
	finished := str(choice, "finish_reason") != ""
	feed := func(object []byte, path, key string, tool *envelope.ToolUse, delta func([]byte) []byte) []byte {
		return at(object, func(value []byte) []byte {
			value = s.feed(key, tool, func(text []byte) rawjson.Object {
				return chunk.With("usage", nil).With("choices", fmt.Appendf(nil, `[{"index":%s,"delta":%s,"finish_reason":null}]`, index, delta(nest(path, text))))
			})(value)
			if finished { // what is held back follows this delta, and so cannot go in an event before it
				return s.finish(key, value)
			}
			return value
		}, path)
	}
	asItIs := func(delta []byte) []byte { return delta }
	choice = at(choice, func(delta []byte) []byte {
		for _, path := range []string{"content", "refusal", "audio.transcript"} {
			delta = feed(delta, path, index+"/"+path, nil, asItIs)
		}
		legacy := index + "/function"
		s.begin(legacy, legacyUse(delta))
		delta = feed(delta, "function_call.arguments", legacy, s.tool(legacy), asItIs)
		return at(delta, func(call []byte) []byte {
			place := cmp.Or(string(rawjson.Get(call, "index")), "0")
			key := index + "/call/" + place + "/"
			if use, old := functionUse(call), s.tool(key); use.Name != "" && (old.Name == "" || use.ID != "" && use.ID != old.ID) { // some servers give every call one index
				s.flush(key)
				s.begin(key, use)
			}
			for _, path := range []string{"function.arguments", "custom.input"} {
				call = feed(call, path, key, s.tool(key), func(part []byte) []byte {
					return fmt.Appendf(nil, `{"tool_calls":[{"index":%s,%s]}`, place, part[1:])
				})
			}
			return call
		}, "tool_calls.*")
	}, "delta")
	if finished {
		s.flush(index + "/")
	}
	return choice
}

var responses = &protocol{
	whole: func(r *reply, body []byte) []byte { return at(body, r.responsesItem, "output.*") },
	event: (*stream).responsesEvent,
	failure: func(message string) sse.Event {
		event, _ := rawjson.Parse(envelope.ErrorBody(failedType, message))
		return sse.Event{Name: "error", Data: event.With("type", []byte(`"error"`)).With("code", rawjson.Quote(failedType)).With("message", rawjson.Quote(message)).Bytes()}
	},
}

func responsesUse(item []byte) *envelope.ToolUse {
	use := &envelope.ToolUse{ID: str(item, "call_id"), Name: str(item, "name")}
	if space := strings.Trim(strings.TrimPrefix(str(item, "namespace"), "mcp__"), "_"); space != "" {
		use.Name = "mcp__" + space + "__" + use.Name
	}
	return use
}

func (r *reply) responsesItem(item []byte) []byte {
	switch str(item, "type") {
	case "message", "reasoning":
		return at(item, r.text(nil), "content.*.text", "content.*.refusal", "summary.*.text")
	case "function_call", "custom_tool_call":
		return at(item, r.text(responsesUse(item)), "arguments", "input")
	}
	return item
}

// wholeIn gives, for each text that comes in deltas, the key of its full copy in the closing event.
var wholeIn = map[string]string{
	"output_text": "text", "refusal": "refusal", "reasoning_text": "text", "reasoning_summary_text": "text",
	"function_call_arguments": "arguments", "custom_tool_call_input": "input",
}

func (s *stream) responsesEvent(event rawjson.Object) rawjson.Object {
	kind, stage, _ := strings.Cut(strings.TrimPrefix(rawjson.Text(event.Get("type")), "response."), ".")
	item := string(event.Get("output_index")) + "/"
	key, whole := fmt.Sprintf("%s%s/%s/%s/", item, kind, event.Get("content_index"), event.Get("summary_index")), wholeIn[kind]
	var tool *envelope.ToolUse
	if whole == "arguments" || whole == "input" {
		tool = s.tool(item)
	}
	switch {
	case whole != "" && stage == "delta":
		return s.feedAt(event, "delta", key, tool)
	case whole != "":
		s.flush(key)
		return change(event, whole, s.text(tool))
	case kind == "output_item" && stage == "added":
		s.begin(item, responsesUse(event.Get("item")))
	case kind == "output_item":
		s.flush(item)
		delete(s.tools, item)
		return change(event, "item", s.responsesItem)
	case event.Get("part") != nil && stage == "done":
		return change(change(event, "part.text", s.text(nil)), "part.refusal", s.text(nil))
	case kind == "completed", kind == "incomplete", kind == "failed":
		s.flush("")
		return change(event, "response.output.*", s.responsesItem)
	}
	return event
}
