package envelope

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

// A Request says that the JSON to redact is a request to a model, and how to
// mask it. Every part is masked, whatever [redaction.sources] says.
type Request struct {
	// Label, if set, gives what stands for every value, and nothing is stored.
	Label func(category string) string
	// Defaults puts the default profiles in force, whatever the config says.
	Defaults bool
	// Find, if set, finds more to mask, as Category.
	Find     Finder
	Category string
}

// A Finder returns ranges of each text. The texts are normalised, by the function given.
type Finder func(ctx context.Context, texts []Passage, normalize func(string) string) ([][][2]int, error)

// A Passage is a text or a number, with the JSON keys that it stands under.
type Passage struct {
	Text, Keys string
	IsKey      bool
}

// An Exchange gives, as JSON pointers, the parts of a tool's call or result.
// A call has a Name, and a result has the key that holds it in Result.
type Exchange struct{ ID, Server, Name, Args, Failed, Result string }

// An Unsupported error refuses what cannot be inspected. It quotes nothing from the request.
type Unsupported = shape.Unsupported

// A ToolUse says that the text to restore is the arguments of a call that a
// model asks for. It then gets only what tool_egress allows that tool.
type ToolUse struct{ ID, Name string }

// SplitTool turns a client's mcp__SERVER__TOOL into its parts.
func SplitTool(name string) (server, tool string) {
	rest, proxied := strings.CutPrefix(name, "mcp__")
	if server, tool, ok := strings.Cut(rest, "__"); proxied && ok && tool != "" {
		return server, tool
	}
	return "", name
}

type (
	requestKey struct{}
	toolKey    struct{}
)

// WithRequest applies to the next redaction of JSON.
func WithRequest(ctx context.Context, r Request) context.Context {
	return context.WithValue(ctx, requestKey{}, r)
}

// RequestFrom returns what [WithRequest] set.
func RequestFrom(ctx context.Context) (Request, bool) {
	r, ok := ctx.Value(requestKey{}).(Request)
	return r, ok
}

// WithToolUse applies to the next restore.
func WithToolUse(ctx context.Context, use *ToolUse) context.Context {
	return context.WithValue(ctx, toolKey{}, use)
}

// ToolUseFrom returns what [WithToolUse] set, or nil.
func ToolUseFrom(ctx context.Context) *ToolUse {
	use, _ := ctx.Value(toolKey{}).(*ToolUse)
	return use
}

// ErrFailed is for a Finder that ran and gave no usable answer.
var ErrFailed = errors.New("redaction failed")

// ErrorBody is how a refusal is told over HTTP.
func ErrorBody(kind, message string) []byte {
	body, _ := json.Marshal(map[string]any{"error": map[string]string{"type": kind, "message": message}})
	return body
}
