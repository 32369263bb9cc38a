package agents

var geminiCLI = &Agent{
	Name:    "Gemini CLI",
	Configs: []string{".gemini/settings.json"},
	Codec: Codec{
		ServersKey: "mcpServers",
		URLKeys:    []string{"httpUrl"},
		SignInKeys: []string{"oauth", "authProviderType"},
	},
	BaseURLVar: "GOOGLE_GEMINI_BASE_URL",
}
