package providers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"google.golang.org/genai"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var geminiFormat = format{
	paths:   regexp.MustCompile(`^(/v1|/v1beta|/v1beta1/publishers/google)/models/m:(generate|streamGenerate)Content$`),
	streams: regexp.MustCompile(`:stream`),
	check:   checkGemini,
	whole: func(a answer) any {
		parts := []object{{"text": a.text}}
		if a.reasoning != "" {
			parts = []object{{"text": a.reasoning, "thought": true}, parts[0]}
		}
		return candidate(append(parts, geminiCalls(a)...), "STOP")
	},
	stream: func(a answer, out *bytes.Buffer) string {
		for _, piece := range pieces(a.reasoning) {
			writeEvent(out, "", candidate([]object{{"text": piece, "thought": true}}, ""))
		}
		for _, piece := range pieces(a.text) {
			writeEvent(out, "", candidate([]object{{"text": piece}}, ""))
		}
		if a.breaks {
			out.Write(append(encode(object{"error": object{"code": 503, "message": overloaded}}), "\n\n"...))
		} else {
			writeEvent(out, "", candidate(geminiCalls(a), "STOP"))
		}
		return eventStream
	},
}

func checkGemini(m *mock, r *request) error {
	open := 0
	for _, content := range list(r.body["contents"]) {
		for _, part := range list(at(content, "parts")) {
			switch {
			case at(part, "functionResponse") != nil:
				open--
			case at(part, "functionCall") == nil && at(part, "text") == nil:
				return errors.New("a part is empty")
			case at(part, "functionCall") == nil:
			case open > 0:
				open++
			default:
				open++
				if err := m.checkSignature(at(part, "thoughtSignature")); err != nil {
					return err
				}
			}
		}
	}
	if open != 0 {
		return errors.New("there must be as many responses as calls")
	}
	return checkHeader(r, "X-Goog-Api-Key", apiKey)
}

func geminiCalls(a answer) (parts []object) {
	for _, c := range a.calls {
		parts = append(parts, object{"functionCall": object{"name": c.name, "args": json.RawMessage(c.args)}})
		parts[0]["thoughtSignature"] = a.signature
	}
	return parts
}

func candidate(parts []object, finishReason string) object {
	one := object{"content": object{"role": "model", "parts": parts}}
	if finishReason != "" {
		one["finishReason"] = finishReason
	}
	return object{"candidates": []object{one}}
}

func newGeminiChat(to target) chat { return geminiChatWith(genai.BackendGeminiAPI, to) }
func newVertexChat(to target) chat { return geminiChatWith(genai.BackendVertexAI, to) }

// geminiChatWith gives the SDK a key and an HTTP client, so that it looks for no credentials of its own.
func geminiChatWith(backend genai.Backend, to target) chat {
	client := must.Get(genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend: backend, APIKey: apiKey, HTTPClient: to.client, HTTPOptions: genai.HTTPOptions{BaseURL: to.url},
	}))
	config := &genai.GenerateContentConfig{SystemInstruction: genai.NewContentFromText(systemPrompt, genai.RoleUser)}
	var contents []*genai.Content
	var open []string
	return func(ctx context.Context, text string) (r reply, _ error) {
		asked := &genai.Content{Role: genai.RoleUser}
		for _, name := range open {
			asked.Parts = append(asked.Parts, genai.NewPartFromFunctionResponse(name, object{"output": text}))
		}
		if open == nil {
			asked.Parts = append(asked.Parts, genai.NewPartFromText(text))
		}
		open = nil
		contents = append(contents, asked)
		responses := func(yield func(*genai.GenerateContentResponse, error) bool) {
			yield(client.Models.GenerateContent(ctx, "m", contents, config))
		}
		if to.streams {
			responses = client.Models.GenerateContentStream(ctx, "m", contents, config)
		}
		for response, err := range responses {
			if err != nil {
				return r, err
			}
			// As the SDK's own Chat does, each chunk is kept as a turn.
			contents = append(contents, response.Candidates[0].Content)
			for _, part := range response.Candidates[0].Content.Parts {
				if part.FunctionCall != nil {
					open = append(open, part.FunctionCall.Name)
					r.args = append(r.args, string(encode(part.FunctionCall.Args)))
				} else if !part.Thought {
					r.text += part.Text
				}
			}
		}
		return r, nil
	}
}
