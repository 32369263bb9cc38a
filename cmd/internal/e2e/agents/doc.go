// Package agents runs the real Claude Code, Codex, Gemini CLI and opencode behind "redactkit run",
// against a scripted LLM on loopback. The tests need the soak tag, and what .ci/agents installs.
package agents
