package agents

var cursor = &Agent{
	Name:    "Cursor",
	Configs: []string{".cursor/mcp.json"},
	Codec:   Codec{ServersKey: "mcpServers", SignInKeys: []string{"auth"}},
}
