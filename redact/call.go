package redact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
)

// A ToolCall is one call of a tool. Pass the same pointer to BeforeCall and
// AfterCall: it carries the rule set, and the values that the tool was given.
type ToolCall struct {
	// Server is empty for the host's own tools. Otherwise rules and egress know
	// the tool as "<Server>.<Tool>".
	// An empty Tool means that the result's tool is not known, so that every
	// field rule applies.
	Server, Tool string
	// ID is the id that the LLM gave the call. Only [CallOptions.ForTool] needs it.
	ID string
	// Args is a JSON object, or empty. BeforeCall may replace it.
	Args json.RawMessage
	// Agent is who calls, and Scopes is what they hold.
	Agent  string
	Scopes []string
	// KeepTokens leaves tokens in Args, for a tool that resolves them through
	// [Session.Masking].
	KeepTokens bool
	// Failed is set before AfterCall if the result is an error message, which
	// is then redacted although it has no fields for a field rule.
	Failed bool

	state *callState
}

// Name is the name by which rules and egress know the tool.
func (c *ToolCall) Name() string {
	if c.Server == "" {
		return c.Tool
	}
	return c.Server + "." + c.Tool
}

// A ToolInterceptor stands between a model and its tools.
type ToolInterceptor interface {
	// BeforeCall may rewrite call.Args. After an error the tool must not run;
	// the error's text is fit for the model.
	BeforeCall(ctx context.Context, call *ToolCall) error
	// AfterCall returns what the model may see of the tool's result. After an
	// error it may see none of it.
	AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (json.RawMessage, error)
}

// Chain runs interceptors in order before a call, and in reverse after it. The
// first is thus nearest the model, and those after a [Session] see real values.
func Chain(interceptors ...ToolInterceptor) ToolInterceptor { return chain(slices.Clone(interceptors)) }

type chain []ToolInterceptor

func (c chain) BeforeCall(ctx context.Context, call *ToolCall) error {
	for _, next := range c {
		if err := next.BeforeCall(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func (c chain) AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (_ json.RawMessage, err error) {
	for _, next := range slices.Backward(c) {
		if result, err = next.AfterCall(ctx, call, result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// callState is what a session knows of one call.
type callState struct {
	manager           *Manager
	engine            *engine
	name, tool, agent string
	scopes            []string
	// args has the arguments as the tool got them, and as the call holds them
	// now if a later interceptor rewrote them.
	args []jsontape.Tape

	mu       sync.Mutex
	restored []restoredValue
	aliased  []*columnRules
	computed []string // folded keys that hold no column's values
}

func newCallState(s *Session, e *engine, call *ToolCall) (*callState, error) {
	c := &callState{manager: s.manager, engine: e, name: call.Name(), tool: call.Tool, agent: call.Agent, scopes: call.Scopes}
	return c, c.readArgs(call.Args)
}

func (c *callState) readArgs(args json.RawMessage) error {
	text := cmp.Or(string(args), "{}")
	if len(c.args) > 0 && c.args[len(c.args)-1].Src == text {
		return nil
	}
	tape, err := jsontape.Parse(text)
	if err != nil {
		return errors.New("the tool's arguments cannot be read: " + err.Error())
	}
	c.args = append(c.args, tape)
	return nil
}

// pin returns the call's state, fixing its rule set if this is its first step.
func (s *Session) pin(call *ToolCall) (*callState, error) {
	if call.state != nil && call.state.manager == s.manager {
		return call.state, nil
	}
	e, err := s.manager.engine()
	if err != nil {
		return nil, err
	}
	state, err := newCallState(s, e, call)
	if err == nil {
		call.state = state
	}
	return state, err
}

// AfterCall redacts a tool's result: any JSON value, which may be an MCP
// CallToolResult. Pass plain text as a JSON string.
func (s *Session) AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (json.RawMessage, error) {
	c, err := s.pin(call)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.readArgs(call.Args); err != nil {
		return nil, err
	}
	in := input{text: borrow(result), isJSON: true, layout: envelope.From(ctx), source: ToolResults, call: c, failed: call.Failed}
	return s.redact(ctx, c.engine, in, nil)
}

// isCalled takes a name without a server to mean that tool on any server:
// masking too much is the safe mistake. Egress does not.
func (c *callState) isCalled(pattern string) bool {
	return c.tool == "" || names.Glob(pattern, c.name) || names.Glob(pattern, c.tool)
}

func (c *callState) isBoundTo(b *columnRules) bool {
	return c != nil && slices.ContainsFunc(b.Tools, c.isCalled)
}

func (c *callState) origins() []*columnRules {
	if c == nil {
		return nil
	}
	return c.aliased
}

// argument calls visit for each argument that a tool might take for the named
// one. A repeated key or another case counts, since servers differ on them.
func (c *callState) argument(name string, visit func(t *jsontape.Tape, value int32)) {
	for i := range c.args {
		t := &c.args[i]
		for key, value := range t.Members(0) {
			if strings.EqualFold(t.Text(key), name) {
				visit(t, value)
			}
		}
	}
}

// meets checks a json_path rule's match_tool and match_args.
func (c *callState) meets(r *pathRule) bool {
	if c == nil {
		return r.tool == "" && len(r.args) == 0
	}
	for name, want := range r.args {
		met := c.tool == ""
		c.argument(name, func(t *jsontape.Tape, value int32) {
			met = met || t.IsScalar(value) && gateMatches(name, t.Text(value), want)
		})
		if !met {
			return false
		}
	}
	return r.tool == "" || c.isCalled(r.tool)
}

// tables returns the folded tables that the call is for, or nil if that cannot be told.
func (c *callState) tables(b *columnRules) (tables []string) {
	if b.Table != "" {
		return []string{names.FoldTable(b.Table)}
	}
	told := true
	c.argument(b.TableArg, func(t *jsontape.Tape, value int32) {
		table, ok := b.tableName(t.Text(value))
		tables, told = append(tables, table), told && ok && t.Is(value, jsontape.String)
	})
	if !told {
		return nil
	}
	return tables
}
