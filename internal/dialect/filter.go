package dialect

import (
	"io"
	"strings"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/token"
)

// A deltaFilter restores one text that arrives in pieces.
type deltaFilter interface {
	// add returns as much more of the restored text as is certain.
	add(delta string) (string, error)
	// finish returns the rest.
	finish() (string, error)
}

// A textFilter restores text that a person reads.
type textFilter struct {
	writer   io.WriteCloser
	restored strings.Builder // what the writer has released and no event has carried yet
}

func newTextFilter(r *restorer) *textFilter {
	f := &textFilter{}
	f.writer = r.target.Session.RestoreWriter(r.ctx, &f.restored, r.person)
	return f
}

func (f *textFilter) add(delta string) (string, error) {
	_, err := io.WriteString(f.writer, delta)
	return f.take(), err
}

func (f *textFilter) finish() (string, error) {
	err := f.writer.Close()
	return f.take(), err
}

func (f *textFilter) take() string {
	text := f.restored.String()
	f.restored.Reset()
	return text
}

var errCallTooLarge = safeerr.New("a tool call's arguments are too large")

// A callFilter restores a call's arguments. A call gets all of its values or none, so
// everything from the first token on waits for the end of the arguments.
type callFilter struct {
	*restorer
	call     Call
	maxBytes int

	args     strings.Builder
	released int // how many bytes of args have gone out unchanged
	hasToken bool
	nesting  jsonNesting
}

func (f *callFilter) add(delta string) (string, error) {
	f.args.WriteString(delta)
	switch {
	case f.args.Len() > f.maxBytes:
		return "", errCallTooLarge
	case f.call.IsJSON && f.nesting.closes(delta):
		// Some clients add each delta to the latest call, so this one must end before the next begins.
		return f.finish()
	case f.hasToken || f.target.RewritesCalls:
		return "", nil
	}
	waiting := f.args.String()[f.released:]
	var start int
	start, f.hasToken = token.FirstStart(waiting)
	// The quote before a token goes if the value is a number.
	certain := strings.TrimRight(waiting[:start], `"\`)
	f.released += len(certain)
	return certain, nil
}

func (f *callFilter) finish() (string, error) {
	args := f.args.String()
	rest, ok := strings.CutPrefix(f.argumentsFor(f.call.with(args)), args[:f.released])
	if !ok {
		rest = args[f.released:]
	}
	*f = callFilter{restorer: f.restorer, call: f.call, maxBytes: f.maxBytes}
	return rest, f.err
}

// jsonNesting follows JSON that arrives in pieces, far enough to tell where it ends.
type jsonNesting struct {
	depth             int
	inString, escaped bool
}

// closes reports whether the outermost object or array ends in a piece.
func (n *jsonNesting) closes(piece string) (closed bool) {
	for _, c := range []byte(piece) {
		switch {
		case n.escaped:
			n.escaped = false
		case n.inString:
			n.escaped = c == '\\'
			n.inString = c != '"'
		case c == '"':
			n.inString = true
		case c == '{' || c == '[':
			n.depth++
			closed = false
		case c == '}' || c == ']':
			n.depth--
			closed = n.depth == 0
		}
	}
	return closed
}
