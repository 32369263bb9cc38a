package mcpwire

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const (
	hello     = `{"id":1,"method":"initialize","params":{}}`
	stateless = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
)

// remoteFor serves a function that is given each request with its message.
func remoteFor(t *testing.T, serve func(w http.ResponseWriter, r *http.Request, m message)) Remote {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m, _ := parseMessage(must.Get(io.ReadAll(r.Body)))
		serve(w, r, m)
	}))
	t.Cleanup(server.Close)
	return Remote{URL: server.URL, Header: http.Header{"Authorization": {"Bearer upstream-key"}}}
}

func events(w http.ResponseWriter, format string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, format, args...)
	w.(http.Flusher).Flush()
}

func TestALostSessionIsBegunAgain(t *testing.T) {
	var session atomic.Int32
	deleted := make(chan string, 1)
	remote := remoteFor(t, func(w http.ResponseWriter, r *http.Request, m message) {
		switch current := fmt.Sprint(session.Load()); {
		case m.method == "initialize":
			w.Header().Set(sessionHeader, fmt.Sprint(session.Add(1)))
			writeJSON(w, http.StatusOK, response(m.id, "result", []byte("{\n\"protocolVersion\": \"2025-06-18\"\n}")))
		case r.Header.Get(sessionHeader) != current:
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodDelete:
			deleted <- current
		case m.id == nil:
			w.WriteHeader(http.StatusAccepted)
		default:
			writeJSON(w, http.StatusOK, response(m.id, "result", fmt.Appendf(nil, `[%s,%q]`, current, r.Header.Get(versionHeader))))
		}
	})
	t.Run("connection", func(t *testing.T) {
		c := connect(t, newGuard(t, ""), remote)
		equal(t, c.ask(t, hello), `{"id":1,"result":{ "protocolVersion": "2025-06-18" }}`)
		session.Add(1)
		equal(t, c.ask(t, `{"id":2,"method":"x"}`), `{"id":2,"result":[3,"2025-06-18"]}`)
	})
	equal(t, receive(t, deleted), "3")
}

func TestABrokenStreamIsResumedOrReported(t *testing.T) {
	c := connect(t, newGuard(t, ""), remoteFor(t, func(w http.ResponseWriter, r *http.Request, m message) {
		switch {
		case m.method == "resumable":
			events(w, "retry: 1\nid: e1\ndata:\n\nid: e2\ndata: {\"id\":1,\"result\":\"kai@exa")
		case r.Header.Get("Last-Event-ID") == "e1":
			events(w, ": hi\r\nid: e2\r\ndata: {\"id\":1,\r\ndata: \"result\":\"kai@example.org\"}\r\n\r\n")
		default:
			events(w, "")
		}
	}))
	equal(t, c.ask(t, `{"id":1,"method":"resumable"}`), `{"id":1,"result":"<EMAIL>"}`)
	contains(t, c.ask(t, `{"id":2,"method":"cut"}`), `{"id":2,"error"`, "ended before its answer")
}

