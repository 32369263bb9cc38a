package agents

import (
	"slices"
	"testing"
)

// addAgent lists an agent in the table for the length of a test.
func addAgent(t *testing.T, agent *Agent) {
	known := All
	All = append(slices.Clone(known), agent)
	t.Cleanup(func() { All = known })
}

func TestANewAgentNeedsOnlyItsTableEntry(t *testing.T) {
	for name, test := range map[string]struct {
		codec Codec
		text  string
	}{
		"new.json": {
			Codec{ServersKey: "tools", Parents: [][]string{{"ai"}}, URLKeys: []string{"endpoint"}},
			`{"ai": {"tools": {"crm": {"endpoint": "https://crm.example/mcp"}}}}`,
		},
		"new.toml": {Codec{Syntax: TOML, ServersKey: "tools"}, "[tools.crm]\ncommand = \"crm-server\"\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := apply(t, name, test.text, wrapWith(options)); err == nil {
				t.Fatal("the servers were found before the agent was listed")
			}
			addAgent(t, &Agent{Name: "New", Codec: test.codec})
			wrapped := edited(t, name, test.text, wrapWith(options))
			if back := edited(t, name, wrapped, Unwrap); wrapped == test.text || back != test.text {
				t.Errorf("wrapped:\n%s\nunwrapped:\n%s", wrapped, back)
			}
		})
	}
}

func TestHooksForGoesByTheSettingsFile(t *testing.T) {
	other := &Hooks{Settings: []string{".new/hooks.json"}}
	addAgent(t, &Agent{Name: "New", Hooks: other})
	for path, want := range map[string]*Hooks{
		"":                      ClaudeCode.Hooks,
		"mine.json":             ClaudeCode.Hooks,
		"/app/a.new/hooks.json": ClaudeCode.Hooks,
		".new/hooks.json":       other,
		"/app/.new/hooks.json":  other,
	} {
		if got := HooksFor(path); got != want {
			t.Errorf("%q got the hooks in %v", path, got.Settings)
		}
	}
}
