package langchaingo

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redactkit/redactkit/examples/frameworks/internal/fixture"
	"github.com/redactkit/redactkit/redact"
)

func TestStreamedToolLoop(t *testing.T) {
	f := fixture.New(t)
	llm := fixture.Must(NewLLM(f.Session, openai.WithBaseURL(f.LLM), openai.WithToken("test")))
	tools := llms.WithTools([]llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: fixture.Tool}}})
	streamed := llms.WithStreamingFunc(func(context.Context, []byte) error { return nil })
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, f.Question)}

	calls := fixture.Must(llm.GenerateContent(t.Context(), messages, tools, streamed)).Choices[0].ToolCalls
	var args fixture.Args
	if len(calls) != 1 || json.Unmarshal([]byte(calls[0].FunctionCall.Arguments), &args) != nil {
		t.Fatalf("got the calls %+v", calls)
	}
	result := llms.ToolCallResponse{ToolCallID: calls[0].ID, Name: fixture.Tool, Content: f.Lookup(args.Email)}
	messages = append(messages,
		llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{calls[0]}},
		llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
	f.CheckAnswer(fixture.Must(llm.GenerateContent(t.Context(), messages, tools, streamed)).Choices[0].Content)

	// langchaingo keeps only the text of an error, whichever way it gets one.
	_, err := llm.Call(t.Context(), fixture.Blocked)
	if err == nil || !strings.Contains(err.Error(), redact.ErrBlocked.Error()) {
		t.Errorf("a blocked word gave %v", err)
	}
}
