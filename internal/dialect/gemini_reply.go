package dialect

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
)

// geminiReply returns the reply of one of the methods that generate content. If wrapper is
// not "", each response is the value of that key.
func geminiReply(wrapper string, streams bool) *Reply {
	candidatesPath := strings.TrimPrefix(wrapper+".candidates", ".")
	plain := &Reply{restoreBody: func(r *restorer, body []byte) []byte {
		return editAt(body, r.candidate, candidatesPath+".*")
	}}
	if !streams {
		return plain
	}
	asEvents := *plain
	asEvents.framing = serverSentEvents
	asEvents.asksForStream = always
	asEvents.newRewriter = func(s *stream) eventRewriter {
		return (&geminiStream{stream: s, candidatesPath: candidatesPath, partial: map[string]*partialCall{}}).rewriteEvent
	}
	// Google's clients take an error in a stream only as bare JSON.
	asEvents.failureEvent = func(f Failure) event { return event{rest: append(spellGoogleError(f, nil), '\n')} }

	asArray := asEvents
	asArray.framing = jsonArray
	asArray.failureEvent = func(f Failure) event { return event{data: spellGoogleError(f, nil)} }

	return &Reply{forRequest: func(r *http.Request) *Reply {
		if r.URL.Query().Get("alt") == "sse" {
			return &asEvents
		}
		return &asArray
	}}
}

func (r *restorer) candidate(candidate []byte) []byte {
	parts, _ := rawjson.Elements(rawjson.Get(candidate, "content", "parts"))
	candidate = r.grounding(candidate, func(index int) string {
		if index < 0 || index >= len(parts) {
			return ""
		}
		return textAt(parts[index], "text")
	})
	candidate = editAt(candidate, r.text, "content.parts.*.text")
	return editAt(candidate, r.functionCall, "content.parts.*.functionCall")
}

// grounding restores a candidate's citations, given the masked text of each of its parts.
func (r *restorer) grounding(candidate []byte, maskedPart func(index int) string) []byte {
	return editAt(candidate, func(segment []byte) []byte {
		index, _ := strconv.Atoi(string(rawjson.Get(segment, "partIndex"))) // the first is left out
		segment = editAt(segment, r.byteOffset(maskedPart(index)), "startIndex", "endIndex")
		return editAt(segment, r.text, "text")
	}, "groundingMetadata.groundingSupports.*.segment")
}

func (r *restorer) functionCall(call []byte) []byte {
	name := textAt(call, "name")
	return editAt(call, r.arguments(newCall(name, name, "")), "args")
}

// In a geminiStream, each event is a whole response whose parts continue those before.
type geminiStream struct {
	*stream
	candidatesPath string
	// maskedText is the answer so far, which citations count in.
	maskedText strings.Builder
	// partial has, by candidate, the call whose arguments Vertex is sending in pieces.
	partial map[string]*partialCall
}

func (s *geminiStream) rewriteEvent(response rawjson.Object) rawjson.Object {
	if response.Get("error") != nil {
		s.flushAll()
	}
	isEmptied := false
	restored := editMember(response, func(candidates []byte) []byte {
		kept := editElements(candidates, func(candidate []byte) []byte { return s.restoreCandidate(response, candidate) })
		isEmptied = isEmptyList(kept) && !isEmptyList(candidates)
		return kept
	}, s.candidatesPath)
	if isEmptied {
		return nil
	}
	return restored
}

// restoreCandidate removes a text that is all held back, and a candidate that then says
// nothing. Google's clients drop a turn from their history if it has an empty part.
func (s *geminiStream) restoreCandidate(response rawjson.Object, candidate []byte) []byte {
	index := indexOf(candidate)
	isFinished := textAt(candidate, "finishReason") != ""
	parts, _ := rawjson.Elements(rawjson.Get(candidate, "content", "parts"))
	var kept [][]byte
	for i, part := range parts {
		key := laneOfPart(index, part)
		s.flushOtherLanes(index, key)
		if rawjson.Get(part, "text") == nil {
			part = editAt(part, func(call []byte) []byte { return s.restoreCall(index, call) }, "functionCall")
		} else {
			endsLane := i+1 < len(parts) && laneOfPart(index, parts[i+1]) != key || i+1 == len(parts) && isFinished
			part = s.restoreTextPart(response, index, part, endsLane)
		}
		if part != nil {
			kept = append(kept, part)
		}
	}
	if isFinished {
		s.flush(index + "/")
	}
	candidate = s.grounding(candidate, func(int) string { return s.maskedText.String() })
	if len(parts) > 0 && len(kept) == 0 && !isFinished && rawjson.Get(candidate, "groundingMetadata") == nil {
		return nil
	}
	return editAt(candidate, func([]byte) []byte { return rawjson.Array(kept) }, "content.parts")
}

