package find

import (
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// toolCalls pairs the results in a request with the calls before them.
type toolCalls struct {
	// byID has the latest call with each id, or nil if its arguments cannot be read.
	byID map[string]*rules.Call
	// open has the calls of the latest reply that no result has answered, where calls need have no ids.
	open []openCall
	// answered is the call of the latest result, or nil. isPaired is false if it was not found.
	answered *rules.Call
	isPaired bool
	// isAnswering is set from a result until the next reply.
	isAnswering bool
}

type openCall struct {
	id, name string
	call     *rules.Call
}

// beginReply forgets the open calls, unless the reply before this one is still unanswered:
// Gemini's clients keep each chunk of a stream as a turn of its own.
func (c *toolCalls) beginReply() {
	if c.isAnswering {
		c.open = nil
	}
	c.isAnswering = false
}

// noteExchange notes a call, or finds the call of a result. It returns the id under which
// values were restored into that call, which is the tool's name where calls need have no ids.
func (c *toolCalls) noteExchange(l *layer, object int32, x *shape.Exchange) string {
	id := l.scalarAt(object, x.ID)
	name := l.scalarAt(object, x.Name)
	switch {
	case x.InOrder && x.Name != "":
		c.open = append(c.open, openCall{id: id, name: name, call: readCall(l, object, x)})
		return name
	case x.InOrder:
		return c.answerInOrder(id, l.scalarAt(object, x.Answers))
	case x.Name != "":
		if c.byID == nil {
			c.byID = map[string]*rules.Call{}
		}
		c.byID[id] = readCall(l, object, x)
	}
	c.answered, c.isPaired = c.byID[id]
	if id == "" {
		c.answered = nil
	}
	return id
}

func (c *toolCalls) answerInOrder(id, name string) string {
	c.isAnswering = true
	i := slices.IndexFunc(c.open, func(call openCall) bool { return id != "" && call.id == id })
	if i < 0 {
		i = slices.IndexFunc(c.open, func(call openCall) bool { return name == "" || call.name == name })
	}
	c.answered = nil
	c.isPaired = i >= 0
	if !c.isPaired {
		return name
	}
	found := c.open[i]
	c.answered = found.call
	c.open = slices.Delete(c.open, i, i+1)
	return found.name
}

// readCall returns nil if the call's arguments cannot be read, so that every field rule applies.
func readCall(l *layer, object int32, x *shape.Exchange) *rules.Call {
	tool := l.scalarAt(object, x.Name)
	server := l.scalarAt(object, x.Server)
	if x.ToolName != nil {
		server, tool = x.ToolName(tool, server)
	}
	call := &rules.Call{Name: tool, Tool: tool}
	if server != "" {
		call.Name = server + "." + tool
	}
	args := l.scalarAt(object, x.Args)
	if n := l.Pointer(object, x.Args); x.Args != "" && l.Is(n, jsontape.Object) {
		args = l.Raw(n)
	}
	if call.AddArgs(args) != nil {
		return nil
	}
	return call
}

// readToolResult applies the field rules of the call that a result answers. If
// that is not known they all apply, and none can say that the result must have fields.
func (p *Pass) readToolResult(l *layer, object, value int32, x *shape.Exchange, layout *shape.Layout) {
	if p.LacksTurns && !p.request.isPaired {
		p.fail(ErrNeedsEarlierTurns)
		return
	}
	p.Call = p.request.answered
	p.Failed = x.Failed != "" && !slices.Contains([]string{"", "false"}, shape.TextAt(&l.Tape, object, x.Failed))
	if p.Call == nil {
		p.Call = &rules.Call{}
		p.Failed = true
	}
	p.documents = nil
	p.sawPayload = false
	p.sawHeader = false

	p.readFrame(l, value, layout)
	if p.err == nil && !p.isRemainder {
		switch err := p.applyFieldRules(); {
		case !errors.Is(err, fault.ErrWithheld):
			p.fail(err)
		case x.ReadsAsError == nil || !x.ReadsAsError(l.dataText(value)):
			// Refusing the request would end the conversation, since its history keeps the result.
			l.replace(value, noticeFor(layout, err.Error()))
		}
	}
	p.Call = nil
	p.documents = nil
}

// dataText returns the strings under a node that are not a protocol's words, one on each line.
func (l *layer) dataText(root int32) string {
	var texts []string
	for node := root; node < l.Node(root).Next; node++ {
		if l.leaves[node] != leafSkipped && l.Is(node, jsontape.String) {
			texts = append(texts, l.Text(node))
		}
	}
	return strings.Join(texts, "\n")
}

// noticeFor returns the JSON that shows the LLM a text in the place of a value with a layout.
func noticeFor(layout *shape.Layout, text string) string {
	if layout.Notice != nil {
		return layout.Notice(text)
	}
	return `"` + jsontape.Escape(text, 1) + `"`
}
