package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// A plan is what a client connects to and asks.
type plan struct {
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	Steps   []step   `json:"steps"`
}

type step struct {
	Method string `json:"method"`
	Params object `json:"params,omitempty"`
}

func callStep(tool string, args object) step {
	if args == nil {
		args = object{}
	}
	return step{"tools/call", object{"name": tool, "arguments": args}}
}

// A view is all that a client saw.
type view struct {
	Greeting, Results, Events []any
	stderr                    string
}

var clients = map[string]func(*Home, plan) view{
	"go":           goClient,
	"typescript-1": func(h *Home, p plan) view { return scriptClient(h, p, nodeClient(h, "1")...) },
	"typescript-2": func(h *Home, p plan) view { return scriptClient(h, p, nodeClient(h, "2")...) },
	"python": func(h *Home, p plan) view {
		python := testenv.Path(h, "testdata/python/.venv/bin/python", "cd cmd/internal/e2e/testdata/python && python3 -m venv .venv && .venv/bin/pip install -r requirements.txt")
		return scriptClient(h, p, python, "testdata/python/client.py")
	},
}

func nodeClient(h *Home, version string) []string {
	npmServer(h, "server-memory")
	return []string{"node", "testdata/node/client.js", version}
}

func scriptClient(h *Home, p plan, argv ...string) (v view) {
	h.Helper()
	out, stderr := h.Run(Encode(p), argv...)
	must(0, json.Unmarshal([]byte(out), &v))
	v.stderr = stderr
	return v
}

func into[T any](params object) *T {
	var value T
	must(0, json.Unmarshal([]byte(Encode(params)), &value))
	return &value
}

func goClient(h *Home, p plan) (v view) {
	h.Helper()
	var mu sync.Mutex
	var events []any
	//nolint:staticcheck // sampling is deprecated in the newest revision, and still part of the others
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{
		CreateMessageWithToolsHandler: func(context.Context, *mcp.CreateMessageWithToolsRequest) (*mcp.CreateMessageWithToolsResult, error) {
			return &mcp.CreateMessageWithToolsResult{Role: "assistant", Model: "m", Content: []mcp.Content{&mcp.TextContent{Text: "ok"}}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			mu.Lock()
			events = append(events, req.GetParams())
			mu.Unlock()
			return next(ctx, method, req)
		}
	})
	var stderr SyncBuffer
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: p.URL}
	if p.URL == "" {
		cmd := h.Command(p.Command...)
		cmd.Stderr, transport = &stderr, &mcp.CommandTransport{Command: cmd}
	}
	ctx := h.Context()
	s, err := client.Connect(ctx, transport, nil)
	if err != nil {
		h.Fatal(err, stderr.String())
	}
	var results []any
	for _, step := range p.Steps {
		result, err := goStep(ctx, s, step)
		if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
			result = object{"error": wire.Code, "message": wire.Message, "data": wire.Data}
		} else if err != nil {
			h.Fatal(step.Method, err)
		}
		results = append(results, result)
	}
	greeting := []any{s.InitializeResult().Instructions, s.InitializeResult().ServerInfo}
	_ = s.Close()
	mu.Lock()
	defer mu.Unlock()
	must(0, json.Unmarshal([]byte(Encode(view{Greeting: greeting, Results: results, Events: events})), &v))
	v.stderr = stderr.String()
	return v
}

func goStep(ctx context.Context, s *mcp.ClientSession, step step) (any, error) {
	switch step.Method {
	case "tools/list":
		return s.ListTools(ctx, nil)
	case "resources/list":
		return s.ListResources(ctx, nil)
	case "resources/templates/list":
		return s.ListResourceTemplates(ctx, nil)
	case "resources/read":
		return s.ReadResource(ctx, into[mcp.ReadResourceParams](step.Params))
	case "prompts/list":
		return s.ListPrompts(ctx, nil)
	case "prompts/get":
		return s.GetPrompt(ctx, into[mcp.GetPromptParams](step.Params))
	case "completion/complete":
		return s.Complete(ctx, into[mcp.CompleteParams](step.Params))
	}
	params := into[mcp.CallToolParams](step.Params)
	params.SetProgressToken("p")
	return s.CallTool(ctx, params)
}
