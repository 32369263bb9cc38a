// Package llmhttp masks what a program sends to a model's API, and restores
// the reply. Give its client to the provider's own SDK:
//
//	client := openai.NewClient(option.WithHTTPClient(llmhttp.NewClient(session)))
//
// It knows OpenAI's Chat Completions, Responses and embeddings, Anthropic's
// Messages, and AG-UI. What it cannot inspect it does not send.
package llmhttp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/redact"
)

// MaxBodyBytes is the largest request, reply, or event of a stream.
const MaxBodyBytes = 64 << 20

// A Transport is an [http.RoundTripper] for model APIs.
//
// A request that it does not send gets a response of its making, whose body is
// {"error":{"type","message"}}: 422 REDACTION_UNSUPPORTED or REDACTION_BLOCKED,
// 413 REQUEST_TOO_LARGE, or 503 REDACTION_UNAVAILABLE. An SDK reports those as
// it does the provider's own. A failure while restoring is REDACTION_FAILED.
type Transport struct {
	// Base sends the masked request. The default is [http.DefaultTransport].
	Base http.RoundTripper
	// Session serves the requests whose context has none from [WithSession].
	Session *redact.Session
	// Scopes are held by the session's owner, who reads the reply, and by its tool calls.
	Scopes []string
	// Label, if set, makes masking one-way: each value becomes the label of its
	// category, nothing is stored, and the reply is left as it is.
	// See [EnglishLabel] and [JapaneseLabel].
	Label func(category string) string
}

// NewClient returns a client that masks reversibly, in a session.
func NewClient(s *redact.Session) *http.Client {
	return &http.Client{Transport: &Transport{Session: s}}
}

type sessionKey struct{}

// WithSession picks the session for one request, so that one client can serve many conversations.
func WithSession(ctx context.Context, s *redact.Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

// A route is one API. It is told by the end of the path, since a base URL can have any start.
type route struct {
	suffix   string
	layout   *envelope.Layout
	protocol *protocol // nil if the reply holds no text
}

var routes = []route{
	{"/chat/completions", envelope.Chat, chat},
	{"/responses", envelope.Responses, responses},
	{"/responses/compact", envelope.Responses, nil},
	{"/responses/input_tokens", envelope.Responses, nil},
	{"/embeddings", envelope.Embeddings, nil},
	{"/messages", envelope.Messages, anthropic},
	{"/messages/count_tokens", envelope.Messages, nil},
	{"/agent/run", envelope.AGUI, agui},
}

var storedResponse = regexp.MustCompile(`/responses/[^/]+$`)

func routeOf(path string) route {
	for _, r := range routes {
		if strings.HasSuffix(strings.TrimSuffix(path, "/"), r.suffix) {
			return r
		}
	}
	if storedResponse.MatchString(path) {
		return route{protocol: responses}
	}
	return route{}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	session, _ := ctx.Value(sessionKey{}).(*redact.Session)
	session = cmp.Or(session, t.Session)
	route := routeOf(req.URL.Path)
	body, err := readAll(req.Body, req.ContentLength)
	var out *http.Request
	if err == nil {
		out, err = t.mask(req, session, route, body)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return refusal(req, route.protocol, body, err), nil
	}
	resp, err := cmp.Or(t.Base, http.DefaultTransport).RoundTrip(out)
	if err != nil || t.Label != nil || route.protocol == nil || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Encoding") != "" {
		return resp, err
	}
	r := &reply{ctx: ctx, session: session, to: redact.Recipient{ID: session.Owner(), Scopes: t.Scopes}, protocol: route.protocol}
	return r.restore(req, resp)
}

var errTooLarge = errors.New("the body is larger than 64 MiB")

func readAll(body io.ReadCloser, size int64) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer func() { _ = body.Close() }()
	if size > MaxBodyBytes {
		return nil, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(body, MaxBodyBytes+1))
	if data.Len() > MaxBodyBytes {
		return nil, errTooLarge
	}
	return data.Bytes(), err
}

func unsupported(what string) error { return &envelope.Unsupported{What: what} }

func (t *Transport) mask(req *http.Request, session *redact.Session, route route, body []byte) (*http.Request, error) {
	switch {
	case session == nil:
		return nil, errors.New("the transport has no session")
	case req.Header.Get("Upgrade") != "" || req.Method == http.MethodConnect:
		return nil, unsupported("a WebSocket")
	case len(body) > 0 && route.layout == nil:
		return nil, unsupported("the body of a request to an unknown route")
	}
	options, _ := envelope.RequestFrom(req.Context())
	options.Label = t.Label
	redactJSON := func(layout *envelope.Layout, doc []byte) ([]byte, error) {
		return session.RedactJSON(envelope.With(envelope.WithRequest(req.Context(), options), layout), doc)
	}
	out := req.Clone(req.Context())
	out.Header.Del("Accept-Encoding") // the base transport then decompresses what it asks for
	out.Header.Del("Content-Length")
	if route.protocol == agui {
		out.Header.Set("Accept", eventStream) // and not protobuf
	}
	var err error
	if len(body) > 0 {
		masked, err := redactJSON(route.layout, body)
		if err != nil && !isJSON(body) {
			err = unsupported("a body that is not JSON in UTF-8")
		}
		if body = masked; err != nil {
			return nil, err
		}
	}
	if query := req.URL.Query(); req.URL.RawQuery != "" {
		doc, _ := json.Marshal(query)
		if doc, err = redactJSON(&envelope.Layout{}, doc); err != nil {
			return nil, err
		}
		masked := url.Values{}
		err = json.Unmarshal(doc, &masked)
		out.URL.RawQuery = masked.Encode()
	}
	out.ContentLength, out.TransferEncoding, out.Trailer = int64(len(body)), nil, nil
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	if out.Body, _ = out.GetBody(); len(body) == 0 {
		out.Body = http.NoBody
	}
	return out, err
}
