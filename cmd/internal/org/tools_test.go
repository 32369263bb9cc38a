package org

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/registry"
)

// call takes an agent's id, with its scopes after it.
func (f fixture) call(agent, name, args string) string {
	words := strings.Fields(agent)
	for _, tool := range f.Tools() {
		if tool.Name == name && json.Valid(tool.InputSchema) {
			out, err := tool.Run(f.t.Context(), registry.Call{Agent: words[0], Scopes: words[1:], Args: json.RawMessage(args)})
			if err != nil {
				return "refused: " + err.Error()
			}
			return string(out)
		}
	}
	panic("no tool " + name)
}

func TestHiddenAndAbsentAnswerAlike(t *testing.T) {
	f := newFixture(t)
	if list := f.call("mei", "list_agents", `{}`); strings.Count(list, `"id"`) != 3 || strings.Contains(list, "yui") {
		t.Errorf("mei sees %s", list)
	}
	f.has(f.call("mei", "agent_status", `{"agent_id":"ceo"}`), `"direct_reports":["lead"]`, `"relation":"reporting_line"}`)
	for _, c := range [][2]string{
		{"agent_status", `{"agent_id":"WHO"}`}, {"agent_update", `{"agent_id":"WHO","department":"x"}`}, {"agent_update", `{"agent_id":"WHO","db_sources":[]}`},
		{"agent_update", `{"agent_id":"mei","reports_to":"WHO"}`}, {"create_agent", `{"agent_id":"new","reports_to":"WHO"}`},
	} {
		hidden, absent := f.call("lead", c[0], strings.Replace(c[1], "WHO", "yui", 1)), f.call("lead", c[0], strings.Replace(c[1], "WHO", "a123456789", 1))
		if hidden != absent || !strings.HasPrefix(hidden, "refused") {
			t.Errorf("%s: %s, but %s", c, hidden, absent)
		}
	}
	if log := f.read(audit.ToolCallLog); strings.Count(log, "org_placement_denied") != 8 || strings.Contains(log, "a123456789") {
		t.Errorf("logged %s", log)
	}
}

func TestPlacingAgents(t *testing.T) {
	f := newFixture(t)
	f.has(f.call("lead", "create_agent", `{"agent_id":"ken","display_name":"健\"","department":"sales"}`), `"reports_to":"lead"`)
	f.expect("ken", "mei", "same_department")
	f.has(f.call("lead", "agent_update", `{"agent_id":"ken","reports_to":"mei"}`), `"reports_to":"mei"`, `健\"`)
	f.has(f.call("ken", "agent_update", `{"agent_id":"ken","display_name":"Ken"}`), `"display_name":"Ken"`)
	chart := f.read(ChartFile)
	f.write("agents/old/notes.md", "")
	for _, c := range [][4]string{
		{"ken admin", "agent_update", `{"agent_id":"ken","reports_to":"ceo"}`, "outside_subtree"},
		{"ken", "agent_update", `{"agent_id":"lead","display_name":"x"}`, "outside_subtree"},
		{"lead", "agent_update", `{"agent_id":"ken","department":"stock"}`, "foreign_department"},
		{"lead", "agent_update", `{"agent_id":"ken"}`, "nothing to change"},
		{"lead", "agent_update", `{"agent_id":"ken","reports_to":"mei","reports_to":"ceo"}`, "repeated"},
		{"lead", "agent_update", `{"agent_id":"ken","Reports_To":"ceo"}`, "unknown"},
		{"lead", "create_agent", `{"agent_id":"x","db_sources":["crm"]}`, "unknown"},
		{"lead", "create_agent", `{"agent_id":"../x"}`, "invalid_new_id"},
		{"lead", "create_agent", `{"agent_id":"cron"}`, "invalid_new_id"},
		{"lead", "create_agent", `{"agent_id":"mei"}`, "taken"},
		{"lead", "create_agent", `{"agent_id":"old"}`, "taken"},
		{"cron", "create_agent", `{"agent_id":"x","reports_to":"ceo"}`, "invalid_agent_id"},
		{"stranger", "create_agent", `{"agent_id":"x"}`, "outside_subtree"},
	} {
		f.has(f.call(c[0], c[1], c[2]), "refused", c[3])
	}
	if f.read(ChartFile) != chart || f.findings() != "[]" {
		t.Errorf("the chart is now\n%s%s", f.read(ChartFile), f.findings())
	}
}

func TestGrants(t *testing.T) {
	f := newFixture(t)
	f.write("agents/yui/agent.toml", "[capabilities]\ndb_sources = ['gone'] # audited\n")
	update := func(agent, args string) string { return f.call(agent, "agent_update", `{"agent_id":"yui",`+args+`}`) }
	f.has(update("ceo", `"db_sources_add":["crm"]`), "needs the scope admin")
	f.has(update("yui admin", `"db_sources_add":["crm"]`), "never grants itself")
	f.has(update("mei admin", `"db_sources":["crm","gone"]`), "not under [db_sources]")
	f.has(update("mei admin", `"db_sources_add":["crm","crm","pay"]`), `{"agent_id":"yui","db_sources":["gone","crm","pay"]}`)
	f.has(update("yui admin", `"db_sources_remove":["gone","pay"]`), `"db_sources":["crm"]`)
	f.has(f.call("yui", "agent_status", `{"agent_id":"yui"}`), `"relation":"self","db_sources":["crm"]`)
	f.has(update("mei admin", `"db_sources":[]`), `"db_sources":[]`)
	f.has(f.read("agents/yui/agent.toml"), "db_sources = [] # audited")
	f.has(f.read(audit.ToolCallLog), "needs_admin", "self_grant")
}
