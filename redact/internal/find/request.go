package find

import (
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// A request is what a pass has read so far of a request to an LLM.
type request struct {
	toolCalls
	// turns are in document order. A call lies inside its reply.
	turns []turn
	// replyEnd is the node after the latest part that the LLM wrote.
	replyEnd int32
}

// ErrNeedsEarlierTurns is for a request that [Input.LacksTurns], and in which a result answers no call.
var ErrNeedsEarlierTurns = errors.New("a tool's result answers a call in a turn that was left out")

func (p *Pass) readRequest() {
	p.request = &request{}
	if !p.top.Is(0, jsontape.Object) {
		p.fail(&shape.Unsupported{What: "a body that is not a JSON object"})
		return
	}
	p.readFrame(p.top, 0, p.Layout)
	p.withholdDataURLs()
}

// requestLayout returns the layout by which a value is read, or nil if the value has been dealt with.
func (p *Pass) requestLayout(l *layer, node int32, layout *shape.Layout) *shape.Layout {
	n := l.Node(node)
	isEmpty := n.Kind == jsontape.Null || !l.IsScalar(node) && n.Next == node+1
	if n.Kind == jsontape.Object && layout.Pick != nil {
		layout = layout.For(&l.Tape, node)
		isEmpty = false // {} turns a provider's tool on
	}
	switch {
	case layout.Role == shape.RoleRefuse && isEmpty:
		return nil
	case layout.Role == shape.RoleRefuse:
		p.readUninspectable(l, node, layout, layout.Refused)
		return nil
	case layout.Role == shape.RoleUnknown:
		return p.unknownBlockLayout(l, node, layout)
	case layout.NoNumbers && n.Kind == jsontape.Number:
		p.refuse(node, layout.Refused)
		return nil
	case layout.Role == shape.RoleReplace && n.Kind != jsontape.Null:
		l.replace(node, layout.Replacement)
		return nil
	}
	// A bare string in a result is the tool's whole text.
	if layout.Pick != nil && n.Kind == jsontape.String && strings.TrimSpace(l.Raw(node)) != "" {
		p.sawPayload = true
	}
	return layout
}

// scalarAt returns the text at a JSON pointer in an object, or "".
func (l *layer) scalarAt(object int32, pointer string) string {
	if n := l.Pointer(object, pointer); pointer != "" && l.IsScalar(n) {
		return l.Text(n)
	}
	return ""
}

// enterRequestObject checks an object's keys, and notes it if it is a reply, or a tool's call or result.
func (p *Pass) enterRequestObject(l *layer, object int32, layout *shape.Layout) {
	p.checkKeys(l, object, layout)

	t := turn{from: object, to: l.Node(object).Next, isReply: layout.Reply}
	if t.isReply && object >= p.request.replyEnd {
		p.request.replyEnd = t.to
		p.request.beginReply()
	}
	if x := layout.Exchange; x != nil {
		t.isExchange = true
		t.callID = p.request.noteExchange(l, object, x)
	}
	if t.isReply || t.isExchange {
		p.request.turns = append(p.request.turns, t)
	}
}

func (p *Pass) checkKeys(l *layer, object int32, layout *shape.Layout) {
	var seen []string
	for name, value := range l.Members(object) {
		key := l.Text(name)
		switch {
		case layout.Members[key] == nil && layout.Closed && !l.Is(value, jsontape.Null):
			p.refuse(object, "a field that the protocol does not have")
		case slices.Contains(seen, key): // the provider might read the other one
			p.refuse(object, "an object with a repeated key")
		case layout.Members[key] != nil:
			seen = append(seen, key)
		}
	}
}
