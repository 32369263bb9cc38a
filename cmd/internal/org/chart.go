package org

import (
	"context"
	"os"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

const chartHeader = "# Who reports to whom. This file decides, whatever agents/<id>/agent.toml says.\nschema = 1\n"

// updateChart holds the lock that every change to the team takes. A chart that
// was never seeded is seeded before change sees it.
func (s *Store) updateChart(ctx context.Context, change func(text []byte) ([]byte, error)) error {
	return s.rewriteChart(ctx, func(text []byte) ([]byte, error) {
		if text == nil {
			org, _, err := s.load()
			if err == nil {
				text, err = s.withEntries([]byte(chartHeader), org.Visible(delegation.Dashboard))
			}
			if err != nil {
				return nil, err
			}
		}
		return change(text)
	})
}

func (s *Store) rewriteChart(ctx context.Context, change func(text []byte) ([]byte, error)) error {
	if err := tomledit.Update(ctx, s.path(ChartFile), change); err != nil {
		return err
	}
	return s.mark()
}

func (s *Store) mark() error { return os.WriteFile(s.path(SeededFile), []byte("1\n"), 0o600) }

// withEntries returns the chart's text with the agents in it. Keys that do not
// change keep their text.
func (s *Store) withEntries(text []byte, agents []delegation.Agent) ([]byte, error) {
	listed, err := delegation.ParseChart(s.path(ChartFile), text)
	if err != nil || len(agents) == 0 {
		return text, err
	}
	entries, _ := tomlfile.Parse(ChartFile, text, new(tomlfile.Mistakes)).Root["agents"].(map[string]any)
	if entries == nil {
		entries = map[string]any{}
	}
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

// differences counts an empty manager and department too for a new entry, which spells them out.
func differences(old, next delegation.Agent, isNew bool) []Field {
	all := []Field{{"display_name", old.DisplayName, next.DisplayName}, {"reports_to", old.ReportsTo, next.ReportsTo}, {"department", old.Department, next.Department}}
	return slices.DeleteFunc(all, func(f Field) bool { return f.From == f.To && (!isNew || f.Key == "display_name") })
}
