package agents

var antigravity = &Agent{
	Name:    "Antigravity",
	Configs: []string{"mcp_config.json"},
	Codec:   Codec{ServersKey: "mcpServers", URLKeys: []string{"serverUrl"}},
}
