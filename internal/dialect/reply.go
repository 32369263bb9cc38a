package dialect

import (
	"bytes"
	"context"
	"mime"
	"net/http"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// A Reply says where a route's replies have text and tool arguments. Tokens
// anywhere else stay as they are, which is always safe.
type Reply struct {
	// restoreBody restores a plain reply.
	restoreBody func(r *restorer, body []byte) []byte

	// The rest are for a route that can stream.

	framing *framing
	// asksForStream reports whether a request does.
	asksForStream func(r *http.Request, body []byte) bool
	// newRewriter starts on one stream.
	newRewriter func(s *stream) eventRewriter
	// failureEvent ends a stream with an error that the provider's SDKs report.
	failureEvent func(Failure) event
	// forRequest, if set, returns the Reply for one request.
	forRequest func(r *http.Request) *Reply
	// Accept, if set, is the only media type that the request may ask for, since we read no other.
	Accept string
}

// An eventRewriter returns the restored data of each event of one stream, or nil to drop
// the event. By flushing a lane, it sends an event of its own ahead of the one in hand.
type eventRewriter func(data rawjson.Object) rawjson.Object

// A Target is the session that a reply is restored from, and who reads the reply.
type Target struct {
	Session   *redact.Session
	Recipient redact.Recipient
	// RestoreCall is given each tool call once, whole, and sets its Args to what the client gets.
	RestoreCall func(context.Context, *Call) error
	// RewritesCalls says that RestoreCall may change more than tokens. A stream then
	// holds back all of a call's arguments, and not only those from the first token on.
	RewritesCalls bool
}

// For returns the Reply that answers a request.
func (r *Reply) For(request *http.Request) *Reply {
	if r != nil && r.forRequest != nil {
		return r.forRequest(request)
	}
	return r
}

// StreamType returns the media type of a streamed reply.
func (r *Reply) StreamType() string { return r.framing.contentType }

// IsStream reports whether a reply of some content type is a stream. Some servers send no
// type, or a wrong one, and then the request decides.
func (r *Reply) IsStream(contentType string, request *http.Request, body []byte) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch {
	case r.framing == nil:
		return false
	case mediaType == r.framing.contentType:
		return true
	case mediaType == "application/json" && r.framing != jsonLines: // one line of JSON is also a stream of lines
		return false
	}
	return r.asksForStream(request, body)
}

func always(*http.Request, []byte) bool { return true }

func hasStreamFlag(r *http.Request, body []byte) bool {
	return r.URL.Query().Get("stream") == "true" || string(rawjson.Get(body, "stream")) == "true"
}

// FailedStream returns a stream that holds only an error.
func (r *Reply) FailedStream(f Failure) []byte {
	var out bytes.Buffer
	frames := r.framing.newCodec(http.NoBody, 0)
	frames.write(&out, r.failureEvent(f))
	frames.end(&out)
	return out.Bytes()
}

// RestoreBody restores a plain reply.
func (r *Reply) RestoreBody(ctx context.Context, to Target, body []byte) ([]byte, error) {
	if r.restoreBody == nil {
		return body, nil
	}
	values := newRestorer(ctx, to)
	body = r.restoreBody(values, body)
	if values.err != nil {
		return nil, values.err
	}
	return body, nil
}

// A restorer makes the edits that restore one reply. After an error, they change nothing.
type restorer struct {
	ctx    context.Context
	target Target
	// person reads the reply's text.
	person redact.Recipient
	err    error
	// decided has the arguments that each call was given, since a stream may repeat a call.
	decided map[Call]string
	// refused has the ids of the calls that were refused.
	refused map[string]bool
}

func newRestorer(ctx context.Context, to Target) *restorer {
	r := &restorer{ctx: ctx, target: to, person: to.Recipient, decided: map[Call]string{}, refused: map[string]bool{}}
	// A client that renders a link or an image would send the value in its URL away.
	r.person.SkipURLs = true
	return r
}

func (r *restorer) restore(text string) string {
	if r.err != nil || !token.MayHold(text) {
		return text
	}
	restored, err := r.target.Session.Restore(r.ctx, text, r.person)
	if err != nil {
		r.err = err
		return text
	}
	return restored
}

// text restores a JSON string that a person reads, and leaves any other value alone.
func (r *restorer) text(value []byte) []byte {
	if !token.MayHoldBytes(value) {
		return value
	}
	return editText(value, r.restore)
}

// document restores any JSON value that a person reads.
func (r *restorer) document(value []byte) []byte {
	if r.err != nil || !token.MayHoldBytes(value) {
		return value
	}
	restored, err := r.target.Session.RestoreJSON(r.ctx, value, r.person)
	if err != nil {
		r.err = err
		return value
	}
	return restored
}

// echoed restores what a provider repeats from the request, and leaves no token in a URL,
// since the client wrote it.
func (r *restorer) echoed(value []byte) []byte {
	r.person.SkipURLs = false
	defer func() { r.person.SkipURLs = true }()
	return r.document(value)
}

// argumentsFor returns the arguments that the client gets for a call.
func (r *restorer) argumentsFor(call Call) string {
	if args, ok := r.decided[call]; ok {
		return args
	}
	if r.err != nil || call.Args == "" || call.Tool == "" {
		return call.Args
	}
	restored := call
	if r.err = r.target.RestoreCall(r.ctx, &restored); r.err != nil {
		return call.Args
	}
	r.decided[call] = restored.Args
	r.refused[call.ID] = restored.IsRefused
	return restored.Args
}

// arguments returns the edit for a call's arguments, which are a JSON string's text or else a JSON value.
func (r *restorer) arguments(call Call) edit {
	return func(value []byte) []byte {
		if value[0] == '"' {
			return editText(value, func(args string) string { return r.argumentsFor(call.with(args)) })
		}
		return []byte(r.argumentsFor(call.with(string(value))))
	}
}
