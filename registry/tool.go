package registry

import (
	"context"
	"encoding/json"
)

// A Tool is something that an agent can call.
type Tool struct {
	Name        string
	Description string
	// InputSchema is the JSON Schema of the arguments.
	InputSchema json.RawMessage
	// Scope, if set, is what an agent must hold to call the tool.
	Scope string
	// TakesTokens says that the tool gets its arguments with their tokens in
	// place, needs no tool_egress, and asks [Masking.Resolve] for the ones it
	// may use. Set it only if a resolved value goes nowhere but into a lookup.
	TakesTokens bool
	// Run returns a JSON object. Its result and its error are both redacted
	// before the agent sees them.
	Run func(ctx context.Context, call Call) (json.RawMessage, error)
}

// A Call is one use of a [Tool].
type Call struct {
	Args    json.RawMessage
	Agent   string
	Scopes  []string
	Masking Masking
}

// A Column is a column of a table in a data source.
type Column struct {
	Source string // such as [DB] or [Files]
	Table  string
	Name   string
}

// Masking is what a tool may ask of redaction during one call. Every answer
// comes from the rule set that will also redact that call's result.
type Masking interface {
	// Masked reports whether the column's values reach the agent as tokens. A
	// tool should then refuse whatever would spell a value out, such as LIKE.
	Masked(ctx context.Context, column Column) (bool, error)
	// Resolve returns the JSON value behind a token, for use as an equality
	// filter, and nil if the text holds no token. The value is masked if it
	// comes back in the result. A token that is unknown, damaged, mixed with
	// other text or out of the agent's scope is an error.
	Resolve(ctx context.Context, text string) (json.RawMessage, error)
	// Origin says that the result's key holds values from the column, so that
	// the column's rules apply to it under any name. The zero Column says that
	// it holds a figure that the tool worked out, which table.* then leaves alone.
	Origin(ctx context.Context, key string, column Column) error
}
