package agents

var geminiCLI = &Agent{
	Name:    "Gemini CLI",
	Configs: []string{".gemini/settings.json"},
	Codec: Codec{
		ServersKey: "mcpServers",
		URLKeys:    []string{"httpUrl"},
		SignInKeys: []string{"oauth", "authProviderType"},
		OAuth: &OAuth{
			Redirect: "http://localhost/oauth/callback",
			Settings: map[string]Setting{
				"oauth.clientId":                     ClientID,
				"oauth.clientSecret":                 ClientSecret,
				"oauth.redirectUri":                  RedirectURI,
				"oauth.scopes":                       Scopes,
				"oauth.enabled=true":                 Ignored,
				"authProviderType=dynamic_discovery": Ignored,
			},
		},
	},
	WithholdsVariablesIn: []string{".gemini/*", "gemini-extension.json"},
	BaseURLVar:           geminiURLVariable,
	Dialect:              "gemini",
	Commands:             []string{"gemini", "gemini-cli"},
	point:                pointGeminiCLI,
}
