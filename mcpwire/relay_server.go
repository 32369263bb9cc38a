package mcpwire

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/redact"
)

const subscriptionKey = "io.modelcontextprotocol/subscriptionId"

// fromServer takes one message or batch. The request, if not nil, is the one
// on whose stream it came.
func (r *relay) fromServer(raw []byte, related *request) {
	raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff")))
	if len(raw) == 0 {
		return
	}
	batch := [][]byte{raw}
	if raw[0] == '[' {
		if parts, ok := rawjson.Elements(raw); ok {
			batch = parts
		}
	}
	for _, part := range batch {
		switch m, err := parseMessage(part); {
		case err != nil && isTooDeep(part):
			r.drop(sse.Edges(part), related, true, errTooDeep)
		case err != nil:
			r.unreadable(sse.Edges(part), related, false)
		case m.method == "":
			r.answer(m, related)
		default:
			r.passServersOwn(m, related)
		}
	}
}

func (r *relay) unreadable(edges *sse.TooLong, related *request, oversized bool) {
	r.drop(edges, related, oversized, errTooLarge)
}

// drop drops a message, and tells whoever would wait for it.
func (r *relay) drop(edges *sse.TooLong, related *request, oversized bool, why error) {
	r.logf("dropped a message from the server that is too large or is not JSON-RPC")
	id, isRequest := salvage(edges)
	underWay := r.underWay()
	switch {
	case id != nil && isRequest:
		r.refuse(id, why)
	case id != nil:
		r.fail(id, why)
	case isRequest || !oversized:
	case related != nil:
		r.fail(related.wireID, why)
	case len(underWay) == 1:
		r.fail(underWay[0].wireID, why)
	}
}

// refuse answers a request of the server's that the client will not see.
func (r *relay) refuse(id []byte, err error) {
	r.mu.Lock()
	link := r.link
	r.mu.Unlock()
	if m, bad := parseMessage(errorResponse(id, err)); bad == nil {
		go func() { _ = link.send(m, nil) }() // the reader must not wait on a full pipe
	}
}

// answer redacts a response, and gives it to the request that waits for it.
func (r *relay) answer(m message, related *request) {
	anonymous := m.id == nil || string(m.id) == "null"
	if anonymous && related != nil {
		m.id = related.wireID
	}
	req, known := r.take(m.id)
	if req == nil {
		if anonymous && !known && m.Get("error") != nil {
			r.passServersOwn(m, nil)
		} else if !known {
			// No call's field rules apply to it, and a client might still take it for a call's answer.
			r.logf("dropped an answer to no request")
		}
		return
	}
	out, err := r.redactMembers(m, req.exchange, []*redact.ToolCall{req.call})
	if err != nil {
		r.finish(req, errorResponse(req.id, err))
		return
	}
	out = out.With("id", req.id)
	if r.shared && req.method == "subscriptions/listen" {
		out = out.With("result", rawjson.Replace(out.Get("result"), req.id, "_meta", subscriptionKey))
	}
	r.finish(req, out.Bytes())
}

// redactMembers redacts all of a message but its version, id and method.
func (r *relay) redactMembers(m message, x *exchange, calls []*redact.ToolCall) (out rawjson.Object, err error) {
	var unknown rawjson.Object
	for _, member := range m.Object {
		switch {
		case member.Key == "id", member.Key == "method", member.Key == "jsonrpc" && len(member.Value) <= len(`"2.0"`):
		case member.Key == "result":
			member.Value, err = r.result(r.ctx, x, member.Value)
		case member.Key == "error":
			member.Value, err = r.payloadAboutAny(r.ctx, withLayout(x.session, errorLayout), calls, member.Value)
		case member.Key == "params":
			member.Value, err = r.push(r.ctx, x.session, m.method, member.Value, calls)
		default:
			unknown = append(unknown, member)
			continue
		}
		if err != nil {
			return nil, err
		}
		out = append(out, member)
	}
	if unknown == nil {
		return out, nil
	}
	redacted, err := r.payloadAboutAny(r.ctx, withLayout(x.session, unknownMembers), calls, unknown.Bytes())
	if err == nil {
		unknown, err = rawjson.Parse(redacted)
	}
	return append(out, unknown...), err
}

