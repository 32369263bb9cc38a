// Package langchaingo shows a langchaingo model that sees only tokens.
package langchaingo

import (
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// NewLLM returns a model for one session, for any chain, agent or embedder.
func NewLLM(s *redact.Session, options ...openai.Option) (*openai.LLM, error) {
	options = append(options, openai.WithHTTPClient(llmhttp.NewClient(s)))
	return openai.New(options...)
}
