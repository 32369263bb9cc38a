// Package llmproxy carries one request to an LLM's API: it masks the request, sends it, and
// restores the reply. Package llmhttp and the gateway are both thin layers over [Options.Do].
package llmproxy

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact"
)

// MaxBodyBytes is the largest request, reply, or event of a stream.
const MaxBodyBytes = 64 << 20

// Options say how a request is masked and sent.
type Options struct {
	// Base sends the masked request. The default is [http.DefaultTransport].
	Base    http.RoundTripper
	Session *redact.Session
	// Scopes are held by the session's owner, who reads the reply, and by its tool calls.
	Scopes []string
	// Label, if set, makes masking one-way, and the reply is then left as it is.
	Label func(category string) string
	// Logger, if set, gets the causes that a client is not told.
	Logger *slog.Logger

	// Allow names the kinds of block and provider-side tool that pass, though they cannot
	// be inspected. A name may end with *.
	Allow []string
	// OnWithheld, if set, has a notice to the LLM stand for a block that would refuse the request.
	OnWithheld func(*shape.Unsupported)
	// Instructions adds a sentence on what tokens are to a request that holds one.
	Instructions bool
	// BeforeMask, if set, may change the request's body first.
	BeforeMask func(ctx context.Context, to dialect.Endpoint, body []byte) ([]byte, error)
	// Sign, if set, is called last, so that a signature can cover the masked URL and body.
	Sign func(*http.Request) error

	// RestoreCall, if set, is given each tool call of the reply, whole. If it reports that it
	// has handled the call, the client gets the call's Args. Otherwise tool_egress decides.
	RestoreCall func(context.Context, *dialect.Call) (handled bool, err error)
	// OnDenied, if set, is told of a call that keeps its tokens though tool_egress restores
	// values for its tool. An error that it returns fails the reply.
	OnDenied func(context.Context, *redact.EgressError) error
	// ReturnErrors makes reading the body of a failure end with the error that caused it.
	ReturnErrors bool
}

// An exchange is one request and its reply.
type exchange struct {
	*Options
	ctx      context.Context
	request  *http.Request
	endpoint dialect.Endpoint
	reply    *dialect.Reply // nil if there is nothing to restore

	body    []byte // of the request, before masking
	history shape.History
	// skipThrough is the last event that the client has of a stream that it resumes.
	skipThrough *int64
}

// Do sends a request to an endpoint. If it cannot be masked, the response is a refusal of
// our own, in the provider's format. As for a RoundTripper, an error is the connection's.
func (o *Options) Do(request *http.Request, to dialect.Endpoint) (*http.Response, error) {
	x := &exchange{Options: o, ctx: request.Context(), request: request, endpoint: to, reply: to.Reply.For(request)}
	if err := x.readRequest(); err != nil {
		return x.refuse(err)
	}
	resp, wasSent, err := x.send()
	if err == nil && wasSent && x.bindsReasoning() && rejectsReasoning(resp) {
		// The turns before the reasoning changed in a way that we have no record of.
		_ = resp.Body.Close()
		x.history = shape.History{DropAllReasoning: true}
		resp, wasSent, err = x.send()
	}
	if err != nil || !wasSent || resp.StatusCode/100 != 2 {
		return resp, err
	}
	if x.history.Confirm != nil {
		// Without this record the turns are masked anew next time, which is safe.
		if err := x.history.Confirm(x.ctx); err != nil {
			x.logFailure(err)
		}
	}
	if !x.restores() || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Encoding") != "" {
		return resp, nil
	}
	return x.restoreReply(resp)
}

func (x *exchange) restores() bool { return x.Label == nil && x.reply != nil }

func (x *exchange) bindsReasoning() bool {
	return x.endpoint.Conversation != nil && x.endpoint.Conversation.DropReasoning != nil
}

func (x *exchange) send() (resp *http.Response, wasSent bool, err error) {
	masked, err := x.maskRequest()
	if err != nil {
		resp, err = x.refuse(err)
		return resp, false, err
	}
	resp, err = cmp.Or(x.Base, http.DefaultTransport).RoundTrip(masked)
	return resp, true, err
}

// rejectsReasoning leaves the response whole for whoever reads it next.
func rejectsReasoning(resp *http.Response) bool {
	if resp.StatusCode != http.StatusBadRequest {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(resp.Body, 16<<10)) // the next reader meets any error again
	resp.Body = readCloser{io.MultiReader(bytes.NewReader(start), resp.Body), resp.Body}
	return dialect.RejectsReasoning(start)
}

type readCloser struct {
	io.Reader
	io.Closer
}
