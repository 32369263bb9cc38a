// Package llmhttp masks what a program sends to an LLM's API, and restores
// the reply. Give its client to the provider's own SDK:
//
//	client := openai.NewClient(option.WithHTTPClient(llmhttp.NewClient(session)))
//
// It knows the APIs of OpenAI, Anthropic, Azure, Gemini, Vertex, Bedrock and
// Ollama, the servers that are compatible with them, and AG-UI. What it cannot
// inspect, such as an image, it does not send.
//
// Use one session for each conversation. A turn that was sent then goes up the
// same way in every later request, so the provider's prompt cache holds. To serve
// many conversations with one client, pick the session by [WithSession].
//
// A tool call in a reply gets real values only as [redact.Config.ToolEgress]
// allows. For Bedrock with AWS credentials, see package awssign. To write labels
// that are never restored, set [Transport.Label].
package llmhttp

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/redact"
)

// MaxBodyBytes is the largest request, reply, or event of a stream.
const MaxBodyBytes = 64 << 20

// A Transport is an [http.RoundTripper] for LLMs' APIs.
//
// It answers a request that it does not send with a response of its own, in the
// provider's error format. An SDK reports that as it does the provider's errors.
// The status and type are one of:
//
//   - 422 REDACTION_UNSUPPORTED: part of the request cannot be inspected.
//   - 422 REDACTION_BLOCKED: a rule whose action is block matched.
//   - 422 REDACTION_SESSION_FULL: the session can hold no more values.
//   - 413 REQUEST_TOO_LARGE.
//   - 503 REDACTION_UNAVAILABLE: the config, the vault, the audit log or a detector is not working.
//
// The header X-Should-Retry says whether the same request may succeed later. A
// failure while restoring is 502 REDACTION_FAILED, or an error event in a stream.
//
// Behind an SDK, [errors.Is] also finds the cause, such as [redact.ErrBlocked]: the
// body of the response ends with that error, and not with io.EOF. [errors.As] still
// finds OpenAI's and Anthropic's own error types.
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

	// Allow names what may pass though it cannot be inspected: "image", "audio",
	// "video", "document", or a block or provider-side tool by the name that its
	// refusal gives. A name may end with *, as in "web_search*".
	Allow []string
	// Instructions says whether a request that holds tokens carries
	// [redact.Instructions], placed so that prompt caching holds. If it is nil,
	// requests to Azure, Gemini, Vertex, Bedrock and Ollama do.
	Instructions *bool
	// Sign, if set, is called on the masked request just before it is sent.
	// Package awssign has one.
	Sign func(*http.Request) error

	// OnDenied, if set, is told of a call to a tool that [redact.Config.ToolEgress]
	// restores values for, but that holds a token which the tool may not have.
	// If it returns an error, the reply fails with that. Otherwise the call keeps
	// all of its tokens, for [redact.Session.BeforeCall] or mcp-proxy to deny.
	OnDenied func(context.Context, *redact.EgressError) error
	// Logger, if set, gets the cause of each REDACTION_UNAVAILABLE and
	// REDACTION_FAILED. The response leaves the cause out, since it may name the
	// host's files or servers, and may be shown to a user or an LLM.
	Logger *slog.Logger
}

// NewClient returns a client that masks reversibly, in a session. It fails a reply
// with the [*redact.EgressError] of a denied call; see [Transport.OnDenied].
func NewClient(s *redact.Session) *http.Client {
	return &http.Client{Transport: &Transport{
		Session:  s,
		OnDenied: func(_ context.Context, denial *redact.EgressError) error { return denial },
	}}
}

type sessionKey struct{}

// WithSession picks the session for one request, so that one client can serve many conversations.
func WithSession(ctx context.Context, s *redact.Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	endpoint, _ := dialect.MatchUnderAnyBase(req)
	session, _ := req.Context().Value(sessionKey{}).(*redact.Session)
	options := llmproxy.Options{
		Base:         t.Base,
		Session:      cmp.Or(session, t.Session),
		Scopes:       t.Scopes,
		Label:        t.Label,
		Logger:       t.Logger,
		Allow:        t.Allow,
		Instructions: endpoint.Instructions,
		Sign:         t.Sign,
		OnDenied:     t.OnDenied,
		ReturnErrors: isFromSDK(req.Header),
	}
	if t.Instructions != nil {
		options.Instructions = *t.Instructions
	}
	return options.Do(req, endpoint)
}

// isFromSDK tells a request of a provider's client from one that a program has made with
// package http, and whose response it reads itself. A client names itself, or the reply that it takes.
func isFromSDK(header http.Header) bool {
	return header.Get("User-Agent") != "" || header.Get("Accept") != ""
}
