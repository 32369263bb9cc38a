package delegation_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/redact"
)

func team() *delegation.Org {
	org, err := delegation.NewOrg([]delegation.Agent{
		{ID: "lead", Department: "sales"},
		{ID: "mei", ReportsTo: "lead", Department: "sales"},
		{ID: "yui", Department: "stock"},
	}, delegation.Config{})
	if err != nil {
		log.Fatal(err)
	}
	return org
}

func ExampleOrg_Check() {
	org := team()
	fmt.Println(org.Check(delegation.AgentID("lead"), "mei").Reason)
	fmt.Println(org.Check(delegation.Cron, "yui").Reason)
	fmt.Println(org.Check(delegation.AgentID("mei"), "yui").Err())
	// Output:
	// reporting_line
	// system_sender
	// denied (different_department): mei may not give work to yui: neither is above the other, they are not a pair in [delegation] allow, and they are in different departments
}

func ExampleOrg_Visible() {
	for _, agent := range team().Visible(delegation.AgentID("mei")) {
		fmt.Println(agent.ID)
	}
	// Output:
	// lead
	// mei
}

func ExampleOrg_CheckPlacement() {
	for _, manager := range []string{"mei", "lead"} {
		d := team().CheckPlacement(delegation.AgentID("mei"), delegation.Agent{ID: "intern", ReportsTo: manager})
		fmt.Println(d.Allowed, d.Reason)
	}
	// Output:
	// true own_subtree
	// false outside_subtree
}

func ExampleGate() {
	ctx, gate := context.Background(), delegation.Gate{Org: team()}
	call := &redact.ToolCall{Agent: "lead", Tool: "tasks_create", Args: []byte(`{"assigned_to":"mei"}`)}
	fmt.Println(gate.BeforeCall(ctx, call))
	// Later, when the task leaves the queue:
	fmt.Println(gate.Dispatch(ctx, delegation.AgentID("lead"), "mei", "task-1"))
	// Output:
	// <nil>
	// <nil>
}

func ExampleParseConfig() {
	cfg, warnings, err := delegation.ParseConfig("config.toml", []byte(`
[delegation]
policy = "hierarchy"
allow = [["mei", "yui"], ["lead"]]
`))
	fmt.Println(cfg.Policy, cfg.Allow, err)
	fmt.Println(warnings[0])
	// Output:
	// hierarchy [[mei yui]] <nil>
	// config.toml:4: delegation.allow: entry 2 is not a list of two ids, and is ignored
}

func ExampleParseChart() {
	fmt.Println(delegation.ParseChart("org.toml", []byte(`
schema = 1
agents.mei = { display_name = "Mei", reports_to = "lead", department = "sales" }
`)))
	// Output: [{mei Mei lead sales}] <nil>
}

func ExampleIdentityToken() {
	key := make([]byte, 32) // fixed for the example's sake
	token, _ := delegation.IdentityToken(key, "mei")
	fmt.Println(token)
	fmt.Println(delegation.VerifyIdentity(key, "lead", token))
	// Output:
	// 72662e08f19a4f171f8ed1002ef651749f74e1e7f43c3755a1ca8d55b71cb750
	// the identity token is not this agent's
}
