package mcpwire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact"
)

const (
	// maxTasks is how many tasks a connection remembers.
	maxTasks = 4096
	// maxCallsUnderWay bounds the passes over a message that may be about any call.
	maxCallsUnderWay = 256
)

var errTooManyCalls = fmt.Errorf("it may be about any of more than %d calls under way", maxCallsUnderWay)

// A filter redacts one connection's payloads. It knows MCP's methods, and
// nothing of transports, so the proxy and the middleware share it.
type filter struct {
	Guard
	tasks  *lru.Cache[string, *exchange]
	offers offers
	// takesTokens says which of our own tools resolve tokens themselves.
	takesTokens map[string]bool

	mu        sync.Mutex
	transient *redact.Session
	madeBy    *redact.Manager
}

func newFilter(g Guard) *filter {
	f := &filter{Guard: g, offers: newOffers()}
	f.tasks, _ = lru.New[string, *exchange](maxTasks) // fails only for a size below one
	return f
}

// session returns the named session, or with "" the connection's.
func (f *filter) session(ctx context.Context, name string) (*redact.Session, error) {
	manager := f.Manager
	if f.Current != nil {
		var err error
		if manager, err = f.Current(ctx); err != nil {
			return nil, f.forClient(err)
		}
	}
	if manager == nil {
		return nil, errors.New("the guard has no manager")
	}
	if name := cmp.Or(name, f.Session); name != "" {
		return manager.Session(f.Owner, name), nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.madeBy != manager {
		f.transient = manager.Transient(f.Owner)
		f.madeBy = manager
	}
	return f.transient, nil
}

// forClient returns what a client, and so an LLM, may read of an error in redacting. The
// error's own text can name the host's files and servers, and goes to the log alone.
func (f *filter) forClient(err error) error {
	if _, isDenial := errors.AsType[*redact.EgressError](err); isDenial || err == nil {
		return err
	}
	message := safeerr.Message(err)
	if message != err.Error() && !errors.Is(err, context.Canceled) {
		f.logf("%v", err)
	}
	return safeerr.Newf(err, "%s", message)
}

// An exchange is what a request leaves for its answer.
type exchange struct {
	method    string
	stateless bool
	session   *redact.Session
	call      *redact.ToolCall // if the answer may hold a tool's result
}

func (f *filter) newCall(tool string, args []byte) *redact.ToolCall {
	return &redact.ToolCall{
		Server:     f.Server,
		Tool:       tool,
		Args:       args,
		Agent:      f.Agent,
		Scopes:     f.Scopes,
		KeepTokens: f.takesTokens[tool],
	}
}

// request decides on a client's request, and returns the params to send on.
func (f *filter) request(ctx context.Context, sessionName, method string, params []byte) (*exchange, []byte, error) {
	s, err := f.session(ctx, sessionName)
	if err != nil {
		return nil, nil, err
	}
	object, _ := rawjson.Parse(params) // a call whose params are no object has no name
	x := &exchange{method: method, session: s}
	x.stateless = object.Get("_meta", "io.modelcontextprotocol/protocolVersion") != nil
	switch method {
	case "tools/call":
		params, err = f.beforeCall(ctx, x, object, params)
	case "tasks/get", "tasks/result", "tasks/cancel", "tasks/update":
		x.call = f.taskCall(object.Get("taskId"))
	case "resources/read", "resources/subscribe", "resources/unsubscribe", "subscriptions/listen", "completion/complete":
		params, err = f.restoreURIs(ctx, x, params)
	}
	if err != nil {
		return nil, nil, err
	}
	params, err = f.restoreAnswersIn(ctx, x, params)
	return x, params, err
}

// A refusal is an interceptor's reason for stopping a call, as a tool's result.
type refusal struct{ result []byte }

func (*refusal) Error() string { return "the call was refused" }

// shadowsCallKey finds a key that a server which ignores case would read in place of
// the one that the interceptors saw.
func shadowsCallKey(m rawjson.Member) bool {
	return m.Key != "name" && strings.EqualFold(m.Key, "name") ||
		m.Key != "arguments" && strings.EqualFold(m.Key, "arguments")
}

// beforeCall runs the session and the interceptors on a tool's call, and returns its new params.
func (f *filter) beforeCall(ctx context.Context, x *exchange, object rawjson.Object, params []byte) ([]byte, error) {
	tool := rawjson.Text(object.Get("name"))
	if tool == "" || slices.ContainsFunc(object, shadowsCallKey) {
		return nil, &rpcError{Code: codeInvalidParams, Message: "tools/call needs one name, and at most one arguments"}
	}
	args := object.Get("arguments")
	x.call = f.newCall(tool, args)
	if err := x.session.BeforeCall(ctx, x.call); err != nil {
		return nil, f.forClient(err)
	}
	if reason := redact.Chain(f.Interceptors...).BeforeCall(ctx, x.call); reason != nil {
		// The interceptor saw real values, and may quote them.
		result, err := f.payload(ctx, withLayout(x.session, shape.ToolResult), x.call, toolError(reason.Error(), x.stateless))
		if err != nil {
			return nil, err
		}
		return nil, &refusal{result}
	}
	if bytes.Equal(x.call.Args, args) {
		return params, nil
	}
	return object.With("arguments", x.call.Args).Bytes(), nil
}

// taskCall returns the call that started a task. For a task that this
// connection did not see start, it returns one to which every field rule applies.
func (f *filter) taskCall(id []byte) *redact.ToolCall {
	if origin, ok := f.tasks.Get(idKey(id)); ok {
		return new(*origin.call)
	}
	return f.newCall("", nil)
}

// result redacts the answer to a request. A tool's result that must be kept
// back becomes a refusal that the LLM can read.
func (f *filter) result(ctx context.Context, x *exchange, result []byte) ([]byte, error) {
	session := withLayout(x.session, resultLayout(x.method))
	if x.call == nil || x.method == "resources/read" {
		return f.payload(ctx, session, x.call, result)
	}
	object, _ := rawjson.Parse(result)
	for _, id := range [][]byte{object.Get("taskId"), object.Get("task", "taskId")} {
		if id != nil && x.method == "tools/call" {
			f.tasks.Add(idKey(id), x)
		}
	}
	call := *x.call
	call.Failed = !isSuccess(object)
	out, err := redact.Chain(session, redact.Chain(f.Interceptors...)).AfterCall(ctx, &call, result)
	switch {
	case err == nil:
		return f.offers.note(result, out), nil
	case x.method == "tools/call", x.method == "tasks/result":
		return toolError("redactkit: "+f.forClient(err).Error(), x.stateless), nil
	}
	return nil, f.forClient(err)
}

// isSuccess reports whether a result, or the task's result in it, is what a tool returned on success.
func isSuccess(result rawjson.Object) bool {
	if inner, err := rawjson.Parse(result.Get("result")); err == nil && result.Get("taskId") != nil {
		result = inner
	}
	isInterim := result.Get("content") == nil && result.Get("structuredContent") == nil && result != nil
	return string(result.Get("isError")) != "true" && !isInterim
}

// payload redacts anything but a tool's result. It may be about a call, or nil. That
// call's field rules then apply, and the values that it was given are masked.
func (f *filter) payload(ctx context.Context, s *redact.Session, about *redact.ToolCall, raw []byte) ([]byte, error) {
	return f.payloadAboutAny(ctx, s, []*redact.ToolCall{about}, raw)
}

// payloadAboutAny is payload for a message that may be about any of some calls.
func (f *filter) payloadAboutAny(
	ctx context.Context, s *redact.Session, calls []*redact.ToolCall, raw []byte,
) ([]byte, error) {
	if len(calls) > maxCallsUnderWay {
		return nil, errTooManyCalls
	}
	if len(calls) == 0 {
		calls = []*redact.ToolCall{nil}
	}
	out := raw
	for _, about := range calls {
		var err error
		if about == nil {
			out, err = s.RedactJSON(ctx, out)
		} else {
			call := *about
			call.Failed = true
			out, err = s.AfterCall(ctx, &call, out)
		}
		if err != nil {
			return nil, f.forClient(err)
		}
	}
	return f.offers.note(raw, out), nil
}

// push redacts the params of a server's own request or notification, which may
// be about any of the calls under way.
func (f *filter) push(
	ctx context.Context, s *redact.Session, method string, params []byte, calls []*redact.ToolCall,
) ([]byte, error) {
	if method != "notifications/tasks" && method != "notifications/tasks/status" {
		return f.payloadAboutAny(ctx, withLayout(s, paramsLayout(method)), calls, params)
	}
	id := rawjson.Get(params, "taskId")
	x := &exchange{method: "tasks/get", session: s, call: f.taskCall(id)}
	if origin, ok := f.tasks.Peek(idKey(id)); ok {
		x.session = origin.session
	}
	return f.result(ctx, x, params)
}
