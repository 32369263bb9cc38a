package providers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/openai/openai-go/v3"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
	"github.com/redactkit/redactkit/redact/llmhttp/awssign"
)

const (
	mail = "kai@example.org"
	// No rule finds lateValue in systemPrompt. It becomes known from toolResult, after the prompt was sent.
	lateValue    = "tangerine-4471-okapi"
	systemPrompt = "Sign in with " + lateValue
	toolResult   = `{"password":"` + lateValue + `"}`
	restoredText = "宛先は" + mail + "です <"

	rules = `
[redaction.tool_egress.send]
restore_args = true
[redaction.rules.stop]
type = "keyword"
values = ["Top Secret"]
category = "STOP"
action = "block"
`
)

// A target is where an SDK sends its requests.
type target struct {
	url     string
	client  *http.Client
	streams bool
}

// A chat is a conversation that an SDK keeps. The text is the result of each open call, or else the user's.
type chat func(ctx context.Context, text string) (reply, error)

type reply struct {
	text string
	args []string
}

type sdk struct {
	name    string
	newChat func(target) chat
	// isSigned is set if replies have signatures, and isBound if those cover the turns before them.
	isSigned, isBound bool
	usesAWS           bool
}

var sdks = []sdk{
	{name: "chat", newChat: newChat, isSigned: true},
	{name: "responses", newChat: newResponsesChat, isSigned: true},
	{name: "azure", newChat: newAzureChat, isSigned: true},
	{name: "anthropic", newChat: newMessagesChat, isSigned: true, isBound: true},
	{name: "converse", newChat: newConverseChat, isSigned: true, isBound: true, usesAWS: true},
	{name: "invoke", newChat: newInvokeChat, isSigned: true, isBound: true, usesAWS: true},
	{name: "gemini", newChat: newGeminiChat, isSigned: true},
	{name: "vertex", newChat: newVertexChat, isSigned: true},
	{name: "ollama", newChat: newOllamaChat},
}

// A door returns a target that masks in a session, or with "" in none.
type door func(s sdk, session string) target

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newLibrary(t *testing.T) (*mock, door) {
	m := newMock(t, httptest.NewTLSServer)
	manager := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(rules))), nil))
	t.Cleanup(func() { _ = manager.Close() })
	byteByByte := roundTripper(func(r *http.Request) (*http.Response, error) {
		resp, err := m.Client().Transport.RoundTrip(r)
		if err == nil {
			resp.Body = struct {
				io.Reader
				io.Closer
			}{iotest.OneByteReader(resp.Body), resp.Body}
		}
		return resp, err
	})
	return m, func(s sdk, session string) target {
		return target{url: m.URL, client: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			transport := llmhttp.NewClient(manager.Transient("alice")).Transport.(*llmhttp.Transport)
			transport.Base = byteByByte
			if session != "" {
				transport.Session = manager.Session("alice", session)
			}
			if s.usesAWS {
				transport.Sign = awssign.New(awsCredentials, region)
			}
			return transport.RoundTrip(r)
		})}}
	}
}

// newGateway starts one that makes compact tokens, behind TLS as some of the SDKs require.
func newGateway(t *testing.T) (*mock, door) {
	m := newMock(t, httptest.NewServer)
	config := "[redaction]\ntoken_style = \"compact\"\n" + rules
	for _, upstream := range []string{"openai", "azure", "anthropic", "gemini", "vertex", "ollama", "bedrock"} {
		config += fmt.Sprintf("[gateway.upstreams.%s]\nurl = %q\n", upstream, m.URL)
	}
	config += "access_key_id = \"secret://env/KEY_ID\"\nsecret_access_key = \"secret://env/SECRET\"\n"
	home := e2e.NewHome(t, config, "KEY_ID="+awsKeys.AccessKeyID, "SECRET="+awsKeys.SecretAccessKey)
	address, _ := home.Listen(e2e.RedactkitPath, "gateway", "--listen", "127.0.0.1:0")
	front := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must.Get(url.Parse(address)))
		// The server closes the request's own body as the reply begins, which can break the connection onward.
		r.Out.Body = io.NopCloser(bytes.NewReader(must.Get(io.ReadAll(r.In.Body))))
	}})
	t.Cleanup(front.Close)
	return m, func(_ sdk, session string) target {
		return target{url: front.URL, client: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			r = r.Clone(r.Context())
			r.Header.Set("X-Redaction-Session", session)
			return front.Client().Transport.RoundTrip(r)
		})}}
	}
}

func TestLibrary(t *testing.T) { testEachSDK(t, newLibrary) }
func TestGateway(t *testing.T) { testEachSDK(t, newGateway) }

