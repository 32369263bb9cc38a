package org

import (
	"context"
	"os"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

const chartHeader = "# Who reports to whom. This file decides, whatever agents/<id>/agent.toml says.\nschema = 1\n"

// updateChart changes org.toml under the lock that every change to the team takes. A chart that
// was never seeded is seeded before change sees it.
func (s *Store) updateChart(ctx context.Context, change func(text []byte) ([]byte, error)) error {
	return s.rewriteChart(ctx, func(text []byte) ([]byte, error) {
		if text != nil {
			return change(text)
		}
		org, _, err := s.load()
		if err != nil {
			return nil, err
		}
		seeded, err := s.withEntries([]byte(chartHeader), org.Visible(delegation.Dashboard))
		if err != nil {
			return nil, err
		}
		return change(seeded)
	})
}

// rewriteChart is updateChart without the seeding: change gets nil if there is no chart.
func (s *Store) rewriteChart(ctx context.Context, change func(text []byte) ([]byte, error)) error {
	if err := tomledit.Update(ctx, s.path(ChartFile), change); err != nil {
		return err
	}
	return s.markSeeded()
}

func (s *Store) markSeeded() error { return os.WriteFile(s.path(SeededFile), []byte("1\n"), 0o600) }

// withEntries returns the chart's text with the agents in it. Keys that do not
// change keep their text.
func (s *Store) withEntries(text []byte, agents []delegation.Agent) ([]byte, error) {
	listed, err := delegation.ParseChart(s.path(ChartFile), text)
	if err != nil || len(agents) == 0 {
		return text, err
	}
	entries := tomlfile.Table(text, "agents")
	for _, agent := range agents {
		old, isListed := find(listed, agent.ID)
		if !isListed {
			entries[agent.ID] = map[string]any{}
		}
		for _, field := range differences(old, agent, !isListed) {
			entries[agent.ID].(map[string]any)[field.Key] = field.To
		}
	}
	return tomledit.Set(text, tomlfile.Key{"agents"}, entries)
}

// A Field is one key of an agent's entry, with two values for it.
type Field struct{ Key, From, To string }

// differences returns the keys to write so that an entry says next. A new entry spells out
// its manager and department even if they are empty.
func differences(old, next delegation.Agent, isNew bool) []Field {
	var fields []Field
	if old.DisplayName != next.DisplayName {
		fields = append(fields, Field{"display_name", old.DisplayName, next.DisplayName})
	}
	if isNew || old.ReportsTo != next.ReportsTo {
		fields = append(fields, Field{"reports_to", old.ReportsTo, next.ReportsTo})
	}
	if isNew || old.Department != next.Department {
		fields = append(fields, Field{"department", old.Department, next.Department})
	}
	return fields
}
