package redact

import (
	"maps"
	"slices"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

var configKey = tomlfile.Key{"redaction"}

// ParseConfig reads the [redaction] table of a TOML document, and leaves other
// tables alone. The name is for messages.
//
// The error covers syntax, unknown keys and wrong types. The Config remembers
// these, so [New] and [Manager.Reload] refuse it too, and report them together
// with the mistakes that only compiling finds.
func ParseConfig(name string, data []byte) (Config, error) {
	var cfg Config
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(name, data, &mistakes)
	checkTopLevel(file, &mistakes)
	if value, ok := file.Root["redaction"]; ok {
		table, _ := value.(map[string]any)
		expandShorthand(table)
		resolveConnectors(file, configKey.With("rules"), table["rules"], &mistakes)
		file.Decode(configKey, value, &cfg, &mistakes)
	}
	cfg.file = file
	cfg.mistakes = mistakes
	return cfg, mistakes.Err()
}

// checkTopLevel finds what was meant for [redaction] and stands outside it. Left
// alone, that would switch off what its author meant to switch on.
func checkTopLevel(file *tomlfile.File, mistakes *tomlfile.Mistakes) {
	for _, key := range slices.Sorted(maps.Keys(file.Root)) {
		_, isTable := file.Root[key].(map[string]any)
		hint := tomlfile.Suggest(key, configKey)
		switch {
		case hint != "" && key != "redaction":
			mistakes.Add(file, tomlfile.Key{key}, "unknown table%s", hint)
		case !isTable && slices.Contains([]string{"profiles", "allow", "vault"}, key):
			mistakes.Add(file, tomlfile.Key{key}, "belongs under [redaction]")
		}
	}
}

// expandShorthand gives the keys that have two spellings their long one.
func expandShorthand(table map[string]any) {
	sources, _ := table["sources"].(map[string]any)
	for name, value := range sources {
		if mode, ok := value.(string); ok {
			sources[name] = map[string]any{"mode": mode}
		}
	}
	egress, _ := table["tool_egress"].(map[string]any)
	for _, value := range egress {
		switch rule, _ := value.(map[string]any); rule["restore_args"] {
		case true, "true":
			rule["restore_args"] = egressRestore
		case false, "false":
			rule["restore_args"] = egressPassthrough
		}
	}
}

// resolveConnectors renames the key connector, an older name for source.
func resolveConnectors(file *tomlfile.File, key tomlfile.Key, value any, mistakes *tomlfile.Mistakes) {
	rules, _ := value.(map[string]any)
	for id, value := range rules {
		rule, _ := value.(map[string]any)
		connector, ok := rule["connector"].(string)
		if !ok {
			continue
		}
		if source, both := rule["source"]; both && source != connector {
			mistakes.Add(file, key.With(id, "connector"), "disagrees with source; keep one of them")
		}
		rule["source"] = connector
		delete(rule, "connector")
	}
}
