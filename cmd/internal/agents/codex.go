package agents

var codex = &Agent{
	Name:    "Codex",
	Configs: []string{".codex/config.toml"},
	Codec: Codec{
		Syntax:     TOML,
		ServersKey: "mcp_servers",
		SignInKeys: []string{"scopes", "oauth_resource", "oauth", "auth", "http_headers_helper"},
	},
	Dialect:  "openai",
	Commands: []string{"codex"},
	point:    pointCodex,
}
