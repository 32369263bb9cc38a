package agents

var zed = &Agent{
	Name:    "Zed",
	Configs: []string{".zed/settings.json", "zed/settings.json"},
	Codec:   Codec{ServersKey: "context_servers"},
}
