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
func (c *Conversation) explainTokens(body []byte, sentenceFor func(token.Style) string) []byte {
	if !token.MayHoldBytes(body) {
		return body
	}
	tape, err := jsontape.Parse(string(body))
	if err != nil {
		return body
	}
	t := &tape
	request := c.Request(t)
	if c.onlyWith != "" && t.Member(request, c.onlyWith) == jsontape.None {
		return body
	}
	first, style, isOpening := c.firstWithToken(t, request)
	if first == jsontape.None {
		return body
	}
	sentence := sentenceFor(style)
	if c.explainsAlready(t, request, first, sentence) {
		return body
	}
	switch system := c.systemPrompt(t, request); {
	case !isOpening:
		return replaceNode(t, first, c.addToTurn(valueOf(t, first), sentence))
	case system != jsontape.None && c.system == "":
		return replaceNode(t, system, c.addToTurn(valueOf(t, system), sentence))
	case system != jsontape.None:
		return replaceNode(t, system, c.addToSystem(valueOf(t, system), sentence))
	case c.system != "":
		member := slices.Concat(rawjson.Quote(c.system), []byte(":"), c.addToSystem(nil, sentence), []byte(","))
		return slices.Insert(body, int(t.Nodes[request].Start)+1, member...)
	}
	opening := c.firstTurn(t, request)
	switch {
	case opening == jsontape.None:
		return body
	case c.hasDefaultPrompt:
		return replaceNode(t, opening, c.addToTurn(valueOf(t, opening), sentence))
	}
	turn := `{"role":"system","content":` + string(rawjson.Quote(sentence)) + "},"
	return replaceNode(t, opening, append([]byte(turn), valueOf(t, opening)...))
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

func replaceNode(t *jsontape.Tape, node int32, value []byte) []byte {
	start, end := shape.Bounds(t, node)
	out := make([]byte, 0, len(t.Src)+len(value))
	return append(append(append(out, t.Src[:start]...), value...), t.Src[end:]...)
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
	if turns == jsontape.None || first < turns || first >= t.Nodes[turns].Next {
		return false
	}
	return strings.Contains(t.Src[t.Nodes[turns].Start:t.Nodes[first].End], tail)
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
