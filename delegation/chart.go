package delegation

import (
	"maps"
	"slices"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// ParseChart reads the text of an org.toml, and returns its agents in the order
// of their ids. The name is for messages.
//
//	schema = 1
//
//	[agents.mei]
//	display_name = "Mei"
//	reports_to = "sales-lead"
//	department = "sales"
func ParseChart(name string, data []byte) ([]Agent, error) {
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(name, data, &mistakes)
	var chart struct {
		Schema *int             `toml:"schema"`
		Agents map[string]Agent `toml:"agents"`
	}
	file.Decode(nil, file.Root, &chart, &mistakes)
	if chart.Schema != nil && *chart.Schema != 1 {
		mistakes.Add(file, tomlfile.Key{"schema"}, "this release reads schema 1")
	} else if len(file.Root) == 0 && mistakes == nil {
		mistakes.Add(file, nil, "is empty; a chart without agents still has the line schema = 1")
	}
	var agents []Agent
	for _, id := range slices.Sorted(maps.Keys(chart.Agents)) {
		agent := chart.Agents[id]
		agent.ID = id
		if !names.IsUsableAgent(id) {
			mistakes.Add(file, tomlfile.Key{"agents", id}, names.UsableAgentRule)
		}
		agents = append(agents, agent.trimmed())
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return agents, nil
}
