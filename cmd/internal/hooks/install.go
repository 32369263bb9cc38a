package hooks

import "github.com/redactkit/redactkit/cmd/internal/agents"

// Install is Claude Code's [agents.Hooks.Install].
func Install(settings []byte, program string, flags []string) ([]byte, error) {
	return agents.ClaudeCode.Hooks.Install(settings, program, flags)
}
