package agents

import (
	"slices"
	"strings"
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

func TestANewAgentBringsItsOwnOAuthSettingsAndVariables(t *testing.T) {
	oauth := &OAuth{Redirect: "http://localhost:9/back", Settings: map[string]Setting{"login.app": ClientID}}
	addAgent(t, &Agent{
		Name:                 "New",
		Configs:              []string{"new.json"},
		Codec:                Codec{ServersKey: "tools", SignInKeys: []string{"login"}, OAuth: oauth},
		WithholdsVariablesIn: []string{"new.json"},
	})
	const text = `{"tools": {"crm": {"url": "https://crm.example/mcp", "login": {"app": "ours"}}}}`
	wrapped := edited(t, "new.json", text, wrapWith(Options{Proxy: options.Proxy, Variables: []string{"KEY"}}))
	for _, want := range []string{`"--oauth-client-id", "ours"`, oauth.Redirect, `"KEY": "$KEY"`} {
		if !strings.Contains(wrapped, want) {
			t.Errorf("no %s in %s", want, wrapped)
		}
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
