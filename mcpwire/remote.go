package mcpwire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// A Remote is a server at a URL. It speaks Streamable HTTP, or the older
// HTTP+SSE, which is tried if the first is refused.
type Remote struct {
	URL string
	// Header is sent with every request, and to no other origin.
	Header http.Header
	// Client is optional. Its redirect policy is replaced.
	Client *http.Client
}

// How long a closing link waits for answers, and then for its DELETE.
const (
	drainTime    = 3 * time.Second
	farewellTime = time.Second
)

type remoteLink struct {
	relay  *relay
	url    *url.URL
	header http.Header
	client http.Client
	queue  *queue[outgoing]
	sent   chan struct{} // closed once the queue has been emptied for good
	mirror mirror

	renewing   sync.Mutex
	mu         sync.Mutex
	state      remoteState
	initialize message // the client's, to send again if the session is lost
	waiters    map[string]chan message
	serial     int
}

// remoteState is one session with the server.
type remoteState struct {
	generation       int
	session, version string
	endpoint         *url.URL // where to POST, under HTTP+SSE
	broken           bool     // its event stream has ended
	endStream        context.CancelFunc
}

type outgoing struct {
	message
	req *request
}

func (r Remote) connect(relay *relay) (link, error) {
	target, err := url.Parse(r.URL)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("the server's URL must start with http:// or https://")
	}
	l := &remoteLink{
		relay: relay, url: target, header: r.Header, client: *cmp.Or(r.Client, &http.Client{}),
		queue: newQueue[outgoing](), sent: make(chan struct{}), waiters: map[string]chan message{},
	}
	l.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		// A body holds restored values, so it may no more leave than a header may.
		if !sameOrigin(next.URL, target) || len(via) > 5 {
			return errors.New("the server redirects to another origin, or in a loop; give the final URL")
		}
		return nil
	}
	go l.run()
	return l, nil
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func (l *remoteLink) send(m message, req *request) error {
	if m.method == "" { // the server may be waiting for this before it answers what is queued
		go l.post(outgoing{m, nil})
		return nil
	}
	return l.queue.push(outgoing{m, req}, len(m.Get("params")))
}

// run keeps the handshake and the notifications in order. Other requests run side by side.
func (l *remoteLink) run() {
	defer close(l.sent)
	for next, ok := l.queue.pop(); ok; next, ok = l.queue.pop() {
		if next.req != nil && next.method != "initialize" {
			go l.post(next)
			continue
		}
		l.post(next)
		if next.req != nil {
			<-next.req.ctx.Done()
		}
	}
}

func (l *remoteLink) abandon(req *request, notice message) {
	if !req.stateless { // a stateless request is cancelled by closing its stream, which its context does
		_ = l.send(notice, nil)
	}
}

func (l *remoteLink) current() remoteState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

func (l *remoteLink) update(change func(*remoteState)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.state)
}

// do makes one HTTP request. Its error does not name the URL, which may hold a key.
func (l *remoteLink) do(
	ctx context.Context, method string, state remoteState, body []byte, header http.Header,
) (*http.Response, error) {
	target := l.url
	if method == http.MethodPost {
		target = cmp.Or(state.endpoint, target)
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the server's URL is not valid")
	}
	maps.Copy(req.Header, l.header)
	req.Header.Set("Accept", "text/event-stream")
	if method == http.MethodPost {
		req.Header.Set("Accept", "application/json, text/event-stream")
		req.Header.Set("Content-Type", "application/json")
	}
	setIfGiven(req.Header, sessionHeader, state.session)
	setIfGiven(req.Header, versionHeader, state.version)
	maps.Copy(req.Header, header)
	resp, err := l.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("reaching the server: %w", failed.Err)
	}
	return resp, err
}

func discard(resp *http.Response) {
	_, _ = io.CopyN(io.Discard, resp.Body, min(max(resp.ContentLength, 0), 4<<10))
	_ = resp.Body.Close()
}

func (l *remoteLink) close(ctx context.Context) {
	l.queue.close()
	patience, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	for _, done := range []<-chan struct{}{l.sent, l.relay.whenIdle()} {
		select {
		case <-done:
		case <-patience.Done():
		}
	}
	if state := l.current(); state.session != "" {
		farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
		defer cancel()
		if resp, err := l.do(farewell, http.MethodDelete, state, nil, nil); err == nil {
			discard(resp)
		}
	}
}
