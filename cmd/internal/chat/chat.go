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
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// ErrBadAnswer is for an endpoint that answered, but not with a whole completion.
var ErrBadAnswer = errors.New("the LLM's answer cannot be used")

var errBadURL = errors.New("the LLM's url is not valid")

const (
	maxAnswerBytes = 4 << 20
	maxAttempts    = 4
	maxRetryWait   = 10 * time.Second
)

// client follows no redirect, which could take the data to another host.
var client = http.Client{
	Timeout:       time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type question struct {
	Model       string    `json:"model"`
	Temperature *float64  `json:"temperature,omitempty"`
	Messages    []message `json:"messages"`
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// Complete returns the LLM's text. The endpoint's URL may be a host, its /v1, or the whole path.
func Complete(ctx context.Context, to redact.Endpoint, system, user string) (string, error) {
	q := question{Model: to.Model, Temperature: new(0.0), Messages: []message{{"system", system}, {"user", user}}}
	for attempt := 1; ; attempt++ {
		resp, err := post(ctx, to, q)
		switch {
		case err != nil:
			return "", err
		case resp.status == http.StatusOK:
			return textOf(resp.body)
		case q.Temperature != nil && resp.status == http.StatusBadRequest && bytes.Contains(resp.body, []byte("temperature")):
			q.Temperature = nil // reasoning LLMs take only their default
		case resp.status == http.StatusTooManyRequests && attempt < maxAttempts:
			select {
			case <-time.After(retryWait(resp.header, attempt)):
			case <-ctx.Done():
				return "", ctx.Err()
			}
		default:
			return "", fmt.Errorf("the LLM's server answered %d", resp.status)
		}
	}
}

func post(ctx context.Context, to redact.Endpoint, q question) (response, error) {
	address, err := url.Parse(to.URL)
	if err != nil || address.Host == "" {
		return response{}, errBadURL
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions")
	if address.Path == "" {
		address.Path = "/v1"
	}
	body, err := json.Marshal(q)
	if err != nil {
		return response{}, err
	}
	target := address.JoinPath("chat/completions").String()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return response{}, errBadURL
	}
	req.Header.Set("Content-Type", "application/json")
	if to.APIKey != "" {
		key, err := home.ResolveSecret(to.APIKey)
		if err != nil {
			return response{}, fmt.Errorf("the LLM's api_key: %w", err)
		}
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := client.Do(req)
	if err != nil {
		return response{}, errors.New("the LLM's server cannot be reached")
	}
	defer func() { _ = resp.Body.Close() }()
	answer, _ := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes)) // one that breaks off does not decode
	return response{resp.StatusCode, resp.Header, answer}, nil
}

func retryWait(header http.Header, attempt int) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 16)
	if err != nil {
		return time.Duration(attempt) * 500 * time.Millisecond
	}
	return min(time.Duration(seconds)*time.Second, maxRetryWait)
}

func textOf(body []byte) (string, error) {
	var answer struct {
		Choices []struct {
			Message      message
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 || answer.Choices[0].FinishReason == "length" {
		return "", ErrBadAnswer
	}
	return answer.Choices[0].Message.Content, nil
}
