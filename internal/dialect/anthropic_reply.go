package dialect

import "github.com/redactkit/redactkit/internal/rawjson"

// In messagesReply, thinking keeps its tokens: it is signed, and must come back as it was sent.
var messagesReply = &Reply{
	restoreBody:   (*restorer).message,
	framing:       serverSentEvents,
	asksForStream: hasStreamFlag,
	newRewriter:   func(s *stream) eventRewriter { return s.messagesEvent },
	failureEvent:  func(f Failure) event { return event{name: "error", data: spellAnthropicError(f, nil)} },
}

// batchResultsReply has one whole message on each line.
var batchResultsReply = &Reply{
	framing:       jsonLines,
	asksForStream: always,
	newRewriter: func(s *stream) eventRewriter {
		return func(line rawjson.Object) rawjson.Object { return editMember(line, s.message, "result.message") }
	},
	failureEvent: func(f Failure) event { return event{data: spellAnthropicError(f, nil)} },
}

func (r *restorer) message(message []byte) []byte {
	message = editAt(message, r.messagesBlock, "content.*")
	return editAt(message, r.text, "stop_sequence")
}

func (r *restorer) messagesBlock(block []byte) []byte {
	switch textAt(block, "type") {
	case "text":
		block = editAt(block, r.citation, "citations.*")
		return editAt(block, r.text, "text")
	case "tool_use":
		return r.wholeCall(block, messagesCallOf(block), "input")
	}
	return block
}

func (r *restorer) citation(citation []byte) []byte {
	return editAt(citation, r.text, "cited_text", "document_title", "title")
}

func messagesCallOf(block []byte) Call {
	return newCall(textAt(block, "id"), textAt(block, "name"), "")
}

func (s *stream) messagesEvent(data rawjson.Object) rawjson.Object {
	key := string(data.Get("index")) + "/"
	switch rawjson.Text(data.Get("type")) {
	case "content_block_start":
		block := data.Get("content_block")
		if textAt(block, "type") == "tool_use" {
			s.announceCall(key, messagesCallOf(block))
		}
		if string(rawjson.Get(block, "input")) != "{}" { // which only stands for the deltas to come
			return editMember(data, s.messagesBlock, "content_block")
		}
	case "content_block_delta":
		switch rawjson.Text(data.Get("delta", "type")) {
		case "text_delta":
			return s.feedAt(data, "delta.text", key, prose)
		case "input_json_delta":
			return s.feedAt(data, "delta.partial_json", key, callArguments)
		case "citations_delta":
			return editMember(data, s.citation, "delta.citation")
		}
	case "content_block_stop":
		s.endCall(key)
	case "message_delta", "message_stop", "error":
		s.flushAll()
		return editMember(data, s.text, "delta.stop_sequence")
	}
	return data
}
