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

const (
	idProperty     = `"agent_id":{"type":"string","description":"The agent's id, as list_agents gives it"}`
	placeOnlyBelow = `"display_name":{"type":"string"},
		"reports_to":{"type":"string","description":"The manager's id: you, or an agent below you"},
		"department":{"type":"string","description":"One that you or an agent below you is in, or a new one"}`
	stringList = `"type":"array","items":{"type":"string"}`
)

func schema(properties, required string) json.RawMessage {
	return json.RawMessage(`{"type":"object","additionalProperties":false,"properties":{` + properties + `},"required":[` + required + `]}`)
}

// Tools returns list_agents, agent_status, create_agent and agent_update.
func (s *Store) Tools() []registry.Tool {
	return []registry.Tool{{
		Name: "list_agents", Description: "List yourself and the agents that you may give work to.",
		InputSchema: schema("", ""), Run: run(s.listAgents),
	}, {
		Name: "agent_status", Description: "Show one agent's manager, department and direct reports, and why you may give it work.",
		InputSchema: schema(idProperty, `"agent_id"`), Run: run(s.agentStatus),
	}, {
		Name: "create_agent", Description: "Create an agent below you. It reports to you unless reports_to says otherwise, and may read no database.",
		InputSchema: schema(`"agent_id":{"type":"string","description":"1 to 64 of a-z, 0-9 and inner hyphens"},`+placeOnlyBelow, `"agent_id"`),
		Run:         run(s.createAgent),
	}, {
		Name: "agent_update", Description: "Change the name, manager or department of an agent below you. With the admin scope, change the databases that another agent may read.",
		InputSchema: schema(idProperty+","+placeOnlyBelow+`,
			"db_sources":{`+stringList+`,"description":"Replaces the agent's databases"},
			"db_sources_add":{`+stringList+`},"db_sources_remove":{`+stringList+`}`, `"agent_id"`),
		Run: run(s.agentUpdate),
	}}
}

// run decodes strictly: a repeated, unknown or differently cased key is refused.
func run[Args any](tool func(context.Context, registry.Call, Args) (any, error)) func(context.Context, registry.Call) (json.RawMessage, error) {
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var args Args
		if len(call.Args) > 0 && jsonv2.Unmarshal(call.Args, &args, jsonv2.RejectUnknownMembers(true)) != nil {
			// The decoder's message may quote a value.
			return nil, errors.New("the arguments do not fit the tool's schema: a key is unknown or repeated, or a value has the wrong type")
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
	if c.Create = true; c.ReportsTo == nil || strings.TrimSpace(*c.ReportsTo) == "" {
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
	if c.DBSources, c.AddDBSources, c.RemoveDBSources = args.Sources, args.Add, args.Remove; !c.places() && !c.grants() {
		return nil, errors.New("nothing to change: give display_name, reports_to, department or a list of databases")
	}
	return s.applyCall(ctx, "agent_update", call, c)
}

// applyCall returns the agent as the caller now sees it.
func (s *Store) applyCall(ctx context.Context, tool string, call registry.Call, c Change) (any, error) {
	caller := delegation.AgentID(call.Agent)
	if err := s.apply(ctx, actor{caller, slices.Contains(call.Scopes, adminScope), tool}, []Change{c}); err != nil {
		return nil, err
	}
	org, err := s.Org(ctx)
	own, failure := s.readAgent(c.ID)
	if err = errors.Join(err, failure); err != nil {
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
	if result.ID = c.ID; c.grants() {
		result.DBSources = &own.DBSources
	}
	return result, nil
}
