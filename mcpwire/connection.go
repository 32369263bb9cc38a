package mcpwire

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/rawjson"
)

const (
	maxConnections = 64
	idleLife       = 30 * time.Minute
	// maxBrokenStreams is how many a connection keeps for its client to resume.
	maxBrokenStreams = 32
)

// A connection is one MCP session of a [Handler], or the one that stateless clients share.
type connection struct {
	id, sessionName string
	relay           *relay
	standing        *stream // what belongs to no request
	resumable       *lru.Cache[int, *stream]
	// listed has the tools as stateless clients were shown them.
	listed mirror

	// The handler's lock guards these.
	users    int
	lastUsed time.Time
	expiry   *time.Timer

	mu     sync.Mutex
	serial int
}

// open returns a connection, which the caller must release. With own it is a new one, for a client that
// initializes; otherwise it is the one that stateless clients share.
func (h *Handler) open(ctx context.Context, own bool, sessionName string) (_ *connection, err error) {
	h.makeRoom()
	h.mu.Lock()
	defer h.mu.Unlock()
	if c := h.connections[""]; c != nil && !own && c.relay.ctx.Err() == nil {
		c.users++
		return c, nil
	}
	if h.closed || len(h.connections) >= maxConnections {
		return nil, fmt.Errorf("the proxy is closing, or has %d sessions in use", maxConnections)
	}
	c := &connection{users: 1, standing: newStream(0)}
	c.resumable, _ = lru.New[int, *stream](maxBrokenStreams) // fails only for a size below one
	if own {
		c.id = rand.Text()
		c.sessionName = sessionName
	}
	if c.relay, err = newRelay(ctx, h.guard, h.upstream, !own, c.unrelated); err != nil {
		return nil, err
	}
	h.connections[c.id] = c
	c.expiry = time.AfterFunc(idleLife, func() { h.endIfIdle(c) })
	context.AfterFunc(c.relay.ctx, func() {
		h.end(c)
		c.standing.put(reply{final: true})
	})
	return c, nil
}

// makeRoom ends the session that has been idle longest, since many clients leave without a DELETE.
func (h *Handler) makeRoom() {
	var oldest *connection
	h.mu.Lock()
	for _, c := range h.connections {
		if len(h.connections) >= maxConnections && c.users == 0 && (oldest == nil || c.lastUsed.Before(oldest.lastUsed)) {
			oldest = c
		}
	}
	h.mu.Unlock()
	if oldest != nil {
		h.end(oldest)
	}
}

func (h *Handler) release(c *connection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.users--
	c.lastUsed = time.Now()
	if h.connections[c.id] == c {
		c.expiry.Reset(idleLife)
	}
}

func (h *Handler) endIfIdle(c *connection) {
	h.mu.Lock()
	idle := c.users == 0
	h.mu.Unlock()
	if idle {
		h.end(c)
	}
}

// unrelated delivers a message that belongs to no request: on the client's GET stream, or else on
// a request's, or else to a GET to come. On the shared connection it is dropped unless exactly one
// request is under way, since it could be another client's.
func (c *connection) unrelated(r reply, underWay []sink) {
	switch {
	case c.id == "":
		if len(underWay) == 1 {
			underWay[0](r)
		}
	case len(underWay) > 0 && !c.standing.isRead():
		underWay[0](r)
	default:
		c.standing.put(r)
	}
}

func (c *connection) servePost(w http.ResponseWriter, req *http.Request, body []byte, m message, sessionName string) {
	c.mu.Lock()
	c.serial++
	s := newStream(c.serial)
	c.mu.Unlock()
	sessionName = cmp.Or(sessionName, c.sessionName)
	if m.revision() != "" && m.id != nil {
		if name := c.mismatchedParam(req.Header, m); name != "" {
			mismatch := &rpcError{Code: codeHeaderMismatch, Message: name + " does not match the body"}
			writeJSON(w, http.StatusBadRequest, errorResponse(m.id, mismatch))
			return
		}
		sent, err := c.relay.forward(m, sessionName, func(r reply) {
			if r.final && m.method == "tools/list" {
				c.listed.learn(rawjson.Get(r.data, "result"))
			}
			s.put(r)
		})
		if err != nil {
			s.put(reply{data: errorResponse(m.id, err), final: true})
		} else {
			defer c.relay.hangUp(sent) // in this revision, leaving is how a client cancels
		}
	} else if !c.relay.fromClient(body, sessionName, s.put) {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if answer, alone := s.soleAnswer(req.Context()); alone {
		writeAnswer(w, answer, m)
		return
	}
	if c.id == "" {
		s.serve(w, req, 0, plainEvents)
		return
	}
	c.resumable.Add(s.number, s)
	ids := numberedEvents
	if req.Header.Get(versionHeader) >= "2025-11-25" { // older clients choke on an event with no data
		ids = primedEvents
	}
	if s.serve(w, req, 0, ids) {
		c.resumable.Remove(s.number)
	}
}

func (c *connection) serveGet(w http.ResponseWriter, req *http.Request) {
	s := c.standing
	after := afterSent
	if last := req.Header.Get("Last-Event-ID"); last != "" {
		number, seq, _ := strings.Cut(last, "-")
		n, _ := strconv.Atoi(number)
		after, _ = strconv.Atoi(seq)
		if n != 0 {
			if s, _ = c.resumable.Get(n); s == nil {
				refuseHTTP(w, http.StatusBadRequest, "that stream can no longer be resumed")
				return
			}
		}
	}
	if s.serve(w, req, after, numberedEvents) {
		c.resumable.Remove(s.number)
	}
}

// mismatchedParam names an Mcp-Param header that disagrees with its argument, on which a router in front of the
// proxy may have acted. One that is left out passes, since the proxy computes those that the server gets.
func (c *connection) mismatchedParam(header http.Header, m message) string {
	if m.method != "tools/call" {
		return ""
	}
	for _, arg := range c.listed.argsOf(subject(m)) {
		given := header.Get(arg.header)
		value := rawjson.Get(m.Get("params", "arguments"), arg.path...)
		switch {
		case given == "":
		case value == nil:
			return arg.header
		case value[0] == '"' && decodeHeader(given) != rawjson.Text(value):
			return arg.header
		case value[0] != '"' && idKey([]byte(decodeHeader(given))) != idKey(value):
			return arg.header
		}
	}
	return ""
}
