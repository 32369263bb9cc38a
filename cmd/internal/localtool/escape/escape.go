// Package escape puts values in the place of the tokens in a coding agent's tool call. It works
// out where each token stands, such as in a search pattern inside a shell's quotes inside
// JavaScript, and spells the value so that the tool reads back the original bytes.
//
// [Read] finds the tokens and where each one goes. The caller decides which of them get a
// value, and [Call.Write] returns the new arguments. The package knows no session.
package escape

import (
	"crypto/rand"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
)

// A Kind is a kind of [Destination].
type Kind uint8

const (
	// Local is the user's own machine: a file, a search, a command, or the screen.
	Local Kind = iota
	// Network is a command that plainly talks to another host. The name is its program.
	Network
	// Tool is a tool that is not one of the client's own, or that fetches a URL.
	Tool
	// LLM is text that only goes back to an LLM, which needs no value.
	LLM
)

// A Destination is where a token's value would go.
type Destination struct {
	Kind Kind
	Name string
}

// A Slot is one token in a call.
type Slot struct {
	Token token.Token
	To    Destination
	// IsGlued is set if a letter or a digit touches the token.
	IsGlued bool

	// The caller sets these for a token that gets its value.
	Value              string
	HasValue, IsNumber bool

	// Spellings has the value after each layer of escaping. [Call.Write] sets it.
	Spellings []string

	written string // the token as the LLM spelled it
	spelled string // what takes its place
	// steps escape the value for each syntax around it, innermost first.
	steps []step
	// isJSONString is set if the token is the whole of a JSON string.
	isJSONString bool
}

// A step spells a value for one syntax.
type step func(value string) (string, error)

// An Error says why a call cannot be given its values, and what the LLM can do. It quotes nothing.
type Error string

func (e Error) Error() string { return string(e) }

func (s *Slot) add(next step) { s.steps = append(s.steps, next) }

// A Call is a tool call whose tokens have been found.
type Call struct {
	Slots []*Slot

	args string
	// texts are the strings that hold tokens. Of a call that is not JSON, that is all of it.
	texts  []text
	isJSON bool
	// marker starts each stand-in. A stand-in takes a token's place while the call is
	// parsed, and is one plain word in every syntax.
	marker string
}

// A text is one string of a call, with stand-ins for its tokens.
type text struct {
	start, end int // in the arguments, without quotes
	marked     string
}

// A Span is a range of a text's bytes.
type Span struct{ Start, End int }

// Options describe the call to [Read].
type Options struct {
	// Tool is the name that the LLM calls, with "SERVER." before it if the API names a server.
	Tool   string
	IsJSON bool
	// IsText, if set, reports whether what looks like a token in a text is to stay as it is.
	IsText func(text string, at Span) bool
}

const errCutShort Error = "its arguments are not whole JSON; make the call again, in smaller parts if it is long"

// Read finds the tokens in a call's arguments.
func Read(args string, options Options) (*Call, error) {
	c := &Call{args: args, isJSON: options.IsJSON, marker: "v" + rand.Text()[:12]}
	if !options.IsJSON {
		c.addText(0, len(args), args, options)
		if len(c.texts) > 0 {
			c.readTool(options.Tool, c.texts[0].marked)
		}
		return c, nil
	}
	tape, err := jsontape.Parse(args)
	if err != nil {
		return nil, errCutShort
	}
	for i := range tape.Len() {
		if node := tape.Node(i); node.Kind == jsontape.String {
			c.addText(int(node.Start), int(node.End), tape.Text(i), options)
		}
	}
	if len(c.texts) == 0 {
		return c, nil
	}
	var marked any
	if json.Unmarshal([]byte(c.join(func(i int) string { return c.texts[i].marked })), &marked) != nil {
		return nil, errCutShort
	}
	c.readTool(options.Tool, marked)
	return c, nil
}

func (c *Call) addText(start, end int, decoded string, options Options) {
	var marked strings.Builder
	done := 0
	for at, match := range token.All(decoded) {
		span := Span{at, at + match.Len}
		if options.IsText != nil && options.IsText(decoded, span) {
			continue
		}
		slot := &Slot{Token: match.Token, written: decoded[span.Start:span.End]}
		slot.IsGlued = isAlphanumericAt(decoded, span.Start-1) || isAlphanumericAt(decoded, span.End)
		if match.Encoding != token.Plain {
			slot.add(encoded(match.Encoding))
		}
		marked.WriteString(decoded[done:at] + c.marker + strconv.Itoa(len(c.Slots)) + "v")
		c.Slots = append(c.Slots, slot)
		done = span.End
	}
	if done > 0 {
		c.texts = append(c.texts, text{start: start, end: end, marked: marked.String() + decoded[done:]})
	}
}