func testEachSDK(t *testing.T, open func(*testing.T) (*mock, door)) {
	t.Parallel()
	m, through := open(t)
	for _, s := range sdks {
		for _, streams := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/streams=%t", s.name, streams), func(t *testing.T) {
				to := through(s, t.Name())
				to.streams = streams
				bodies, verified := talk(t, m, s.newChat(to))
				// The prompt goes up as it did, and the new turns have the value masked.
				if strings.Count(bodies[2], lateValue) != 1 || s.isSigned && verified != 2 {
					t.Errorf("%d signatures came back: %s", verified, bodies[2])
				}
			})
		}
		t.Run(s.name+"/no session", func(t *testing.T) {
			bodies, verified := talk(t, m, s.newChat(through(s, "")))
			if strings.Contains(bodies[2], lateValue) || s.isSigned && s.isBound != (verified == 0) {
				t.Errorf("%d signatures came back: %s", verified, bodies[2])
			}
		})
		t.Run(s.name+"/error in mid-stream", func(t *testing.T) {
			to := through(s, t.Name())
			to.streams = true
			got, err := s.newChat(to)(t.Context(), "Write to "+mail+" and fail")
			if !strings.HasPrefix(got.text, "宛先は"+mail+"です") || !strings.Contains(fmt.Sprint(err), overloaded) {
				t.Errorf("got %q, %v", got.text, err)
			}
		})
		t.Run(s.name+"/refusal", func(t *testing.T) {
			m.take()
			_, err := s.newChat(through(s, t.Name()))(t.Context(), "It is Top Secret")
			message := fmt.Sprint(err)
			if own, ok := errors.AsType[*openai.Error](err); ok {
				message = own.Message
			}
			if bodies, _, _ := m.take(); bodies != nil || !strings.Contains(message, "its action is block") {
				t.Errorf("got %v, and the provider got %q", err, bodies)
			}
		})
	}
}

// talk asks, answers two parallel calls, and asks again. It returns the three requests as the provider got them.
func talk(t *testing.T, m *mock, next chat) (bodies []string, verified int) {
	t.Helper()
	m.take()
	for i, text := range []string{"Write to " + mail, toolResult, "Now forget " + lateValue} {
		got, err := next(t.Context(), text)
		if err != nil || got.text != restoredText {
			t.Fatalf("turn %d: got %q, %v", i, got.text, err)
		}
		// Only "send" may receive values.
		if i == 0 && (len(got.args) != 2 || got.args[0] != `{"to":"`+mail+`"}` || !mailToken.MatchString(got.args[1])) {
			t.Fatalf("the calls have %q", got.args)
		}
	}
	bodies, rejected, verified := m.take()
	if rejected != nil {
		t.Fatal("the provider rejected a request:", rejected)
	}
	e2e.Lacks(t, strings.Join(bodies, "\n"), "kai@", "kai_")
	return bodies, verified
}

// With no masking in the way, the mock must reject what the tests above rely on it to reject.
func TestTheMockRejectsAChangedPrefixAndAStaleSignature(t *testing.T) {
	m := newMock(t, httptest.NewTLSServer)
	isEdited := false
	editing := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		if isEdited {
			body := strings.Replace(string(must.Get(io.ReadAll(r.Body))), "Sign", "sign", 1)
			r.Body = io.NopCloser(strings.NewReader(body))
		}
		return m.Client().Transport.RoundTrip(r)
	})}
	next := newMessagesChat(target{url: m.URL, client: editing})
	must.Get(next(t.Context(), "Hello"))
	isEdited = true
	_, err := next(t.Context(), "Done")
	e2e.Contains(t, fmt.Sprint(err), "bound to a different conversation")
	_, err = newConverseChat(target{url: m.URL, client: editing})(t.Context(), "Hello")
	e2e.Contains(t, fmt.Sprint(err), "Authorization is")
}

func TestOurErrorsAreFoundBehindEachSDK(t *testing.T) {
	_, through := newLibrary(t)
	for _, s := range sdks {
		for _, streams := range []bool{false, true} {
			to := through(s, t.Name())
			to.streams = streams
			_, err := s.newChat(to)(t.Context(), "It is Top Secret")
			if !errors.Is(err, redact.ErrBlocked) {
				t.Errorf("%s, streams=%t: %v", s.name, streams, err)
			}
			if own, ok := errors.AsType[*openai.Error](err); s.name == "chat" && (!ok || own.Type != "REDACTION_BLOCKED") {
				t.Errorf("OpenAI's own error is %v", own)
			}
			if own, ok := errors.AsType[*anthropic.Error](err); s.name == "anthropic" && (!ok || own.StatusCode != http.StatusUnprocessableEntity) {
				t.Errorf("Anthropic's own error is %v", own)
			}
		}
	}
}
