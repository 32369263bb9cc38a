package mcpgo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/redactkit/redactkit/examples/frameworks/internal/fixture"
	"github.com/redactkit/redactkit/redact"
)

func TestCallTool(t *testing.T) {
	f := fixture.New(t)
	crm := server.NewMCPServer("crm", "1")
	crm.AddTool(mcp.NewTool(fixture.Tool), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if r.GetString("email", "") == "" {
			return nil, errors.New("the last search was for " + f.Person.Email)
		}
		return mcp.NewToolResultText(f.Lookup(r.GetString("email", ""))), nil
	})
	c := fixture.Must(client.NewInProcessClient(crm))
	defer func() { _ = c.Close() }()
	fixture.Must(c.Initialize(t.Context(), mcp.InitializeRequest{}))
	args := fmt.Appendf(nil, `{"email":%q}`, fixture.Must(f.Session.Redact(t.Context(), f.Person.Email)))

	seen := fixture.Must(CallTool(t.Context(), c, f.Session, &redact.ToolCall{Tool: fixture.Tool, Args: args}))
	f.Watcher.Check(string(seen))
	var result struct{ Content [1]struct{ Text string } }
	fixture.Must(0, json.Unmarshal(seen, &result))
	f.CheckAnswer(fixture.Must(f.Session.Restore(t.Context(), result.Content[0].Text, redact.Recipient{ID: "alice"})))

	failure := string(fixture.Must(CallTool(t.Context(), c, f.Session, &redact.ToolCall{Tool: fixture.Tool, Args: []byte("{}")})))
	f.Watcher.Check(failure)
	if !strings.Contains(failure, "the last search was for") {
		t.Errorf("got %s", failure)
	}

	_, err := CallTool(t.Context(), c, f.Session, &redact.ToolCall{Tool: "web_search", Args: args})
	if _, isDenied := errors.AsType[*redact.EgressError](err); !isDenied {
		t.Errorf("a tool with no egress rule got %v", err)
	}
}
