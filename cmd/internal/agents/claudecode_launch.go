package agents

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const anthropicURLVariable = "ANTHROPIC_BASE_URL"

// claudeSwitches, when they are on, make Claude Code ignore ANTHROPIC_BASE_URL.
var claudeSwitches = strings.Fields(`CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY
	CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_ANTHROPIC_AWS CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD
	CLAUDE_CODE_USE_GATEWAY ANTHROPIC_UNIX_SOCKET`)

// claudePolicyFolders hold an administrator's settings, on Linux, macOS and Windows.
var claudePolicyFolders = []string{
	"/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`,
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

func pointClaudeCode(l *Launch) error {
	// These run the conversation on another machine, or copy it there.
	if err := l.refuseFlags("--remote --cloud --remote-control --rc remote-control --bg --background"); err != nil {
		return err
	}
	for _, name := range claudeSwitches {
		if isOn(l.Env[name]) {
			return errBypass("$"+name, "unset it")
		}
	}
	env := maps.Clone(l.Env)
	for _, source := range l.claudeSettings() {
		file, err := readClaudeSettings(source)
		if err != nil {
			return err
		}
		if strings.HasPrefix(source, "{") {
			source = "--settings"
		}
		if err := checkClaudeVariables(source, file.table("env")); err != nil {
			return err
		}
		for name, value := range file.table("env") {
			env[name] = fmt.Sprint(value)
		}
	}
	l.pointAnthropic(env)
	return nil
}

// pointAnthropic sends on to where some variables point.
func (l *Launch) pointAnthropic(from map[string]string) {
	l.Env[anthropicURLVariable] = l.Serve(Upstream{
		BaseURL:  from[anthropicURLVariable],
		Dialects: []string{"anthropic"},
		Headers:  headerNames(from["ANTHROPIC_CUSTOM_HEADERS"], "\n"),
	})
}

// claudeSettings lists the files whose env table outranks the environment, and any JSON of --settings.
func (l *Launch) claudeSettings() []string {
	own := l.Env["CLAUDE_CONFIG_DIR"]
	sources := []string{
		filepath.Join(cmp.Or(own, l.home()), ".claude.json"),
		filepath.Join(cmp.Or(own, filepath.Join(l.home(), ".claude")), "settings.json"),
	}
	for _, dir := range []string{ProjectRoot(l.Dir), l.Dir} {
		sources = append(sources,
			filepath.Join(dir, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.local.json"))
	}
	for _, value := range l.flagValues("--settings") {
		sources = append(sources, strings.TrimSpace(value))
	}
	for _, dir := range claudePolicyFolders {
		parts, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is valid
		sources = append(append(sources, filepath.Join(dir, "managed-settings.json")), parts...)
	}
	return sources
}

func readClaudeSettings(source string) (settings, error) {
	if strings.HasPrefix(source, "{") {
		return decodeSettings(JSON, "--settings", source)
	}
	return readSettings(JSON, source)
}

func checkClaudeVariables(source string, env settings) error {
	if _, ok := env[anthropicURLVariable]; ok {
		return errBypass("env."+anthropicURLVariable+" in "+source,
			"remove it there and export it in your shell, and the gateway will send on to it")
	}
	for _, name := range claudeSwitches {
		if value, ok := env[name]; ok && isOn(fmt.Sprint(value)) {
			return errBypass("env."+name+" in "+source, "remove it")
		}
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		if exempt, ok := env[name].(string); ok && exempt != "*" && !strings.Contains(exempt, "127.0.0.1") {
			return errBypass("env."+name+" in "+source, "add 127.0.0.1 to it")
		}
	}
	return nil
}
