package mcpwire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

type site struct {
	t   *testing.T
	url string
}

func listen(t *testing.T, g Guard, upstream Upstream, token string) site {
	t.Helper()
	handler := g.Handler(upstream, token)
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		_ = handler.Close()
		server.Close()
	})
	return site{t, server.URL}
}

type answer struct {
	status int
	header http.Header
	lines  chan string
	leave  func()
}

func (a answer) raw() string {
	var lines []string
	for line := range a.lines {
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (a answer) all() string { return brief(a.raw()) }

func (s site) do(method, body string, header ...string) answer {
	ctx, cancel := context.WithCancel(context.Background())
	req := must.Get(http.NewRequestWithContext(ctx, method, s.url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	must.Do(err)
	s.t.Cleanup(func() {
		cancel()
		_ = resp.Body.Close()
	})
	return answer{resp.StatusCode, resp.Header, linesOf(resp.Body), cancel}
}

func (s site) post(body string, header ...string) answer {
	return s.do(http.MethodPost, body, header...)
}

// during runs a POST while the test speaks for the server.
func (s site) during(serve func(), body string, header ...string) answer {
	done := make(chan answer, 1)
	go func() { done <- s.post(body, header...) }()
	serve()
	return receive(s.t, done)
}

// initialize returns the header of a new MCP session, and its relay.
func (s site) initialize(server *fake, header ...string) (session []string, r *relay) {
	a := s.during(func() {
		r, _ = receive(s.t, server.relays), receive(s.t, server.got)
		r.fromServer([]byte(`{"id":1,"result":{}}`), nil)
	}, hello, header...)
	return []string{sessionHeader, a.header.Get(sessionHeader)}, r
}

func TestWhoMayAsk(t *testing.T) {
	const notification = `{"method":"x"}`
	open, locked := listen(t, newGuard(t, ""), newFake(), ""), listen(t, newGuard(t, ""), newFake(), "key")
	for want, answers := range map[int][]answer{
		http.StatusAccepted: {open.post(notification, "Origin", "http://localhost:1"), locked.post(notification, "Authorization", "Bearer key", "Host", "proxy.example")},
		http.StatusForbidden: {
			open.post(notification, "Origin", "https://e.example"), open.post(notification, "Origin", "null"),
			open.post(notification, "Host", "e.example", "Origin", "http://e.example"), locked.post(notification, "Authorization", "Bearer key", "Origin", "https://e.example"),
		},
		http.StatusUnauthorized:          {locked.post(notification), locked.post(notification, "Authorization", "Bearer ke")},
		http.StatusUnsupportedMediaType:  {open.post(notification, "Content-Type", "text/plain")},
		http.StatusNotFound:              {open.post(notification, sessionHeader, "gone")},
		http.StatusMethodNotAllowed:      {open.do(http.MethodGet, "")},
		http.StatusRequestEntityTooLarge: {open.post(strings.Repeat(" ", MaxMessageBytes+1))},
		http.StatusBadRequest: {
			open.post("{"), open.post(`{"id":1,"method":"tools/call","params":{"name":"a",`+stateless+`}}`, versionHeader, "2026-07-28", methodHeader, "tools/call", nameHeader, "b"),
		},
	} {
		for i, a := range answers {
			equal(t, fmt.Sprint(i, a.status), fmt.Sprint(i, want))
		}
	}
}

func TestSessionsOverHTTP(t *testing.T) {
	g, server := newGuard(t, rules), newFake()
	g.Session = ""
	s := listen(t, g, server, "")
	read := func(header ...string) (tok string, session []string) {
		session, r := s.initialize(server, header...)
		return anyToken.FindString(s.during(func() {
			receive(t, server.got)
			r.fromServer([]byte(`{"id":2,"result":"kai@example.org"}`), nil)
		}, `{"id":2,"method":"x"}`, session...).raw()), session
	}
	restore := func(session, tok string) string {
		return must.Get(g.Manager.Session("alice", session).Restore(t.Context(), tok, redact.Recipient{ID: "alice"}))
	}
	first, session := read()
	second, _ := read()
	named, _ := read(redactionSessionHeader, "chat-7")
	equal(t, first, second)
	equal(t, restore("default", first), first)
	equal(t, restore("chat-7", named), "kai@example.org")

	send := `{"id":3,"method":"tools/call","params":{"name":"send","arguments":["` + first + `"]}}`
	unused, _ := s.initialize(server)
	contains(t, s.post(send, unused...).all(), "-32007")
	equal(t, fmt.Sprint(s.do(http.MethodDelete, "", session...).status, s.post(send, session...).status), "204 404")
}

func TestStreamsAreIncrementalAndResumable(t *testing.T) {
	server := newFake()
	s := listen(t, newGuard(t, ""), server, "")
	session, r := s.initialize(server)
	r.fromServer([]byte(`{"method":"early"}`), nil)
	standing := s.do(http.MethodGet, "", session...)
	next := func(a answer) string {
		return brief(receive(t, a.lines) + " " + receive(t, a.lines) + " " + receive(t, a.lines))
	}
	equal(t, next(standing), `event: message id: 0-1 data: {"method":"early"}`)

	call := s.during(func() {
		receive(t, server.got)
		r.fromServer([]byte(`{"method":"notifications/progress","params":{"progressToken":"p","message":"a@x.jp"}}`), nil)
	}, `{"id":2,"method":"x","params":{"_meta":{"progressToken":"p"}}}`, session...)
	equal(t, next(call), `event: message id: 2-1 data: {"method":"notifications/progress","params":{"progressToken":"p","message":"<EMAIL>"}}`)
	call.leave() // which in this revision cancels nothing
	resumed := s.do(http.MethodGet, "", append(session, "Last-Event-ID", "2-1")...)
	r.fromServer([]byte(`{"id":2,"result":1}`), nil)
	equal(t, next(resumed), `event: message id: 2-2 data: {"id":2,"result":1}`)

	dying := s.during(func() {
		receive(t, server.got)
		r.lost(errors.New("the server has ended"))
	}, `{"id":3,"method":"x"}`, session...)
	contains(t, dying.all(), `"id":3`, "the server has ended")
	equal(t, standing.all(), "")
	equal(t, fmt.Sprint(s.post(`{"id":4,"method":"x"}`, session...).status), "404")
}

func TestStatelessClientsShareAServer(t *testing.T) {
	server := newFake()
	s := listen(t, newGuard(t, ""), server, "")
	const request = `{"id":"same","method":"x","params":{"_meta":{"progressToken":"p","io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`
	header := []string{versionHeader, "2026-07-28", methodHeader, "x"}
	var r *relay
	slow := s.during(func() {
		r = receive(t, server.relays)
		contains(t, receive(t, server.got), `"id":1`, `"progressToken":1`)
		r.fromServer([]byte(`{"method":"notifications/progress","params":{"progressToken":1}}`), nil)
	}, request, header...)
	quick := s.during(func() {
		contains(t, receive(t, server.got), `"id":2`)
		r.fromServer([]byte(`{"id":2,"error":{"code":-32601,"message":"no"}}`), nil)
	}, request, header...)
	equal(t, fmt.Sprint(quick.status, quick.all()), `404{"id":"same","error":{"code":-32601,"message":"no"}}`)
	receive(t, slow.lines)
	equal(t, receive(t, slow.lines), `data: {"method":"notifications/progress","params":{"progressToken":"p"}}`)
	slow.leave()
	equal(t, brief(receive(t, server.got)), `{"method":"notifications/cancelled","params":{"requestId":1}}`)
}

func TestAServersStatusReachesTheClient(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		status := must.Get(strconv.Atoi(req.Header.Get(methodHeader)))
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", error_description="not kai@example.org"`)
		w.Header().Set("Retry-After", "60")
		if status == http.StatusOK && asked.Add(1) == 1 {
			status = http.StatusTooManyRequests
			w.Header().Set("Retry-After", "0")
		}
		w.WriteHeader(status)
		if status == http.StatusOK {
			_, _ = io.WriteString(w, `{"id":null,"result":{}}`)
		}
	}))
	defer server.Close()
	s := listen(t, newGuard(t, ""), Remote{URL: server.URL}, "")
	for _, status := range []string{"400", "403", "429", "200"} {
		a := s.post(`{"id":1,"method":"`+status+`","params":{`+stateless+`}}`, versionHeader, firstStateless, methodHeader, status)
		equal(t, fmt.Sprint(a.status), status)
		if status != "200" {
			equal(t, a.header.Get("Retry-After"), "60")
			contains(t, brief(a.header.Get("WWW-Authenticate")), `error="insufficient_scope"`, "not <EMAIL>")
			contains(t, a.all(), `"httpStatus":`+status, `"retryAfter":"60"`)
		}
	}
}

func TestHeadersAreChecked(t *testing.T) {
	s := listen(t, newGuard(t, ""), newFake(), "key")
	for code, header := range map[string][]string{
		"-32022": {versionHeader, "1999-01-01"},
		"-32602": {versionHeader, firstStateless},
		"-32020": {methodHeader, "tools/call"},
	} {
		a := s.post(`{"id":1,"method":"ping"}`, append(header, "Authorization", "Bearer key")...)
		contains(t, fmt.Sprint(a.status, a.all()), "400", code)
	}
	preflight := s.do(http.MethodOptions, "", "Origin", "http://localhost:1", "Access-Control-Request-Headers", "authorization")
	contains(t, fmt.Sprint(preflight.status, preflight.header), "204", "Allow-Origin:[http://localhost:1]", "authorization")
	equal(t, fmt.Sprint(s.do(http.MethodOptions, "", "Origin", "https://e.example").status), "403")
}

func TestAParamHeaderMustMatchItsArgument(t *testing.T) {
	server := newFake()
	s := listen(t, newGuard(t, ""), server, "")
	const tools = `{"tools":[{"name":"a","inputSchema":{"properties":{"n":{"x-mcp-header":"N"}}}}]}`
	var r *relay
	s.during(func() {
		r = receive(t, server.relays)
		receive(t, server.got)
		r.fromServer([]byte(`{"id":1,"result":`+tools+`}`), nil)
	}, `{"id":1,"method":"tools/list","params":{`+stateless+`}}`, versionHeader, firstStateless, methodHeader, "tools/list")

	call := `{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":42.0},` + stateless + `}}`
	header := []string{versionHeader, firstStateless, methodHeader, "tools/call", nameHeader, "a", "Mcp-Param-N"}
	contains(t, s.post(call, append(header, "41")...).all(), "-32020", "Mcp-Param-N")
	contains(t, s.during(func() {
		receive(t, server.got)
		r.fromServer([]byte(`{"id":2,"result":{"content":[]}}`), nil)
	}, call, append(header, "42")...).all(), `"result"`)
}
