// Mcp-server offers two tools of its own behind redaction, and calls each once.
// To serve a real client, run the server on an mcp.StdioTransport instead.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/mcpwire"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

var tools = []registry.Tool{
	{Name: "on_call", Description: "Who is on call", Scope: "rota:read", Run: onCall},
	{Name: "payroll", Description: "This month's pay", Scope: "payroll:read", Run: payroll},
}

func onCall(context.Context, registry.Call) (json.RawMessage, error) {
	return json.RawMessage(`{"team":"storage","phone":"+44 20 7946 0958"}`), nil
}

func payroll(context.Context, registry.Call) (json.RawMessage, error) {
	return json.RawMessage(`{"total":48200}`), nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	// A fixed key keeps this example's tokens the same on every run. Leave it out, or load a secret one.
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()

	guard := mcpwire.Guard{
		Manager: m,
		Owner:   "alice",
		Session: "chat-1",
		Agent:   "helpdesk",
		Scopes:  []string{"rota:read"}, // so payroll is refused
	}
	server, err := guard.NewServer("rota", tools...)
	if err != nil {
		return err
	}

	serverSide, clientSide := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverSide, nil); err != nil {
		return err
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(ctx, clientSide, nil)
	if err != nil {
		return err
	}
	for _, tool := range tools {
		result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name})
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", tool.Name, result.Content[0].(*mcp.TextContent).Text)
	}
	return client.Close()
}
