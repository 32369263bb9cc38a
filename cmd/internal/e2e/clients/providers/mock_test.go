package providers

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const apiKey = "made-up-key"

type object = map[string]any

// An answer is what the mock's LLM says, in no provider's format.
type answer struct {
	reasoning, signature, text string
	calls                      []call
	// breaks ends a stream with an error after its text.
	breaks bool
}

type call struct{ id, name, args string }

// A format is one provider's side of the wire.
type format struct {
	// paths matches the paths that it serves, and streams those of them that always stream.
	paths, streams *regexp.Regexp
	// check returns why the provider would reject a request.
	check  func(m *mock, r *request) error
	whole  func(answer) any
	stream func(answer, *bytes.Buffer) (contentType string)
}

type request struct {
	*http.Request
	raw  []byte
	body object
}

// A mock answers a request that has no tool results with reasoning and two calls, and any other with text.
type mock struct {
	*httptest.Server

	mu       sync.Mutex
	bodies   []string
	rejected []string
	// signed has what each signature was made over: the reasoning, and all that came before it.
	signed map[string][2]string
	// verified counts the signatures that have come back whole.
	verified int
}

func newMock(t *testing.T, start func(http.Handler) *httptest.Server) *mock {
	m := &mock{signed: map[string][2]string{}}
	m.Server = start(m)
	t.Cleanup(m.Close)
	return m
}

// take returns what has happened since it was last called.
func (m *mock) take() (bodies, rejected []string, verified int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer func() {
		m.bodies = nil
		m.rejected = nil
		m.verified = 0
	}()
	return m.bodies, m.rejected, m.verified
}

var (
	mailToken = regexp.MustCompile(`REDACT:EMAIL:[0-9a-f]{16}|MASK_EMAIL\d{20}`)
	hasResult = regexp.MustCompile(`"tool_result"|"function_call_output"|"role":"tool"|"functionResponse"|"toolResult"`)
)

func (m *mock) ServeHTTP(w http.ResponseWriter, httpRequest *http.Request) {
	r := &request{Request: httpRequest, raw: must.Get(io.ReadAll(httpRequest.Body))}
	f, a, err := m.consider(r)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case err != nil:
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(encode(object{"message": err.Error(), "error": object{"message": err.Error()}}))
	case r.body["stream"] == true || f.streams != nil && f.streams.MatchString(r.URL.Path):
		var stream bytes.Buffer
		w.Header().Set("Content-Type", f.stream(a, &stream))
		for _, c := range stream.Bytes() {
			_, _ = w.Write([]byte{c})
			_ = http.NewResponseController(w).Flush()
		}
	default:
		_, _ = w.Write(encode(f.whole(a)))
	}
}

func (m *mock) consider(r *request) (f format, a answer, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bodies = append(m.bodies, string(r.raw))
	err = errors.New("no route " + r.URL.Path)
	for _, f = range []format{azureFormat, chatFormat, responsesFormat, messagesFormat, invokeFormat, converseFormat,
		geminiFormat, ollamaFormat} {
		if f.paths.MatchString(r.URL.EscapedPath()) {
			err = errors.Join(json.Unmarshal(r.raw, &r.body), f.check(m, r))
			break
		}
	}
	if err != nil {
		m.rejected = append(m.rejected, err.Error())
		return f, a, err
	}
	token := string(mailToken.Find(r.raw))
	if strings.HasPrefix(token, "REDACT") {
		token = "<" + token + ">"
	}
	a = answer{text: "宛先は" + token + "です <", breaks: bytes.Contains(r.raw, []byte("and fail"))}
	if !hasResult.Match(r.raw) && !a.breaks {
		args := `{"to":"` + token + `"}`
		a.calls = []call{{"call_0", "send", args}, {"call_1", "post", args}}
		a.reasoning = "I will write to " + token
		a.signature = newSignature()
		m.signed[a.signature] = [2]string{a.reasoning, prefix(r.body, len(list(r.body["messages"])))}
	}
	return f, a, nil
}

// newSignature returns base64 in which the rules would find a key.
func newSignature() string {
	random := make([]byte, 48)
	_, _ = rand.Read(random)
	return base64.StdEncoding.EncodeToString(random) + "+AKIAQ7TXM2LW9ZC4RB5N/AA"
}

// prefix returns all that a request has before one of its messages.
func prefix(body object, message int) string {
	return string(encode([]any{body["system"], body["tools"], body["toolConfig"], list(body["messages"])[:message]}))
}

func (m *mock) checkSignature(signature any) error {
	if _, ok := m.signed[fmt.Sprint(signature)]; !ok {
		return fmt.Errorf("a signature is missing or damaged: %v", signature)
	}
	m.verified++
	return nil
}

// checkThinking holds reasoning to its own text, and to what came before it.
func (m *mock) checkThinking(r *request, message int, text, signature any) error {
	switch signed := m.signed[fmt.Sprint(signature)]; {
	case signed[0] != text:
		return errors.New("thinking blocks cannot be modified")
	case signed[1] != prefix(r.body, message):
		return errors.New("the thinking block is bound to a different conversation")
	}
	return m.checkSignature(signature)
}

func checkHeader(r *request, name, want string) error {
	if got := r.Header.Get(name); got != want {
		return fmt.Errorf("%s is %q", name, got)
	}
	return nil
}

func encode(value any) []byte { return must.Get(json.Marshal(value)) }

func list(value any) []any {
	elements, _ := value.([]any)
	return elements
}

// at returns the value under some nested keys, or nil.
func at(value any, keys ...string) any {
	for _, key := range keys {
		members, _ := value.(object)
		value = members[key]
	}
	return value
}

// pieces cuts a text after each character.
func pieces(text string) []string { return strings.Split(text, "") }

func writeEvent(out *bytes.Buffer, name string, data any) {
	if name != "" {
		out.WriteString("event: " + name + "\n")
	}
	fmt.Fprintf(out, "data: %s\n\n", encode(data))
}

const (
	eventStream = "text/event-stream"
	overloaded  = "the provider is overloaded"
)
