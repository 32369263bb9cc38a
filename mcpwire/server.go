package mcpwire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/version"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// NewServer returns a server of the official SDK that offers the tools behind
// the guard. A call needs its tool's scope before anything else happens to it.
// A result goes out both as structuredContent and as one text block, and an
// error as a result with isError.
func (g Guard) NewServer(name string, tools ...registry.Tool) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: name, Version: version.String()}, &mcp.ServerOptions{
		Instructions: g.instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	scopes := map[string]string{}
	takesTokens := map[string]bool{}
	for _, tool := range tools {
		schema := json.RawMessage(cmp.Or(string(tool.InputSchema), `{"type":"object"}`))
		_, repeated := scopes[tool.Name]
		if repeated || tool.Name == "" || tool.Run == nil || rawjson.Text(rawjson.Get(schema, "type")) != "object" {
			return nil, fmt.Errorf(`tool %q needs a name of its own, a Run function, and a schema of type "object"`, tool.Name)
		}
		scopes[tool.Name] = tool.Scope
		takesTokens[tool.Name] = tool.TakesTokens
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: schema}, handlerFor(tool))
	}
	g.wrapServer(server, takesTokens)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.GetParams().(*mcp.CallToolParamsRaw); ok && call != nil {
				if scope := scopes[call.Name]; scope != "" && !slices.Contains(g.Scopes, scope) {
					return failed(fmt.Errorf("%s needs the scope %s, which this agent does not hold", call.Name, scope)), nil
				}
			}
			return next(ctx, method, req)
		}
	})
	return server, nil
}

func failed(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
}

func handlerFor(tool registry.Tool) mcp.ToolHandler {
	return func(ctx context.Context, _ *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if recover() != nil { // what it panicked with may hold a value, so that is not printed
				result = failed(errors.New(tool.Name + " crashed"))
			}
		}()
		x := ctx.Value(exchangeKey{}).(*exchange)
		masking, err := x.session.Masking(x.call)
		if err != nil {
			return failed(err), nil
		}
		args := json.RawMessage(cmp.Or(string(x.call.Args), "{}"))
		out, err := tool.Run(ctx, registry.Call{Args: args, Agent: x.call.Agent, Scopes: x.call.Scopes, Masking: masking})
		if err == nil && !json.Valid(out) {
			err = errors.New(tool.Name + " returned something that is not JSON")
		}
		if err != nil {
			return failed(err), nil
		}
		return &mcp.CallToolResult{StructuredContent: out, Content: []mcp.Content{&mcp.TextContent{Text: string(out)}}}, nil
	}
}

// instructions describes tokens in the spelling that the config has as the server starts.
func (g Guard) instructions() string {
	manager := g.Manager
	if g.Current != nil {
		manager, _ = g.Current(context.Background()) // each call reports a broken config
	}
	if manager == nil {
		return redact.Instructions
	}
	return manager.Instructions()
}
