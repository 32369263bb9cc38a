package org

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
)

// A Drift is an agent whose own file says something that org.toml does not.
type Drift struct {
	// Own is what its file says.
	Own delegation.Agent
	// Unlisted is set if org.toml leaves it out.
	Unlisted bool
	Fields   []Field
}

// Drifts compares org.toml with each agent's file, or with one agent's if only
// is set. Beside the error for files that cannot be read it returns the others' drifts.
func (s *Store) Drifts(only string) (drifts []Drift, err error) {
	s.mu.Lock()
	listed, chartErr := s.listedAgents()
	ids, err := s.folderIDs()
	s.mu.Unlock()
	if !errors.Is(chartErr, errChartLost) {
		err = errors.Join(chartErr, err)
	}
	if err != nil {
		return nil, err
	}
	if only != "" {
		if !slices.Contains(ids, only) {
			return nil, fmt.Errorf("%s has no folder %q", s.path(AgentsDir), only)
		}
		ids = []string{only}
	}
	for _, id := range ids {
		own, readErr := s.readAgent(id)
		if !names.IsUsableAgent(id) || errors.Is(readErr, fs.ErrNotExist) {
			continue
		}
		if readErr != nil {
			err = errors.Join(err, readErr)
			continue
		}
		entry, isListed := find(listed, id)
		if fields := differences(entry, own.Agent, !isListed); len(fields) > 0 {
			drifts = append(drifts, Drift{Own: own.Agent, Unlisted: !isListed, Fields: fields})
		}
	}
	return drifts, err
}

// Sync writes drifts into org.toml as they were shown, whatever the agents'
// files have come to say since. It makes a lost org.toml again.
func (s *Store) Sync(ctx context.Context, drifts []Drift) error {
	return s.rewriteChart(ctx, func(text []byte) ([]byte, error) {
		if text == nil {
			text = []byte(chartHeader)
		}
		var agents []delegation.Agent
		for _, drift := range drifts {
			agents = append(agents, drift.Own)
		}
		return s.withEntries(text, agents)
	})
}
