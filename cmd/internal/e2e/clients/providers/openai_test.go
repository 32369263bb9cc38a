package providers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/azure"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var chatFormat = format{
	paths: regexp.MustCompile(`^/v1/chat/completions$`),
	check: func(m *mock, r *request) error {
		return errors.Join(checkHeader(r, "Authorization", "Bearer "+apiKey), checkChat(m, r))
	},
	whole:  wholeChat,
	stream: streamChat,
}

var azureFormat = format{
	paths: regexp.MustCompile(`^/openai/deployments/m/chat/completions$`),
	check: func(m *mock, r *request) error {
		if r.URL.Query().Get("api-version") != "2024-10-21" {
			return errors.New("api-version is missing")
		}
		return errors.Join(checkHeader(r, "Api-Key", apiKey), checkChat(m, r))
	},
	whole: wholeChat,
	stream: func(a answer, out *bytes.Buffer) string {
		writeEvent(out, "", object{"id": "", "choices": []any{}, "prompt_filter_results": []any{}})
		return streamChat(a, out)
	},
}

var speakerName = regexp.MustCompile(`^[\w-]+$`)

// checkChat also wants the signature that Gemini's compatible route puts on a reply's first call.
func checkChat(m *mock, r *request) error {
	open := map[any]bool{}
	for _, message := range list(r.body["messages"]) {
		if name, ok := at(message, "name").(string); ok && !speakerName.MatchString(name) {
			return errors.New("a name has a character that it may not")
		}
		for i, c := range list(at(message, "tool_calls")) {
			open[at(c, "id")] = true
			if i > 0 {
				continue
			}
			if err := m.checkSignature(at(c, "extra_content", "google", "thought_signature")); err != nil {
				return err
			}
		}
		delete(open, at(message, "tool_call_id"))
	}
	if len(open) > 0 {
		return errors.New("a call has no result")
	}
	return nil
}

func chatCalls(a answer, withArgs bool) (calls []object) {
	for i, c := range a.calls {
		function := object{"name": c.name, "arguments": ""}
		if withArgs {
			function["arguments"] = c.args
		}
		calls = append(calls, object{"index": i, "id": c.id, "type": "function", "function": function})
		calls[0]["extra_content"] = object{"google": object{"thought_signature": a.signature}}
	}
	return calls
}

func wholeChat(a answer) any {
	message := object{"role": "assistant", "content": a.text, "tool_calls": chatCalls(a, true)}
	return object{"id": "c", "choices": []object{{"index": 0, "message": message, "finish_reason": "stop"}}}
}

func streamChat(a answer, out *bytes.Buffer) string {
	send := func(delta object, finish any) {
		writeEvent(out, "", object{"id": "c", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	out.WriteString(": PROCESSING\n\n")
	for _, piece := range pieces(a.text) {
		send(object{"role": "assistant", "content": piece}, nil)
	}
	if a.breaks {
		writeEvent(out, "", object{"error": object{"message": overloaded}})
		return eventStream
	}
	for _, c := range chatCalls(a, false) {
		send(object{"tool_calls": []object{c}}, nil)
	}
	for round := 0; len(a.calls) > 0 && round < len(a.calls[0].args); round++ {
		for i, c := range a.calls {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": c.args[round : round+1]}}}}, nil)
		}
	}
	send(object{}, "stop")
	out.WriteString("data: [DONE]\n\n")
	return eventStream
}

func openAIClient(to target) openai.Client {
	return openai.NewClient(option.WithBaseURL(to.url+"/v1"), option.WithAPIKey(apiKey),
		option.WithHTTPClient(to.client), option.WithMaxRetries(0))
}

func newChat(to target) chat { return chatWith(openAIClient(to), to) }

func newAzureChat(to target) chat {
	return chatWith(openai.NewClient(azure.WithEndpoint(to.url, "2024-10-21"), azure.WithAPIKey(apiKey),
		option.WithHTTPClient(to.client), option.WithMaxRetries(0)), to)
}

func chatWith(client openai.Client, to target) chat {
	params := openai.ChatCompletionNewParams{
		Model:    "m",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(systemPrompt)},
		Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "send"})},
	}
	var last openai.ChatCompletionMessage
	return func(ctx context.Context, text string) (r reply, err error) {
		for _, c := range last.ToolCalls {
			params.Messages = append(params.Messages, openai.ToolMessage(text, c.ID))
		}
		if len(last.ToolCalls) == 0 {
			params.Messages = append(params.Messages, openai.UserMessage(text))
			params.Messages[len(params.Messages)-1].OfUser.Name = openai.String(mail)
		}
		var extra string
		last, extra, err = completeChat(ctx, client, params, to.streams)
		message := last.ToParam()
		for _, c := range last.ToolCalls {
			r.args = append(r.args, c.Function.Arguments)
			message.OfAssistant.ToolCalls[0].OfFunction.SetExtraFields(object{"extra_content": json.RawMessage(extra)})
		}
		params.Messages = append(params.Messages, message)
		r.text = last.Content
		return r, err
	}
}

