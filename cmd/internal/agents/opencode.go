package agents

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var opencode = &Agent{
	Name:    "opencode",
	Configs: []string{"opencode.json", "opencode.jsonc"},
	Codec: Codec{
		ServersKey: "mcp",
		// Under "mcp", other clients keep settings, and opencode turns off a server of another file's.
		HoldsSettings: true,
		SignInKeys:    []string{"oauth"},
		OAuth: &OAuth{
			Redirect: "http://127.0.0.1:19876/mcp/oauth/callback",
			Settings: map[string]Setting{
				"oauth.clientId":     ClientID,
				"oauth.clientSecret": ClientSecret,
				"oauth.redirectUri":  RedirectURI,
				"oauth.callbackPort": RedirectPort,
				"oauth.scope":        Scopes,
			},
		},
	},
	Commands: []string{"opencode", "opencode-ai"},
	point:    pointOpencode,
}

// opencodeInline is the variable whose config outranks the files.
const opencodeInline = "OPENCODE_CONFIG_CONTENT"

// opencodeProviders has the addresses of the built-in providers whose APIs the gateway serves.
var opencodeProviders = map[string]string{
	"anthropic":  "https://api.anthropic.com/v1",
	"openai":     "https://api.openai.com/v1",
	"google":     "https://generativelanguage.googleapis.com/v1beta",
	"opencode":   "https://opencode.ai/zen/v1",
	"openrouter": "https://openrouter.ai/api/v1",
}

// opencodeURLVariables are read by the SDKs that opencode uses.
var opencodeURLVariables = map[string]string{"anthropic": anthropicURLVariable, "openai": "OPENAI_BASE_URL"}

// pointOpencode gives each provider that it can the gateway's address, and turns off all the others.
func pointOpencode(l *Launch) error {
	if err := l.refuseFlags("attach --attach"); err != nil {
		return err
	}
	inline, err := decodeSettings(JSON, "$"+opencodeInline, cmp.Or(l.Env[opencodeInline], "{}"))
	if err != nil {
		return err
	}
	config, err := readLayers(JSON, l.opencodeFiles()...)
	if err != nil {
		return err
	}
	config.merge(inline)
	upstreams, err := l.opencodeUpstreams(config)
	if err != nil {
		return err
	}
	models := append([]string{config.text("model")}, l.flagValues("-m", "--model")...)
	provider, _, _ := strings.Cut(models[len(models)-1], "/")
	if _, isServed := upstreams[provider]; provider != "" && !isServed || len(upstreams) == 0 {
		return errBypass("the provider "+quote(provider), "use it with an API key and an options.baseURL in opencode.json")
	}

	ours := settings{}
	ours.merge(inline)
	ours["enabled_providers"] = slices.Sorted(maps.Keys(upstreams))
	for name, upstream := range upstreams {
		version := "/v1"
		if strings.HasSuffix(upstream.BaseURL, "/v1beta") {
			version = "/v1beta"
		}
		ours.set(l.Serve(upstream)+version, "provider", name, "options", "baseURL")
	}
	text, err := json.Marshal(ours)
	l.Env[opencodeInline] = string(text)
	return err
}

// opencodeFiles lists its config files, of which the later win.
func (l *Launch) opencodeFiles() []string {
	global := filepath.Join(cmp.Or(l.Env["XDG_CONFIG_HOME"], filepath.Join(l.home(), ".config")), "opencode")
	paths := []string{filepath.Join(global, "config.json")}
	add := func(dir string) {
		paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
	}
	add(global)
	paths = append(paths, l.Env["OPENCODE_CONFIG"])
	for _, dir := range l.foldersUp() {
		add(dir)
		add(filepath.Join(dir, ".opencode"))
	}
	if dir := l.Env["OPENCODE_CONFIG_DIR"]; dir != "" {
		add(dir)
	}
	return paths
}

// opencodePolicies are an administrator's files, which outrank $OPENCODE_CONFIG_CONTENT.
var opencodePolicies = []string{
	"/etc/opencode/opencode.json", "/etc/opencode/opencode.jsonc",
	"/Library/Application Support/opencode/opencode.json", "/Library/Application Support/opencode/opencode.jsonc",
}

var opencodeVariable = regexp.MustCompile(`\{env:(\w+)\}`)

// opencodeUpstreams returns the providers that can be pointed at the gateway.
func (l *Launch) opencodeUpstreams(config settings) (map[string]Upstream, error) {
	data := cmp.Or(l.Env["XDG_DATA_HOME"], filepath.Join(l.home(), ".local", "share"))
	logins, loginsErr := readSettings(JSON, filepath.Join(data, "opencode", "auth.json"))
	policy, policyErr := readLayers(JSON, opencodePolicies...)
	if err := errors.Join(loginsErr, policyErr); err != nil {
		return nil, err
	}
	if policy["provider"] != nil || policy["enabled_providers"] != nil {
		return nil, errBypass("a provider in opencode's managed config", "ask your administrator")
	}
	enabled, _ := stringList(config["enabled_providers"])
	upstreams := map[string]Upstream{}
	for _, name := range slices.AppendSeq(keysOf(config.table("provider")), maps.Keys(opencodeProviders)) {
		options := config.table("provider", name, "options")
		address := opencodeVariable.ReplaceAllStringFunc(options.text("baseURL"), func(reference string) string {
			return l.Env[opencodeVariable.FindStringSubmatch(reference)[1]]
		})
		address = cmp.Or(address, config.table("provider", name).text("api"),
			l.Env[opencodeURLVariables[name]], opencodeProviders[name])
		// With a subscription's login, a plugin sends each request to an address of its own.
		isRedirected := logins.table(name).text("type") == "oauth"
		if !strings.HasPrefix(address, "http") || isRedirected || enabled != nil && !slices.Contains(enabled, name) {
			continue
		}
		upstreams[name] = Upstream{
			BaseURL:  strings.TrimRight(address, "/"),
			Dialects: []string{"anthropic", "openai", "gemini"},
			Headers:  keysOf(options.table("headers")),
		}
	}
	return upstreams, nil
}
