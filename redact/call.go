package redact

import (
	"context"
	"encoding/json"
	"slices"
)

// A ToolCall is one call of a tool. Pass the same pointer to BeforeCall and
// AfterCall: it carries the rule set, and the values that the tool was given.
// To retry a call, pass it to BeforeCall again: it takes the rules then in force,
// and still masks what any attempt restored. It is not for concurrent use.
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

	// states has one for each Manager whose sessions have seen the call.
	states []*callState
}

// Name is the name by which rules and egress know the tool.
func (c *ToolCall) Name() string {
	if c.Server == "" {
		return c.Tool
	}
	return c.Server + "." + c.Tool
}

// A ToolInterceptor stands between an LLM and its tools.
type ToolInterceptor interface {
	// BeforeCall may rewrite call.Args. After an error the tool must not run;
	// the error's text is fit for the LLM if it is a [SafeError].
	BeforeCall(ctx context.Context, call *ToolCall) error
	// AfterCall returns what the LLM may see of the tool's result. After an
	// error it may see none of it.
	AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (json.RawMessage, error)
}

// Chain runs interceptors in order before a call, and in reverse after it. The
// first is thus nearest the LLM, and those after a [Session] see real values.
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

func (c chain) AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (json.RawMessage, error) {
	for _, next := range slices.Backward(c) {
		passed, err := next.AfterCall(ctx, call, result)
		if err != nil {
			return nil, err
		}
		result = passed
	}
	return result, nil
}

// AfterCall redacts a tool's result: any JSON value, which may be an MCP
// CallToolResult. Pass plain text as a JSON string.
func (s *Session) AfterCall(ctx context.Context, call *ToolCall, result json.RawMessage) (json.RawMessage, error) {
	c, err := s.stateOf(call)
	if err != nil {
		return nil, err
	}
	e, err := s.withOptions(c.engine)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.addArgs(call.Args); err != nil {
		return nil, err
	}
	r := s.newRedaction(e, borrow(result), true)
	r.answers(&c.call, c.agent, call.Failed)
	return r.run(ctx)
}
