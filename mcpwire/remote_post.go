package mcpwire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/rawjson"
)

const (
	maxErrorBody = 64 << 10
	// longestRetryWait is how long a rate limit is waited out, once, before the client is told of it.
	longestRetryWait = 2 * time.Second
)

// post sends one message and reads whatever comes back for it.
func (l *remoteLink) post(m outgoing) {
	ctx := l.relay.ctx
	if m.req != nil {
		ctx = m.req.ctx
	}
	err := l.exchange(ctx, m, true)
	switch {
	case err != nil && m.req != nil:
		l.relay.fail(m.req.wireID, err)
	case err != nil && ctx.Err() == nil:
		l.relay.logf("a message did not reach the server: %v", err)
	case m.method == "notifications/initialized":
		l.listen()
	}
}

func (l *remoteLink) exchange(ctx context.Context, m outgoing, mayRetry bool) error {
	state := l.current()
	var header http.Header
	switch {
	case m.revision() != "" && state.endpoint == nil:
		state.session = ""
		header = l.mirrored(ctx, m.message, !mayRetry)
	case m.method == "initialize":
		l.mu.Lock()
		l.initialize = m.message
		l.mu.Unlock()
		state.session = ""
		state.version = ""
	case state.broken && mayRetry:
		return l.retry(ctx, m, state)
	}
	// The request's context ends with its answer. Ending the HTTP request with it
	// would throw away a connection that is about to be free.
	wire, cancel := context.WithCancel(l.relay.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, func() { l.linger(m.req, wire, cancel) })()
	resp, err := l.do(wire, http.MethodPost, state, m.Bytes(), header)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode/100 != 2 {
		return l.refused(ctx, m, state, resp, mayRetry)
	}
	if m.method == "initialize" {
		l.update(func(s *remoteState) { s.session = resp.Header.Get(sessionHeader) })
	}
	if state.endpoint != nil || m.id == nil || m.method == "" {
		discard(resp)
		return nil
	}
	return l.readAnswer(ctx, wire, m, resp)
}

// refused deals with an HTTP error, which may mean another transport, a lost
// session or stale headers.
func (l *remoteLink) refused(ctx context.Context, m outgoing, state remoteState, resp *http.Response, mayRetry bool) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody+1))
	body = l.withoutCredentials(body)
	object := rawjson.Get(body, "error")
	var failure rpcError
	isRPC := json.Unmarshal(object, &failure) == nil && failure.Code != 0
	isModern := failure.Code <= codeHeaderMismatch && failure.Code >= codeBadVersion
	status := resp.StatusCode
	wait, hasWait := retryAfter(resp)
	switch {
	case !mayRetry:
	case status == http.StatusTooManyRequests && hasWait && wait <= longestRetryWait:
		if sleep(ctx, wait) {
			return l.exchange(ctx, m, false)
		}
	case status == http.StatusNotFound && (state.session != "" || state.endpoint != nil) && m.method != "":
		return l.retry(ctx, m, state)
	case failure.Code == codeHeaderMismatch && m.method == "tools/call":
		return l.exchange(ctx, m, false)
	case m.method == "initialize" && state.endpoint == nil && !isModern &&
		(status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed):
		if l.openLegacy(ctx) == nil {
			return l.exchange(ctx, m, false)
		}
	}
	summary := fmt.Sprintf("the server answered HTTP %d", status)
	if m.req == nil {
		return errors.New(summary)
	}
	refusal := l.refusalOf(resp, m.req)
	m.req.refusal.Store(refusal)
	if !isRPC {
		if refusal.RetryAfter != "" {
			summary += ", and asks to wait " + refusal.RetryAfter + " s"
		}
		// A body that is cut short could end in half a value, which no rule would know.
		if text := strings.TrimSpace(string(body)); text != "" && len(body) <= maxErrorBody && utf8.Valid(body) {
			summary += ": " + text
		}
		object, _ = json.Marshal(rpcError{Code: codeInternal, Message: summary, Data: refusal})
	}
	l.relay.fromServer(response(m.id, "error", object), m.req)
	return nil
}

// withoutCredentials is for servers that quote the key that they turn down.
func (l *remoteLink) withoutCredentials(body []byte) []byte {
	var secrets []string
	for _, values := range l.header {
		for _, value := range values {
			secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	for _, values := range l.url.Query() {
		secrets = append(secrets, values...)
	}
	for _, secret := range secrets {
		if len(secret) >= 8 {
			body = bytes.ReplaceAll(body, []byte(secret), []byte("[credential]"))
		}
	}
	return body
}

// retry starts a new session in place of one that the server has lost, as a
// client of its own would, and sends the message again.
func (l *remoteLink) retry(ctx context.Context, m outgoing, lost remoteState) error {
	if err := l.renew(ctx, lost); err != nil {
		return fmt.Errorf("the server ended the session, and a new one failed: %w", err)
	}
	return l.exchange(ctx, m, false)
}

func (l *remoteLink) renew(ctx context.Context, lost remoteState) error {
	l.renewing.Lock()
	defer l.renewing.Unlock()
	l.mu.Lock()
	initialize := l.initialize
	renewed := l.state.generation != lost.generation
	l.mu.Unlock()
	if renewed {
		return nil
	}
	if lost.endpoint != nil {
		if err := l.openLegacy(ctx); err != nil {
			return err
		}
	}
	if _, err := l.ask(ctx, "initialize", initialize.Get("params")); err != nil {
		return err
	}
	if err := l.exchange(ctx, outgoing{message: newMessage(nil, "notifications/initialized", nil)}, false); err != nil {
		return err
	}
	l.update(func(s *remoteState) { s.generation++ })
	l.listen()
	return nil
}

// ask makes a request of the proxy's own, whose answer no client sees.
func (l *remoteLink) ask(ctx context.Context, method string, params []byte) ([]byte, error) {
	answer := make(chan message, 1)
	l.mu.Lock()
	l.serial++
	id := rawjson.Quote(fmt.Sprint("redactkit-", l.serial))
	l.waiters[idKey(id)] = answer
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.waiters, idKey(id))
	}()
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	failed := make(chan error, 1)
	go func() {
		if err := l.exchange(ctx, outgoing{message: newMessage(id, method, params)}, false); err != nil {
			failed <- err
		}
	}()
	select {
	case m := <-answer:
		if m.Get("result") == nil {
			return nil, errors.New("the server refused " + method)
		}
		return m.Get("result"), nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
