package dialect

import "github.com/redactkit/redactkit/internal/rawjson"

// In Converse's replies, reasoning keeps its tokens: it may be signed, and must come back as it was sent.
var (
	converseReply       = &Reply{restoreBody: (*restorer).converseBody}
	converseStreamReply = &Reply{
		framing:       awsEvents,
		asksForStream: always,
		newRewriter: func(s *stream) eventRewriter {
			return func(data rawjson.Object) rawjson.Object { return s.converseEvent(s.eventName, data, nil) }
		},
		failureEvent: awsException,
	}
)

func awsException(f Failure) event {
	return event{
		rest: awsHeaders("exception", ":exception-type", "validationException"),
		data: encode(object{"message": f.Type + ": " + f.Message}),
	}
}

// citedTextPaths are where a citation has text.
var citedTextPaths = []string{"title", "sourceContent.*.text"}

func (r *restorer) converseBody(body []byte) []byte {
	return editAt(body, func(block []byte) []byte {
		block = editAt(block, r.text, "text", "citationsContent.content.*.text")
		block = editAt(block, r.converseCitation, "citationsContent.citations.*")
		return editAt(block, r.arguments(converseCallOf(block)), "toolUse.input")
	}, "output.message.content.*")
}

func (r *restorer) converseCitation(citation []byte) []byte {
	return editAt(citation, r.text, citedTextPaths...)
}

func converseCallOf(block []byte) Call {
	if textAt(block, "toolUse", "type") == "server_tool_use" {
		return Call{}
	}
	return newCall(textAt(block, "toolUse", "toolUseId"), textAt(block, "toolUse", "name"), "")
}

// converseEvent restores the event with a name. If wrap is not nil, it makes the data of extra events.
func (s *stream) converseEvent(name string, data rawjson.Object, wrap func(rawjson.Object) rawjson.Object) rawjson.Object {
	key := string(data.Get("contentBlockIndex")) + "/"
	feedAt := func(path string, carries content) {
		like := data
		data = editMember(data, s.feed(key, carries, func(held []byte) rawjson.Object {
			if wrap == nil {
				return withValueAt(like, path, held)
			}
			return wrap(withValueAt(like, path, held))
		}), path)
	}
	switch name {
	case "contentBlockStart":
		s.announceCall(key, converseCallOf(data.Get("start")))
	case "contentBlockDelta":
		feedAt("delta.text", prose)
		feedAt("delta.toolUse.input", callArguments)
		return editMember(data, s.converseCitation, "delta.citation")
	case "contentBlockStop":
		s.endCall(key)
	case "messageStop", "": // an exception has no name
		s.flushAll()
	}
	return data
}

// invokeTextPaths are where the vendors that have only text completion put it.
var invokeTextPaths = []string{"generation", "completion", "outputText", "outputs.*.text", "results.*.outputText", "text"}

// The replies of InvokeModel are each vendor's own, and are told apart by their keys.
var (
	invokeReply = &Reply{restoreBody: func(r *restorer, body []byte) []byte {
		body = r.converseBody(r.chatBody(r.message(body)))
		return editAt(body, r.text, invokeTextPaths...)
	}}
	invokeStreamReply = &Reply{
		framing:       awsChunks,
		asksForStream: always,
		newRewriter:   func(s *stream) eventRewriter { return s.invokeEvent },
		failureEvent:  awsException,
	}
)

func (s *stream) invokeEvent(data rawjson.Object) rawjson.Object {
	switch {
	case s.eventName != "chunk":
		s.flushAll()
		return data
	case data.Get("choices") != nil:
		return s.chatChunk(data)
	case data.Get("type") != nil && data.Get("completion") == nil:
		return s.messagesEvent(data)
	}
	for _, name := range []string{"contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop"} {
		if inner, err := rawjson.Parse(data.Get(name)); err == nil { // Amazon's own LLMs send Converse's events
			wrap := func(inner rawjson.Object) rawjson.Object { return data.With(name, inner.Bytes()) }
			return wrap(s.converseEvent(name, inner, wrap))
		}
	}
	for _, path := range invokeTextPaths {
		data = s.feedAt(data, path, path, prose)
	}
	return data
}
