// Package mcpgo shows a host that calls tools through an mcp-go client.
package mcpgo

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/redactkit/redactkit/redact"
)

// CallTool runs a call that the LLM asked for, and returns the result that it may see.
func CallTool(ctx context.Context, c *client.Client, s *redact.Session, call *redact.ToolCall) (json.RawMessage, error) {
	if err := s.BeforeCall(ctx, call); err != nil {
		return nil, err
	}
	result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: call.Tool, Arguments: call.Args}})
	if err != nil { // its text may hold values too
		result = mcp.NewToolResultError(err.Error())
	}
	raw, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	return s.AfterCall(ctx, call, raw)
}
