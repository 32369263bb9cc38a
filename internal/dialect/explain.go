package dialect

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/internal/token"
)

// explainTokens adds the sentence where it will stay as the conversation grows, so that a
// provider's cache and its signed reasoning hold. That is the system prompt if the first
// request had a token, and otherwise the first turn that has one.
//
// The turns' ranges, if they are known, spare it from parsing those after that one.
func (c *Conversation) explainTokens(body []byte, turns []shape.Range, sentenceFor func(token.Style) string) []byte {
	if !token.MayHoldBytes(body) {
		return body
	}
	unread := turnsAfterFirstToken(body, turns)
	tape, err := jsontape.Parse(string(body[:unread.Start]) + string(body[unread.End:]))
	if err != nil {
		return body
	}
	at, value := c.placeSentence(&tape, sentenceFor)
	if at.Start >= unread.Start {
		at.Start += unread.End - unread.Start
		at.End += unread.End - unread.Start
	}
	return slices.Replace(body, int(at.Start), int(at.End), value...)
}

// turnsAfterFirstToken returns the range of the turns after the first in which the client
// has a token. If it has none, those are all but the first turn.
func turnsAfterFirstToken(body []byte, turns []shape.Range) shape.Range {
	if len(turns) == 0 {
		return shape.Range{}
	}
	first := slices.IndexFunc(turns, func(turn shape.Range) bool {
		text := string(body[turn.Start:turn.End])
		for range token.Exact(text) {
			tape, err := jsontape.Parse(text)
			return err != nil || !isReply(&tape, 0)
		}
		return false
	})
	return shape.Range{Start: turns[max(first, 0)].End, End: turns[len(turns)-1].End}
}

// placeSentence returns the range of a request to replace, and its new text. Both are empty if nothing is to be added.
func (c *Conversation) placeSentence(t *jsontape.Tape, sentenceFor func(token.Style) string) (shape.Range, []byte) {
	request := c.Request(t)
	if c.onlyWith != "" && t.Member(request, c.onlyWith) == jsontape.None {
		return shape.Range{}, nil
	}
	first, style, isOpening := c.firstWithToken(t, request)
	if first == jsontape.None {
		return shape.Range{}, nil
	}
	sentence := sentenceFor(style)
	if c.explainsAlready(t, request, first, sentence) {
		return shape.Range{}, nil
	}
	switch system := c.systemPrompt(t, request); {
	case !isOpening:
		return rangeOf(t, first), c.addToTurn(valueOf(t, first), sentence)
	case system != jsontape.None && c.system == "":
		return rangeOf(t, system), c.addToTurn(valueOf(t, system), sentence)
	case system != jsontape.None:
		return rangeOf(t, system), c.addToSystem(valueOf(t, system), sentence)
	case c.system != "":
		inside := t.Node(request).Start + 1
		member := slices.Concat(rawjson.Quote(c.system), []byte(":"), c.addToSystem(nil, sentence), []byte(","))
		return shape.Range{Start: inside, End: inside}, member
	}
	opening := c.firstTurn(t, request)
	switch {
	case opening == jsontape.None:
		return shape.Range{}, nil
	case c.hasDefaultPrompt:
		return rangeOf(t, opening), c.addToTurn(valueOf(t, opening), sentence)
	}
	turn := `{"role":"system","content":` + string(rawjson.Quote(sentence)) + "},"
	return rangeOf(t, opening), append([]byte(turn), valueOf(t, opening)...)
}

func (c *Conversation) firstTurn(t *jsontape.Tape, request int32) int32 {
	if turns := t.Member(request, c.Turns); t.Is(turns, jsontape.Array) {
		return t.Element(turns, 0)
	}
	return jsontape.None
}

// systemPrompt returns None if the request has none.
func (c *Conversation) systemPrompt(t *jsontape.Tape, request int32) int32 {
	if c.system != "" {
		return max(t.Member(request, c.system), t.Member(request, snakeCase(c.system)))
	}
	first := c.firstTurn(t, request)
	if role := t.MemberText(first, "role"); role == "system" || role == "developer" {
		return first
	}
	return jsontape.None
}

func rangeOf(t *jsontape.Tape, node int32) shape.Range {
	start, end := shape.Bounds(t, node)
	return shape.Range{Start: start, End: end}
}

// firstWithToken finds the first part of a request that the client wrote and that holds a
// token. It is in the opening if no reply comes before it.
func (c *Conversation) firstWithToken(t *jsontape.Tape, request int32) (node int32, _ token.Style, isOpening bool) {
	var parts []int32
	for _, key := range c.Head {
		parts = append(parts, t.Member(request, key))
	}
	if turns := t.Member(request, c.Turns); t.Is(turns, jsontape.Array) {
		parts = slices.AppendSeq(parts, t.Children(turns))
	} else {
		parts = append(parts, turns)
	}
	isOpening = true
	for _, part := range parts {
		switch {
		case part == jsontape.None:
		case isReply(t, part):
			isOpening = false
		default:
			for _, m := range token.Exact(t.Raw(part)) {
				return part, m.Style, isOpening
			}
		}
	}
	return jsontape.None, 0, false
}

// explainsAlready reports whether the client has put the sentence before the first token.
func (c *Conversation) explainsAlready(t *jsontape.Tape, request, first int32, sentence string) bool {
	// The start of the sentence has angle brackets, which the client may have escaped.
	tail := sentence[len(sentence)/2:]
	if system := c.systemPrompt(t, request); system != jsontape.None && strings.Contains(t.Raw(system), tail) {
		return true
	}
	turns := t.Member(request, c.Turns)
	if turns == jsontape.None || first < turns || first >= t.Node(turns).Next {
		return false
	}
	return strings.Contains(t.Src[t.Node(turns).Start:t.Node(first).End], tail)
}

func valueOf(t *jsontape.Tape, node int32) []byte {
	start, end := shape.Bounds(t, node)
	return []byte(t.Src[start:end])
}

// isReply reports whether the LLM wrote a turn. Of Responses' items that have no role, all
// but the tools' outputs are the LLM's.
func isReply(t *jsontape.Tape, turn int32) bool {
	role := t.MemberText(turn, "role")
	kind := t.MemberText(turn, "type")
	return role == "assistant" || role == "model" || role == "" && kind != "" && !strings.HasSuffix(kind, "call_output")
}
