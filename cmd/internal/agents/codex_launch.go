package agents

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	chatGPTURL = "https://chatgpt.com/backend-api"
	// codexPolicy is an administrator's file, which outranks the command line.
	codexPolicy = "/etc/codex/managed_config.toml"
)

// bareKey is a name that -c can address.
var bareKey = regexp.MustCompile(`^[\w-]+$`)

// pointCodex overrides the address of every provider, since a resumed conversation or a
// sub-agent may use another than the one that is selected. Any override also keeps Codex from
// using its shared background server, which has a config of its own.
func pointCodex(l *Launch) error {
	// These use a server that was started elsewhere, or a provider whose address is fixed.
	err := l.refuseFlags("--remote --cloud --oss --local-provider cloud agents queue remote-control")
	if err != nil {
		return err
	}
	if err := checkCodexPolicy(); err != nil {
		return err
	}
	l.spellOutShortFlags()
	config, err := l.codexConfig()
	if err != nil {
		return err
	}
	providers := config.table("model_providers")
	selected := config.text("model_provider")
	if selected != "" && selected != "openai" && providers.table(selected).text("base_url") == "" {
		return errBypass("model_provider = "+quote(selected), "give it a base_url under [model_providers]")
	}

	builtIn := Upstream{BaseURL: cmp.Or(config.text("openai_base_url"), l.Env["OPENAI_BASE_URL"])}
	builtIn.Dialects = []string{"openai"}
	if builtIn.BaseURL == "" {
		builtIn.ChatGPTURL = strings.TrimRight(cmp.Or(config.text("chatgpt_base_url"), chatGPTURL), "/") + "/codex"
	}
	overrides := []string{"-c", "openai_base_url=" + quote(l.Serve(builtIn)+"/v1")}
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		provider := providers.table(name)
		switch {
		case provider.text("base_url") == "":
			continue
		case !bareKey.MatchString(name):
			return errBypass("the provider "+quote(name), "name it with letters, digits, _ and - alone")
		}
		address := l.Serve(Upstream{
			BaseURL:  provider.text("base_url"),
			Dialects: []string{"openai"},
			Headers:  keysOf(provider.table("http_headers"), provider.table("env_http_headers")),
		})
		overrides = append(overrides, "-c", "model_providers."+name+".base_url="+quote(address+"/v1"))
	}
	l.addCodexOverrides(append(overrides, l.sharedWithCodexServers(config.table("mcp_servers"))...))
	return nil
}

func keysOf(tables ...settings) (keys []string) {
	for _, table := range tables {
		keys = slices.AppendSeq(keys, maps.Keys(table))
	}
	return keys
}

func checkCodexPolicy() error {
	policy, err := readSettings(TOML, codexPolicy)
	for _, key := range []string{"model_provider", "model_providers", "openai_base_url"} {
		if policy[key] != nil {
			return errBypass(key+" in "+codexPolicy, "ask your administrator")
		}
	}
	return err
}

// codexConfig returns Codex's config as its files, its profile and -c make it.
func (l *Launch) codexConfig() (settings, error) {
	home := cmp.Or(l.Env["CODEX_HOME"], filepath.Join(l.home(), ".codex"))
	paths := []string{"/etc/codex/config.toml"}
	if !slices.Contains(l.ownArgs(), "--ignore-user-config") {
		paths = append(paths, filepath.Join(home, "config.toml"))
	}
	profiles := l.flagValues("-p", "--profile")
	for _, profile := range profiles {
		paths = append(paths, filepath.Join(home, profile+".config.toml"))
	}
	config, err := readLayers(TOML, paths...)
	if err != nil {
		return nil, err
	}
	for _, profile := range append([]string{config.text("profile")}, profiles...) {
		config.merge(config.table("profiles", profile))
	}
	if err := l.addProjectServers(config); err != nil {
		return nil, err
	}
	for _, override := range l.flagValues("-c", "--config") {
		key, value, _ := strings.Cut(override, "=")
		var decoded any = strings.Trim(strings.TrimSpace(value), `"'`)
		if root, err := TOML.Decode("value = " + value); err == nil {
			decoded = root["value"]
		}
		config.set(decoded, strings.Split(strings.TrimSpace(key), ".")...)
	}
	return config, nil
}

// addProjectServers adds the MCP servers of a project that the user trusts. Codex takes no provider from one.
func (l *Launch) addProjectServers(config settings) error {
	root := ProjectRoot(l.Dir)
	for _, dir := range []string{root, l.Dir} {
		trust := cmp.Or(config.table("projects", dir).text("trust_level"), config.table("projects", root).text("trust_level"))
		if trust != "trusted" {
			continue
		}
		project, err := readSettings(TOML, filepath.Join(dir, ".codex", "config.toml"))
		if err != nil {
			return err
		}
		if servers := project.table("mcp_servers"); servers != nil {
			config.set(map[string]any(servers), "mcp_servers")
		}
	}
	return nil
}

// sharedWithCodexServers names the variables for each wrapped server, since Codex gives a server few of its own.
func (l *Launch) sharedWithCodexServers(servers settings) (overrides []string) {
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		command := servers.table(name).text("command")
		args, _ := stringList(servers.table(name)["args"])
		if _, isWrapped := parseProxyArgs(command, args); !isWrapped && !isOwnServer(command, args) {
			continue
		}
		for _, variable := range slices.Sorted(maps.Keys(l.Shared)) {
			if bareKey.MatchString(name) {
				overrides = append(overrides, "-c", "mcp_servers."+name+".env."+variable+"="+quote(l.Shared[variable]))
			}
		}
	}
	return overrides
}

// addCodexOverrides puts ours after the user's last -c. The last one wins, and those of a
// subcommand can displace all that stand before it.
func (l *Launch) addCodexOverrides(overrides []string) {
	at := 0
	args := l.ownArgs()
	for i, arg := range args {
		switch {
		case arg == "-c", arg == "--config":
			at = min(i+2, len(args))
		case strings.HasPrefix(arg, "--config="):
			at = i + 1
		}
	}
	l.Args = slices.Insert(l.Args, l.program+1+at, overrides...)
	l.HasAddressInArgs = true
}

// spellOutShortFlags turns -cKEY=VALUE and -pNAME into two arguments each.
func (l *Launch) spellOutShortFlags() {
	for i, arg := range slices.Backward(slices.Clone(l.ownArgs())) {
		isOverride := strings.HasPrefix(arg, "-c") && strings.Contains(arg, "=")
		if isOverride || strings.HasPrefix(arg, "-p") && bareKey.MatchString(arg[2:]) {
			at := l.program + 1 + i
			l.Args = slices.Replace(l.Args, at, at+1, arg[:2], strings.TrimPrefix(arg[2:], "="))
		}
	}
}
