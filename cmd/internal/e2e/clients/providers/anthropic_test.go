package providers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var messagesFormat = format{
	paths: regexp.MustCompile(`^/v1/messages$`),
	check: func(m *mock, r *request) error {
		return errors.Join(checkHeader(r, "X-Api-Key", apiKey), checkMessages(m, r))
	},
	whole: wholeMessage,
	stream: func(a answer, out *bytes.Buffer) string {
		for _, event := range messageEvents(a) {
			writeEvent(out, event["type"].(string), event)
		}
		if a.breaks {
			writeEvent(out, "error", object{"type": "error", "error": object{"type": "overloaded_error", "message": overloaded}})
		}
		return eventStream
	},
}

func checkMessages(m *mock, r *request) error {
	for i, message := range list(r.body["messages"]) {
		for _, block := range list(at(message, "content")) {
			if at(block, "type") != "thinking" {
				continue
			}
			if err := m.checkThinking(r, i, at(block, "thinking"), at(block, "signature")); err != nil {
				return err
			}
		}
	}
	return nil
}

func messageWith(content []object) object {
	return object{"id": "msg", "type": "message", "role": "assistant", "content": content, "usage": object{}}
}

func wholeMessage(a answer) any {
	var content []object
	if a.signature != "" {
		content = append(content, object{"type": "thinking", "thinking": a.reasoning, "signature": a.signature})
	}
	content = append(content, object{"type": "text", "text": a.text})
	for _, c := range a.calls {
		content = append(content, object{"type": "tool_use", "id": c.id, "name": c.name, "input": json.RawMessage(c.args)})
	}
	return messageWith(content)
}

// messageEvents stops after the text of an answer that breaks.
func messageEvents(a answer) []object {
	events := []object{{"type": "message_start", "message": messageWith([]object{})}, {"type": "ping"}}
	index := 0
	add := func(kind, key string, value any) {
		events = append(events, object{"type": kind, "index": index, key: value})
	}
	begin := func(block object, deltaType, key, text string) {
		add("content_block_start", "content_block", block)
		for _, piece := range pieces(text) {
			add("content_block_delta", "delta", object{"type": deltaType, key: piece})
		}
	}
	end := func() {
		add("content_block_stop", "index", index)
		index++
	}
	if a.signature != "" {
		begin(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", a.reasoning)
		add("content_block_delta", "delta", object{"type": "signature_delta", "signature": a.signature})
		end()
	}
	begin(object{"type": "text", "text": ""}, "text_delta", "text", a.text)
	if a.breaks {
		return events
	}
	end()
	for _, c := range a.calls {
		begin(object{"type": "tool_use", "id": c.id, "name": c.name, "input": object{}}, "input_json_delta", "partial_json", c.args)
		end()
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": "end_turn"}, "usage": object{}},
		object{"type": "message_stop"})
}

func newMessagesChat(to target) chat {
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(to.url), option.WithAPIKey(apiKey),
		option.WithHTTPClient(to.client), option.WithMaxRetries(0))
	return messagesChatWith(func(ctx context.Context, params anthropic.MessageNewParams, into *anthropic.Message) error {
		if !to.streams {
			message, err := client.Messages.New(ctx, params)
			if err == nil {
				*into = *message
			}
			return err
		}
		events := client.Messages.NewStreaming(ctx, params)
		for events.Next() {
			must.Do(into.Accumulate(events.Current()))
		}
		return events.Err()
	})
}

func messagesChatWith(send func(context.Context, anthropic.MessageNewParams, *anthropic.Message) error) chat {
	params := anthropic.MessageNewParams{Model: "m", MaxTokens: 99, System: []anthropic.TextBlockParam{{Text: systemPrompt}}}
	var open []string
	return func(ctx context.Context, text string) (r reply, _ error) {
		var blocks []anthropic.ContentBlockParamUnion
		for _, id := range open {
			blocks = append(blocks, anthropic.NewToolResultBlock(id, text, false))
		}
		if open == nil {
			blocks = append(blocks, anthropic.NewTextBlock(text))
		}
		open = nil
		params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
		var message anthropic.Message
		err := send(ctx, params, &message)
		for _, block := range message.Content {
			r.text += block.Text
			if block.Type == "tool_use" {
				open = append(open, block.ID)
				r.args = append(r.args, string(block.Input))
			}
		}
		if err == nil {
			params.Messages = append(params.Messages, message.ToParam())
		}
		return r, err
	}
}
