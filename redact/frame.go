package redact

import (
	"cmp"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/jsontape"
)

// readMessage reads the top layer of a JSON input, by its layout if it has one.
func (p *pass) readMessage() {
	l := p.top
	l.leaves = make([]leafState, len(l.Nodes))
	if p.request != nil {
		p.readRequest()
		return
	}
	if p.layout == nil && p.call != nil && isToolResult(&l.Tape) {
		p.layout = envelope.ToolResult
	}
	if p.layout == nil {
		p.sawPayload = !l.Is(0, jsontape.Null) && !l.Is(0, jsontape.Bool) && l.Raw(0) != ""
		p.addDocument(document{layer: l, key: jsontape.None})
		p.readData(l, jsontape.None, 0, nil, false)
		return
	}
	if isError := l.Member(0, "isError"); l.Is(isError, jsontape.Bool) && l.Raw(isError) == "true" {
		p.failed = true
	}
	p.addDocument(document{layer: l, key: jsontape.None, frame: true})
	p.readFrame(l, 0, p.layout)
}

// isToolResult recognises MCP's CallToolResult, which in-process tools return too.
func isToolResult(t *jsontape.Tape) bool {
	content := t.Member(0, "content")
	if !t.Is(content, jsontape.Array) {
		return false
	}
	for block := range t.Children(content) {
		if kind := t.MemberText(block, "type"); kind != "text" && envelope.ToolResult.Members["content"].ByType[kind] == nil {
			return false
		}
	}
	for key := range t.Members(0) {
		if envelope.ToolResult.Members[t.Text(key)] == nil {
			return false
		}
	}
	return true
}

// readFrame reads a value of a protocol's message.
func (p *pass) readFrame(l *layer, node int32, layout *envelope.Layout) {
	switch kind := l.Nodes[node].Kind; {
	case p.err != nil, p.request != nil && p.settles(l, node, layout):
	case layout.Role == envelope.Schema:
		p.readFrame(l, node, envelope.SchemaFrame())
	case layout.Role == envelope.Document, kind == jsontape.Object && layout.Role != envelope.Frame:
		p.sawPayload = p.sawPayload || kind != jsontape.Null
		p.addDocument(document{layer: l, root: node, key: jsontape.None})
		p.readData(l, jsontape.None, node, nil, false)
	case kind == jsontape.Array:
		for child := range l.Children(node) {
			p.readFrame(l, child, layout)
		}
	case kind == jsontape.Object:
		p.readMembers(l, node, layout)
	case layout.Role == envelope.Word && (kind != jsontape.String || layout.Valid == nil || layout.Valid(l.Text(node))):
	default:
		p.sawPayload = p.sawPayload || layout.Role == envelope.Text && strings.TrimSpace(l.Raw(node)) != ""
		p.readLeaf(l, node, nil, false, false)
	}
}

func (p *pass) readMembers(l *layer, node int32, layout *envelope.Layout) {
	if p.request != nil {
		if layout = p.enter(l, node, layout); p.err != nil {
			return
		}
	} else if p.readBinary(l, node) {
		return
	}
	if variant := layout.ByType[l.MemberText(node, "type")]; variant != nil {
		layout = variant
	}
	inPerson, asked := false, false
	kept := false
	for name, value := range l.Members(node) {
		member := cmp.Or(layout.Members[l.Text(name)], layout.Each)
		switch {
		case member != nil && member.Role == envelope.Omit:
			l.omit(node, name, kept)
			continue
		case layout.Exchange != nil && member != nil && l.Text(name) == layout.Exchange.Result:
			p.readResult(l, node, value, layout.Exchange, member)
		case p.readBlob(l, node, name):
		case member != nil:
			p.readFrame(l, value, member)
		default:
			key := p.readKey(l, name, nil)
			if layout.Others != nil && l.Is(value, jsontape.Object) {
				p.readFrame(l, value, layout.Others)
				break
			}
			if key.key.NeedsPerson() && !asked {
				inPerson, asked = p.isPerson(l, node, nil), true
			}
			p.addDocument(document{layer: l, root: value, key: name})
			p.readData(l, node, value, key, inPerson)
		}
		kept = true
	}
}

// omit removes a member, with the comma before it if a member is kept there,
// and else the one after.
func (l *layer) omit(object, name int32, afterKept bool) {
	start, next := l.Nodes[name].Start-1, l.Nodes[name+1].Next
	end := l.Nodes[name+1].End
	if l.Is(name+1, jsontape.String) {
		end++
	}
	if afterKept {
		start = int32(strings.LastIndexByte(l.Src[:start], ','))
	} else if next < l.Nodes[object].Next {
		end = l.Nodes[next].Start - 1
	}
	l.fixed = append(l.fixed, edit{start: start, end: end})
}
