package org

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// removedDir is the folder in agents/ that keeps the files of removed agents. No agent can read it.
const removedDir = ".removed"

// Remove takes an agent out of the team. Those who reported to it then report to its manager, its pairs
// are dropped, and its folder, with its grants, moves to agents/.removed. If Remove fails partway, calling
// it again finishes the work.
func (s *Store) Remove(ctx context.Context, id string) error {
	org, err := s.Org(ctx)
	if err != nil {
		return err
	}
	agents := org.Visible(delegation.Dashboard)
	removed, ok := find(agents, id)
	if !ok {
		return errors.New("no agent has that id")
	}
	var changes []Change
	for _, agent := range agents {
		if agent.ReportsTo != id || agent.ID == id {
			continue
		}
		manager := removed.ReportsTo
		if !has(agents, manager) || manager == agent.ID {
			manager = ""
		}
		changes = append(changes, Change{ID: agent.ID, ReportsTo: &manager})
	}
	if err := s.Apply(ctx, changes...); err != nil {
		return err
	}
	if err := s.dropPairs(ctx, id); err != nil {
		return err
	}
	return s.updateChart(ctx, func(chart []byte) ([]byte, error) {
		chart, err := tomledit.Delete(chart, tomlfile.Key{"agents", id})
		if err != nil {
			return nil, err
		}
		return chart, s.setAside(id)
	})
}

// dropPairs removes from [delegation] allow the pairs that name an agent.
func (s *Store) dropPairs(ctx context.Context, id string) error {
	cfg, _, err := s.Settings()
	namesIt := func(pair [2]string) bool { return pair[0] == id || pair[1] == id }
	if err != nil || !slices.ContainsFunc(cfg.Allow, namesIt) {
		return err
	}
	cfg.Allow = slices.DeleteFunc(cfg.Allow, namesIt)
	return s.SaveSettings(ctx, cfg)
}

// setAside moves an agent's folder into removedDir.
func (s *Store) setAside(id string) error {
	if err := os.MkdirAll(s.path(AgentsDir, removedDir), 0o700); err != nil {
		return err
	}
	name := id + "-" + time.Now().UTC().Format("20060102T150405.000")
	err := os.Rename(s.path(AgentsDir, id), s.path(AgentsDir, removedDir, name))
	if errors.Is(err, fs.ErrNotExist) { // it was only in the chart
		return nil
	}
	return err
}