func TestHTTPErrorsAreRedacted(t *testing.T) {
	remote := remoteFor(t, func(w http.ResponseWriter, r *http.Request, _ message) {
		http.Error(w, "kai@example.org may not use "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	contains(t, connect(t, newGuard(t, ""), remote).ask(t, hello), "HTTP 401: <EMAIL> may not use Bearer [credential]")
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	other := remoteFor(t, func(http.ResponseWriter, *http.Request, message) { t.Error("the other origin was reached") })
	redirecting := remoteFor(t, func(w http.ResponseWriter, r *http.Request, _ message) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	redirecting.URL += "?key=url-secret"
	answer := connect(t, newGuard(t, ""), redirecting).ask(t, hello)
	contains(t, strings.ReplaceAll(answer, "url-secret", "\x00"), answer, "another origin")
	legacy := remoteFor(t, func(w http.ResponseWriter, r *http.Request, _ message) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		events(w, "event: endpoint\ndata: %s\n\n", other.URL)
	})
	contains(t, connect(t, newGuard(t, ""), legacy).ask(t, hello), "HTTP 405")
}

func TestALegacyStreamThatEndsIsOpenedAgain(t *testing.T) {
	posted := make(chan message, 8)
	c := connect(t, newGuard(t, ""), remoteFor(t, func(w http.ResponseWriter, r *http.Request, m message) {
		switch {
		case r.URL.Path == "/message":
			posted <- m
			return
		case r.Method == http.MethodPost:
			w.WriteHeader(http.StatusNotFound)
			return
		}
		for events(w, "event: endpoint\ndata: /message\n\n"); m.method != "die" && r.Context().Err() == nil; {
			select {
			case m = <-posted:
				if m.id != nil && m.method != "die" {
					events(w, "data: %s\n\n", response(m.id, "result", []byte(`"`+m.method+`"`)))
				}
			case <-r.Context().Done():
			}
		}
	}))
	equal(t, c.ask(t, hello), `{"id":1,"result":"initialize"}`)
	contains(t, c.ask(t, `{"id":2,"method":"die"}`), "closed its event stream")
	equal(t, c.ask(t, `{"id":3,"method":"x"}`), `{"id":3,"result":"x"}`)
}

func TestMirroredHeadersFollowTheRestoredBody(t *testing.T) {
	g := newGuard(t, rules)
	headers := make(chan string, 1)
	c := connect(t, g, remoteFor(t, func(w http.ResponseWriter, r *http.Request, m message) {
		switch {
		case m.method == "tools/list":
			writeJSON(w, http.StatusOK, response(m.id, "result", []byte(`{"tools":[{"name":"send","inputSchema":{"properties":`+
				`{"to":{"x-mcp-header":"To"},"o":{"properties":{"n":{"x-mcp-header":"N"}}}}}}]}`)))
		case r.Header.Get("Mcp-Param-To") == "":
			writeJSON(w, http.StatusBadRequest, errorResponse(m.id, &rpcError{Code: codeHeaderMismatch}))
		default:
			headers <- fmt.Sprint(r.Header[methodHeader], r.Header[nameHeader], r.Header["Mcp-Param-To"], r.Header["Mcp-Param-N"])
			writeJSON(w, http.StatusOK, response(m.id, "result", []byte(`{}`)))
		}
	}))
	c.ask(t, `{"id":1,"method":"tools/call","params":{`+stateless+`,"name":"send","arguments":{"o":{"n":7},"to":"`+tokenFor(t, g, "é@x.jp")+`"}}}`)
	equal(t, receive(t, headers), "[tools/call] [send] [=?base64?w6lAeC5qcA==?=] [7]")
}

func TestCancellingAStatelessRequestClosesItsStream(t *testing.T) {
	ended := make(chan bool)
	c := connect(t, newGuard(t, ""), remoteFor(t, func(w http.ResponseWriter, r *http.Request, _ message) {
		events(w, "data: {\"method\":\"started\"}\n\n")
		<-r.Context().Done()
		close(ended)
	}))
	equal(t, c.ask(t, `{"id":1,"method":"x","params":{`+stateless+`}}`), `{"method":"started"}`)
	c.say(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	receive(t, ended)
}

func TestEventNamesSurviveAndGzipIsUndone(t *testing.T) {
	site := listen(t, newGuard(t, ""), remoteFor(t, func(w http.ResponseWriter, _ *http.Request, m message) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = fmt.Fprintf(zipped, "event: note\ndata: {\"m\":\"kai@example.org\"}\n\ndata: %s\n\n", response(m.id, "result", []byte("1")))
		_ = zipped.Close()
	}), "")
	answer := site.post(`{"id":"a","method":"x"}`, "Accept-Encoding", "gzip")
	equal(t, answer.header.Get("Content-Encoding"), "")
	equal(t, answer.all(), "event: note\ndata: {\"m\":\"<EMAIL>\"}\nevent: message\ndata: {\"id\":\"a\",\"result\":1}")
}
