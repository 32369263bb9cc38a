package dbcheck

import (
	"context"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// operators is a catalog that grants one source to anyone.
type operators struct {
	snapshot *home.Snapshot
	name     string
}

func (o operators) Grants(context.Context, string) ([]string, error) { return []string{o.name}, nil }

func (o operators) Source(_ context.Context, name string) (dbconn.Source, error) {
	return sources.Source(o.snapshot, name)
}

// Query returns what db_query would give an agent. The call brings the agent and its scopes.
func Query(
	ctx context.Context, snapshot *home.Snapshot, session *redact.Session, call *redact.ToolCall, name, sql string,
) ([]byte, error) {
	call.Tool = "db_query"
	call.Args = rawjson.Object{{Key: "source", Value: rawjson.Quote(name)}, {Key: "sql", Value: rawjson.Quote(sql)}}.Bytes()
	masking, err := session.Masking(call)
	if err != nil {
		return nil, err
	}
	tools := dbconn.Tools(operators{snapshot, name})
	tool := tools[slices.IndexFunc(tools, func(t registry.Tool) bool { return t.Name == call.Tool })]
	result, err := tool.Run(ctx, registry.Call{Args: call.Args, Agent: call.Agent, Masking: masking})
	if err != nil {
		return nil, err
	}
	return session.AfterCall(ctx, call, result)
}
