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
	record     = `{"氏名":"佐藤花子","email":"hanako@example.jp","plan":"gold"}`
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

func serve(ctx context.Context) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get_customer"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: record}}}, nil, nil
	})
	return server.Run(ctx, &mcp.StdioTransport{})
}

func demonstrate(ctx context.Context) error {
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32)}) // fixed for the example's sake
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	self, err := os.Executable()
	if err != nil {
		return err
	}

	guard := mcpwire.Guard{Manager: m, Owner: "alice", Session: "chat-1", Server: "crm", Log: os.Stderr}
	proxyIn, clientOut := io.Pipe()
	clientIn, proxyOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		err := guard.ServeStdio(ctx, mcpwire.Command{Args: []string{self}, Env: []string{serverMode + "=1"}}, proxyIn, proxyOut)
		proxyOut.CloseWithError(err)
		served <- err
	}()

	client, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(ctx, &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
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
	fmt.Println("model saw:    ", seen)
	fmt.Println("owner reads:  ", restored)
	if err := client.Close(); err != nil {
		return err
	}
	return <-served
}
