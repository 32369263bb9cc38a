package org

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/delegation"
)

// Tree draws agents, given in the order of their ids, under their managers. An
// agent whose manager is missing, and the first of a cycle, stand at the left with a note.
func Tree(agents []delegation.Agent) string {
	reports := map[string][]delegation.Agent{}
	for _, agent := range agents {
		reports[agent.ReportsTo] = append(reports[agent.ReportsTo], agent)
	}
	var out strings.Builder
	drawn := map[string]bool{}
	var draw func(agent delegation.Agent, first, rest, note string)
	draw = func(agent delegation.Agent, first, rest, note string) {
		drawn[agent.ID] = true
		out.WriteString(first + agent.ID)
		if agent.DisplayName != "" {
			fmt.Fprintf(&out, " (%s)", printable(agent.DisplayName))
		}
		if agent.Department != "" {
			fmt.Fprintf(&out, " [%s]", printable(agent.Department))
		}
		out.WriteString(note + "\n")
		var below []delegation.Agent
		for _, report := range reports[agent.ID] {
			if !drawn[report.ID] {
				below = append(below, report)
			}
		}
		for i, report := range below {
			if i < len(below)-1 {
				draw(report, rest+"├── ", rest+"│   ", "")
			} else {
				draw(report, rest+"└── ", rest+"    ", "")
			}
		}
	}
	for _, agent := range agents {
		if _, ok := find(agents, agent.ReportsTo); agent.ReportsTo == "" {
			draw(agent, "", "", "")
		} else if !ok {
			draw(agent, "", "", fmt.Sprintf("  ! reports to %q, who is not in the chart", agent.ReportsTo))
		}
	}
	for _, agent := range agents {
		// What is left is in a cycle or below one, and climbing ends in it.
		for seen := map[string]bool{}; !drawn[agent.ID]; agent, _ = find(agents, agent.ReportsTo) {
			if seen[agent.ID] {
				draw(agent, "", "", "  ! reports to "+agent.ReportsTo+", in a cycle")
			}
			seen[agent.ID] = true
		}
	}
	return out.String()
}

const emojiJoiner = '\u200d'

// printable quotes text that a terminal would act on.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && r != emojiJoiner }) {
		return strconv.Quote(text)
	}
	return text
}
