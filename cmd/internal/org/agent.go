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
	return s.parseAgent(id, data)
}

// parseAgent leaves the host's own keys alone, but not a slip for one of ours.
func (s *Store) parseAgent(id string, data []byte) (Member, error) {
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(s.agentPath(id), data, &mistakes)
	m := Member{Agent: delegation.Agent{ID: id}, DBSources: []string{}}
	for name, fields := range map[string]map[string]any{
		"agent":        {"display_name": &m.DisplayName, "reports_to": &m.ReportsTo, "department": &m.Department},
		"capabilities": {"db_sources": &m.DBSources},
	} {
		var table map[string]any
		for other, value := range file.Root {
			switch {
			case other == name:
				file.Decode(tomlfile.Key{name}, value, &table, &mistakes)
			case fields[other] != nil:
				mistakes.Add(file, tomlfile.Key{other}, "belongs under [%s]", name)
			case file.Root[name] == nil && strings.EqualFold(strings.TrimSuffix(other, "s"), strings.TrimSuffix(name, "s")):
				mistakes.Add(file, tomlfile.Key{other}, "unknown table; did you mean [%s]?", name)
			}
		}
		known := slices.Sorted(maps.Keys(fields))
		for key, value := range table {
			if fields[key] != nil {
				file.Decode(tomlfile.Key{name, key}, value, fields[key], &mistakes)
			} else if hint := tomlfile.Suggest(key, known); hint != "" {
				mistakes.Add(file, tomlfile.Key{name, key}, "unknown key%s", hint)
			}
		}
	}
	m.DisplayName, m.ReportsTo, m.Department = strings.TrimSpace(m.DisplayName), names.ManagerID(m.ReportsTo), strings.TrimSpace(m.Department)
	return m, mistakes.Err()
}

// folderIDs returns the names under agents/, usable as ids or not, in order.
func (s *Store) folderIDs() ([]string, error) {
	list := func(dir string) (names []byte, _ error) {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
				names = append(append(names, entry.Name()...), '/')
			}
		}
		return names, err
	}
	ids, err := s.folders.get(s.path(AgentsDir), &s.generation, list, func(names []byte) ([]string, error) {
		return strings.FieldsFunc(string(names), func(r rune) bool { return r == '/' }), nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return ids, err
}

// CheckAgentFile reports what is wrong with the text of an agent.toml, or nil.
func CheckAgentFile(data []byte) error {
	_, err := new(Store).parseAgent("", data)
	return err
}
