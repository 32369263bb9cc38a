package agents

var cursor = &Agent{
	Name:    "Cursor",
	Configs: []string{".cursor/mcp.json"},
	Codec: Codec{
		ServersKey: "mcpServers",
		SignInKeys: []string{"auth"},
		OAuth: &OAuth{
			Redirect: "http://localhost:8787/callback",
			Settings: map[string]Setting{
				"auth.CLIENT_ID":     ClientID,
				"auth.CLIENT_SECRET": ClientSecret,
				"auth.scopes":        Scopes,
			},
		},
	},
}
