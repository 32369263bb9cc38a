package dialect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
)

// chatReply also serves the older Completions, whose choices have only a text. Signed
// reasoning keeps its tokens, since it must come back as it was sent.
var chatReply = &Reply{
	restoreBody:   (*restorer).chatBody,
	framing:       serverSentEvents,
	asksForStream: hasStreamFlag,
	newRewriter:   func(s *stream) eventRewriter { return s.chatChunk },
	failureEvent:  func(f Failure) event { return event{data: spellOpenAIError(f, nil)} },
}

// Where a message or a delta has text, and where a tool call has its arguments.
var (
	chatTextPaths = []string{"reasoning_content", "reasoning", "content", "refusal", "audio.transcript"}
	chatListPaths = []string{"content.*.thinking.*.text", "content.*.text"}
	chatArgsPaths = []string{"function.arguments", "custom.input"}
)

func (r *restorer) chatBody(body []byte) []byte {
	body = editAt(body, r.chatMessage, "choices.*.message")
	body = editAt(body, r.text, "choices.*.text")
	return editAt(body, r.echoed, "metadata")
}

func (r *restorer) chatMessage(message []byte) []byte {
	message = editAt(message, r.characterOffset(textAt(message, "content")),
		"annotations.*.url_citation.start_index", "annotations.*.url_citation.end_index")
	message = editAt(message, r.text, chatTextPaths...)
	message = editAt(message, r.text, chatListPaths...)
	message = editAt(message, r.chatToolCall, "tool_calls.*")
	return editAt(message, r.arguments(legacyCallOf(message)), "function_call.arguments")
}

func (r *restorer) chatToolCall(call []byte) []byte {
	return r.wholeCall(call, chatCallOf(call), chatArgsPaths...)
}

func chatCallOf(value []byte) Call {
	customName := textAt(value, "custom", "name")
	call := newCall(textAt(value, "id"), cmp.Or(textAt(value, "function", "name"), customName), "")
	call.IsJSON = customName == ""
	return call
}

// legacyCallOf reads a message's function_call, which has no id but its name.
func legacyCallOf(message []byte) Call {
	name := textAt(message, "function_call", "name")
	return newCall(name, name, "")
}

func (s *stream) chatChunk(chunk rawjson.Object) rawjson.Object {
	if chunk.Get("error") != nil {
		s.flushAll()
	}
	return editMember(chunk, func(choice []byte) []byte {
		c := chatChoice{
			stream:   s,
			chunk:    chunk,
			index:    indexOf(choice),
			finished: textAt(choice, "finish_reason") != "",
		}
		choice = editAt(choice, c.restoreDelta, "delta")
		choice = editAt(choice, c.feed(c.index+"/text", prose, textMember("text")), "text")
		if c.finished {
			s.flush(c.index + "/")
		}
		return choice
	}, "choices.*")
}

// indexOf returns the index of a choice or a call. Some servers leave out the first.
func indexOf(value []byte) string { return cmp.Or(string(rawjson.Get(value, "index")), "0") }

// A chatChoice is one choice of one chunk of a stream.
type chatChoice struct {
	stream   *stream
	chunk    rawjson.Object
	index    string
	finished bool
}

func (c *chatChoice) restoreDelta(delta []byte) []byte {
	for _, path := range chatTextPaths {
		delta = editAt(delta, c.feed(c.index+"/"+path, prose, textMember("delta."+path)), path)
	}
	for _, path := range chatListPaths {
		delta = editAt(delta, c.feed(c.index+"/"+path, prose, partMember(path)), path)
	}
	const legacyPath = "function_call.arguments"
	key := c.index + "/function"
	c.stream.announceCall(key, legacyCallOf(delta))
	delta = editAt(delta, c.feed(key, callArguments, textMember("delta."+legacyPath)), legacyPath)

	return editAt(delta, func(calls []byte) []byte {
		restored := editElements(calls, c.restoreCallDelta)
		if isEmptyList(restored) && !isEmptyList(calls) {
			return nil
		}
		return restored
	}, "tool_calls")
}

// restoreCallDelta removes a delta whose arguments are all held back. Some clients
// take one with empty arguments for the start of another call.
func (c *chatChoice) restoreCallDelta(delta []byte) []byte {
	s := c.stream
	callIndex := indexOf(delta)
	key := c.index + "/call/" + callIndex + "/"
	call := chatCallOf(delta)
	if beginsAnotherCall(call, s.calls[key]) {
		s.endCall(key)
		s.announceCall(key, call)
	}
	for _, path := range chatArgsPaths {
		keys := strings.Split(path, ".")
		if rawjson.Get(delta, keys...) == nil {
			continue
		}
		hadText := textAt(delta, keys...) != ""
		delta = editAt(delta, c.feed(key, callArguments, func(text []byte) string {
			return fmt.Sprintf(`"delta":{"tool_calls":[{"index":%s,%s}]}`, callIndex, textMember(path)(text))
		}), path)
		carriesMore := call.Tool != "" || rawjson.Get(delta, "extra_content") != nil
		if hadText && textAt(delta, keys...) == "" && !carriesMore {
			return nil
		}
	}
	return delta
}

// beginsAnotherCall compares ids, because some servers give every call the same index.
func beginsAnotherCall(next, current Call) bool {
	if next.Tool == "" {
		return false
	}
	return current.Tool == "" || next.ID != "" && next.ID != current.ID
}

// A memberMaker returns the member of an extra choice that carries a text.
type memberMaker func(text []byte) string

// textMember makes "a":{"b":text} for the path a.b.
func textMember(path string) memberMaker {
	return func(text []byte) string {
		key, rest, isNested := strings.Cut(path, ".")
		if isNested {
			return fmt.Sprintf("%q:{%s}", key, textMember(rest)(text))
		}
		return fmt.Sprintf("%q:%s", key, text)
	}
}

// partMember makes a delta whose content is a list of parts.
func partMember(path string) memberMaker {
	return func(text []byte) string {
		part := textBlock(rawjson.Text(text))
		if strings.Contains(path, "thinking") {
			part = `{"type":"thinking","thinking":[` + part + "]}"
		}
		return `"delta":{"content":[` + part + "]}"
	}
}

func (c *chatChoice) feed(key string, carries content, member memberMaker) edit {
	newDelta := func(held []byte) rawjson.Object {
		choices := fmt.Appendf(nil, `[{"index":%s,%s,"finish_reason":null}]`, c.index, member(held))
		return c.chunk.With("usage", nil).With("choices", choices)
	}
	return func(text []byte) []byte {
		text = c.stream.feed(key, carries, newDelta)(text)
		if c.finished {
			// What is held back follows this delta, so it cannot go in an event ahead of it.
			return c.stream.flushInto(key, text)
		}
		return text
	}
}
