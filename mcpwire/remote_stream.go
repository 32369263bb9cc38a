package mcpwire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

const (
	askTime = 30 * time.Second
	// lingerTime is how long a stream may stay open after its answer.
	lingerTime = time.Second
	// A stream that breaks is resumed after this long, or what the server asks for.
	defaultRetry = 500 * time.Millisecond
	maxRetry     = 30 * time.Second
	maxResumes   = 5
)

// linger ends an HTTP request whose answer has come, once the server has had time to end it. If the
// client has cancelled the call, it does so at once.
func (l *remoteLink) linger(req *request, wire context.Context, cancel context.CancelFunc) {
	l.relay.mu.Lock()
	cancelled := req != nil && req.cancelled
	l.relay.mu.Unlock()
	if !cancelled {
		sleep(wire, lingerTime)
	}
	cancel()
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func isEventStream(resp *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return resp.StatusCode == http.StatusOK && kind == "text/event-stream"
}

// receive notes what the link itself needs of a message, and passes it on.
func (l *remoteLink) receive(e sse.Event, related *request) {
	l.mu.Lock()
	awaitsVersion := l.state.version == "" && l.initialize.id != nil
	awaitsOwnAnswer := len(l.waiters) > 0
	l.mu.Unlock()
	if awaitsVersion || awaitsOwnAnswer || related != nil && related.method == "tools/list" {
		if m, err := parseMessage(bytes.TrimSpace(e.Data)); err == nil && m.method == "" && l.noteAnswer(m, related) {
			return
		}
	}
	l.relay.event(e, related)
}

// noteAnswer learns the protocol's version and the tools from an answer. It reports whether
// the answer was to a request of the proxy's own, and so is for no client.
func (l *remoteLink) noteAnswer(m message, related *request) bool {
	if related != nil && related.method == "tools/list" {
		l.mirror.learn(m.Get("result"))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if idKey(m.id) == idKey(l.initialize.id) {
		l.state.version = rawjson.Text(m.Get("result", "protocolVersion"))
	}
	waiter := l.waiters[idKey(m.id)]
	if waiter != nil {
		delete(l.waiters, idKey(m.id))
		waiter <- m
	}
	return waiter != nil
}

// readAnswer reads the reply to a request, and resumes it if it breaks off.
func (l *remoteLink) readAnswer(ctx, wire context.Context, m outgoing, resp *http.Response) error {
	errCut := errors.New("the server's reply ended before its answer")
	if !isEventStream(resp) {
		body, err := io.ReadAll(io.LimitReader(resp.Body, MaxMessageBytes+1))
		switch {
		case len(body) > MaxMessageBytes:
			return errTooLarge
		case err != nil:
			return errCut
		case resp.StatusCode == http.StatusAccepted && m.revision() == "":
			return nil // some servers answer on the stream that they keep open
		}
		l.receive(sse.Event{Data: body}, m.req)
	} else {
		end := l.readEvents(sse.NewReader(resp.Body, MaxMessageBytes), m.req)
		if m.revision() == "" { // a stateless stream cannot be resumed
			l.resumeAnswer(ctx, wire, end, m.req)
		}
	}
	if ctx.Err() != nil || m.req == nil {
		return nil
	}
	return errCut
}

// resumeAnswer reads on from where a request's stream broke off, until the answer ends ctx
// or several tries in a row bring nothing new.
func (l *remoteLink) resumeAnswer(ctx, wire context.Context, at position, req *request) {
	failures := 0
	for at.LastID != "" && failures < maxResumes && sleep(ctx, at.delay(0)) {
		next, _ := l.resume(wire, at, req)
		if next.LastID == at.LastID {
			failures++
		} else {
			failures = 0
		}
		at = next
	}
}

// A position is how far an event stream has been read, with the wait that the server asked for.
type position struct {
	LastID string
	Retry  time.Duration
}

func (p position) delay(failures int) time.Duration {
	return min(cmp.Or(p.Retry, defaultRetry)<<min(failures, 6), maxRetry)
}

func (l *remoteLink) readEvents(events *sse.Reader, related *request) position {
	for {
		e, err := events.Next()
		if edges, tooLong := errors.AsType[*sse.TooLong](err); tooLong {
			l.relay.unreadable(edges, related, true)
		} else if err != nil {
			return position{events.LastID, events.Retry}
		} else if e.Name != "endpoint" {
			l.receive(e, related)
		}
	}
}

// resume reads a stream by GET until it ends. The status is 0 if there was no reply.
func (l *remoteLink) resume(ctx context.Context, from position, related *request) (_ position, status int) {
	header := http.Header{}
	if from.LastID != "" {
		header.Set("Last-Event-ID", from.LastID)
	}
	resp, err := l.do(ctx, http.MethodGet, l.current(), nil, header)
	if err != nil {
		return from, 0
	}
	defer func() { _ = resp.Body.Close() }()
	if !isEventStream(resp) {
		return from, max(resp.StatusCode, http.StatusBadRequest)
	}
	events := sse.NewReader(resp.Body, MaxMessageBytes)
	events.LastID = from.LastID
	events.Retry = from.Retry
	return l.readEvents(events, related), http.StatusOK
}

// newStream returns the context of the session's long stream, and ends the last one's.
func (l *remoteLink) newStream() context.Context {
	ctx, cancel := context.WithCancel(l.relay.ctx)
	l.update(func(s *remoteState) {
		if s.endStream != nil {
			s.endStream()
		}
		s.endStream = cancel
	})
	return ctx
}

// listen keeps open the stream on which the server speaks unasked, if it has one.
func (l *remoteLink) listen() {
	if l.current().endpoint != nil {
		return
	}
	ctx := l.newStream()
	go func() {
		var at position
		for failures := 0; ; failures++ {
			var status int
			if at, status = l.resume(ctx, at, nil); status == http.StatusOK {
				failures = 0
			}
			if status/100 == 4 && status != http.StatusConflict || !sleep(ctx, at.delay(failures)) {
				return
			}
		}
	}()
}

// openLegacy opens an HTTP+SSE stream, whose first event says where to POST.
func (l *remoteLink) openLegacy(ctx context.Context) error {
	stream := l.newStream()
	giveUp := l.current().endStream
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	defer context.AfterFunc(ctx, giveUp)()
	resp, err := l.do(stream, http.MethodGet, remoteState{}, nil, nil) //nolint:bodyclose // the goroutine below closes it
	if err != nil {
		return err
	}
	events := sse.NewReader(resp.Body, MaxMessageBytes)
	var first sse.Event
	if isEventStream(resp) {
		first, _ = events.Next()
	}
	endpoint, err := resp.Request.URL.Parse(string(bytes.TrimSpace(first.Data)))
	if first.Name != "endpoint" || err != nil || !sameOrigin(endpoint, l.url) {
		_ = resp.Body.Close()
		return errors.New("the server gave no endpoint on its own origin")
	}
	l.update(func(s *remoteState) {
		s.endpoint = endpoint
		s.broken = false
	})
	go func() {
		l.readEvents(events, nil)
		_ = resp.Body.Close()
		if stream.Err() == nil {
			l.update(func(s *remoteState) { s.broken = true })
			l.relay.failAll(errors.New("the server closed its event stream"))
		}
	}()
	return nil
}
