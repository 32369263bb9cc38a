package mcpwire

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/internal/sse"
)

const (
	redactionSessionHeader = "X-Redaction-Session"
	maxSessionName         = 256
)

// A Handler serves an upstream over Streamable HTTP. Each client that
// initializes gets a connection of its own to it, which for a [Command] is a
// process; clients of the stateless revisions share one.
type Handler struct {
	guard    Guard
	upstream Upstream
	token    string
	load     httpserve.Load

	mu          sync.Mutex
	connections map[string]*connection // by Mcp-Session-Id; the shared one by ""
	closed      bool
	closing     sync.WaitGroup
}

// Handler returns the proxy's HTTP side, which must be closed. Requests must
// carry the bearer token; if that is empty, they must come from and be
// addressed to loopback.
func (g Guard) Handler(upstream Upstream, token string) *Handler {
	return &Handler{guard: g, upstream: upstream, token: token, connections: map[string]*connection{}}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	name := strings.TrimSpace(req.Header.Get(redactionSessionHeader))
	if !h.trusts(req) {
		refuseHTTP(w, http.StatusForbidden, "this host or origin is not allowed")
		return
	}
	allowOrigin(w.Header(), req)
	switch {
	case isPreflight(req): // which a browser sends without the token
		w.WriteHeader(http.StatusNoContent)
	case !h.authorises(req):
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuseHTTP(w, http.StatusUnauthorized, "the bearer token is missing or wrong")
	case len(name) > maxSessionName:
		refuseHTTP(w, http.StatusBadRequest, redactionSessionHeader+" is too long")
	case req.Method == http.MethodPost:
		h.post(w, req, name)
	case req.Header.Get(sessionHeader) == "" || req.Method != http.MethodGet && req.Method != http.MethodDelete:
		w.Header().Set("Allow", http.MethodPost)
		refuseHTTP(w, http.StatusMethodNotAllowed, "use POST")
	default:
		h.inSession(w, req, func(c *connection) {
			if req.Method == http.MethodGet {
				c.serveGet(w, req)
				return
			}
			h.end(c)
			w.WriteHeader(http.StatusNoContent)
		})
	}
}

// trusts keeps out web pages, including those whose name was rebound to loopback.
func (h *Handler) trusts(req *http.Request) bool {
	if h.token == "" && (!httpserve.IsLoopback(req.Host) || !httpserve.IsLoopback(req.RemoteAddr)) {
		return false
	}
	if req.Header.Get("Origin") == "" {
		return true
	}
	origin, err := url.Parse(req.Header.Get("Origin"))
	if err != nil {
		return false
	}
	bothLoopback := httpserve.IsLoopback(origin.Host) && httpserve.IsLoopback(req.Host)
	return bothLoopback || strings.EqualFold(origin.Host, req.Host)
}

func isPreflight(req *http.Request) bool {
	return req.Method == http.MethodOptions && req.Header.Get("Origin") != ""
}

// allowOrigin lets a page of a trusted origin send the request and read its answer.
func allowOrigin(header http.Header, req *http.Request) {
	origin := req.Header.Get("Origin")
	if origin == "" {
		return
	}
	header.Set("Vary", "Origin")
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", sessionHeader+", Retry-After, WWW-Authenticate")
	if isPreflight(req) {
		header.Set("Access-Control-Allow-Methods", "POST, GET, DELETE")
		header.Set("Access-Control-Allow-Headers", req.Header.Get("Access-Control-Request-Headers"))
	}
}

func refuseBusy(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	busy := &rpcError{Code: codeInternal, Message: httpserve.ErrBusy.Error()}
	writeJSON(w, http.StatusServiceUnavailable, errorResponse(nil, busy))
}

// readBody reads a POST's body once there is room for it.
func readBody(w http.ResponseWriter, req *http.Request, share *httpserve.Share) ([]byte, error) {
	size := min(max(req.ContentLength, 0), MaxMessageBytes)
	if err := share.Reserve(req.Context(), size); err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := body.ReadFrom(share.Reader(req.Context(), http.MaxBytesReader(w, req.Body, MaxMessageBytes)))
	return body.Bytes(), err
}

func (h *Handler) authorises(req *http.Request) bool {
	scheme, given, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	got := sha256.Sum256([]byte(given))
	want := sha256.Sum256([]byte(h.token))
	return h.token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func refuseHTTP(w http.ResponseWriter, status int, why string) {
	writeJSON(w, status, errorResponse(nil, &rpcError{Code: codeInvalidRequest, Message: why}))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}

func (h *Handler) post(w http.ResponseWriter, req *http.Request, name string) {
	if kind, _, _ := mime.ParseMediaType(req.Header.Get("Content-Type")); kind != "application/json" {
		refuseHTTP(w, http.StatusUnsupportedMediaType, "the body must be application/json")
		return
	}
	share, err := h.load.Admit(httpserve.DefaultLimits)
	if err != nil {
		refuseBusy(w)
		return
	}
	defer share.Release()
	body, err := readBody(w, req, share)
	if errors.Is(err, httpserve.ErrBusy) {
		refuseBusy(w)
		return
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		id, _ := salvage(sse.Edges(body))
		writeJSON(w, http.StatusRequestEntityTooLarge, errorResponse(id, errTooLarge))
		return
	} else if err != nil {
		refuseHTTP(w, http.StatusBadRequest, "the body could not be read")
		return
	}
	m, _ := parseMessage(bytes.TrimSpace(body))
	if problem := checkHeaders(req.Header, m); problem != nil {
		writeJSON(w, http.StatusBadRequest, errorResponse(m.id, problem))
		return
	}
	serve := func(c *connection) { c.servePost(w, req, body, m, name) }
	if req.Header.Get(sessionHeader) != "" && m.revision() == "" && m.method != "initialize" {
		h.inSession(w, req, serve)
		return
	}
	c, err := h.open(req.Context(), m.method == "initialize", name)
	if err != nil {
		writeJSON(w, http.StatusServiceUnavailable, errorResponse(m.id, err))
		return
	}
	defer h.release(c)
	if c.id != "" {
		w.Header().Set(sessionHeader, c.id)
	}
	serve(c)
}

func (h *Handler) inSession(w http.ResponseWriter, req *http.Request, serve func(*connection)) {
	h.mu.Lock()
	c := h.connections[req.Header.Get(sessionHeader)]
	if c != nil {
		c.users++
	}
	h.mu.Unlock()
	if c == nil {
		refuseHTTP(w, http.StatusNotFound, "the session has ended; initialize again")
		return
	}
	defer h.release(c)
	serve(c)
}

// Close ends every connection, and waits until their children are gone.
func (h *Handler) Close() error {
	h.mu.Lock()
	h.closed = true
	connections := slices.Collect(maps.Values(h.connections))
	h.mu.Unlock()
	for _, c := range connections {
		h.end(c)
	}
	h.closing.Wait()
	return nil
}

func (h *Handler) end(c *connection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.connections[c.id] == c {
		delete(h.connections, c.id)
		c.expiry.Stop()
		h.closing.Go(func() { c.relay.close(context.Background()) })
	}
}
