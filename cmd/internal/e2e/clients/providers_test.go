package clients

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

const (
	ask     = "Write to kai@example.org"
	outcome = "kai@example.org 宛先はkai@example.orgです <\n"
)

// Each client asks, gets a call to send, gives its result, and gets a text.
func TestOfficialModelClients(t *testing.T) {
	t.Parallel()
	g := e2e.NewGateway(t, "[redaction.tool_egress.send]\nrestore_args = true\n")
	t.Run("go", func(t *testing.T) {
		for _, talk := range []func(*testing.T, string, bool) (args, text string){talkChat, talkResponses, talkMessages} {
			for _, stream := range []bool{false, true} {
				args, text := talk(t, g.URL, stream)
				var call struct{ To string }
				if must.Do(json.Unmarshal([]byte(args), &call)); call.To+" "+text+"\n" != outcome {
					t.Errorf("stream %t: %s, %s", stream, args, text)
				}
			}
		}
	})
	t.Run("python", func(t *testing.T) {
		venv := testenv.Path(t, "../testdata/python/.venv", ".ci/run, or pip install -r cmd/internal/e2e/testdata/python/requirements.txt in that .venv")
		if out, _ := g.Run("", venv+"/bin/python", "../testdata/python/models.py", g.URL); out != strings.Repeat(outcome, 6)+"REDACTION_UNSUPPORTED\n" {
			t.Error(out)
		}
	})
	seen := strings.Join(g.Provider.Seen(), "\n")
	e2e.Contains(t, seen, "Bearer own-key", "X-Api-Key:[own-key]")
	e2e.Lacks(t, seen+g.Stderr.String(), "kai@")
}

func talkChat(t *testing.T, base string, stream bool) (args, text string) {
	client := openai.NewClient(option.WithBaseURL(base+"/v1"), option.WithAPIKey("own-key"), option.WithUnsafeAllowHTTP())
	params := openai.ChatCompletionNewParams{
		Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(ask)},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "send"})},
	}
	turn := func() openai.ChatCompletionMessage {
		if !stream {
			return must.Get(client.Chat.Completions.New(t.Context(), params)).Choices[0].Message
		}
		var whole openai.ChatCompletionAccumulator
		events := client.Chat.Completions.NewStreaming(t.Context(), params)
		for events.Next() {
			whole.AddChunk(events.Current())
		}
		return must.Get(whole, events.Err()).Choices[0].Message
	}
	first := turn()
	params.Messages = append(params.Messages, first.ToParam(), openai.ToolMessage("sent to kai@example.org", first.ToolCalls[0].ID))
	return first.ToolCalls[0].Function.Arguments, turn().Content
}

func talkResponses(t *testing.T, base string, stream bool) (args, text string) {
	client := openai.NewClient(option.WithBaseURL(base+"/v1"), option.WithAPIKey("own-key"), option.WithUnsafeAllowHTTP())
	params := responses.ResponseNewParams{Model: "m", Tools: []responses.ToolUnionParam{responses.ToolParamOfFunction("send", map[string]any{"type": "object"}, false)}}
	params.Input.OfInputItemList = responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(ask, "user")}
	turn := func() (whole responses.Response) {
		if !stream {
			return *must.Get(client.Responses.New(t.Context(), params))
		}
		events := client.Responses.NewStreaming(t.Context(), params)
		for events.Next() {
			whole = events.Current().Response
		}
		return must.Get(whole, events.Err())
	}
	call := turn().Output[1].AsFunctionCall()
	result := responses.ResponseInputItemUnionParam{}
	must.Do(json.Unmarshal([]byte(`{"type":"function_call_output","call_id":"`+call.CallID+`","output":"sent to kai@example.org"}`), &result))
	params.Input.OfInputItemList = append(params.Input.OfInputItemList, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.CallID, call.Name), result)
	return call.Arguments, turn().OutputText()
}

func talkMessages(t *testing.T, base string, stream bool) (args, text string) {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(base), anthropicoption.WithAPIKey("own-key"))
	params := anthropic.MessageNewParams{
		Model: "m", MaxTokens: 99, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(ask))},
		Tools: []anthropic.ToolUnionParam{anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: map[string]any{}}, "send")},
	}
	turn := func() (whole anthropic.Message) {
		if !stream {
			return *must.Get(client.Messages.New(t.Context(), params))
		}
		events := client.Messages.NewStreaming(t.Context(), params)
		for events.Next() {
			must.Do(whole.Accumulate(events.Current()))
		}
		return must.Get(whole, events.Err())
	}
	first := turn()
	params.Messages = append(params.Messages, first.ToParam(), anthropic.NewUserMessage(anthropic.NewToolResultBlock(first.Content[1].ID, "sent to kai@example.org", false)))
	return string(first.Content[1].Input), turn().Content[0].Text
}
