// Package agents describes the coding agents and other MCP clients that
// redactkit sets up, and edits their config files. Edits are made in place, so
// comments, unknown keys and ${VAR} placeholders stay as they are.
//
// To add an agent, describe it in a file of its own and list it in [All].
package agents

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// All is every agent that redactkit knows. The first one with hooks is the default of "hook install".
var All = []*Agent{
	ClaudeCode,
	claudeDesktop,
	cursor,
	vsCode,
	codex,
	geminiCLI,
	opencode,
	antigravity,
	copilotCLI,
	zed,
}

// An Agent says where one client keeps its settings, and how they are written.
type Agent struct {
	// Name is the product's name, for messages.
	Name string
	// Configs are the files that list its MCP servers. Each is the end of a
	// path, with slashes, so ".mcp.json" means that file in any folder.
	Configs []string
	// Codec is how those files are written.
	Codec Codec
	// WithholdsVariablesIn matches the files whose servers get only the environment variables that their
	// entries name. Each is a [path.Match] pattern in lower case, for the end of a path.
	WithholdsVariablesIn []string
	// Hooks is nil if redactkit's guards cannot be installed in the agent.
	Hooks *Hooks
	// BaseURLVar is the environment variable that points the agent at another LLM endpoint, if it has one.
	BaseURLVar string
	// Dialect names the LLM API that the agent speaks, if the gateway serves it.
	Dialect string
	// Commands are the names of its program and of its npm package, if "redactkit run" knows it.
	Commands []string
	// point sends the agent's requests to the gateway. See [Launch.Point].
	point func(*Launch) error
}

// Hooks describes an agent that runs a command before each call of a built-in tool.
type Hooks struct {
	// Settings are the files that can hold hooks, written as [Agent.Configs] are.
	// The first is where they are installed by default.
	Settings []string
	// Install returns the text of a settings file with both guards in it, run as
	// the program with the flags. Installing twice must change nothing.
	Install func(settings []byte, program string, flags []string) ([]byte, error)
	// Tools are the built-in tools that the guards inspect.
	Tools Tools
}

// Tools names an agent's built-in tools, by what they do.
type Tools struct{ Read, Write, Shell []string }

// All returns the names of all three kinds.
func (t Tools) All() []string { return slices.Concat(t.Read, t.Write, t.Shell) }

// Names lists the agents for a sentence: "A, B and C".
func Names() string {
	var names []string
	for _, agent := range All {
		names = append(names, agent.Name)
	}
	return joinWords(names, "and")
}

// RunnableNames lists, for a sentence, the agents that "redactkit run" knows: "A, B or C".
func RunnableNames() string {
	var names []string
	for _, agent := range All {
		if agent.Commands != nil {
			names = append(names, agent.Name)
		}
	}
	return joinWords(names, "or")
}

// HooksFor returns the hooks of the agent that owns a settings file. For any
// other path, or none, it returns those of the first agent that has hooks.
func HooksFor(file string) *Hooks {
	var first *Hooks
	for _, agent := range All {
		switch {
		case agent.Hooks == nil:
		case endsWithAny(file, agent.Hooks.Settings):
			return agent.Hooks
		case first == nil:
			first = agent.Hooks
		}
	}
	return first
}

// ownerOf returns the agent that a config file belongs to, going by its path, or nil.
func ownerOf(file string) *Agent {
	for _, agent := range All {
		if endsWithAny(file, agent.Configs) {
			return agent
		}
	}
	return nil
}

func withholdsVariables(file string) bool {
	return slices.ContainsFunc(All, func(agent *Agent) bool { return endsWithAny(file, agent.WithholdsVariablesIn) })
}

// endsWithAny reports whether the last parts of a file's absolute path, in lower case, match one of the patterns.
func endsWithAny(file string, patterns []string) bool {
	absolute, _ := filepath.Abs(file) // a failure leaves a path that matches nothing
	parts := strings.Split(strings.ToLower(filepath.ToSlash(absolute)), "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		end := parts[max(0, len(parts)-1-strings.Count(pattern, "/")):]
		matches, _ := path.Match(pattern, strings.Join(end, "/"))
		return matches
	})
}

// GatewayHelp has a line for each agent that one variable can point at the gateway.
func GatewayHelp() string {
	var lines []string
	for _, agent := range All {
		if agent.BaseURLVar != "" && agent.Dialect != "" {
			lines = append(lines, "For "+agent.Name+", set $"+agent.BaseURLVar+"; it uses the "+agent.Dialect+" upstream.")
		}
	}
	return strings.Join(lines, "\n")
}

func joinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
