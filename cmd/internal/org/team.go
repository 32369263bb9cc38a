package org

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// Deploy creates the agents of a team.toml, with its industry as their
// department, and returns their ids. An agent that exists with the same entry is left
// alone, and one that exists with another refuses the whole team. The name is for messages.
func (s *Store) Deploy(ctx context.Context, name string, data []byte) (created []string, err error) {
	team, err := parseTeam(name, data)
	if err != nil {
		return nil, err
	}
	org, err := s.Org(ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, agent := range team {
		if old, _ := org.Find(delegation.Dashboard, agent.ID); old != agent {
			changes = append(changes, Change{
				ID:          agent.ID,
				Create:      true,
				DisplayName: &agent.DisplayName,
				ReportsTo:   &agent.ReportsTo,
				Department:  &agent.Department,
			})
			created = append(created, agent.ID)
		}
	}
	if err := s.Apply(ctx, changes...); err != nil {
		return nil, err
	}
	return created, nil
}

// parseTeam returns the agents of a team.toml, managers before those who report to them.
func parseTeam(name string, data []byte) (agents []delegation.Agent, _ error) {
	var mistakes tomlfile.Mistakes
	var team struct {
		Schema *int `toml:"schema"`
		Team   struct {
			Industry string `toml:"industry"`
		} `toml:"team"`
		Agents map[string]struct {
			DisplayName string `toml:"display_name"`
			ReportsTo   string `toml:"reports_to"`
		} `toml:"agents"`
	}
	file := tomlfile.Parse(name, data, &mistakes)
	file.Decode(nil, file.Root, &team, &mistakes)
	industry := strings.TrimSpace(team.Team.Industry)
	switch {
	case mistakes != nil:
		return nil, mistakes.Err()
	case team.Schema != nil && *team.Schema != 1:
		mistakes.Add(file, tomlfile.Key{"schema"}, "this release reads schema 1")
	case industry == "":
		mistakes.Add(file, tomlfile.Key{"team", "industry"}, "is needed: it becomes each agent's department")
	case len(team.Agents) == 0 || len(team.Agents) > maxChanges:
		mistakes.Add(file, tomlfile.Key{"agents"}, "a team has 1 to %d tables [agents.<id>]", maxChanges)
	}
	if mistakes != nil {
		return nil, mistakes.Err()
	}
	// waiting has each agent that was visited, and is true while its managers are being added.
	waiting := map[string]bool{}
	var add func(id string)
	add = func(id string) {
		member, inTeam := team.Agents[id]
		if waiting[id] {
			mistakes.Add(file, tomlfile.Key{"agents", id, "reports_to"}, "leads back to this agent")
		}
		if _, seen := waiting[id]; seen || !inTeam {
			return
		}
		waiting[id] = true
		manager := names.ManagerID(member.ReportsTo)
		add(manager)
		waiting[id] = false
		agents = append(agents, delegation.Agent{
			ID:          id,
			DisplayName: strings.TrimSpace(member.DisplayName),
			ReportsTo:   manager,
			Department:  industry,
		})
	}
	for _, id := range slices.Sorted(maps.Keys(team.Agents)) {
		add(id)
	}
	return agents, mistakes.Err()
}
