package org

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/registry"
)

// adminScope lets an agent change other agents' databases.
const adminScope = "admin"

// The properties of the tools' input schemas.
const (
	idProperty      = `"agent_id":{"type":"string","description":"The agent's id, as list_agents gives it"}`
	newIDProperty   = `"agent_id":{"type":"string","description":"1 to 64 of a-z, 0-9 and inner hyphens"}`
	placeProperties = `"display_name":{"type":"string"},
		"reports_to":{"type":"string","description":"The manager's id: you, or an agent below you"},
		"department":{"type":"string","description":"One that you or an agent below you is in, or a new one"}`
	sourceProperties = `"db_sources":{"type":"array","items":{"type":"string"},"description":"Replaces the agent's databases"},
		"db_sources_add":{"type":"array","items":{"type":"string"}},
		"db_sources_remove":{"type":"array","items":{"type":"string"}}`
)

// schema returns that of an object with the properties. If there are any, agent_id is required.
func schema(properties ...string) json.RawMessage {
	required := ""
	if len(properties) > 0 {
		required = `"agent_id"`
	}
	const format = `{"type":"object","additionalProperties":false,"properties":{%s},"required":[%s]}`
	return fmt.Appendf(nil, format, strings.Join(properties, ","), required)
}

// Tools returns list_agents, agent_status, create_agent and agent_update.
func (s *Store) Tools() []registry.Tool {
	return []registry.Tool{{
		Name:        "list_agents",
		Description: "List yourself and the agents that you may give work to.",
		InputSchema: schema(),
		Run:         withArgs(s.listAgents),
	}, {
		Name:        "agent_status",
		Description: "Show one agent's manager, department and direct reports, and why you may give it work.",
		InputSchema: schema(idProperty),
		Run:         withArgs(s.agentStatus),
	}, {
		Name: "create_agent",
		Description: "Create an agent below you. " +
			"It reports to you unless reports_to says otherwise, and may read no database.",
		InputSchema: schema(newIDProperty, placeProperties),
		Run:         withArgs(s.createAgent),
	}, {
		Name: "agent_update",
		Description: "Change the name, manager or department of an agent below you. " +
			"With the admin scope, change the databases that another agent may read.",
		InputSchema: schema(idProperty, placeProperties, sourceProperties),
		Run:         withArgs(s.agentUpdate),
	}}
}

// withArgs decodes a tool's arguments, and refuses a repeated, unknown or differently cased key.
func withArgs[Args any](
	tool func(context.Context, registry.Call, Args) (any, error),
) func(context.Context, registry.Call) (json.RawMessage, error) {
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var args Args
		if len(call.Args) > 0 && jsonv2.Unmarshal(call.Args, &args, jsonv2.RejectUnknownMembers(true)) != nil {
			// The decoder's message may quote a value.
			return nil, errors.New("the arguments do not fit the tool's schema: " +
				"a key is unknown or repeated, or a value has the wrong type")
		}
		result, err := tool(ctx, call, args)
		if err != nil {
			return nil, err
		}
		return jsonv2.Marshal(result)
	}
}

func (s *Store) listAgents(ctx context.Context, call registry.Call, _ struct{}) (any, error) {
	org, err := s.Org(ctx)
	if err != nil {
		return nil, err
	}
	return map[string]any{"agents": org.Visible(delegation.AgentID(call.Agent))}, nil
}

type agentArg struct {
	ID string `json:"agent_id"`
}

func (s *Store) agentStatus(ctx context.Context, call registry.Call, args agentArg) (any, error) {
	org, err := s.Org(ctx)
	if err != nil {
		return nil, err
	}
	caller := delegation.AgentID(call.Agent)
	agent, ok := org.Find(caller, args.ID)
	if !ok {
		return nil, errNotVisible
	}
	status := struct {
		delegation.Agent
		Reports   []string  `json:"direct_reports"`
		Relation  string    `json:"relation"`
		DBSources *[]string `json:"db_sources,omitzero"`
	}{Agent: agent, Relation: org.Check(caller, agent.ID).Reason}
	for _, other := range org.Visible(caller) {
		if other.ReportsTo == agent.ID {
			status.Reports = append(status.Reports, other.ID)
		}
	}
	if agent.ID == call.Agent {
		status.Relation = "self"
	}
	if agent.ID == call.Agent || slices.Contains(call.Scopes, adminScope) {
		if own, err := s.readAgent(agent.ID); err == nil {
			status.DBSources = &own.DBSources
		}
	}
	return status, nil
}

type placeArgs struct {
	ID          string  `json:"agent_id"`
	DisplayName *string `json:"display_name"`
	ReportsTo   *string `json:"reports_to"`
	Department  *string `json:"department"`
}

func (a placeArgs) change() Change {
	return Change{ID: strings.TrimSpace(a.ID), DisplayName: a.DisplayName, ReportsTo: a.ReportsTo, Department: a.Department}
}

type createArgs struct {
	placeArgs
	// Name is what an agent's own file calls its id.
	Name string `json:"name"`
}

func (s *Store) createAgent(ctx context.Context, call registry.Call, args createArgs) (any, error) {
	if args.ID == "" {
		args.ID = args.Name
	}
	c := args.change()
	c.Create = true
	if c.ReportsTo == nil || strings.TrimSpace(*c.ReportsTo) == "" {
		c.ReportsTo = &call.Agent
	}
	return s.applyCall(ctx, "create_agent", call, c)
}

type updateArgs struct {
	placeArgs
	Sources *[]string `json:"db_sources"`
	Add     []string  `json:"db_sources_add"`
	Remove  []string  `json:"db_sources_remove"`
}

func (s *Store) agentUpdate(ctx context.Context, call registry.Call, args updateArgs) (any, error) {
	c := args.change()
	c.DBSources = args.Sources
	c.AddDBSources = args.Add
	c.RemoveDBSources = args.Remove
	if !c.setsPlace() && !c.setsSources() {
		return nil, errors.New("nothing to change: give display_name, reports_to, department or a list of databases")
	}
	return s.applyCall(ctx, "agent_update", call, c)
}

// applyCall makes a tool's change, and returns the agent as the caller now sees it.
func (s *Store) applyCall(ctx context.Context, tool string, call registry.Call, c Change) (any, error) {
	caller := delegation.AgentID(call.Agent)
	by := actor{Sender: caller, isAdmin: slices.Contains(call.Scopes, adminScope), tool: tool}
	if err := s.apply(ctx, by, []Change{c}); err != nil {
		return nil, err
	}
	org, orgErr := s.Org(ctx)
	own, ownErr := s.readAgent(c.ID)
	if err := errors.Join(orgErr, ownErr); err != nil {
		return nil, fmt.Errorf("the change was made, but cannot be read back: %w", err)
	}
	var result struct {
		ID        string            `json:"agent_id"`
		Agent     *delegation.Agent `json:"agent,omitzero"`
		DBSources *[]string         `json:"db_sources,omitzero"`
	}
	if agent, ok := org.Find(caller, c.ID); ok {
		result.Agent = &agent
	}
	result.ID = c.ID
	if c.setsSources() {
		result.DBSources = &own.DBSources
	}
	return result, nil
}
