package hooks

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/org"
)

type table = map[string]any

// parts maps the name of each frozen part of a file to its value, spelled so
// that equal values are equal strings.
type parts map[string]string

func (p parts) add(name, path string, value any) {
	p[name] += fmt.Sprintf("%q=%#v\n", path, value)
}

// changed returns the name of a part that differs, or "".
func (p parts) changed(next parts) string {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p)), slices.Sorted(maps.Keys(next))) {
		if p[name] != next[name] {
			return name
		}
	}
	return ""
}

// members calls visit for the keys that are one of the names in any case, since
// some readers take them so.
func members(value any, names []string, visit func(name, key string, value any)) {
	t, _ := value.(table)
	for _, key := range slices.Sorted(maps.Keys(t)) {
		if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 {
			visit(names[at], key, t[key])
		}
	}
}

func frozenTables(root table, names ...string) parts {
	p := parts{}
	members(root, names, func(name, key string, value any) { p.add("["+name+"]", key, value) })
	return p
}

func frozenConfig(text string) (parts, error) {
	root, err := agents.TOML.Decode(text)
	return frozenTables(root, "delegation", "acp", "redaction", "db_sources", "files"), err
}

func frozenAgent(text string) (parts, error) {
	root, err := agents.TOML.Decode(text)
	p := frozenTables(root, "capabilities")
	members(root, []string{"agent"}, func(_, section string, agent any) {
		members(agent, []string{"name", "id", "reports_to", "department"}, func(name, key string, value any) {
			p.add("[agent] "+name, section+"."+key, value)
		})
	})
	// A misspelling such as report_to would stop the file from being read at all.
	if err == nil && org.CheckAgentFile([]byte(text)) != nil {
		p.add("the spelling and types of redactkit's keys", "", false)
	}
	return p, err
}

// frozenServers freezes each entry that mentions redactkit or its proxy, and
// any other of the same name, which a client might take in its place.
func frozenServers(syntax agents.Syntax) func(string) (parts, error) {
	return func(text string) (parts, error) {
		root, err := syntax.Decode(text)
		serversKeys := agents.ServersKeys()
		byName := parts{}
		var walk func(path string, value any)
		walk = func(path string, value any) {
			members(value, serversKeys, func(_, key string, list any) {
				servers, _ := list.(table)
				for _, name := range slices.Sorted(maps.Keys(servers)) {
					byName.add(name, path+"/"+key, servers[name])
				}
			})
			t, _ := value.(table)
			for _, key := range slices.Sorted(maps.Keys(t)) {
				walk(path+"/"+key, t[key])
			}
		}
		walk("", root)
		p := parts{}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			// A project's folder is part of the path, and may have any name.
			if entries := strings.ToLower(byName[name]); ours.MatchString(entries) {
				p.add("a server that is wrapped or is redactkit's", name, byName[name])
			}
		}
		return p, err
	}
}

var ours = regexp.MustCompile(`"=.*(?:redactkit|mcp-proxy)`)
