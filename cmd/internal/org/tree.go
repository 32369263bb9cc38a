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
	t := tree{reports: map[string][]delegation.Agent{}, isDrawn: map[string]bool{}}
	for _, agent := range agents {
		t.reports[agent.ReportsTo] = append(t.reports[agent.ReportsTo], agent)
	}
	for _, agent := range agents {
		switch {
		case agent.ReportsTo == "":
			t.draw(agent, "", "", "")
		case !has(agents, agent.ReportsTo):
			t.draw(agent, "", "", fmt.Sprintf("  ! reports to %q, who is not in the chart", agent.ReportsTo))
		}
	}
	for _, agent := range agents {
		if t.isDrawn[agent.ID] {
			continue
		}
		// An agent that is left is in a cycle or below one.
		first, _ := find(agents, cycleAbove(agents, agent, map[string]bool{})[0])
		t.draw(first, "", "", "  ! reports to "+first.ReportsTo+", in a cycle")
	}
	return t.out.String()
}

type tree struct {
	out     strings.Builder
	reports map[string][]delegation.Agent // by their manager's id
	isDrawn map[string]bool
}

// draw writes an agent's line after the prefix, and the lines of those below it after the indent.
func (t *tree) draw(agent delegation.Agent, prefix, indent, note string) {
	t.isDrawn[agent.ID] = true
	t.out.WriteString(prefix + agent.ID)
	if agent.DisplayName != "" {
		fmt.Fprintf(&t.out, " (%s)", printable(agent.DisplayName))
	}
	if agent.Department != "" {
		fmt.Fprintf(&t.out, " [%s]", printable(agent.Department))
	}
	t.out.WriteString(note + "\n")

	var below []delegation.Agent
	for _, report := range t.reports[agent.ID] {
		if !t.isDrawn[report.ID] {
			below = append(below, report)
		}
	}
	for i, report := range below {
		if i < len(below)-1 {
			t.draw(report, indent+"├── ", indent+"│   ", "")
		} else {
			t.draw(report, indent+"└── ", indent+"    ", "")
		}
	}
}

const emojiJoiner = '\u200d'

// printable quotes text that a terminal would act on.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && r != emojiJoiner }) {
		return strconv.Quote(text)
	}
	return text
}
