package shape

import (
	"context"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A History has the turns of a request go up as they did before. A provider's prompt
// cache needs that, and so does reasoning whose signature covers the turns before it.
type History struct {
	*Conversation
	// Audience names who receives the request. What one has been sent is new to another.
	Audience string
	// DropAllReasoning is for a request whose reasoning the provider has rejected.
	DropAllReasoning bool
	// MaskedTurns may be set by masking, to where each turn stands in the masked request.
	MaskedTurns []Range
	// Confirm is set by masking. Call it once the provider has taken the request, to record what was sent.
	Confirm func(context.Context) error
}

// A Conversation says where a request repeats what earlier ones held.
type Conversation struct {
	// Wrapper, if not "", is the key of the object that has the members below.
	Wrapper string
	// Head has the keys of what the LLM reads before the turns, such as the system prompt.
	Head []string
	// Turns is the key of the list of turns.
	Turns string
	// Volatile, if set, returns in order the ranges of a turn, or of an element of the head,
	// that a client may change from one request to the next. They must have room for no data.
	Volatile func(t *jsontape.Tape, part int32) []Range
	// DropReasoning, if set, returns a turn without the reasoning that is bound to what came before it.
	DropReasoning func(turn []byte) []byte
}

// Request returns the object that has the head and the turns, or [jsontape.None].
func (c *Conversation) Request(t *jsontape.Tape) int32 {
	if c.Wrapper == "" {
		return 0
	}
	return t.Member(0, c.Wrapper)
}

// A Range is part of a text's bytes.
type Range struct{ Start, End int32 }

// Bounds returns a value's range, with its quotes if it is a string.
func Bounds(t *jsontape.Tape, node int32) (start, end int32) {
	n := t.Node(node)
	if n.Kind == jsontape.String {
		return n.Start - 1, n.End + 1
	}
	return n.Start, n.End
}
