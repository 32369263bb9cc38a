package delegation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A Policy says which relations let one agent give work to another.
type Policy string

const (
	// Department allows a reporting line, a shared department or a pair. It is the default.
	Department Policy = "department"
	// Hierarchy allows a reporting line or a pair.
	Hierarchy Policy = "hierarchy"
	// Open allows any two agents.
	Open Policy = "open"
)

const policyNames = `"department", "hierarchy" or "open"`

func (p Policy) known() bool { return p == Department || p == Hierarchy || p == Open }

// Config mirrors the [delegation] and [acp] tables. Its zero value is the default.
type Config struct {
	Policy Policy
	// Allow lists pairs of ids that may give each other work.
	Allow [][2]string
	// Tools maps a tool's name, or "<server>.<tool>", to the JSON path of its
	// target, such as "$.assignee" or "$.steps[*].owner". An empty path leaves
	// the tool unchecked. See [Gate] for the tools that need no entry.
	Tools map[string]string
	// TrustA2A is [acp] trusted: it makes [A2AClient] a system sender.
	TrustA2A bool
	// RequireIdentityToken asks the host to refuse an agent that fails
	// [VerifyIdentity], where it would otherwise only warn.
	RequireIdentityToken bool
}

// ParseConfig reads [delegation] and [acp] from a TOML document, and leaves
// other tables alone. The name is for messages. An unknown policy becomes the
// default and a malformed pair is dropped, each with a warning.
func ParseConfig(name string, data []byte) (cfg Config, warnings []string, err error) {
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(name, data, &mistakes)
	key := tomlfile.Key{"delegation"}
	warn := func(at, format string, args ...any) {
		var one tomlfile.Mistakes
		one.Add(file, key.With(at), format, args...)
		warnings = append(warnings, one[0].String())
	}
	refuseMisplacedKeys(file, &mistakes)

	var table struct {
		Policy  string         `toml:"policy"`
		Allow   []any          `toml:"allow"`
		Tools   map[string]any `toml:"tools"`
		Require bool           `toml:"require_identity_token"`
	}
	if value, ok := file.Root["delegation"]; ok {
		file.Decode(key, value, &table, &mistakes)
	}
	if acp, _ := file.Root["acp"].(map[string]any); acp["trusted"] != nil {
		file.Decode(tomlfile.Key{"acp", "trusted"}, acp["trusted"], &cfg.TrustA2A, &mistakes)
	}
	cfg.RequireIdentityToken = table.Require

	cfg.Policy = Policy(strings.ToLower(strings.TrimSpace(table.Policy)))
	if !cfg.Policy.known() {
		if cfg.Policy != "" {
			warn("policy", "is not %s, so %q applies", policyNames, Department)
		}
		cfg.Policy = Department
	}
	for i, entry := range table.Allow {
		pair, ok := readPair(entry)
		switch {
		case !ok:
			warn("allow", "entry %d is not a list of two ids, and is ignored", i+1)
		case pair[0] != pair[1]:
			cfg.Allow = append(cfg.Allow, pair)
		}
	}
	if table.Tools != nil {
		cfg.Tools = map[string]string{}
		readTools(file, key.With("tools"), table.Tools, cfg.Tools, &mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return Config{}, warnings, err
	}
	return cfg, warnings, nil
}

// refuseMisplacedKeys reports a misspelt [delegation], and a key of it at the top level. If they were ignored like
// other programs' tables, the checks that their author wanted would be off.
func refuseMisplacedKeys(file *tomlfile.File, mistakes *tomlfile.Mistakes) {
	for _, name := range slices.Sorted(maps.Keys(file.Root)) {
		hint := tomlfile.Suggest(name, []string{"delegation"})
		switch {
		case hint != "" && name != "delegation":
			mistakes.Add(file, tomlfile.Key{name}, "unknown table%s", hint)
		case name == "require_identity_token":
			mistakes.Add(file, tomlfile.Key{name}, "belongs under [delegation]")
		}
	}
}

func readPair(entry any) (pair [2]string, ok bool) {
	list, _ := entry.([]any)
	for i := range min(len(list), 2) {
		id, _ := list[i].(string)
		pair[i] = strings.TrimSpace(id)
	}
	return pair, len(list) == 2 && pair[0] != "" && pair[1] != ""
}

// readTools takes server.tool with or without quotes, though TOML makes a table of the second.
func readTools(
	file *tomlfile.File, key tomlfile.Key, table map[string]any, into map[string]string, mistakes *tomlfile.Mistakes,
) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		at := key.With(name)
		if inner, ok := table[name].(map[string]any); ok {
			readTools(file, at, inner, into, mistakes)
			continue
		}
		var path string
		file.Decode(at, table[name], &path, mistakes)
		tool := strings.Join(at[2:], ".")
		if _, err := compileTool(tool, path); err != nil {
			mistakes.Add(file, at, "%v", err)
		}
		for other := range into {
			if strings.EqualFold(other, tool) {
				mistakes.Add(file, at, "names a tool twice")
			}
		}
		into[tool] = path
	}
}

func compileTools(tools map[string]string) (map[string]toolRule, error) {
	rules := make(map[string]toolRule, len(tools))
	for tool, path := range tools {
		if _, repeated := rules[strings.ToLower(tool)]; repeated {
			return nil, fmt.Errorf("tool %q is named twice", tool)
		}
		rule, err := compileTool(tool, path)
		if err != nil {
			return nil, fmt.Errorf("tool %q: %w", tool, err)
		}
		rules[strings.ToLower(tool)] = rule
	}
	return rules, nil
}
