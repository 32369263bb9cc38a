package mcpwire_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/mcpwire"
	"github.com/redactkit/redactkit/redact"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func setUp() (mcpwire.Guard, *mcp.Server, *mcp.Client) {
	m, err := redact.New(redact.Config{}, nil)
	check(err)
	server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "contact"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "mei@example.com"}}}, nil, nil
	})
	guard := mcpwire.Guard{Manager: m, Owner: "alice", Session: "chat-1", Server: "crm"}
	return guard, server, mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
}

func handlerOf(server *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func ask(client *mcp.Client, handler http.Handler) {
	listener := httptest.NewServer(handler)
	defer listener.Close()
	session, err := client.Connect(context.Background(), &mcp.StreamableClientTransport{Endpoint: listener.URL}, nil)
	check(err)
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "contact"})
	check(err)
	fmt.Printf("%.13s…\n", result.Content[0].(*mcp.TextContent).Text)
	check(session.Close())
}

func ExampleGuard_WrapServer() {
	guard, server, client := setUp()
	guard.WrapServer(server)
	ask(client, handlerOf(server))
	// Output: <REDACT:EMAIL…
}

func ExampleGuard_WrapClient() {
	guard, server, client := setUp()
	guard.WrapClient(client)
	ask(client, handlerOf(server))
	// Output: <REDACT:EMAIL…
}

func ExampleGuard_Handler() {
	guard, server, client := setUp()
	upstream := httptest.NewServer(handlerOf(server))
	defer upstream.Close()
	proxy := guard.Handler(mcpwire.Remote{URL: upstream.URL}, "")
	ask(client, proxy)
	check(proxy.Close())
	// Output: <REDACT:EMAIL…
}
