package org

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A Member is an agent with the databases that it may read.
type Member struct {
	delegation.Agent
	DBSources []string `json:"db_sources"`
	// Problem, from [Store.Members], says why its agent.toml cannot be read.
	Problem string `json:"problem,omitempty"`
}

// Members lists the whole team for the operator, in the order of their ids.
func (s *Store) Members(ctx context.Context) ([]Member, error) {
	org, err := s.Org(ctx)
	if err != nil {
		return nil, err
	}
	members := []Member{}
	for _, agent := range org.Visible(delegation.Dashboard) {
		member, err := s.readAgent(agent.ID)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			member.Problem = err.Error()
		}
		member.Agent = agent
		members = append(members, member)
	}
	return members, nil
}

// readAgent returns what an agent's own file says.
func (s *Store) readAgent(id string) (Member, error) {
	data, err := readFile(s.agentPath(id))
	if err != nil {
		return Member{DBSources: []string{}}, err
	}
	return parseAgent(s.agentPath(id), id, data)
}

// parseAgent reads redactkit's keys in an agent.toml. The host's own keys are left alone, but a
// misspelt or misplaced key of ours is a mistake. The path is for messages.
func parseAgent(path, id string, data []byte) (Member, error) {
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(path, data, &mistakes)
	m := Member{Agent: delegation.Agent{ID: id}, DBSources: []string{}}
	decodeTable(file, "agent", &mistakes, map[string]any{
		"display_name": &m.DisplayName,
		"reports_to":   &m.ReportsTo,
		"department":   &m.Department,
	})
	decodeTable(file, "capabilities", &mistakes, map[string]any{"db_sources": &m.DBSources})
	m.DisplayName = strings.TrimSpace(m.DisplayName)
	m.ReportsTo = names.ManagerID(m.ReportsTo)
	m.Department = strings.TrimSpace(m.Department)
	return m, mistakes.Err()
}

// decodeTable decodes some keys of a top-level table, each into its pointer in fields.
func decodeTable(file *tomlfile.File, name string, mistakes *tomlfile.Mistakes, fields map[string]any) {
	var table map[string]any
	for key, value := range file.Root {
		resemblesName := strings.EqualFold(strings.TrimSuffix(key, "s"), strings.TrimSuffix(name, "s"))
		switch {
		case key == name:
			file.Decode(tomlfile.Key{name}, value, &table, mistakes)
		case fields[key] != nil:
			mistakes.Add(file, tomlfile.Key{key}, "belongs under [%s]", name)
		case resemblesName && file.Root[name] == nil:
			mistakes.Add(file, tomlfile.Key{key}, "unknown table; did you mean [%s]?", name)
		}
	}
	known := slices.Sorted(maps.Keys(fields))
	for key, value := range table {
		if fields[key] != nil {
			file.Decode(tomlfile.Key{name, key}, value, fields[key], mistakes)
		} else if hint := tomlfile.Suggest(key, known); hint != "" {
			mistakes.Add(file, tomlfile.Key{name, key}, "unknown key%s", hint)
		}
	}
}

// folderIDs returns the names under agents/, usable as ids or not, in order. The caller holds s.mu.
func (s *Store) folderIDs() ([]string, error) {
	split := func(list []byte) ([]string, error) {
		return strings.FieldsFunc(string(list), func(r rune) bool { return r == '/' }), nil
	}
	ids, err := s.folders.get(s.path(AgentsDir), listFolders, split, &s.isStale)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return ids, err
}

// listFolders returns the names of the folders and links in dir, between slashes. The list is never
// empty, since it would then be refused as a file that has been emptied.
func listFolders(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	list := []byte("/")
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			list = append(list, entry.Name()+"/"...)
		}
	}
	return list, err
}

// CheckAgentFile reports what is wrong with the text of an agent.toml, or nil.
func CheckAgentFile(data []byte) error {
	_, err := parseAgent(AgentFile, "", data)
	return err
}
