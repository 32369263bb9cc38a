// Package chat asks an operator's own OpenAI-compatible endpoint one question.
// What it sends is real data, so no error quotes the question or the answer.
package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/secret"
	"github.com/redactkit/redactkit/redact"
)

// ErrBadAnswer is for an endpoint that answered, but not with a whole completion.
var ErrBadAnswer = errors.New("the model's answer cannot be used")

const maxAnswerBytes = 4 << 20

// Complete returns the model's text. The endpoint's URL may be a host, its
// /v1, or the whole path. A redirect is not followed.
func Complete(ctx context.Context, to redact.Endpoint, system, user string) (string, error) {
	address, err := url.Parse(strings.TrimSuffix(strings.TrimRight(to.URL, "/"), "/chat/completions"))
	if err != nil || address.Host == "" {
		return "", errors.New("the model's url is not valid")
	}
	if address.Path == "" {
		address.Path = "/v1"
	}
	type object = map[string]any
	body, _ := json.Marshal(object{"model": to.Model, "temperature": 0, "messages": []object{
		{"role": "system", "content": system}, {"role": "user", "content": user},
	}})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.JoinPath("chat/completions").String(), bytes.NewReader(body))
	if err != nil {
		return "", errors.New("the model's url is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	if to.APIKey != "" {
		key, err := secret.Resolve(to.APIKey)
		if err != nil {
			return "", fmt.Errorf("the model's api_key: %w", err)
		}
		req.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return "", errors.New("the model's server cannot be reached")
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the model's server answered %d", resp.StatusCode)
	}
	var answer struct {
		Choices []struct {
			Message      struct{ Content string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxAnswerBytes)).Decode(&answer) != nil || len(answer.Choices) == 0 || answer.Choices[0].FinishReason == "length" {
		return "", ErrBadAnswer
	}
	return answer.Choices[0].Message.Content, nil
}
