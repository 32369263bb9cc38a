package agents

var copilotCLI = &Agent{
	Name:    "Copilot CLI",
	Configs: []string{".copilot/mcp-config.json"},
	Codec:   Codec{ServersKey: "mcpServers"},
}
