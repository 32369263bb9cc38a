package mcpwire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/internal/token"
)

// fromClient takes one message or batch. If it returns true, out gets exactly one final reply.
func (r *relay) fromClient(raw []byte, sessionName string, out sink) (answered bool) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || raw[0] != '[' {
		return r.messageFromClient(raw, sessionName, out)
	}
	parts, ok := rawjson.Elements(raw)
	if !ok || len(parts) == 0 {
		return r.messageFromClient(raw, sessionName, out)
	}
	// The parts go on one by one, which every revision accepts, and their answers are gathered again.
	batch := &batchAnswer{out: out, missing: len(parts) + 1}
	for _, part := range parts {
		if r.messageFromClient(part, sessionName, batch.add) {
			answered = true
		} else {
			batch.add(reply{final: true})
		}
	}
	if answered {
		batch.add(reply{final: true})
	}
	return answered
}

// A batchAnswer gathers the answers to a batch's parts into one.
type batchAnswer struct {
	out     sink
	mu      sync.Mutex
	answers [][]byte
	// missing counts a final reply for each part, and one more that says that the batch is to be answered.
	missing int
}

// add is the sink of each part.
func (b *batchAnswer) add(part reply) {
	if !part.final {
		b.out(part)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if part.data != nil {
		b.answers = append(b.answers, part.data)
	}
	b.missing--
	if b.missing > 0 {
		return
	}
	if b.answers != nil {
		part.data = rawjson.Array(b.answers)
	}
	b.out(part)
}

// messageFromClient is fromClient for one message.
func (r *relay) messageFromClient(raw []byte, sessionName string, out sink) (answered bool) {
	m, err := parseMessage(raw)
	switch {
	case err != nil && isTooDeep(raw):
		m.id, _ = salvage(sse.Edges(raw))
		err = errTooDeep
	case err != nil && !json.Valid(raw):
		err = &rpcError{Code: codeParse, Message: "the message is not valid JSON"}
	case err != nil:
		m.id, _ = salvage(sse.Edges(raw))
		err = &rpcError{Code: codeInvalidRequest, Message: "the message is not valid JSON-RPC: " + err.Error()}
	case m.method == "notifications/cancelled":
		r.cancel(m)
		return false
	case m.method == "tools/call" && m.id == nil:
		r.logf("dropped a tools/call that has no id")
		return false
	case m.method == "" || m.id == nil:
		if err := r.sendUnanswered(m, sessionName); err != nil {
			r.logf("a message did not reach the server: %v", err)
		}
		return false
	case string(m.id) == "null":
		err = &rpcError{Code: codeInvalidRequest, Message: "a request's id must not be null"}
	default:
		if _, err = r.forward(m, sessionName, out); err == nil {
			return true
		}
	}
	out(reply{data: errorResponse(m.id, err), final: true})
	return true
}

// sendUnanswered sends a notification, or the client's answer to a request of the server's.
func (r *relay) sendUnanswered(m message, sessionName string) error {
	if result := m.Get("result"); token.MayHoldBytes(result) {
		s, err := r.session(r.ctx, sessionName)
		if err == nil {
			result, err = r.restoreForm(r.ctx, s, result)
		}
		if err != nil {
			r.refuse(m.id, err)
			return err
		}
		m = m.with("result", result)
	}
	return r.link.send(m, nil)
}

// forward sends a request on. Unless it returns an error, out gets the answer.
func (r *relay) forward(m message, sessionName string, out sink) (*request, error) {
	x, params, err := r.request(r.ctx, sessionName, m.method, m.Get("params"))
	if err != nil {
		return nil, err
	}
	req := &request{exchange: x, out: out, id: bytes.Clone(m.id), sessionName: sessionName}
	req.progress = bytes.Clone(rawjson.Get(params, "_meta", "progressToken"))
	req.wireID = req.id
	req.wireProgress = req.progress
	if r.shared {
		r.mu.Lock()
		r.serial++
		req.wireID = strconv.AppendInt(nil, int64(r.serial), 10)
		r.mu.Unlock()
		if req.progress != nil {
			req.wireProgress = req.wireID
			params = rawjson.Replace(params, req.wireID, "_meta", "progressToken")
		}
	}
	if err := r.register(req); err != nil {
		return nil, err
	}
	m = m.with("id", req.wireID).with("params", params)
	m.id = req.wireID
	if err := r.link.send(m, req); err != nil {
		r.fail(req.wireID, err)
	}
	return req, nil
}

// maxCancelled is how many cancelled ids stay reserved, in case the server still answers.
const maxCancelled = 1024

func (r *relay) cancel(notice message) {
	r.mu.Lock()
	req := r.pending[idKey(notice.Get("params", "requestId"))]
	r.mu.Unlock()
	switch {
	case r.shared: // the id could be any client's
	case req != nil:
		r.abandon(req, notice)
	default:
		_ = r.link.send(notice, nil) // nothing waits on it
	}
}

// abandon stops waiting for a request, and tells the upstream.
func (r *relay) abandon(req *request, notice message) {
	r.mu.Lock()
	if r.pending[idKey(req.wireID)] != req || req.cancelled {
		r.mu.Unlock()
		return
	}
	// The stub keeps the id reserved, and lets the call be freed.
	stub := &request{wireID: req.wireID, cancelled: true}
	r.pending[idKey(req.wireID)] = stub
	req.cancelled = true
	isAnswered := func(old *request) bool { return r.pending[idKey(old.wireID)] != old }
	r.cancelled = slices.DeleteFunc(append(r.cancelled, stub), isAnswered)
	if len(r.cancelled) > maxCancelled {
		delete(r.pending, idKey(r.cancelled[0].wireID))
		r.cancelled = r.cancelled[1:]
	}
	r.mu.Unlock()
	r.link.abandon(req, notice)
	r.finish(req, nil)
}

// hangUp cancels the request of a stateless client that has closed its connection.
func (r *relay) hangUp(req *request) {
	params := rawjson.Object{{Key: "requestId", Value: req.wireID}}.Bytes()
	r.abandon(req, newMessage(nil, "notifications/cancelled", params))
}

// oversizedFromClient sends an error to whoever waits on a client's message that was too large.
func (r *relay) oversizedFromClient(edges *sse.TooLong, out sink) {
	id, isRequest := salvage(edges)
	if m, err := parseMessage(errorResponse(id, errTooLarge)); err == nil && id != nil && !isRequest {
		_ = r.link.send(m, nil) // the server's request fails either way
		return
	}
	out(reply{data: errorResponse(id, errTooLarge), final: true})
}
