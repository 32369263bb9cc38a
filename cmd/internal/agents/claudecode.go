package agents

// ClaudeCode is exported because the guards read the events of its hooks.
var ClaudeCode = &Agent{
	Name:    "Claude Code",
	Configs: []string{".mcp.json", ".claude.json"},
	Codec: Codec{
		ServersKey: "mcpServers",
		Parents:    [][]string{{"projects", "*"}}, // ~/.claude.json has a list for each project
		SignInKeys: []string{"oauth", "headersHelper"},
		OAuth: &OAuth{
			Redirect: "http://localhost/callback",
			Settings: map[string]Setting{
				"oauth.clientId":     ClientID,
				"oauth.callbackPort": RedirectPort,
				"oauth.scopes":       Scopes,
			},
		},
	},
	Hooks: &Hooks{
		Settings: []string{".claude/settings.json", ".claude/settings.local.json"},
		Install:  installClaudeHooks,
		Tools:    claudeTools,
	},
	BaseURLVar: anthropicURLVariable,
	Dialect:    "anthropic",
	Commands:   []string{"claude", "claude-code"},
	point:      pointClaudeCode,
}

var claudeTools = Tools{
	Read:  []string{"Read", "Grep"},
	Write: []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
	Shell: []string{"Bash", "PowerShell", "Monitor"},
}
