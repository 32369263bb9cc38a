package mcpwire

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// A reply is a message or an event on its way to a client.
type reply struct {
	// data is nil in a final reply if the request was cancelled.
	data  []byte
	event string // the name of a server-sent event that is not a message
	// refusal is set in a final reply if the server turned the request down with an HTTP status.
	refusal *httpRefusal
	final   bool // it answers what the sink was given for
}

// A sink is where a client waits for the answer to one message or batch.
type sink func(reply)

// A request is one that the upstream has yet to answer.
type request struct {
	*exchange
	out sink
	// The client's id and progress token, and what the upstream was told.
	id, progress         []byte
	wireID, wireProgress []byte
	sessionName          string
	cancelled            bool
	refusal              atomic.Pointer[httpRefusal]
	// ctx ends when the request is answered or abandoned.
	ctx  context.Context
	done context.CancelFunc
}

// maxPending bounds what a client can make a connection hold.
const maxPending = 4096

// A relay joins clients to one upstream connection, through a filter.
type relay struct {
	*filter
	ctx  context.Context
	stop context.CancelCauseFunc
	link link
	// unrelated takes what the server sends that belongs to no request, and may
	// use the sinks of the requests under way.
	unrelated func(r reply, underWay []sink)
	// shared is set if several clients use the relay, whose ids could collide.
	shared bool

	mu        sync.Mutex
	pending   map[string]*request // by the id on the wire
	cancelled []*request
	lastName  string // of the session that the client last named
	serial    int
	idle      chan struct{} // closed when nothing is pending, if anyone waits
}

func newRelay(
	ctx context.Context, g Guard, upstream Upstream, shared bool, unrelated func(reply, []sink),
) (_ *relay, err error) {
	r := &relay{filter: newFilter(g), unrelated: unrelated, shared: shared, pending: map[string]*request{}}
	r.ctx, r.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	// The link may deliver at once, and what it delivers may need the link.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link, err = upstream.connect(r); err != nil {
		r.stop(err)
		return nil, err
	}
	return r, nil
}

// register notes a request as pending, unless its id is in use or there are too many.
func (r *relay) register(req *request) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch key := idKey(req.wireID); {
	case r.ctx.Err() != nil:
		return context.Cause(r.ctx)
	case r.pending[key] != nil:
		// An answer could then get the wrong tool's rules.
		return &rpcError{Code: codeInvalidRequest, Message: "a request with this id is still under way"}
	case len(r.pending)-len(r.cancelled) >= maxPending:
		return errors.New("too many requests are under way")
	default:
		r.pending[key] = req
		r.lastName = req.sessionName
		req.ctx, req.done = context.WithCancel(r.ctx)
		return nil
	}
}

// take removes a request, and returns it if its client still waits.
func (r *relay) take(wireID []byte) (req *request, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := idKey(wireID)
	req = r.pending[key]
	if req == nil {
		return nil, false
	}
	delete(r.pending, key)
	if req.cancelled {
		return nil, true
	}
	return req, true
}

// finish gives a request that was taken its answer.
func (r *relay) finish(req *request, data []byte) {
	if len(data) > MaxMessageBytes { // a token can be longer than its value
		data = errorResponse(req.id, errGrewTooLarge)
	}
	req.out(reply{data: data, final: true, refusal: req.refusal.Load()})
	req.done()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle != nil && len(r.waiting()) == 0 {
		close(r.idle)
		r.idle = nil
	}
}

// fail answers a request with an error of our own.
func (r *relay) fail(wireID []byte, err error) {
	if req, _ := r.take(wireID); req != nil {
		r.finish(req, errorResponse(req.id, err))
	}
}

// waiting lists the requests whose clients wait. The caller holds the lock.
func (r *relay) waiting() (requests []*request) {
	for _, req := range r.pending {
		if !req.cancelled {
			requests = append(requests, req)
		}
	}
	return requests
}

func (r *relay) underWay() []*request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waiting()
}

func (r *relay) failAll(err error) {
	for _, req := range r.underWay() {
		r.fail(req.wireID, err)
	}
}

// whenIdle returns a channel that is closed once no client waits.
func (r *relay) whenIdle() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	idle := make(chan struct{})
	if len(r.waiting()) == 0 {
		close(idle)
	} else {
		r.idle = idle
	}
	return idle
}

// lost ends the relay, because its upstream is gone.
func (r *relay) lost(err error) {
	r.stop(err)
	r.failAll(err)
}

var errClosed = errors.New("the connection to the server was closed")

func (r *relay) close(ctx context.Context) {
	r.link.close(ctx)
	r.lost(errClosed)
}
