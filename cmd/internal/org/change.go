package org

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/delegation"
)

const maxChanges = 1000

// A Change is what to set for one agent. A nil field stays as it is.
type Change struct {
	ID string
	// Create says that the agent is new. Otherwise it must exist.
	Create                             bool
	DisplayName, ReportsTo, Department *string
	// DBSources replaces the agent's databases. Those to add and to remove come
	// after it, and only one that is being removed may be missing from the config.
	DBSources                     *[]string
	AddDBSources, RemoveDBSources []string
}

// setsPlace reports whether the change touches the agent's entry in the chart.
func (c Change) setsPlace() bool {
	return c.Create || c.DisplayName != nil || c.ReportsTo != nil || c.Department != nil
}

// setsSources reports whether the change touches the databases that the agent may read.
func (c Change) setsSources() bool {
	return c.DBSources != nil || c.AddDBSources != nil || c.RemoveDBSources != nil
}

// Apply makes the operator's changes, each on top of the last, in org.toml and
// in the agents' files. If one is refused, none is made.
func (s *Store) Apply(ctx context.Context, changes ...Change) error {
	return s.apply(ctx, actor{Sender: delegation.Dashboard, isAdmin: true}, changes)
}

// An actor is who asks for a change.
type actor struct {
	delegation.Sender
	isAdmin bool
	// tool is the one that an agent called, or "" for the operator.
	tool string
}

func (a actor) isOperator() bool { return a.tool == "" }

func (s *Store) apply(ctx context.Context, by actor, changes []Change) error {
	if len(changes) > maxChanges {
		return fmt.Errorf("at most %d agents can be changed at once", maxChanges)
	}
	return s.updateChart(ctx, func(chart []byte) ([]byte, error) {
		d, err := s.newDraft(by)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			c.ID = strings.TrimSpace(c.ID)
			err := d.add(c)
			if err != nil && by.isOperator() { // the id that a tool was given may be a restored value
				err = fmt.Errorf("%q: %w", c.ID, err)
			}
			if err != nil {
				return nil, err
			}
		}
		changed := slices.DeleteFunc(d.agents, func(a delegation.Agent) bool { return d.files[a.ID] == nil })
		chart, err = s.withEntries(chart, changed)
		if err != nil {
			return nil, err
		}
		// The chart is written last, so a crash in between leaves only drift.
		return chart, d.writeAgentFiles(ctx)
	})
}