func isAlphanumericAt(text string, at int) bool {
	return at >= 0 && at < len(text) && text[at] < utf8.RuneSelf && hasOnly(text[at:at+1], "")
}

// join returns the arguments with other contents for the texts.
func (c *Call) join(contentOf func(i int) string) string {
	var out strings.Builder
	done := 0
	for i, t := range c.texts {
		out.WriteString(c.args[done:t.start])
		if c.isJSON {
			out.WriteString(jsontape.Escape(contentOf(i), 1))
		} else {
			out.WriteString(contentOf(i))
		}
		done = t.end
	}
	return out.String() + c.args[done:]
}

// slotsIn yields the slots whose stand-ins are in a text.
func (c *Call) slotsIn(marked string) iter.Seq2[Span, *Slot] {
	return func(yield func(Span, *Slot) bool) {
		for done := 0; ; {
			skip := strings.Index(marked[done:], c.marker)
			if skip < 0 {
				return
			}
			start := done + skip
			number, _, _ := strings.Cut(marked[start+len(c.marker):], "v")
			index, _ := strconv.Atoi(number) // no one else knows the marker
			done = start + len(c.marker) + len(number) + 1
			if !yield(Span{start, done}, c.Slots[index]) {
				return
			}
		}
	}
}

func (c *Call) hasSlot(marked string) bool { return strings.Contains(marked, c.marker) }

// each adds a step to the slots in a text.
func (c *Call) each(marked string, next step) {
	for _, slot := range c.slotsIn(marked) {
		slot.add(next)
	}
}

// send gives the slots in a text their destination.
func (c *Call) send(marked string, to Destination) {
	for _, slot := range c.slotsIn(marked) {
		slot.To = to
	}
}

// A Change is one string of a call as the tool gets it, with the way back to what the LLM wrote.
type Change struct {
	Text  string
	Edits []Edit
}

// An Edit is a range of a [Change], and what the LLM wrote there.
type Edit struct {
	Span
	Written string
}

// Write returns the arguments with the values in them. An error is an [Error].
func (c *Call) Write() (args string, changes []Change, err error) {
	for _, slot := range c.Slots {
		if err := slot.spell(); err != nil {
			return "", nil, err
		}
	}
	for _, t := range c.texts {
		changes = append(changes, c.fill(t.marked))
	}
	return c.join(func(i int) string { return changes[i].Text }), changes, nil
}

func (s *Slot) spell() error {
	if !s.HasValue {
		s.spelled = s.written
		return nil
	}
	s.spelled = s.Value
	for _, next := range s.steps {
		var err error
		if s.spelled, err = next(s.spelled); err != nil {
			return err
		}
		s.Spellings = append(s.Spellings, s.spelled)
	}
	return nil
}

func (c *Call) fill(marked string) Change {
	var out strings.Builder
	var edits []Edit
	done := 0
	for at, slot := range c.slotsIn(marked) {
		// A number loses the quotes that masking gave it.
		quote := ""
		if slot.HasValue && slot.IsNumber && slot.isJSONString {
			quote = enclosingQuote(marked[done:at.Start], marked[at.End:])
		}
		out.WriteString(marked[done : at.Start-len(quote)])
		if slot.HasValue {
			edits = append(edits, Edit{Span{out.Len(), out.Len() + len(slot.spelled)}, quote + slot.written + quote})
		}
		out.WriteString(slot.spelled)
		done = at.End + len(quote)
	}
	return Change{Text: out.String() + marked[done:], Edits: edits}
}

// enclosingQuote returns the double quote, with its backslashes, that ends one text and starts the other.
func enclosingQuote(before, after string) string {
	quote := after[:len(after)-len(strings.TrimLeft(after, `\`))] + `"`
	if strings.HasPrefix(after, quote) && strings.HasSuffix(before, quote) {
		return quote
	}
	return ""
}
