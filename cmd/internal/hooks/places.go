package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/internal/audit"
)

// A place is a file or a folder that is protected.
type place struct {
	what string // for messages; it never holds a name that the agent chose
	// closed places cannot be read. The others cannot be written, or if frozen
	// is set, only in the parts that it returns.
	closed bool
	frozen func(text string) (parts, error)
	// paths are where it is, by name and with links resolved.
	paths, folded []string
	info          os.FileInfo
}

var (
	settingsPlace = place{what: "the client's settings, which hold these hooks"}
	foreignPlace  = place{what: "another agent's folder", closed: true}
)

// What no agent may read in redactkit's home, and what it may only read.
var (
	closedInHome = []string{
		org.KeyFile, "redaction/master.key", "redaction/vault.db", "redaction/vault.db-wal", "redaction/vault.db-journal",
	}
	readOnlyInHome = []string{
		org.ChartFile, org.SeededFile, audit.ToolCallLog, audit.DispatchLog,
		"redaction", "models", "lib", "shared/wiki/identity",
	}
)

// clientFiles are the coding agents' MCP configs and hook settings, by the end
// of their path. They are protected in any folder.
var clientFiles = func() map[string]place {
	files := map[string]place{}
	for _, agent := range agents.All {
		for _, name := range agent.Configs {
			files[name] = place{what: "the MCP config", frozen: frozenServers(agent.Codec.Syntax)}
		}
	}
	// A file that holds both servers and hooks is read-only as a whole.
	for _, agent := range agents.All {
		if agent.Hooks == nil {
			continue
		}
		for _, name := range agent.Hooks.Settings {
			files[name] = settingsPlace
		}
	}
	return files
}()

// A layout is the protected places, as one agent meets them.
type layout struct {
	places []place
	// agents is the folder of all the agents, and own is this agent's.
	agents, own place
}

// at returns a place with its paths filled in.
func at(path string, p place) place {
	p.paths = slices.Compact([]string{filepath.Clean(path), shell.Resolve(path)})
	for _, path := range p.paths {
		p.folded = append(p.folded, fold(path))
	}
	p.info, _ = os.Stat(path)
	return p
}

func (g AgentGuard) layout(dir string) layout {
	in := func(parts ...string) string { return filepath.Join(append([]string{g.Home}, parts...)...) }
	l := layout{agents: at(in(org.AgentsDir), foreignPlace)}
	add := func(path string, p place) { l.places = append(l.places, at(path, p)) }
	for _, name := range closedInHome {
		add(in(name), place{what: name + " in redactkit's home", closed: true})
	}
	for _, name := range readOnlyInHome {
		add(in(name), place{what: name + " in redactkit's home"})
	}
	config := place{what: "redactkit's config"}
	agentFile := place{what: org.AgentFile, frozen: frozenAgent}
	if g.Agent == "" {
		config.frozen = frozenConfig
	} else {
		l.own = at(in(org.AgentsDir, g.Agent), place{})
		add(in(org.AgentsDir, g.Agent, "SOUL.md"), place{what: "the agent's own SOUL.md"})
		add(in(org.AgentsDir, g.Agent, org.AgentFile), agentFile)
	}
	add(g.Config, config)
	add(in("config.toml"), config)
	// These catch a folder or a file that is a link to somewhere else.
	entries, _ := os.ReadDir(in(org.AgentsDir)) // a home may have no agents
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 && g.Agent == "" {
			add(in(org.AgentsDir, entry.Name(), org.AgentFile), agentFile)
		} else if entry.Type()&os.ModeSymlink != 0 && entry.Name() != g.Agent {
			add(in(org.AgentsDir, entry.Name()), foreignPlace)
		}
	}
	for _, folder := range append([]string{dir}, l.own.paths...) {
		for name, p := range clientFiles {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				add(filepath.Join(folder, name), p)
			}
		}
	}
	return l
}

// fold spells a path as the file systems of macOS and Windows compare it.
func fold(path string) string {
	parts := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	for i, part := range parts {
		parts[i] = strings.TrimRight(strings.TrimSuffix(part, "::$data"), ". ")
	}
	return strings.TrimSuffix(strings.Join(parts, "/"), "/") + "/"
}

// readings returns where a path may lead: a program may clean it before the system follows its links.
func readings(path string) []string {
	all := []string{filepath.Clean(path), shell.Resolve(path)}
	if strings.Contains(path, "..") {
		all = append(all, shell.Resolve(all[0]))
	}
	return slices.Compact(all)
}

// find returns the places that a path is, or is inside.
func (l layout) find(path string) (found []place) {
	info, _ := os.Stat(path)
	for _, p := range l.places {
		if info != nil && p.info != nil && os.SameFile(info, p.info) { // a hard link too
			found = append(found, p)
		}
	}
	for _, reading := range readings(path) {
		folded := fold(reading)
		for _, p := range l.places {
			if slices.ContainsFunc(p.folded, func(root string) bool { return strings.HasPrefix(folded, root) }) {
				found = append(found, p)
			}
		}
		for name, p := range clientFiles {
			if strings.HasSuffix(folded, "/"+name+"/") {
				found = append(found, p)
			}
		}
		found = append(found, l.findAgents(reading)...)
	}
	return found
}

func (l layout) findAgents(path string) []place {
	for _, root := range l.agents.folded {
		rest, ok := strings.CutPrefix(fold(path), root)
		if !ok || rest == "" {
			continue
		}
		if _, file, _ := strings.Cut(rest, "/"); l.own.paths == nil && file == org.AgentFile+"/" {
			return []place{{what: org.AgentFile, frozen: frozenAgent}}
		}
		// Where case counts, a folder that differs only in case is another agent's.
		folder := path
		for range strings.Count(rest, "/") - 1 {
			folder = filepath.Dir(folder)
		}
		if l.own.paths == nil || filepath.Base(folder) == filepath.Base(l.own.paths[0]) {
			return nil
		}
		if info, err := os.Lstat(folder); err != nil || l.own.info == nil || !os.SameFile(info, l.own.info) {
			return []place{foreignPlace}
		}
	}
	return nil
}

// below returns the places that a folder holds.
func (l layout) below(path string) (found []place) {
	all := append(slices.Clone(l.places), l.agents)
	all[len(all)-1].closed = l.own.paths != nil
	for _, reading := range readings(path) {
		folded := fold(reading)
		for _, p := range all {
			if p.info != nil && slices.ContainsFunc(p.folded, func(root string) bool { return strings.HasPrefix(root, folded) }) {
				found = append(found, p)
			}
		}
		for name, p := range clientFiles {
			if folder, _, ok := strings.Cut(name, "/"); ok && strings.HasSuffix(folded, "/"+folder+"/") {
				found = append(found, p)
			}
		}
		if l.own.paths == nil && slices.Contains(l.agents.paths, filepath.Dir(reading)) {
			found = append(found, place{what: "an agent's folder"})
		}
	}
	return found
}
