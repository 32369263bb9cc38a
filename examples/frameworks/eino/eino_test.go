package eino

import (
	"context"
	"errors"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/schema"

	"github.com/redactkit/redactkit/examples/frameworks/internal/fixture"
	"github.com/redactkit/redactkit/redact"
)

func TestAgent(t *testing.T) {
	f := fixture.New(t)
	lookup := fixture.Must(utils.InferTool(fixture.Tool, "Finds a customer", func(_ context.Context, args fixture.Args) (string, error) {
		return f.Lookup(args.Email), nil
	}))
	agent := fixture.Must(NewAgent(t.Context(), f.Session, openai.ChatModelConfig{BaseURL: f.LLM, Model: "test"}, lookup))
	question := []*schema.Message{schema.UserMessage(f.Question)}

	f.CheckAnswer(fixture.Must(agent.Generate(t.Context(), question)).Content)
	f.CheckAnswer(fixture.Must(schema.ConcatMessageStream(fixture.Must(agent.Stream(t.Context(), question)))).Content)

	_, err := agent.Generate(t.Context(), []*schema.Message{schema.UserMessage(fixture.Blocked)})
	if !errors.Is(err, redact.ErrBlocked) {
		t.Errorf("a blocked word gave %v", err)
	}
}
