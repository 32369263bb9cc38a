package mcpwire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
)

// How many tasks and redacted URIs a connection remembers.
const (
	maxTasks = 4096
	maxURIs  = 65536
)

// A filter redacts one connection's payloads. It knows MCP's methods, and
// nothing of transports, so the proxy and the middleware share it.
type filter struct {
	Guard
	tasks *lru.Cache[string, *exchange]
	uris  *lru.Cache[string, struct{}]
	// takesTokens says which of our own tools resolve tokens themselves.
	takesTokens map[string]bool

	mu        sync.Mutex
	transient *redact.Session
	madeBy    *redact.Manager
}

func newFilter(g Guard) *filter {
	f := &filter{Guard: g}
	f.tasks, _ = lru.New[string, *exchange](maxTasks) // fails only for a size below one
	f.uris, _ = lru.New[string, struct{}](maxURIs)
	return f
}

// session returns the named session, or with "" the connection's.
func (f *filter) session(ctx context.Context, name string) (s *redact.Session, err error) {
	m := f.Manager
	if f.Current != nil {
		if m, err = f.Current(ctx); err != nil {
			return nil, err
		}
	}
	if m == nil {
		return nil, errors.New("the guard has no manager")
	}
	if name = cmp.Or(name, f.Session); name != "" {
		return m.Session(f.Owner, name), nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.madeBy != m {
		f.transient, f.madeBy = m.Transient(f.Owner), m
	}
	return f.transient, nil
}

// An exchange is what a request leaves for its answer.
type exchange struct {
	method    string
	stateless bool
	session   *redact.Session
	call      *redact.ToolCall // if the answer may hold a tool's result
}

func (f *filter) chain(s *redact.Session) redact.ToolInterceptor {
	return redact.Chain(append([]redact.ToolInterceptor{s}, f.Interceptors...)...)
}

func (f *filter) newCall(tool string, args []byte) *redact.ToolCall {
	return &redact.ToolCall{Server: f.Server, Tool: tool, Args: args, Agent: f.Agent, Scopes: f.Scopes, KeepTokens: f.takesTokens[tool]}
}

// request decides on a client's request, and returns the params to send on.
func (f *filter) request(ctx context.Context, sessionName, method string, params []byte) (*exchange, []byte, error) {
	s, err := f.session(ctx, sessionName)
	if err != nil {
		return nil, nil, err
	}
	object, err := rawjson.Parse(params)
	x := &exchange{method: method, session: s, stateless: object.Get("_meta", "io.modelcontextprotocol/protocolVersion") != nil}
	switch method {
	case "tools/call":
		tool, args := rawjson.Text(object.Get("name")), object.Get("arguments")
		// A server that ignores the case of keys would read what no interceptor has seen.
		shadowed := slices.ContainsFunc(object, func(m rawjson.Member) bool {
			return m.Key != "name" && strings.EqualFold(m.Key, "name") || m.Key != "arguments" && strings.EqualFold(m.Key, "arguments")
		})
		if err != nil || tool == "" || shadowed {
			return nil, nil, &rpcError{Code: codeInvalidParams, Message: "tools/call needs one name, and at most one arguments"}
		}
		x.call = f.newCall(tool, args)
		if err := f.beforeCall(ctx, x); err != nil {
			return nil, nil, err
		}
		if !bytes.Equal(x.call.Args, args) {
			params = object.With("arguments", x.call.Args).Bytes()
		}
	case "tasks/get", "tasks/result", "tasks/cancel", "tasks/update":
		x.call = f.taskCall(object.Get("taskId"))
	case "resources/read", "resources/subscribe", "resources/unsubscribe", "subscriptions/listen", "completion/complete":
		if params, err = f.restoreURIs(ctx, x, params); err != nil {
			return nil, nil, err
		}
	}
	return x, params, nil
}

// A refusal is an interceptor's reason for stopping a call, as a tool's result.
type refusal struct{ result []byte }

func (*refusal) Error() string { return "the call was refused" }

func (f *filter) beforeCall(ctx context.Context, x *exchange) error {
	if err := x.session.BeforeCall(ctx, x.call); err != nil {
		return err
	}
	reason := redact.Chain(f.Interceptors...).BeforeCall(ctx, x.call)
	if reason == nil {
		return nil
	}
	// It saw real values, and may quote them.
	result, err := f.payload(envelope.With(ctx, envelope.ToolResult), x.session, x.call, toolError(reason.Error(), x.stateless))
	return cmp.Or(err, error(&refusal{result}))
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
// back becomes a refusal that the model can read.
func (f *filter) result(ctx context.Context, x *exchange, result []byte) ([]byte, error) {
	ctx = envelope.With(ctx, envelope.Result(x.method))
	if x.call == nil || x.method == "resources/read" {
		return f.payload(ctx, x.session, x.call, result)
	}
	object, _ := rawjson.Parse(result)
	for _, id := range [][]byte{object.Get("taskId"), object.Get("task", "taskId")} {
		if id != nil && x.method == "tools/call" {
			f.tasks.Add(idKey(id), x)
		}
	}
	call := *x.call
	call.Failed = !isSuccess(object)
	out, err := f.chain(x.session).AfterCall(ctx, &call, result)
	if err != nil && (x.method == "tools/call" || x.method == "tasks/result") {
		return toolError("redactkit: "+err.Error(), x.stateless), nil
	}
	f.noteURIs(result, out)
	return out, err
}

// isSuccess reports whether a result, or the task's result in it, is what a tool returned on success.
func isSuccess(result rawjson.Object) bool {
	if inner, err := rawjson.Parse(result.Get("result")); err == nil && result.Get("taskId") != nil {
		result = inner
	}
	isInterim := result.Get("content") == nil && result.Get("structuredContent") == nil && result != nil
	return string(result.Get("isError")) != "true" && !isInterim
}

// payload redacts anything else. If it may be about a call, that call's field
// rules apply and the values it was given are masked.
func (f *filter) payload(ctx context.Context, s *redact.Session, about *redact.ToolCall, raw []byte) (out []byte, err error) {
	if about == nil {
		out, err = s.RedactJSON(ctx, raw)
	} else {
		call := *about
		call.Failed = true
		out, err = s.AfterCall(ctx, &call, raw)
	}
	f.noteURIs(raw, out)
	return out, err
}

// push redacts the params of a server's own request or notification, which may
// be about any of the calls under way.
func (f *filter) push(ctx context.Context, s *redact.Session, method string, params []byte, calls []*redact.ToolCall) (_ []byte, err error) {
	if method == "notifications/tasks" || method == "notifications/tasks/status" {
		x := &exchange{method: "tasks/get", session: s, call: f.taskCall(rawjson.Get(params, "taskId"))}
		if origin, ok := f.tasks.Peek(idKey(rawjson.Get(params, "taskId"))); ok {
			x.session = origin.session
		}
		return f.result(ctx, x, params)
	}
	ctx = envelope.With(ctx, envelope.Params(method))
	if calls == nil {
		calls = callsOf(nil)
	}
	for _, call := range calls {
		if params, err = f.payload(ctx, s, call, params); err != nil {
			return nil, err
		}
	}
	return params, nil
}
