package agents

var geminiCLI = &Agent{
	Name:    "Gemini CLI",
	Configs: []string{".gemini/settings.json"},
	Codec: Codec{
		ServersKey: "mcpServers",
		URLKeys:    []string{"httpUrl"},
		SignInKeys: []string{"oauth", "authProviderType"},
	},
	BaseURLVar: geminiURLVariable,
	Dialect:    "gemini",
	Commands:   []string{"gemini", "gemini-cli"},
	point:      pointGeminiCLI,
}
