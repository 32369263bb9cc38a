package fence

import (
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// Tool returns a tool that reads inside the calling agent's fence, which is an F. Its arguments are a Q, and its
// result is an R.
func Tool[F, Q, R any](
	fenceFor func(agent string) (F, error),
	read func(F, context.Context, Q, registry.Masking) (R, error),
	name, schema, description string,
) registry.Tool {
	run := func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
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
		result, err := read(f, ctx, q, call.Masking)
		if err != nil {
			return nil, err
		}
		return jsonv2.Marshal(result, jsontext.AllowInvalidUTF8(true)) // a file's name may be any bytes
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
