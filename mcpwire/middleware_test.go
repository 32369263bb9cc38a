package mcpwire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/registry"
)

func join(t *testing.T, server *mcp.Server, client *mcp.Client) *mcp.ClientSession {
	t.Helper()
	serverSide, clientSide := mcp.NewInMemoryTransports()
	must.Get(server.Connect(t.Context(), serverSide, nil))
	session := must.Get(client.Connect(t.Context(), clientSide, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func show(value any) string {
	return brief(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(must.Get(json.Marshal(value)))))
}

type person struct {
	Name string `json:"name"`
	Card int64  `json:"card"`
}

func TestOneLineWrapsEitherSide(t *testing.T) {
	for _, side := range []string{"server", "client"} {
		t.Run(side, func(t *testing.T) {
			g := newGuard(t, rules)
			sent, progress := make(chan string, 1), make(chan string, 1)
			server := mcp.NewServer(&mcp.Implementation{Name: "crm"}, &mcp.ServerOptions{Instructions: "ask a@x.jp"})
			mcp.AddTool(server, &mcp.Tool{Name: "find"}, func(ctx context.Context, req *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, person, error) {
				return nil, person{"al", 4111111111111111}, req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: 1, Message: "at b@x.jp"})
			})
			server.AddTool(&mcp.Tool{Name: "send", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				sent <- string(req.Params.Arguments)
				return nil, errors.New("bounced: " + string(req.Params.Arguments))
			})
			client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { progress <- req.Params.Message },
			})
			if side == "server" {
				g.WrapServer(server)
			} else {
				g.WrapClient(client)
			}
			session := join(t, server, client)

			equal(t, brief(session.InitializeResult().Instructions), "ask <EMAIL>")
			equal(t, show(must.Get(session.ListTools(t.Context(), nil)).Tools[0].OutputSchema), "null")
			found := must.Get(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "find"}))
			equal(t, show(found.StructuredContent), `{"card":"<CREDIT_CARD>","name":"<NAME>"}`)
			contains(t, show(found.Content), "<CREDIT_CARD>", "<NAME>")
			equal(t, brief(receive(t, progress)), "at <EMAIL>")

			params := &mcp.CallToolParams{Name: "send", Arguments: map[string]any{"n": 7300000000000000123, "to": tokenFor(t, g, "kai@example.org")}}
			_, err := session.CallTool(t.Context(), params)
			equal(t, receive(t, sent), `{"n":7300000000000000123,"to":"kai@example.org"}`)
			contains(t, brief(err.Error()), `"to":"<EMAIL>"`)
			contains(t, show(params), "<EMAIL>")
			params.Name = "find"
			_, err = session.CallTool(t.Context(), params)
			denial, _ := errors.AsType[*jsonrpc.Error](err)
			contains(t, show(denial), `"code":-32007`, `"tokens_seen":1`)
		})
	}
}

func TestNewServer(t *testing.T) {
	g := newGuard(t, "[redaction.rules.n]\ntype = 'db_field'\nsource = 'db'\nfields = ['staff.name']\ncategory = 'NAME'")
	g.Server, g.Scopes = "", []string{"db:read"}
	tool := func(name, scope string, run func(context.Context, registry.Call) (json.RawMessage, error)) registry.Tool {
		return registry.Tool{Name: name, Scope: scope, TakesTokens: true, Run: run}
	}
	lookup := tool("lookup", "db:read", func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var args struct{ Mail string }
		must.Do(json.Unmarshal(call.Args, &args))
		value := must.Get(call.Masking.Resolve(ctx, args.Mail))
		err := call.Masking.Origin(ctx, "who", registry.Column{Source: registry.DB, Table: "staff", Name: "name"})
		return fmt.Appendf(nil, `{"rows":[{"who":"al","n":7300000000000000123,"found":%t}]}`, string(value) == `"kai@example.org"`), err
	})
	server := must.Get(g.NewServer("own", lookup,
		tool("grant", "admin", func(context.Context, registry.Call) (json.RawMessage, error) { t.Error("it ran"); return nil, nil }),
		tool("fail", "", func(context.Context, registry.Call) (json.RawMessage, error) { return nil, errors.New("no a@x.jp") }),
		tool("crash", "", func(context.Context, registry.Call) (json.RawMessage, error) { panic("Ann Lee") }),
	))
	session := join(t, server, mcp.NewClient(&mcp.Implementation{Name: "host"}, nil))
	for name, want := range map[string]string{
		"lookup": `false {"rows":[{"who":"<NAME>","n":7300000000000000123,"found":true}]}`,
		"grant":  "true grant needs the scope admin, which this agent does not hold", "fail": "true no <EMAIL>", "crash": "true crash crashed",
	} {
		result := must.Get(session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: map[string]any{"mail": tokenFor(t, g, "kai@example.org")}}))
		equal(t, fmt.Sprint(result.IsError, " ", brief(result.Content[0].(*mcp.TextContent).Text)), want)
		if !result.IsError {
			contains(t, show(result.StructuredContent), `"who":"<NAME>"`, "7300000000000000123")
		}
	}
	_, err := g.NewServer("own", lookup, lookup)
	contains(t, fmt.Sprint(err), "a name of its own")
}
