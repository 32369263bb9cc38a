// Toolloop puts a session between an LLM and tools in the same process. The
// LLM passes a customer from one tool to another without learning who it is.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/redact"
)

const config = `
[redaction.data_sources.crm]
tools = ["find_customer"]
table = "customers"

[redaction.rules.customer_names]
type = "db_field"
source = "crm"
fields = ["customers.name"]
category = "CUSTOMER"

[redaction.tool_egress.send_invoice]
restore_args = true
categories = ["CUSTOMER"]
`

var tools = map[string]func(args json.RawMessage) json.RawMessage{
	"find_customer": func(json.RawMessage) json.RawMessage {
		return json.RawMessage(`{"name":"Ann Lee","notes":"Ann Lee pays late"}`)
	},
	"send_invoice": func(args json.RawMessage) json.RawMessage {
		fmt.Printf("send_invoice got %s\n", args)
		return json.RawMessage(`{"sent":` + string(args) + `}`)
	},
	"web_search": func(json.RawMessage) json.RawMessage { return json.RawMessage(`[]`) },
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	cfg, err := redact.ParseConfig("config.toml", []byte(config))
	if err != nil {
		return err
	}
	// A fixed key keeps this example's tokens the same on every run. Leave it out, or load a secret one.
	m, err := redact.New(cfg, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	s := m.Session("alice", "chat-1")

	// These three calls are what an LLM might ask for.
	var customer struct{ Name string }
	if err := json.Unmarshal([]byte(dispatch(ctx, s, "find_customer", `{}`)), &customer); err != nil {
		return err
	}
	dispatch(ctx, s, "send_invoice", `{"to":"`+customer.Name+`"}`)
	dispatch(ctx, s, "web_search", `{"query":"`+customer.Name+`"}`)
	return nil
}

// dispatch runs one tool and returns what the LLM may see: the masked result, or why the call was refused.
func dispatch(ctx context.Context, guard redact.ToolInterceptor, tool, args string) string {
	fmt.Println("LLM calls", tool, args)
	call := &redact.ToolCall{Tool: tool, Args: json.RawMessage(args)}
	var result json.RawMessage
	err := guard.BeforeCall(ctx, call)
	if err == nil {
		result, err = guard.AfterCall(ctx, call, tools[tool](call.Args))
	}
	seen := string(result)
	if err != nil {
		seen = err.Error()
	}
	fmt.Println("LLM sees", seen)
	return seen
}