// passServersOwn passes on a request or notification of the server's own.
func (r *relay) passServersOwn(m message, related *request) {
	underWay := r.underWay()
	progress := m.Get("params", "progressToken")
	subscription := m.Get("params", "_meta", subscriptionKey)
	if m.method == "notifications/cancelled" && r.shared {
		subscription = m.Get("params", "requestId")
	}
	for _, req := range underWay {
		isProgress := progress != nil && idKey(progress) == idKey(req.wireProgress)
		if isProgress || subscription != nil && idKey(subscription) == idKey(req.wireID) {
			related = req
		}
	}
	if related != nil {
		underWay = []*request{related}
	}
	out, err := r.redactServersOwn(m, underWay)
	if err != nil {
		r.logf("dropped a message from the server: %v", err)
		if m.method != "" && m.id != nil {
			r.refuse(m.id, &rpcError{Code: codeInternal, Message: "the request could not be redacted"})
		}
		return
	}
	if r.shared && related != nil {
		params := rawjson.Replace(out.Get("params"), related.id, "_meta", subscriptionKey)
		params = rawjson.Replace(params, related.id, "requestId")
		params = rawjson.Replace(params, related.progress, "progressToken")
		out = out.With("params", params)
	}
	data := out.Bytes()
	if len(data) > MaxMessageBytes {
		r.drop(sse.Edges(data), related, false, errGrewTooLarge)
		return
	}
	r.deliver(reply{data: data}, related, underWay)
}

func (r *relay) redactServersOwn(m message, underWay []*request) (rawjson.Object, error) {
	s, err := r.sessionFor(underWay)
	if err != nil {
		return nil, err
	}
	return r.redactMembers(m, &exchange{session: s}, callsOf(underWay))
}

// callsOf returns the tool calls among some requests.
func callsOf(requests []*request) (calls []*redact.ToolCall) {
	for _, req := range requests {
		if req.call != nil {
			calls = append(calls, req.call)
		}
	}
	return calls
}

// sessionFor returns the session of the one request under way, or else the one that the client last named.
func (r *relay) sessionFor(underWay []*request) (*redact.Session, error) {
	if len(underWay) == 1 {
		return underWay[0].session, nil
	}
	r.mu.Lock()
	name := r.lastName
	r.mu.Unlock()
	return r.session(r.ctx, name)
}

// deliver sends a message on the stream of the request that it is about, if that is still open.
func (r *relay) deliver(out reply, related *request, underWay []*request) {
	if related != nil && related.ctx.Err() == nil {
		related.out(out)
		return
	}
	sinks := make([]sink, len(underWay))
	for i, req := range underWay {
		sinks[i] = req.out
	}
	r.unrelated(out, sinks)
}

// event takes a server-sent event, and redacts one that is not a message as text.
func (r *relay) event(e sse.Event, related *request) {
	if cmp.Or(e.Name, "message") == "message" {
		r.fromServer(e.Data, related)
		return
	}
	var underWay []*request
	if related != nil {
		underWay = append(underWay, related)
	}
	var name, data string
	s, err := r.sessionFor(underWay)
	if err == nil {
		data, err = s.Redact(r.ctx, string(e.Data))
	}
	if err == nil {
		name, err = s.Redact(r.ctx, strings.ReplaceAll(e.Name, "\r", " "))
	}
	// A client that ignores the name would take an answer here for the real one.
	if m, notRPC := parseMessage(e.Data); err != nil || notRPC == nil && m.method == "" {
		r.logf("dropped an event from the server")
		return
	}
	r.deliver(reply{data: []byte(data), event: name}, related, nil)
}
