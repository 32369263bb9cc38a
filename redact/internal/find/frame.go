package find

import (
	"cmp"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// readMessage reads a JSON input, by its layout if it has one.
func (p *Pass) readMessage() {
	tape, err := jsontape.Parse(p.Text)
	if err != nil {
		p.fail(JSONError(err))
		return
	}
	l := p.top
	l.Tape = tape
	l.leaves = make([]leafState, l.Len())
	if p.IsRequest {
		p.readRequest()
		return
	}
	if p.Layout == nil && p.Call != nil && shape.IsToolResult(&l.Tape) {
		p.Layout = shape.ToolResult
	}
	if p.Layout == nil {
		p.sawPayload = !l.Is(0, jsontape.Null) && !l.Is(0, jsontape.Bool) && l.Raw(0) != ""
		p.addDocument(document{layer: l, key: jsontape.None})
		p.readData(l, jsontape.None, 0, nil, false)
		return
	}
	if shape.ReportsFailure(&l.Tape) {
		p.Failed = true
	}
	p.addDocument(document{layer: l, key: jsontape.None, isFrame: true})
	p.readFrame(l, 0, p.Layout)
}

// readFrame reads a value of a protocol's message.
func (p *Pass) readFrame(l *layer, node int32, layout *shape.Layout) {
	if p.IsRequest && p.err == nil {
		layout = p.requestLayout(l, node, layout)
	}
	if p.err != nil || layout == nil {
		return
	}
	kind := l.Node(node).Kind
	switch {
	case layout.Role == shape.RoleSchema:
		p.readFrame(l, node, shape.SchemaFrame)
	case layout.Role == shape.RoleDocument, kind == jsontape.Object && layout.Role != shape.RoleFrame:
		p.sawPayload = p.sawPayload || kind != jsontape.Null
		p.addDocument(document{layer: l, root: node, key: jsontape.None})
		p.readData(l, jsontape.None, node, nil, false)
	case kind == jsontape.Array:
		for child := range l.Children(node) {
			p.readFrame(l, child, layout)
		}
	case kind == jsontape.Object:
		p.readMembers(l, node, layout)
	case !isProtocolWord(l, node, layout):
		p.sawPayload = p.sawPayload || layout.Role == shape.RoleText && strings.TrimSpace(l.Raw(node)) != ""
		p.readLeaf(l, node, nil, false, false)
	}
}

// isProtocolWord reports whether a scalar passes untouched.
func isProtocolWord(l *layer, node int32, layout *shape.Layout) bool {
	if layout.Role != shape.RoleWord {
		return false
	}
	return !l.Is(node, jsontape.String) || layout.Valid == nil || layout.Valid(l.Text(node))
}

// readMembers reads an object of a protocol's message.
func (p *Pass) readMembers(l *layer, object int32, layout *shape.Layout) {
	if p.IsRequest {
		p.enterRequestObject(l, object, layout)
	}
	if p.err != nil || !p.IsRequest && p.withholdMedia(l, object) {
		return
	}
	if variant := layout.ByType[l.MemberText(object, "type")]; variant != nil {
		layout = variant
	}
	person := personTest{record: object}
	keptAny := false
	for name, value := range l.Members(object) {
		member := cmp.Or(layout.Members[l.Text(name)], layout.Each)
		switch {
		case member != nil && member.Role == shape.RoleOmit:
			l.omit(object, name, keptAny)
			continue
		case member != nil && layout.Exchange != nil && l.Text(name) == layout.Exchange.Result:
			p.readToolResult(l, object, value, layout.Exchange, member)
		case p.readBase64(l, object, name):
		case member != nil:
			p.readFrame(l, value, member)
		default:
			p.readUnlisted(l, name, layout, &person)
		}
		keptAny = true
	}
}

// readUnlisted reads a member that the layout does not list, which is data.
func (p *Pass) readUnlisted(l *layer, name int32, layout *shape.Layout, person *personTest) {
	value := name + 1
	key := p.readKey(l, name, nil)
	if layout.Others != nil && l.Is(value, jsontape.Object) {
		p.readFrame(l, value, layout.Others)
		return
	}
	if p.IsRequest && p.readIfOpaque(l, name, key) {
		return
	}
	inPerson := p.isInPerson(l, person, key)
	p.addDocument(document{layer: l, root: value, key: name})
	p.readData(l, person.record, value, key, inPerson)
}

// omit removes a member, with the comma before it if a member is kept there,
// and else the one after.
func (l *layer) omit(object, name int32, afterKept bool) {
	value := name + 1
	start := l.Node(name).Start - 1
	_, end := l.extent(value)
	next := l.Node(value).Next
	switch {
	case afterKept:
		start = int32(strings.LastIndexByte(l.Src[:start], ','))
	case next < l.Node(object).Next:
		end = l.Node(next).Start - 1
	}
	l.fixed = append(l.fixed, Edit{Start: start, End: end})
}

// replace puts other JSON in a value's place.
func (l *layer) replace(node int32, json string) {
	start, end := l.extent(node)
	l.fixed = append(l.fixed, Edit{Start: start, End: end, Text: json})
}

// extent returns a value's range, with its quotes if it is a string.
func (l *layer) extent(node int32) (start, end int32) {
	n := l.Node(node)
	if n.Kind == jsontape.String {
		return n.Start - 1, n.End + 1
	}
	return n.Start, n.End
}
