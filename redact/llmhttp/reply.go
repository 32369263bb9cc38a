package llmhttp

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/redact"
)

// A protocol knows where an API's replies have text and tool arguments. Tokens
// anywhere else stay, which is always safe.
type protocol struct {
	whole func(r *reply, body []byte) []byte
	// event returns what stands for an event's data. It may send events of its own first.
	event   func(s *stream, data rawjson.Object) rawjson.Object
	failure func(message string) sse.Event
}

// A reply is one response being restored. After an error it changes nothing more.
type reply struct {
	ctx      context.Context
	session  *redact.Session
	to       redact.Recipient
	protocol *protocol
	err      error
}

func (r *reply) restore(req *http.Request, resp *http.Response) (*http.Response, error) {
	size := resp.ContentLength
	resp.ContentLength = -1
	resp.Header.Del("Content-Length")
	if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind == eventStream {
		resp.Body = &stream{reply: r, Closer: resp.Body, events: sse.NewReader(resp.Body, MaxBodyBytes)}
		return resp, nil
	}
	body, err := readAll(resp.Body, size)
	if err != nil {
		return nil, err
	}
	if body = r.protocol.whole(r, body); r.err != nil {
		return respond(req, http.StatusBadGateway, "application/json", envelope.ErrorBody(failedType, r.err.Error())), nil
	}
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return resp, nil
}

// For a nil tool the text is for the owner, who may render it.
func (r *reply) recipient(tool *envelope.ToolUse) (context.Context, redact.Recipient) {
	to := r.to
	to.SkipURLs = tool == nil
	return envelope.WithToolUse(r.ctx, tool), to
}

// An edit returns what stands for a JSON value.
type edit func(value []byte) []byte

// text restores a JSON string, which for a tool holds its arguments.
func (r *reply) text(tool *envelope.ToolUse) edit {
	return func(value []byte) []byte {
		if r.err != nil || value[0] != '"' || !bytes.Contains(value, []byte("REDACT")) {
			return value
		}
		ctx, to := r.recipient(tool)
		text, err := r.session.Restore(ctx, rawjson.Text(value), to)
		r.err = err
		return rawjson.Quote(text)
	}
}

// document restores any JSON value.
func (r *reply) document(tool *envelope.ToolUse) edit {
	return func(value []byte) []byte {
		if r.err != nil || !bytes.Contains(value, []byte("REDACT")) {
			return value
		}
		ctx, to := r.recipient(tool)
		restored, err := r.session.RestoreJSON(ctx, value, to)
		if r.err = err; err != nil {
			return value
		}
		return restored
	}
}

// at applies an edit at each of some dotted paths, in which * is every element of a list.
func at(value []byte, change edit, paths ...string) []byte {
	for _, path := range paths {
		value = follow(value, change, strings.Split(path, "."))
	}
	return value
}

func follow(value []byte, change edit, path []string) []byte {
	if len(path) == 0 {
		return change(value)
	}
	if path[0] == "*" {
		elements, ok := rawjson.Elements(value)
		for i := range elements {
			elements[i] = follow(elements[i], change, path[1:])
		}
		if ok {
			return rawjson.Array(elements)
		}
	} else if object, _ := rawjson.Parse(value); object.Get(path[0]) != nil {
		return object.With(path[0], follow(object.Get(path[0]), change, path[1:])).Bytes()
	}
	return value
}

func str(value []byte, path ...string) string { return rawjson.Text(rawjson.Get(value, path...)) }

// functionCall restores a call in the shape that Chat Completions and AG-UI share.
func (r *reply) functionCall(call []byte) []byte {
	return at(call, r.text(functionUse(call)), "function.arguments", "custom.input")
}

func functionUse(call []byte) *envelope.ToolUse {
	return &envelope.ToolUse{ID: str(call, "id"), Name: cmp.Or(str(call, "function", "name"), str(call, "custom", "name"))}
}
