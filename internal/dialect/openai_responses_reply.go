package dialect

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
)

var responsesReply = &Reply{
	restoreBody:   (*restorer).response,
	framing:       serverSentEvents,
	asksForStream: hasStreamFlag,
	newRewriter: func(s *stream) eventRewriter {
		return (&responsesStream{stream: s, maskedTexts: map[string]*strings.Builder{}}).rewriteEvent
	},
	failureEvent: func(f Failure) event {
		data := openAIError(f)
		data["type"] = "error"
		data["error"] = openAIError(f)
		return event{name: "error", data: encode(data)}
	},
}

// storedItemsReply is a conversation, one item, or a list of items or messages.
var storedItemsReply = &Reply{restoreBody: func(r *restorer, body []byte) []byte {
	body = editAt(r.responsesItem(body), r.responsesItem, "data.*")
	return editAt(body, r.echoed, "metadata")
}}

func (r *restorer) response(response []byte) []byte {
	response = editAt(response, r.responsesItem, "output.*")
	return editAt(response, r.echoed, "metadata", "instructions", "user", "safety_identifier", "prompt_cache_key")
}

func (r *restorer) responsesItem(item []byte) []byte {
	switch textAt(item, "type") {
	case "message", "reasoning", "":
		item = editAt(item, r.responsesPart, "content.*", "summary.*")
		return editAt(item, r.text, "content")
	case "function_call", "custom_tool_call":
		return r.wholeCall(item, responsesCallOf(item), "arguments", "input")
	case "function_call_output", "custom_tool_call_output":
		return editAt(item, r.document, "output")
	case "shell_call", "local_shell_call", "apply_patch_call":
		if r.target.RewritesCalls { // a value in a command or a patch needs more than JSON's escaping
			call := newCall(textAt(item, "call_id"), textAt(item, "type"), "")
			return editAt(item, r.arguments(call), "action", "operation")
		}
	}
	return item
}

func (r *restorer) responsesPart(part []byte) []byte {
	part = editAt(part, r.characterOffset(textAt(part, "text")),
		"annotations.*.start_index", "annotations.*.end_index", "annotations.*.index")
	return editAt(part, r.text, "text", "refusal")
}

func responsesCallOf(item []byte) Call {
	call := newCall(textAt(item, "call_id"), textAt(item, "name"), textAt(item, "namespace"))
	call.IsJSON = textAt(item, "type") != "custom_tool_call"
	return call
}

// responsesTexts lists the texts that arrive as response.KIND.delta events,
// each with the key of its whole copy in response.KIND.done.
var responsesTexts = map[string]string{
	"output_text":             "text",
	"refusal":                 "refusal",
	"reasoning":               "text",
	"reasoning_text":          "text",
	"reasoning_summary_text":  "text",
	"function_call_arguments": "arguments",
	"custom_tool_call_input":  "input",
}

const (
	sequenceKey     = "sequence_number"
	resumeParameter = "starting_after"
)

// ResumePoint takes from a request the number of the event after which it resumes a stream.
// The provider then sends the stream from its start. That way a token that the break had cut
// is restored, and the events that we add have the numbers that they had before.
func ResumePoint(r *http.Request) *int64 {
	query, _ := url.ParseQuery(r.URL.RawQuery) // masking has made it well-formed
	number, err := strconv.ParseInt(query.Get(resumeParameter), 10, 64)
	if err != nil {
		return nil
	}
	query.Del(resumeParameter)
	r.URL.RawQuery = query.Encode()
	return &number
}

// A responsesStream keeps the events' sequence numbers consecutive, though it adds events of its own.
type responsesStream struct {
	*stream
	extraEvents int64
	nextNumber  int64
	// maskedTexts has each output text so far, by its lane's key, for the citations that follow it.
	maskedTexts map[string]*strings.Builder
}

func (s *responsesStream) rewriteEvent(data rawjson.Object) rawjson.Object {
	data = s.restoreEvent(data)
	number, err := strconv.ParseInt(string(data.Get(sequenceKey)), 10, 64)
	if err != nil {
		return data
	}
	s.nextNumber = number + s.extraEvents
	return s.numbered(data)
}

func (s *responsesStream) numbered(data rawjson.Object) rawjson.Object {
	number := s.nextNumber
	s.nextNumber++
	if skipped := s.options.SkipThrough; skipped != nil && number <= *skipped {
		return nil
	}
	return data.With(sequenceKey, strconv.AppendInt(nil, number, 10))
}

// extraDelta makes the extra events that are copies of a delta event.
func (s *responsesStream) extraDelta(like rawjson.Object) deltaMaker {
	return func(text []byte) rawjson.Object {
		data := like.With("delta", text)
		if data.Get(sequenceKey) == nil {
			return data
		}
		s.extraEvents++
		return s.numbered(data)
	}
}

func (s *responsesStream) restoreEvent(data rawjson.Object) rawjson.Object {
	kind, stage, _ := strings.Cut(strings.TrimPrefix(rawjson.Text(data.Get("type")), "response."), ".")
	itemKey := string(data.Get("output_index")) + "/"
	wholeKey := responsesTexts[kind]
	switch {
	case wholeKey == "arguments", wholeKey == "input":
		if stage == "delta" {
			return editMember(data, s.feed(itemKey, callArguments, s.extraDelta(data)), "delta")
		}
		s.flush(itemKey)
		return editMember(data, s.arguments(s.calls[itemKey]), wholeKey)
	case wholeKey != "":
		laneKey := fmt.Sprintf("%s%s/%s/%s/", itemKey, kind, data.Get("content_index"), data.Get("summary_index"))
		return s.restoreTextEvent(data, laneKey, wholeKey, stage)
	case kind == "output_item" && stage == "added":
		s.announceCall(itemKey, responsesCallOf(data.Get("item")))
	case kind == "output_item":
		s.endCall(itemKey)
		clear(s.maskedTexts)
		return editMember(data, s.responsesItem, "item")
	case data.Get("part") != nil && stage == "done":
		return editMember(data, s.responsesPart, "part")
	case kind == "completed", kind == "incomplete", kind == "failed", kind == "error":
		s.flushAll()
	}
	return editMember(data, s.response, "response")
}

func (s *responsesStream) restoreTextEvent(data rawjson.Object, laneKey, wholeKey, stage string) rawjson.Object {
	masked := s.maskedTexts[laneKey]
	if masked == nil {
		masked = &strings.Builder{}
		s.maskedTexts[laneKey] = masked
	}
	switch stage {
	case "delta":
		if masked.Len() < s.options.MaxBytes {
			masked.WriteString(rawjson.Text(data.Get("delta")))
		}
		return editMember(data, s.feed(laneKey, prose, s.extraDelta(data)), "delta")
	case "done":
		s.flush(laneKey)
		return editMember(data, s.text, wholeKey)
	}
	return editMember(data, s.characterOffset(masked.String()),
		"annotation.start_index", "annotation.end_index", "annotation.index")
}
