// Team runs three agents in one conversation. A manager hands a task about a
// customer to a report, who looks the customer up by token. A peer from another
// department is refused, and only the owner ever sees the customer's name.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

const config = `
[redaction.data_sources.crm]
tools = ["overdue_customer", "find_customer"]
table = "customers"

[redaction.rules.customer_names]
type = "db_field"
source = "crm"
fields = ["customers.name"]
category = "CUSTOMER"

[delegation]
policy = "department"
`

var agents = []delegation.Agent{
	{ID: "sales-lead", Department: "sales"},
	{ID: "clerk", ReportsTo: "sales-lead", Department: "sales"},
	{ID: "stock-lead", Department: "warehouse"},
}

var balances = map[string]int{"王小明": 1200, "Ann Lee": 0}

// A task is work that one agent has queued for another.
type task struct {
	From   string `json:"-"`
	To     string `json:"agent_id"`
	Prompt string `json:"prompt"`
}

// A host is what runs the agents: their shared session, their tools and a queue.
type host struct {
	session *redact.Session
	gate    delegation.Gate
	queue   []task
}

func (h *host) tools() map[string]registry.Tool {
	return map[string]registry.Tool{
		"overdue_customer": {Run: overdueCustomer},
		"find_customer":    {Run: findCustomer, TakesTokens: true},
		// A prompt goes to another LLM, so its tokens stay tokens.
		"send_to_agent": {Run: h.sendToAgent, TakesTokens: true},
	}
}

func (h *host) sendToAgent(_ context.Context, call registry.Call) (json.RawMessage, error) {
	t := task{From: call.Agent}
	if err := json.Unmarshal(call.Args, &t); err != nil {
		return nil, err
	}
	h.queue = append(h.queue, t)
	return json.RawMessage(`{"queued":true}`), nil
}

func overdueCustomer(context.Context, registry.Call) (json.RawMessage, error) {
	return json.RawMessage(`{"name":"王小明"}`), nil
}

// findCustomer takes a customer's token, and resolves it to the name for its own lookup only.
func findCustomer(ctx context.Context, call registry.Call) (json.RawMessage, error) {
	var args struct{ Name string }
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return nil, err
	}
	value, err := call.Masking.Resolve(ctx, args.Name)
	if err != nil {
		return nil, err
	}
	var name string
	if json.Unmarshal(value, &name) != nil {
		return nil, errors.New("name must be a customer's token")
	}
	return json.Marshal(map[string]any{"name": name, "owes": balances[name]})
}

// call runs one tool for an agent, and returns what the agent's LLM sees: the masked result, or a refusal.
func (h *host) call(ctx context.Context, agent, name, args string) string {
	result, err := h.runTool(ctx, agent, name, args)
	seen := string(result)
	if err != nil {
		seen = err.Error()
	}
	fmt.Printf("%s calls %s %s\n  %s\n", agent, name, args, seen)
	return seen
}

// runTool runs a tool between the checks of the session and the delegation gate.
func (h *host) runTool(ctx context.Context, agent, name, args string) (json.RawMessage, error) {
	tool := h.tools()[name]
	guard := redact.Chain(h.session, h.gate)
	call := &redact.ToolCall{Agent: agent, Tool: name, Args: json.RawMessage(args), KeepTokens: tool.TakesTokens}
	if err := guard.BeforeCall(ctx, call); err != nil {
		return nil, err
	}
	masking, err := h.session.Masking(call)
	if err != nil {
		return nil, err
	}
	result, err := tool.Run(ctx, registry.Call{Args: call.Args, Agent: agent, Masking: masking})
	if err != nil {
		// A tool's error can quote data, so it is masked as a result is.
		call.Failed = true
		result, _ = json.Marshal(err.Error())
	}
	return guard.AfterCall(ctx, call, result)
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	rules, err := redact.ParseConfig("config.toml", []byte(config))
	if err != nil {
		return err
	}
	policy, _, err := delegation.ParseConfig("config.toml", []byte(config))
	if err != nil {
		return err
	}
	org, err := delegation.NewOrg(agents, policy)
	if err != nil {
		return err
	}
	// A fixed key keeps this example's tokens the same on every run. Leave it out, or load a secret one.
	m, err := redact.New(rules, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	h := &host{session: m.Session("alice", "chat-1"), gate: delegation.Gate{Org: org}}
	return h.converse(ctx)
}

// converse makes the calls that the three agents' LLMs might ask for.
func (h *host) converse(ctx context.Context) error {
	var customer struct {
		Name string
		Owes int
	}
	overdue := h.call(ctx, "sales-lead", "overdue_customer", `{}`)
	if err := json.Unmarshal([]byte(overdue), &customer); err != nil {
		return err
	}
	const question = "Find the balance of "
	for _, sender := range []string{"sales-lead", "stock-lead"} {
		h.call(ctx, sender, "send_to_agent", `{"agent_id":"clerk","prompt":"`+question+customer.Name+`"}`)
	}
	for i, t := range h.queue {
		// The chart may have changed while the task waited.
		if err := h.gate.Dispatch(ctx, delegation.AgentID(t.From), t.To, fmt.Sprint("task-", i)); err != nil {
			return err
		}
		token := strings.TrimPrefix(t.Prompt, question)
		found := h.call(ctx, t.To, "find_customer", `{"name":"`+token+`"}`)
		if err := json.Unmarshal([]byte(found), &customer); err != nil {
			return err
		}
	}
	answer := fmt.Sprintf("%s owes %d.", customer.Name, customer.Owes)
	for _, reader := range []string{"sales-lead", "alice"} {
		text, err := h.session.Restore(ctx, answer, redact.Recipient{ID: reader})
		if err != nil {
			return err
		}
		fmt.Printf("%s reads: %s\n", reader, text)
	}
	return nil
}
