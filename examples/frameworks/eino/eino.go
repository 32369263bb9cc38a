// Package eino shows an eino agent whose LLM sees only tokens.
package eino

import (
	"context"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// NewAgent returns an agent for one session. Its tools get real values as
// [redact.Config.ToolEgress] allows, and their results are masked on the way to the LLM.
func NewAgent(ctx context.Context, s *redact.Session, config openai.ChatModelConfig, tools ...tool.BaseTool) (*react.Agent, error) {
	config.HTTPClient = llmhttp.NewClient(s)
	model, err := openai.NewChatModel(ctx, &config)
	if err != nil {
		return nil, err
	}
	return react.NewAgent(ctx, &react.AgentConfig{ToolCallingModel: model, ToolsConfig: compose.ToolsNodeConfig{Tools: tools}})
}