// completeChat also returns the extra_content of the first call, which the SDK does not keep.
func completeChat(
	ctx context.Context, client openai.Client, params openai.ChatCompletionNewParams, streams bool,
) (message openai.ChatCompletionMessage, extra string, _ error) {
	if !streams {
		completion, err := client.Chat.Completions.New(ctx, params)
		if err != nil {
			return message, "", err
		}
		for _, c := range completion.Choices[0].Message.ToolCalls {
			var fields map[string]json.RawMessage
			must.Do(json.Unmarshal([]byte(c.RawJSON()), &fields))
			extra = cmp.Or(extra, string(fields["extra_content"]))
		}
		return completion.Choices[0].Message, extra, nil
	}
	var whole openai.ChatCompletionAccumulator
	events := client.Chat.Completions.NewStreaming(ctx, params)
	for events.Next() {
		whole.AddChunk(events.Current())
		for _, choice := range events.Current().Choices {
			for _, c := range choice.Delta.ToolCalls {
				extra = cmp.Or(extra, c.JSON.ExtraFields["extra_content"].Raw())
			}
		}
	}
	if len(whole.Choices) > 0 {
		message = whole.Choices[0].Message
	}
	return message, extra, events.Err()
}

var responsesFormat = format{
	paths: regexp.MustCompile(`^/v1/responses$`),
	check: func(m *mock, r *request) error {
		for _, item := range list(r.body["input"]) {
			if at(item, "type") != "reasoning" {
				continue
			}
			if err := m.checkSignature(at(item, "encrypted_content")); err != nil {
				return err
			}
		}
		return checkHeader(r, "Authorization", "Bearer "+apiKey)
	},
	whole:  wholeResponse,
	stream: streamResponse,
}

func responseItems(a answer) []object {
	part := object{"type": "output_text", "text": a.text, "annotations": []any{}}
	items := []object{{"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": []object{part}}}
	for _, c := range a.calls {
		items = append(items, object{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.args})
	}
	if a.signature != "" {
		summary := []object{{"type": "summary_text", "text": a.reasoning}}
		items = append(items, object{"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": a.signature})
	}
	return items
}

func wholeResponse(a answer) any {
	return object{"id": "resp_1", "status": "completed", "output": responseItems(a)}
}

func streamResponse(a answer, out *bytes.Buffer) string {
	number := 0
	send := func(kind string, index int, data object) {
		data["type"] = kind
		data["output_index"] = index
		data["sequence_number"] = number
		number++
		writeEvent(out, kind, data)
	}
	for _, piece := range pieces(a.text) {
		send("response.output_text.delta", 0, object{"content_index": 0, "delta": piece})
	}
	if a.breaks {
		send("error", 0, object{"message": overloaded, "error": object{"message": overloaded}})
		return eventStream
	}
	for i, c := range a.calls {
		send("response.output_item.added", i+1, object{"item": object{"type": "function_call", "call_id": c.id, "name": c.name}})
		for _, piece := range pieces(c.args) {
			send("response.function_call_arguments.delta", i+1, object{"delta": piece})
		}
	}
	for i, item := range responseItems(a) {
		send("response.output_item.done", i, object{"item": item})
	}
	send("response.completed", 0, object{"response": wholeResponse(a)})
	return eventStream
}

func newResponsesChat(to target) chat {
	client := openAIClient(to)
	params := responses.ResponseNewParams{Model: "m", Instructions: openai.String(systemPrompt)}
	var open []string
	add := func(itemJSON []byte) {
		var item responses.ResponseInputItemUnion
		must.Do(json.Unmarshal(itemJSON, &item))
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, item.ToParam())
	}
	return func(ctx context.Context, text string) (reply, error) {
		for _, id := range open {
			add(encode(object{"type": "function_call_output", "call_id": id, "output": text}))
		}
		if open == nil {
			add(encode(object{"role": "user", "content": text}))
		}
		open = nil
		response, r, err := respond(ctx, client, params, to.streams)
		for _, item := range response.Output {
			add([]byte(item.RawJSON()))
			if item.Type == "function_call" {
				open = append(open, item.AsFunctionCall().CallID)
			}
		}
		return r, err
	}
}

// respond reads a stream's reply from its deltas, and not from its last event.
func respond(
	ctx context.Context, client openai.Client, params responses.ResponseNewParams, streams bool,
) (whole responses.Response, r reply, _ error) {
	if !streams {
		response, err := client.Responses.New(ctx, params)
		if err != nil {
			return whole, r, err
		}
		r.text = response.OutputText()
		for _, item := range response.Output {
			if item.Type == "function_call" {
				r.args = append(r.args, item.AsFunctionCall().Arguments)
			}
		}
		return *response, r, nil
	}
	events := client.Responses.NewStreaming(ctx, params)
	for events.Next() {
		switch event := events.Current(); event.Type {
		case "response.output_text.delta":
			r.text += event.Delta
		case "response.output_item.added":
			r.args = append(r.args, "")
		case "response.function_call_arguments.delta":
			r.args[event.OutputIndex-1] += event.Delta
		case "response.completed":
			whole = event.Response
		}
	}
	return whole, r, events.Err()
}
