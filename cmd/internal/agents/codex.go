package agents

var codex = &Agent{
	Name:    "Codex",
	Configs: []string{".codex/config.toml"},
	Codec: Codec{
		Syntax:     TOML,
		ServersKey: "mcp_servers",
		SignInKeys: []string{"scopes", "oauth_resource", "oauth", "auth", "http_headers_helper"},
		OAuth: &OAuth{
			Redirect: "http://127.0.0.1/callback",
			Settings: map[string]Setting{
				"oauth.client_id":     ClientID,
				"oauth.callback_port": RedirectPort,
				"scopes":              Scopes,
				"auth=oauth":          Ignored,
			},
		},
	},
	WithholdsVariablesIn: []string{"*.toml"},
	Dialect:              "openai",
	Commands:             []string{"codex"},
	point:                pointCodex,
}
