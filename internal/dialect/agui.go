package dialect

import (
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var agUI = &Dialect{
	Name:        "agui",
	Routes:      []Route{{Path: "/agent/run", Request: aguiRequest, Reply: aguiReply}},
	Credentials: []string{"Authorization"},
	KeyHeader:   "Authorization",
	spellError:  spellPlainError,
}

// aguiRequest is a RunAgentInput. AG-UI's specification lists every field, so an unknown one is refused.
var aguiRequest = closed(shape.Frame(
	shape.All(identifier, "threadId runId parentRunId protocolVersion"),
	shape.All(shape.Replace("{}"), "forwardedProps state"),
	shape.All(shape.Replace("[]"), "tools context resume"),
	members{"messages": aguiMessage, PolicyField: omitted},
))

var aguiUnknown = shape.Refuse("a message or part of a kind that the protocol does not have")

var aguiMessage = switchOn("/role", aguiUnknown,
	shape.All(closed(item(aguiMessageMembers)), "developer system user"),
	members{
		"reasoning": closed(replyItem(aguiMessageMembers)),
		"assistant": closed(replyItem(aguiMessageMembers, members{"toolCalls": aguiCall})),
		"tool": closed(toolItem(
			shape.Exchange{ID: "/toolCallId", Failed: "/error", Result: "content"},
			aguiMessageMembers, members{"toolCallId": identifier, "error": shape.Prose},
		)),
		"activity": closed(item(aguiMessageMembers, members{"activityType": identifier, "content": shape.Document})),
	},
)

var (
	aguiMessageMembers = members{
		"name":           shape.Prose,
		"metadata":       shape.Document,
		"encryptedValue": shape.Word,
		"subagentRunId":  identifier,
		"content":        aguiPart,
	}
	aguiCall = closed(toolItem(shape.Exchange{ID: "/id", Name: "/function/name", Args: "/function/arguments"}, members{
		"function":       closed(shape.Frame(members{"name": identifier, "arguments": shape.Prose})),
		"encryptedValue": shape.Word,
		"metadata":       shape.Document,
	}))
	aguiPart = switchOn("/type", aguiUnknown, shape.All(aguiMedia, "image audio video document"), members{
		"text": closed(item(members{"text": shape.Text, "metadata": shape.Document})),
		"binary": byURL(closed(item(members{
			"url":      shape.Prose,
			"filename": shape.Prose,
			"mimeType": identifier,
			"data":     inlineBinary,
			"id":       storedFile,
		})), inlineBinary, "/url"),
	})
	aguiMedia = closed(item(members{
		"metadata": shape.Document,
		"source": switchOn("/type", aguiUnknown, members{
			"url":  byURL(closed(item(members{"value": shape.Prose, "mimeType": identifier})), inlineBinary, "/value"),
			"data": inlineBinary,
			"file": storedFile,
		}),
	}))
)

// In aguiReply, state, raw and custom events keep their tokens, since a front end may act on them.
var aguiReply = &Reply{
	Accept:        serverSentEvents.contentType,
	framing:       serverSentEvents,
	asksForStream: always,
	newRewriter:   func(s *stream) eventRewriter { return (&aguiStream{stream: s}).rewriteEvent },
	failureEvent: func(f Failure) event {
		const format = `{"type":"RUN_ERROR","code":%q,"message":%s}`
		return event{data: fmt.Appendf(nil, format, f.Type, rawjson.Quote(f.Message))}
	},
}

type aguiStream struct {
	*stream
	// openChunk is the lane of the *_CHUNK events under way. Only the first of
	// them has to carry an id, and they end when any other event begins.
	openChunk string
}

func (s *aguiStream) rewriteEvent(data rawjson.Object) rawjson.Object {
	// An event's type is a family and a stage, as in TEXT_MESSAGE and _CONTENT.
	eventType := rawjson.Text(data.Get("type"))
	family := eventType[:max(strings.LastIndexByte(eventType, '_'), 0)]
	stage := eventType[len(family):]

	id := rawjson.Text(data.Get("messageId"))
	if family == "TOOL_CALL" {
		id = rawjson.Text(data.Get("toolCallId"))
	}
	key := family + "/" + id + "/"
	if stage == "_CHUNK" && id == "" && strings.HasPrefix(s.openChunk, family) {
		key = s.openChunk
	}
	if s.openChunk != "" && key != s.openChunk && eventType != "RAW" {
		s.flush(s.openChunk)
		s.openChunk = ""
	}

	switch {
	case eventType == "TOOL_CALL_RESULT":
		return editMember(data, s.restoreContent, "content")
	case eventType == "MESSAGES_SNAPSHOT":
		data = editMember(data, s.restoreContent, "messages.*.content")
		return editMember(data, s.chatToolCall, "messages.*.toolCalls.*")
	case eventType == "RUN_FINISHED", eventType == "RUN_ERROR":
		s.flushAll()
		return editMember(data, s.document, "result")
	case family == "TOOL_CALL":
		s.announceCall(key, newCall(id, rawjson.Text(data.Get("toolCallName")), ""))
		return s.restoreStage(data, stage, key, callArguments)
	case family == "TEXT_MESSAGE", family == "REASONING_MESSAGE":
		return s.restoreStage(data, stage, key, prose)
	}
	return data
}

func (s *aguiStream) restoreStage(data rawjson.Object, stage, key string, carries content) rawjson.Object {
	switch stage {
	case "_END":
		s.endCall(key)
		return data
	case "_CHUNK":
		s.openChunk = key
	}
	hadText := rawjson.Text(data.Get("delta")) != ""
	data = s.feedAt(data, "delta", key, carries)
	// The protocol forbids an empty delta. A chunk stays, since it may open its message.
	switch {
	case !hadText || rawjson.Text(data.Get("delta")) != "":
		return data
	case stage == "_CHUNK":
		return data.With("delta", nil)
	}
	return nil
}

// restoreContent restores a string, or a list of content parts.
func (s *aguiStream) restoreContent(value []byte) []byte {
	return editAt(s.text(value), s.text, "*.text")
}
