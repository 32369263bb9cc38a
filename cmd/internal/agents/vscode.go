package agents

var vsCode = &Agent{
	Name:    "VS Code",
	Configs: []string{".vscode/mcp.json"},
	Codec: Codec{
		ServersKey: "servers",
		Parents:    [][]string{{"mcp"}}, // in settings.json
	},
}
