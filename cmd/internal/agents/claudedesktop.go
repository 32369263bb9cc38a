package agents

var claudeDesktop = &Agent{
	Name:    "Claude Desktop",
	Configs: []string{"claude_desktop_config.json"},
	Codec:   Codec{ServersKey: "mcpServers"},
}
