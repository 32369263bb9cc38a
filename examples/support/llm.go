package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// An llm is a client of an OpenAI-compatible API. A provider's SDK would serve as well.
type llm struct {
	baseURL, apiKey           string
	chatModel, embeddingModel string
}

// client masks each request in the session that its context names.
var client = &http.Client{Transport: &llmhttp.Transport{}}

func (l llm) post(ctx context.Context, path string, body map[string]any) (io.ReadCloser, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.baseURL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+l.apiKey)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s answered %s", path, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func (l llm) embed(ctx context.Context, text string) ([]float64, error) {
	body, err := l.post(ctx, "/embeddings", map[string]any{"model": l.embeddingModel, "input": text})
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	var reply struct {
		Data [1]struct{ Embedding []float64 }
	}
	err = json.NewDecoder(body).Decode(&reply)
	return reply.Data[0].Embedding, err
}

func (l llm) chat(ctx context.Context, prompt string, send func(piece string) error) error {
	messages := []map[string]string{{"role": "system", "content": redact.Instructions}, {"role": "user", "content": prompt}}
	body, err := l.post(ctx, "/chat/completions", map[string]any{"model": l.chatModel, "messages": messages, "stream": true})
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		data, isEvent := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isEvent || string(data) == "[DONE]" {
			continue
		}
		var chunk struct {
			Choices [1]struct{ Delta struct{ Content string } }
			Error   *struct{ Message string }
		}
		if err := json.Unmarshal(data, &chunk); err != nil {
			return err
		}
		if chunk.Error != nil {
			return errors.New(chunk.Error.Message)
		}
		if err := send(chunk.Choices[0].Delta.Content); err != nil {
			return err
		}
	}
	return lines.Err()
}
