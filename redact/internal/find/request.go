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

// A request is what a pass has read so far of a request to an LLM.
type request struct {
	// calls has the latest tool call with each id, or nil if its arguments cannot be read.
	calls map[string]*rules.Call
	// turns are in document order. A call lies inside its reply.
	turns []turn
}

func (p *Pass) refuse(what string) { p.fail(&shape.Unsupported{What: what}) }

func (p *Pass) readRequest() {
	p.request = &request{calls: map[string]*rules.Call{}}
	if !p.top.Is(0, jsontape.Object) {
		p.refuse("a body that is not a JSON object")
		return
	}
	p.readFrame(p.top, 0, p.Layout)
	for node, state := range p.top.leaves {
		if state != leafSkipped && isDataURL(p.top.Raw(int32(node))) {
			p.refuse("inline binary content")
		}
	}
}

// maxDataURLHead is how much of a string is read for the part of a data URL before its comma.
const maxDataURLHead = 600

// isDataURL reads a JSON string as it is spelt. A provider would decode one even if it holds text.
func isDataURL(raw string) bool {
	if raw == "" || raw[0]|0x20 != 'd' && raw[0] != '\\' && raw[0] != ' ' {
		return false
	}
	text := raw
	if strings.Contains(raw[:min(len(raw), maxDataURLHead)], `\`) {
		text = jsontape.Unescape(raw)
	}
	head := strings.ToLower(strings.TrimSpace(text[:min(len(text), maxDataURLHead)]))
	head, _, _ = strings.Cut(head, ",")
	return strings.HasPrefix(head, "data:") && strings.HasSuffix(head, ";base64")
}

// skipOrRefuse deals with a value that is not to be read, and reports whether it was one.
func (p *Pass) skipOrRefuse(l *layer, node int32, layout *shape.Layout) bool {
	n := l.Nodes[node]
	isEmpty := n.Kind == jsontape.Null || !l.IsScalar(node) && n.Next == node+1
	switch {
	case layout.Role == shape.RoleRefuse && isEmpty:
		return true
	case layout.Role == shape.RoleRefuse, layout.NoNumbers && n.Kind == jsontape.Number:
		p.refuse(layout.Refused)
		return true
	case layout.Role == shape.RoleReplace && n.Kind != jsontape.Null:
		l.replace(node, layout.Replacement)
		return true
	}
	// A bare string in a result is the tool's whole text.
	if layout.Pick != nil && n.Kind == jsontape.String && strings.TrimSpace(l.Raw(node)) != "" {
		p.sawPayload = true
	}
	return false
}

// scalarAt returns the text at a JSON pointer in an object, or "".
func (l *layer) scalarAt(object int32, pointer string) string {
	if n := l.Pointer(object, pointer); pointer != "" && l.IsScalar(n) {
		return l.Text(n)
	}
	return ""
}

// enterRequestObject returns an object's own layout, checks its keys, and notes
// it if it is a reply, or a tool's call or result.
func (p *Pass) enterRequestObject(l *layer, object int32, layout *shape.Layout) *shape.Layout {
	for layout.Pick != nil {
		layout = layout.Pick(func(pointer string) string { return l.scalarAt(object, pointer) })
	}
	if layout.Role == shape.RoleRefuse {
		p.refuse(layout.Refused)
	}
	p.checkKeys(l, object, layout)

	t := turn{from: object, to: l.Nodes[object].Next, isReply: layout.Reply}
	if x := layout.Exchange; x != nil {
		t.isExchange = true
		t.callID = l.scalarAt(object, x.ID)
		if x.Name != "" {
			p.request.calls[t.callID] = readCall(l, object, x)
		}
	}
	if t.isReply || t.isExchange {
		p.request.turns = append(p.request.turns, t)
	}
	return layout
}

func (p *Pass) checkKeys(l *layer, object int32, layout *shape.Layout) {
	var seen []string
	for name, value := range l.Members(object) {
		key := l.Text(name)
		switch {
		case layout.Members[key] == nil && layout.Closed && !l.Is(value, jsontape.Null):
			p.refuse("a field that the protocol does not have")
		case slices.Contains(seen, key): // the provider might read the other one
			p.refuse("an object with a repeated key")
		case layout.Members[key] != nil:
			seen = append(seen, key)
		}
	}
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
	failed := l.Pointer(object, x.Failed)
	p.Failed = l.IsScalar(failed) && l.Raw(failed) != "false" && l.Raw(failed) != ""
	if id := l.Pointer(object, x.ID); l.IsScalar(id) {
		p.Call = p.request.calls[l.Text(id)]
	}
	if p.Call == nil {
		p.Call = &rules.Call{}
		p.Failed = true
	}
	p.documents = nil
	p.sawPayload = false
	p.sawHeader = false

	p.readFrame(l, value, layout)
	if p.err == nil && !p.isRemainder {
		err := p.applyFieldRules()
		if errors.Is(err, fault.ErrWithheld) {
			// Refusing the request would end the conversation, since its history keeps the result.
			l.replace(value, `"`+err.Error()+`"`)
		} else {
			p.fail(err)
		}
	}
	p.Call = nil
	p.documents = nil
}
