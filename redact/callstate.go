package redact

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A callState is what one Manager's sessions know of one attempt at a call.
type callState struct {
	manager *Manager
	// engine is the one that was in force when the attempt began.
	engine *engine
	agent  string
	scopes []string

	// mu guards call, since a tool may use its Masking from several goroutines.
	mu   sync.Mutex
	call rules.Call
}

// knownState returns what the session's Manager has of a call, or nil.
func (s *Session) knownState(call *ToolCall) *callState {
	for _, c := range call.states {
		if c.manager == s.manager {
			return c
		}
	}
	return nil
}

// stateOf returns the call's state, and begins an attempt if there has been none.
func (s *Session) stateOf(call *ToolCall) (*callState, error) {
	if c := s.knownState(call); c != nil {
		return c, nil
	}
	return s.beginAttempt(call)
}

// beginAttempt gives the call a new state with the rules now in force. It keeps
// what earlier attempts restored, since the arguments still hold those values.
func (s *Session) beginAttempt(call *ToolCall) (*callState, error) {
	e, err := s.manager.engine()
	if err != nil {
		return nil, err
	}
	c := &callState{manager: s.manager, engine: e, agent: call.Agent, scopes: call.Scopes}
	c.call = rules.Call{Name: call.Name(), Tool: call.Tool}
	if err := c.addArgs(call.Args); err != nil {
		return nil, err
	}
	earlier := s.knownState(call)
	if earlier != nil {
		earlier.mu.Lock()
		c.call.Restored = slices.Clone(earlier.call.Restored)
		earlier.mu.Unlock()
	}
	// A copy of the ToolCall may share the list, so it is replaced and not changed.
	others := slices.DeleteFunc(slices.Clone(call.states), func(other *callState) bool { return other == earlier })
	call.states = append(others, c)
	return c, nil
}

func (c *callState) addArgs(args json.RawMessage) error {
	if err := c.call.AddArgs(string(args)); err != nil {
		return safeerr.Newf(find.JSONError(err), "the tool's arguments cannot be read: %v", err)
	}
	return nil
}
