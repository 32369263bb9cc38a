package providers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"

	"github.com/ollama/ollama/api"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var ollamaFormat = format{
	paths: regexp.MustCompile(`^/api/chat$`),
	check: func(_ *mock, r *request) error {
		var chat api.ChatRequest // which is what the server reads into
		return errors.Join(json.Unmarshal(r.raw, &chat), checkHeader(r, "Content-Type", "application/json"))
	},
	whole: func(a answer) any { return ollamaLine(a, true) },
	stream: func(a answer, out *bytes.Buffer) string {
		lines := json.NewEncoder(out)
		for _, piece := range pieces(a.reasoning) {
			must.Do(lines.Encode(ollamaLine(answer{reasoning: piece}, false)))
		}
		for _, piece := range pieces(a.text) {
			must.Do(lines.Encode(ollamaLine(answer{text: piece}, false)))
		}
		if a.breaks {
			must.Do(lines.Encode(object{"error": overloaded}))
		} else {
			must.Do(lines.Encode(ollamaLine(answer{calls: a.calls}, false)))
			must.Do(lines.Encode(ollamaLine(answer{}, true)))
		}
		return "application/x-ndjson"
	},
}

func ollamaLine(a answer, isDone bool) object {
	var calls []object
	for i, c := range a.calls {
		calls = append(calls, object{"function": object{"index": i, "name": c.name, "arguments": json.RawMessage(c.args)}})
	}
	message := object{"role": "assistant", "content": a.text, "thinking": a.reasoning, "tool_calls": calls}
	return object{"model": "m", "message": message, "done": isDone}
}

func newOllamaChat(to target) chat {
	client := api.NewClient(must.Get(url.Parse(to.url)), to.client)
	request := &api.ChatRequest{Model: "m", Stream: &to.streams, Messages: []api.Message{{Role: "system", Content: systemPrompt}}}
	var last api.Message
	return func(ctx context.Context, text string) (r reply, _ error) {
		for _, c := range last.ToolCalls {
			request.Messages = append(request.Messages, api.Message{Role: "tool", ToolName: c.Function.Name, Content: text})
		}
		if last.ToolCalls == nil {
			request.Messages = append(request.Messages, api.Message{Role: "user", Content: text})
		}
		last = api.Message{Role: "assistant"}
		err := client.Chat(ctx, request, func(response api.ChatResponse) error {
			last.Content += response.Message.Content
			last.Thinking += response.Message.Thinking
			last.ToolCalls = append(last.ToolCalls, response.Message.ToolCalls...)
			return nil
		})
		for _, c := range last.ToolCalls {
			r.args = append(r.args, string(encode(c.Function.Arguments)))
		}
		request.Messages = append(request.Messages, last)
		r.text = last.Content
		return r, err
	}
}