func isThought(part []byte) bool { return string(rawjson.Get(part, "thought")) == "true" }

func laneOfPart(candidateIndex string, part []byte) string {
	switch {
	case rawjson.Get(part, "text") == nil:
		return ""
	case isThought(part):
		return candidateIndex + "/thought"
	}
	return candidateIndex + "/text"
}

// flushOtherLanes keeps a candidate's parts in order: a text ends where a part of another kind begins.
func (s *geminiStream) flushOtherLanes(candidateIndex, key string) {
	for _, other := range []string{candidateIndex + "/thought", candidateIndex + "/text"} {
		if other != key {
			s.flush(other)
		}
	}
}

func (s *geminiStream) restoreTextPart(response rawjson.Object, index string, part []byte, endsLane bool) []byte {
	key := laneOfPart(index, part)
	masked := textAt(part, "text")
	thought := ""
	if isThought(part) {
		thought = `,"thought":true`
	} else if s.maskedText.Len() < s.options.MaxBytes {
		s.maskedText.WriteString(masked)
	}
	feed := s.feed(key, prose, func(held []byte) rawjson.Object {
		const format = `[{"index":%s,"content":{"role":"model","parts":[{"text":%s%s}]}}]`
		return withValueAt(response, s.candidatesPath, fmt.Appendf(nil, format, index, held, thought))
	})
	part = editAt(part, feed, "text")
	if endsLane {
		part = editAt(part, func(text []byte) []byte { return s.flushInto(key, text) }, "text")
	}
	if masked != "" && textAt(part, "text") == "" && rawjson.Get(part, "thoughtSignature") == nil {
		return nil
	}
	return part
}

// A partialCall gathers arguments that come as values at JSON paths, and strings in pieces.
type partialCall struct {
	name string
	args [][]byte // as they came, but for their strings
	// strings has the whole string at each path.
	strings rawjson.Object
	size    int
}

// restoreCall sends a call's partial arguments together in its last part, since it gets all of its values or none.
func (s *geminiStream) restoreCall(candidateIndex string, call []byte) []byte {
	partial := s.partial[candidateIndex]
	willContinue := string(rawjson.Get(call, "willContinue")) == "true"
	if partial == nil && !willContinue && rawjson.Get(call, "partialArgs") == nil {
		return s.functionCall(call)
	}
	if partial == nil {
		partial = &partialCall{name: textAt(call, "name")}
		s.partial[candidateIndex] = partial
	}
	if partial.size += len(call); partial.size > s.options.MaxBytes {
		s.err = errCallTooLarge
	}
	pieces, _ := rawjson.Elements(rawjson.Get(call, "partialArgs"))
	for _, piece := range pieces {
		partial.add(piece)
	}
	if willContinue {
		return withMember(call, "partialArgs", nil)
	}
	delete(s.partial, candidateIndex)
	restored := s.arguments(newCall(partial.name, partial.name, ""))(partial.strings.Bytes())
	return withMember(call, "partialArgs", partial.withValues(restored))
}

func (p *partialCall) add(piece []byte) {
	path := textAt(piece, "jsonPath")
	text := rawjson.Get(piece, "stringValue")
	before := p.strings.Get(path)
	if before == nil {
		p.args = append(p.args, withMember(piece, "willContinue", nil))
	}
	if text != nil {
		p.strings = p.strings.With(path, rawjson.Quote(rawjson.Text(before)+rawjson.Text(text)))
	}
}

// withValues returns the list of arguments, given an object with the value at each string's path.
func (p *partialCall) withValues(values []byte) []byte {
	for i, arg := range p.args {
		value := rawjson.Get(values, textAt(arg, "jsonPath"))
		if value == nil {
			continue
		}
		key := "numberValue"
		switch value[0] {
		case '"':
			key = "stringValue"
		case 't', 'f':
			key = "boolValue"
		}
		p.args[i] = withMember(withMember(arg, "stringValue", nil), key, value)
	}
	return rawjson.Array(p.args)
}
