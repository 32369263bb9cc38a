package delegation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/redact"
)

// A Gate is a [redact.ToolInterceptor] that checks the tool calls that give work.
//
// Besides those of [Config.Tools], it knows send_to_agent and spawn_agent, which
// need a target other than the caller, and tasks_create, tasks_update,
// create_task and schedule_task, which may name the caller or nobody. Their
// target is the argument agent_id, agent or assigned_to, for create_task also
// in each of its steps.
//
// After a [redact.Session] in a chain it sees real values, so its errors and
// logs quote a target only if that is an id in the chart.
type Gate struct {
	// Org holds the rules. Current, if set, is asked in its place before each
	// check, so that it can reload them first.
	Org     *Org
	Current func(context.Context) (*Org, error)
	// ToolLog and DispatchLog, if set, receive a line of JSON for each denial of
	// BeforeCall and of Dispatch. They must be safe for concurrent use, as
	// those of [redact.OpenAuditLog] are.
	ToolLog, DispatchLog io.Writer
}

func (g Gate) org(ctx context.Context) (*Org, error) {
	o := g.Org
	if g.Current != nil {
		var err error
		o, err = g.Current(ctx)
		if err != nil {
			return nil, fmt.Errorf("delegation cannot be checked: %w", err)
		}
	}
	if o == nil {
		return nil, errors.New("delegation cannot be checked: the gate has no org chart")
	}
	return o, nil
}

// Covers reports whether a [Gate] checks the call. That needs no chart.
func (o *Org) Covers(call *redact.ToolCall) bool { return o.ruleFor(call).paths != nil }

func (o *Org) ruleFor(call *redact.ToolCall) toolRule {
	tool := strings.ToLower(strings.TrimSpace(call.Tool))
	if len(o.tools) > 0 {
		for _, name := range []string{strings.ToLower(call.Server) + "." + tool, tool} {
			if rule, ok := o.tools[name]; ok {
				return rule
			}
		}
	}
	return builtinRule(tool)
}

// BeforeCall denies the call unless call.Agent may give work to each of its targets.
func (g Gate) BeforeCall(ctx context.Context, call *redact.ToolCall) error {
	o, err := g.org(ctx)
	if err != nil {
		return err
	}
	rule := o.ruleFor(call)
	if rule.paths == nil {
		return nil
	}
	where := audit.Details{PathKind: call.Name()}
	targets, readable := rule.targets(call.Args)
	if !readable || len(targets) == 0 && !rule.ownWork {
		hint := fmt.Sprintf("; the target belongs at $.%s, as a string, and no key may be repeated", rule.paths[0])
		return o.record(g.ToolLog, o.Check(AgentID(call.Agent), ""), where, hint)
	}
	for _, target := range targets {
		if d := o.Check(AgentID(call.Agent), target); !d.Allowed && (d.Reason != selfDelegation || !rule.ownWork) {
			return o.record(g.ToolLog, d, where, "")
		}
	}
	return nil
}

// AfterCall returns the result as it is.
func (Gate) AfterCall(_ context.Context, _ *redact.ToolCall, result json.RawMessage) (json.RawMessage, error) {
	return result, nil
}

// Dispatch checks queued work just before it starts. A task without a sender is
// denied, and one that an agent planned for itself passes. The taskID is logged.
func (g Gate) Dispatch(ctx context.Context, sender Sender, target, taskID string) error {
	o, err := g.org(ctx)
	if err != nil {
		return err
	}
	d := o.Check(sender, target)
	if _, isAgent := sender.(AgentID); d.Allowed || isAgent && d.Reason == selfDelegation {
		return nil
	}
	return o.record(g.DispatchLog, d, audit.Details{PathKind: "bus_dispatch", TaskID: taskID}, "")
}

func (o *Org) record(log io.Writer, d Decision, details audit.Details, hint string) error {
	if o.byID[d.Target] == nil && d.Target != d.Sender {
		d.Target = ""
	}
	details.Sender = d.Sender
	details.Target = d.Target
	details.Reason = d.Reason
	details.Policy = string(o.policy)
	return audit.RecordDenial(log, audit.EventDelegationDenied, d.Target, details, fmt.Errorf("%w%s", d.Err(), hint))
}
