package fence

import (
	"context"
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// An Access is what a call has read, for the audit log.
type Access struct {
	// Paths are as the agent gave them.
	Paths []string
	Rows  int
}

// Tool returns a tool that reads inside the calling agent's fence, which is an F. Its arguments are a Q, and its
// result is an R. Each call leaves a line in the audit log.
func Tool[F, Q, R any](
	fenceFor func(agent string) (F, error),
	read func(context.Context, F, Q, registry.Masking, *Access) (R, error),
	name, schema, description string,
) registry.Tool {
	answer := func(ctx context.Context, call registry.Call, log *Access) (json.RawMessage, error) {
		f, err := fenceFor(call.Agent)
		if err != nil {
			return nil, err
		}
		var q Q
		if len(call.Args) > 0 {
			if err := rowquery.ParseArgs(call.Args, &q); err != nil {
				return nil, err
			}
		}
		result, err := read(ctx, f, q, call.Masking, log)
		if err != nil {
			return nil, err
		}
		return jsonv2.Marshal(result, jsontext.AllowInvalidUTF8(true)) // a file's name may be any bytes
	}
	run := func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var log Access
		out, err := answer(ctx, call, &log)
		if err := access.Record(ctx, call, log.entry(ctx, call.Masking), err); err != nil {
			return nil, err
		}
		return out, nil
	}
	return registry.Tool{
		Name:        name,
		Description: description,
		InputSchema: json.RawMessage(schema),
		Scope:       "files:read",
		TakesTokens: true,
		Run:         run,
	}
}

// entry masks the paths, which may hold values. If it cannot, it leaves them out.
func (a *Access) entry(ctx context.Context, masking registry.Masking) access.Entry {
	entry := access.Entry{Source: registry.Files, Rows: a.Rows}
	if files, ok := masking.(registry.FileMasking); ok {
		if paths, err := document.MaskNames(ctx, a.Paths, files); err == nil {
			entry.File = strings.Join(paths, ", ")
		}
	}
	return entry
}
