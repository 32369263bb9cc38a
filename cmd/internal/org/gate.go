package org

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/redact"
)

// Gate returns a gate over the home's chart and its two audit files.
func (s *Store) Gate() delegation.Gate {
	return delegation.Gate{
		Current:     s.Org,
		ToolLog:     audit.LazyFile(s.path(audit.ToolCallLog)),
		DispatchLog: audit.LazyFile(s.path(audit.DispatchLog)),
	}
}

// An admission is an interceptor that checks a process's identity, and then asks the gate.
type admission struct {
	delegation.Gate
	store        *Store
	agent, token string
}

// Admit checks the identity of a process that serves an agent, and returns the
// interceptor for its calls, with what the operator should be told. A process
// that names no agent has nothing to prove, and can give no work.
//
// A call that the gate does not cover reads no file of the team's but the key, and
// that only under require_identity_token. Without [delegation] the gate covers no call.
func (s *Store) Admit(ctx context.Context, agent, token string) (_ redact.ToolInterceptor, warnings []string, _ error) {
	a := admission{Gate: s.Gate(), store: s, agent: agent, token: token}
	current, err := a.checkIdentity()
	if err != nil {
		return nil, nil, err
	}
	warnings = append(warnings, current.warnings...)
	if agent == "" {
		return a, warnings, nil
	}
	if err := s.verify(agent, token); err != nil && !errors.Is(err, fs.ErrNotExist) {
		warnings = append(warnings, err.Error()+"; this passes until [delegation] require_identity_token = true")
	}
	// Seeding now leaves the agent no time to edit its file first.
	if _, err := s.Org(ctx); err != nil {
		warnings = append(warnings, "delegation is refused until this is mended: "+err.Error())
	}
	return a, warnings, nil
}

// checkIdentity returns the settings, or an error if they require a token that the process lacks.
func (a admission) checkIdentity() (settings, error) {
	current, err := a.store.settings()
	if err != nil || !current.RequireIdentityToken || a.agent == "" {
		return current, err
	}
	if err := a.store.verify(a.agent, a.token); err != nil {
		return settings{}, fmt.Errorf("%w; [delegation] require_identity_token needs REDACTKIT_AGENT_TOKEN "+
			"to hold what redactkit org token prints", err)
	}
	return current, nil
}

func (a admission) BeforeCall(ctx context.Context, call *redact.ToolCall) error {
	current, err := a.checkIdentity()
	if err != nil {
		return err
	}
	if current.rules == nil || !current.rules.Covers(call) {
		return nil
	}
	return a.Gate.BeforeCall(ctx, call)
}
