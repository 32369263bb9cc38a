package redact

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/profiles"
)

// modelRequest is the source of a whole request to a model, which no config can switch off.
const modelRequest Source = "model request"

// A request is what a pass knows of one.
type request struct {
	envelope.Request
	ctx   context.Context
	owner string
	calls map[string]*callState // the latest with each id
	// parts are those that may hold values which were restored, in order. A call lies inside its reply.
	parts []part
}

func (s *Session) redactRequest(ctx context.Context, in input, options envelope.Request) ([]byte, error) {
	rules := s.manager.rules.Load()
	e, err := rules.engine, rules.err
	if err == nil && options.Defaults {
		e, err = rules.withDefaults()
	}
	if err != nil {
		return nil, err
	}
	in.source, in.request = modelRequest, &request{Request: options, ctx: ctx, owner: s.id.Owner}
	return s.redact(ctx, e, in, nil)
}

func (c Config) withDefaults() (_ Config, changed bool) {
	changed = !orDefault(c.Enabled, true)
	if c.Enabled, c.Rules = nil, maps.Clone(c.Rules); c.Profiles != nil {
		missing := slices.DeleteFunc(profiles.Default(), func(name string) bool { return slices.Contains(c.Profiles, name) })
		c.Profiles, changed = slices.Concat(missing, c.Profiles), changed || len(missing) > 0
	}
	// A rule that would replace a built-in one stands beside it instead.
	for _, name := range profiles.Default() {
		builtIn, _ := profiles.Load(name)
		for id := range builtIn {
			if rule, replaces := c.Rules[id]; replaces {
				delete(c.Rules, id)
				c.Rules["config."+id], changed = rule, true
			}
		}
	}
	return c, changed
}

func (p *pass) refuse(what string) { p.fail(&envelope.Unsupported{What: what}) }

func (p *pass) readRequest() {
	p.request.calls, p.request.parts = map[string]*callState{}, nil
	if !p.top.Is(0, jsontape.Object) {
		p.refuse("a body that is not a JSON object")
	}
	p.readFrame(p.top, 0, p.layout)
	for node, state := range p.top.leaves {
		if state != leafSkipped && isDataURL(p.top.Raw(int32(node))) {
			p.refuse("inline binary content")
		}
	}
	if p.err == nil && p.request.Find != nil && !p.again {
		p.fail(p.findMore())
	}
}

// isDataURL reads a JSON string as it is spelt. A provider would decode one even if it holds text.
func isDataURL(raw string) bool {
	if raw == "" || raw[0]|0x20 != 'd' && raw[0] != '\\' && raw[0] != ' ' {
		return false
	}
	head := raw[:min(len(raw), 600)]
	if strings.Contains(head, `\`) {
		head = jsontape.Unescape(raw)
	}
	head, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(head[:min(len(head), 600)])), ",")
	return strings.HasPrefix(head, "data:") && strings.HasSuffix(head, ";base64")
}

// settles deals with a value that is not to be read, and reports whether it was one.
func (p *pass) settles(l *layer, node int32, layout *envelope.Layout) bool {
	n := l.Nodes[node]
	switch empty := n.Kind == jsontape.Null || !l.IsScalar(node) && n.Next == node+1; {
	case layout.Role == envelope.Refuse && !empty, layout.NoNumbers && n.Kind == jsontape.Number:
		p.refuse(layout.Note)
	case layout.Role == envelope.Replace && n.Kind != jsontape.Null:
		l.replace(node, layout.Note)
	case layout.Role != envelope.Refuse:
		// A bare string in a result is the tool's whole text.
		p.sawPayload = p.sawPayload || layout.Pick != nil && n.Kind == jsontape.String && strings.TrimSpace(l.Raw(node)) != ""
		return false
	}
	return true
}

func (l *layer) replace(node int32, json string) {
	e := edit{start: l.Nodes[node].Start, end: l.Nodes[node].End, text: json}
	if l.Is(node, jsontape.String) {
		e.start, e.end = e.start-1, e.end+1
	}
	l.fixed = append(l.fixed, e)
}

// enter settles an object's layout, checks its keys, and notes it if it is a tool's call or result.
func (p *pass) enter(l *layer, node int32, layout *envelope.Layout) *envelope.Layout {
	at := func(pointer string) string {
		if n := l.Pointer(node, pointer); pointer != "" && l.IsScalar(n) {
			return l.Text(n)
		}
		return ""
	}
	for layout.Pick != nil {
		layout = layout.Pick(at)
	}
	if layout.Role == envelope.Refuse {
		p.refuse(layout.Note)
	}
	var seen []string
	for name, value := range l.Members(node) {
		switch key := l.Text(name); {
		case layout.Members[key] == nil && layout.Closed && !l.Is(value, jsontape.Null):
			p.refuse("a field that the protocol does not have")
		case slices.Contains(seen, key): // the provider might read the other one
			p.refuse("an object with a repeated key")
		case layout.Members[key] != nil:
			seen = append(seen, key)
		}
	}
	x := layout.Exchange
	if x == nil {
		if layout.Reply {
			p.request.parts = append(p.request.parts, part{from: node, to: l.Nodes[node].Next, isReply: true})
		}
		return layout
	}
	p.request.parts = append(p.request.parts, part{node, l.Nodes[node].Next, callKey(at(x.ID)), layout.Reply})
	if x.Name != "" {
		call := ToolCall{}
		call.Server, call.Tool = envelope.SplitTool(at(x.Name))
		call.Server = cmp.Or(call.Server, strings.Trim(strings.TrimPrefix(at(x.Server), "mcp__"), "_"))
		c := &callState{engine: p.engine, name: call.Name(), tool: call.Tool}
		args := at(x.Args)
		if n := l.Pointer(node, x.Args); x.Args != "" && l.Is(n, jsontape.Object) {
			args = l.Raw(n)
		}
		if c.readArgs([]byte(args)) != nil {
			c = nil // with its arguments unknown, every rule applies
		}
		p.request.calls[at(x.ID)] = c
	}
	return layout
}

// readResult applies the field rules of the call that a result answers. If that
// is not known they all apply, and none can say that the result must have fields.
func (p *pass) readResult(l *layer, object, value int32, x *envelope.Exchange, layout *envelope.Layout) {
	failed := l.Pointer(object, x.Failed)
	p.failed = l.IsScalar(failed) && l.Raw(failed) != "false" && l.Raw(failed) != ""
	id := l.Pointer(object, x.ID)
	if l.IsScalar(id) {
		p.call = p.request.calls[l.Text(id)]
	}
	if p.call == nil {
		p.call, p.failed = &callState{engine: p.engine}, true
	}
	p.documents, p.sawPayload, p.sawHeader = nil, false, false
	if p.readFrame(l, value, layout); p.err == nil && !p.again {
		// Refusing the request would end the conversation, since its history keeps the result.
		if err := p.fields(); errors.Is(err, ErrWithheld) {
			l.replace(value, `"`+err.Error()+`"`)
		} else {
			p.fail(err)
		}
	}
	p.call, p.documents = nil, nil
}
