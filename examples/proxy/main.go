// Proxy puts the stdio proxy between an MCP client and a server that knows
// nothing of redaction. The server is this program, run again as a child.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/mcpwire"
	"github.com/redactkit/redactkit/redact"
)

const (
	record = `{"氏名":"佐藤花子","email":"hanako@example.jp","plan":"gold"}`
	// serverMode is the environment variable that makes this program the server.
	serverMode = "EXAMPLE_SERVER"
)

func main() {
	run := demonstrate
	if os.Getenv(serverMode) != "" {
		run = serve
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// serve is the child process: an MCP server with one tool.
func serve(ctx context.Context) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_customer"}, getCustomer)
	return server.Run(ctx, &mcp.StdioTransport{})
}

func getCustomer(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: record}}}, nil, nil
}

// demonstrate calls the tool through the proxy, and restores the result for its owner.
func demonstrate(ctx context.Context) error {
	// A fixed key keeps this example's tokens the same on every run. Leave it out, or load a secret one.
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	self, err := os.Executable()
	if err != nil {
		return err
	}

	guard := mcpwire.Guard{Manager: m, Owner: "alice", Session: "chat-1", Server: "crm", Log: os.Stderr}
	server := mcpwire.Command{Args: []string{self}, Env: []string{serverMode + "=1"}}
	proxyIn, clientOut := io.Pipe()
	clientIn, proxyOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		err := guard.ServeStdio(ctx, server, proxyIn, proxyOut)
		proxyOut.CloseWithError(err)
		served <- err
	}()

	transport := &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "get_customer"})
	if err != nil {
		return err
	}
	seen := result.Content[0].(*mcp.TextContent).Text
	restored, err := m.Session("alice", "chat-1").Restore(ctx, seen, redact.Recipient{ID: "alice"})
	if err != nil {
		return err
	}
	fmt.Println("tool returned:", record)
	fmt.Println("LLM saw:      ", seen)
	fmt.Println("owner reads:  ", restored)
	if err := client.Close(); err != nil {
		return err
	}
	return <-served
}
