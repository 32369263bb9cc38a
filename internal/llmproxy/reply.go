package llmproxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

func (x *exchange) target() dialect.Target {
	return dialect.Target{
		Session:       x.Session,
		Recipient:     redact.Recipient{ID: x.Session.Owner(), Scopes: x.Scopes},
		RestoreCall:   x.restoreCall,
		RewritesCalls: x.RestoreCall != nil,
	}
}

func (x *exchange) restoreReply(resp *http.Response) (*http.Response, error) {
	declaredBytes := resp.ContentLength
	resp.Header.Del("Content-Length")
	resp.ContentLength = -1
	if contentType := resp.Header.Get("Content-Type"); x.reply.IsStream(contentType, x.request, x.body) {
		if contentType == "" || strings.HasPrefix(contentType, "text/plain") {
			resp.Header.Set("Content-Type", x.reply.StreamType())
		}
		resp.Body = readCloser{x.reply.RestoreStream(x.ctx, resp.Body, x.streamOptions()), resp.Body}
		return resp, nil
	}

	source := bufio.NewReader(resp.Body)
	if first, _ := source.Peek(1); declaredBytes < 0 && isKeepAlive(first) {
		resp.Body = readCloser{&slowReply{exchange: x, source: source}, resp.Body}
		return resp, nil
	}
	body, err := readBody(readCloser{source, resp.Body}, declaredBytes)
	if err != nil {
		return nil, err
	}
	body, err = x.reply.RestoreBody(x.ctx, x.target(), body)
	if err != nil {
		return x.failureResponse(x.replyFailure(err), err)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	resp.ContentLength = int64(len(body))
	return resp, nil
}

func (x *exchange) streamOptions() dialect.StreamOptions {
	return dialect.StreamOptions{
		Target:      x.target(),
		MaxBytes:    MaxBodyBytes,
		SkipThrough: x.skipThrough,
		OnFailure: func(err error) (dialect.Failure, error) {
			failure := x.replyFailure(err)
			if x.ReturnErrors && failure.Type == dialect.TypeDenied {
				return failure, err
			}
			return failure, nil
		},
	}
}

func isKeepAlive(data []byte) bool { return len(data) > 0 && len(bytes.TrimSpace(data)) == 0 }

// A slowReply is a plain reply whose provider sends white space until the JSON is ready.
// That passes at once, so that the client does not time out.
type slowReply struct {
	*exchange
	source   *bufio.Reader
	restored io.Reader // nil until the JSON begins
}

func (r *slowReply) Read(p []byte) (int, error) {
	if r.restored != nil {
		return r.restored.Read(p)
	}
	if next, _ := r.source.Peek(1); isKeepAlive(next) {
		return r.source.Read(p[:min(len(p), 1)])
	}
	body, err := readBody(io.NopCloser(r.source), -1)
	if err != nil {
		return 0, err
	}
	body, err = r.reply.RestoreBody(r.ctx, r.target(), body)
	if err != nil {
		r.logFailure(err)
		return 0, err // it is too late for another status
	}
	r.restored = bytes.NewReader(body)
	return r.restored.Read(p)
}

// restoreCall gives a call all of its values, or leaves all of its tokens for whoever runs it to judge.
func (x *exchange) restoreCall(ctx context.Context, call *dialect.Call) error {
	if x.RestoreCall != nil {
		if handled, err := x.RestoreCall(ctx, call); handled || err != nil {
			return err
		}
	}
	if !token.MayHold(call.Args) {
		return nil
	}
	restored, err := x.restoreArguments(ctx, call)
	denial, isDenied := errors.AsType[*redact.EgressError](err)
	switch {
	case err == nil:
		call.Args = restored
	case !isDenied:
		return err
	case x.OnDenied != nil:
		return x.OnDenied(ctx, denial)
	}
	return nil
}

func (x *exchange) restoreArguments(ctx context.Context, call *dialect.Call) (string, error) {
	tool := &redact.ToolCall{ID: call.ID, Server: call.Server, Tool: call.Tool}
	session := x.Session.With(redact.CallOptions{ForTool: tool})
	recipient := x.target().Recipient
	if args := []byte(call.Args); call.IsJSON && json.Valid(args) {
		restored, err := session.RestoreJSON(ctx, args, recipient)
		return string(restored), err
	}
	return session.Restore(ctx, call.Args, recipient)
}
