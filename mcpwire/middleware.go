package mcpwire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
)

// WrapServer redacts all that a server sends, and gives its tools real values
// as tool_egress allows. Call it after adding any other middleware.
func (g Guard) WrapServer(server *mcp.Server) { g.wrapServer(server, nil) }

func (g Guard) wrapServer(server *mcp.Server, takesTokens map[string]bool) {
	w := &wrapper{guard: g, takesTokens: takesTokens}
	server.AddReceivingMiddleware(w.requests)
	server.AddSendingMiddleware(w.pushes)
}

// WrapClient redacts all that a client receives, and gives servers' tools real
// values as tool_egress allows. Call it before adding any other middleware.
func (g Guard) WrapClient(client *mcp.Client) {
	w := &wrapper{guard: g}
	client.AddSendingMiddleware(w.requests)
	client.AddReceivingMiddleware(w.pushes)
}

type wrapper struct {
	guard       Guard
	takesTokens map[string]bool

	mu    sync.Mutex
	peers map[mcp.Session]*peer
}

type peer struct {
	*filter
	calls map[*redact.ToolCall]bool // under way; the wrapper's lock guards it
}

func (w *wrapper) peer(session mcp.Session) *peer {
	if w.guard.Session != "" {
		session = nil // one filter serves all
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if p := w.peers[session]; p != nil {
		return p
	}
	if w.peers == nil {
		w.peers = map[mcp.Session]*peer{}
	}
	p := &peer{newFilter(w.guard), map[*redact.ToolCall]bool{}}
	p.takesTokens = w.takesTokens
	w.peers[session] = p
	if waiter, ok := session.(interface{ Wait() error }); ok {
		go func() {
			_ = waiter.Wait() // how it ended makes no difference
			w.mu.Lock()
			defer w.mu.Unlock()
			delete(w.peers, session)
		}()
	}
	return p
}

func (w *wrapper) track(p *peer, call *redact.ToolCall) (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if call != nil {
		p.calls[call] = true
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(p.calls, call)
	}
}

// exchangeKey finds, in a handler's context, the exchange that it serves.
type exchangeKey struct{}

// requests stands on the way from client to server, and back.
func (w *wrapper) requests(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, req)
		}
		p := w.peer(req.GetSession())
		sessionName := ""
		if extra := req.GetExtra(); extra != nil {
			sessionName = extra.Header.Get(redactionSessionHeader)
		}
		var x *exchange
		req, err := withParams(req, func(params []byte) (out []byte, err error) {
			x, out, err = p.request(ctx, sessionName, method, params)
			return out, err
		})
		if refused, ok := errors.AsType[*refusal](err); ok {
			return decodeLike(&mcp.CallToolResult{}, refused.result)
		}
		if err != nil {
			return nil, wireError(err)
		}
		defer w.track(p, x.call)()
		result, err := next(context.WithValue(ctx, exchangeKey{}, x), method, req)
		if err != nil {
			return nil, p.redactError(ctx, x, err)
		}
		return transform(result, func(raw []byte) ([]byte, error) { return p.result(ctx, x, raw) })
	}
}

// pushes stands on the way of the server's own requests and notifications.
func (w *wrapper) pushes(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		p := w.peer(req.GetSession())
		w.mu.Lock()
		calls := slices.Collect(maps.Keys(p.calls))
		w.mu.Unlock()
		s, err := p.session(ctx, "")
		if x, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
			s = x.session
			calls = []*redact.ToolCall{x.call}
			err = nil
		}
		if err == nil {
			req, err = withParams(req, func(params []byte) ([]byte, error) {
				return p.push(ctx, s, method, params, calls)
			})
		}
		if err != nil {
			return nil, wireError(err)
		}
		result, err := next(ctx, method, req)
		if err != nil || method != elicitMethod {
			return result, err
		}
		return transform(result, func(raw []byte) ([]byte, error) { return p.restoreForm(ctx, s, raw) })
	}
}

func wireError(err error) error {
	own := asRPCError(err)
	wire := &jsonrpc.Error{Code: int64(own.Code), Message: own.Message}
	if own.Data != nil {
		wire.Data, _ = json.Marshal(own.Data) // it is always plain
	}
	return wire
}

// redactError returns the error itself, with all that it wraps, if it holds nothing to mask.
func (f *filter) redactError(ctx context.Context, x *exchange, err error) error {
	wire := jsonrpc.Error{Code: codeInternal}
	if inner, ok := errors.AsType[*jsonrpc.Error](err); ok {
		wire = *inner
	}
	wire.Message = err.Error()
	changed, failure := transform(&wire, func(raw []byte) ([]byte, error) {
		return f.payload(context.WithoutCancel(ctx), withLayout(x.session, errorLayout), x.call, raw)
	})
	switch {
	case failure != nil:
		return failure
	case changed == &wire:
		return err
	}
	return changed
}

// withParams returns a request with changed params. It leaves the old ones
// alone, since they are the caller's and must not gain real values.
func withParams(req mcp.Request, change func([]byte) ([]byte, error)) (mcp.Request, error) {
	raw, err := json.Marshal(req.GetParams())
	if err != nil {
		return nil, err
	}
	out, err := change(raw)
	if err != nil || bytes.Equal(out, raw) {
		return req, err
	}
	params, err := decodeLike(req.GetParams(), out)
	if err != nil {
		return nil, err
	}
	copied := reflect.New(reflect.TypeOf(req).Elem())
	copied.Elem().Set(reflect.ValueOf(req).Elem())
	copied.Elem().FieldByName("Params").Set(reflect.ValueOf(params))
	return copied.Interface().(mcp.Request), nil
}

// transform passes one of the SDK's values through a function of its JSON.
func transform[T any](value T, change func([]byte) ([]byte, error)) (none T, _ error) {
	raw, err := json.Marshal(value)
	if err != nil {
		return none, wireError(errors.New("a payload is not JSON"))
	}
	out, err := change(raw)
	switch {
	case err != nil:
		return none, wireError(err)
	case bytes.Equal(out, raw):
		return value, nil
	}
	fresh, err := decodeLike(value, out)
	if old, ok := any(value).(*mcp.CallToolResult); ok && err == nil {
		// A result that was given as bytes keeps its key order.
		if _, isRaw := old.StructuredContent.(json.RawMessage); isRaw && rawjson.Get(out, "structuredContent") != nil {
			any(fresh).(*mcp.CallToolResult).StructuredContent = json.RawMessage(rawjson.Get(out, "structuredContent"))
		}
	}
	return fresh, err
}

// decodeLike decodes into a new value of the type that like points to.
func decodeLike[T any](like T, raw []byte) (none T, _ error) {
	fresh := reflect.New(reflect.TypeOf(like).Elem()).Interface()
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(fresh) != nil {
		return none, wireError(errors.New("a payload no longer fits its type once it is redacted"))
	}
	return fresh.(T), nil
}
