// Package org keeps a team's files in the home: org.toml, each agent's
// agent.toml, identity.key, and [delegation] in the config. Whoever changes
// them, the next call sees it.
package org

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
)

// The names in the home.
const (
	ChartFile  = "org.toml"
	SeededFile = ".org-seeded"
	KeyFile    = "identity.key"
	AgentsDir  = "agents"
	AgentFile  = "agent.toml"
)

// A Store is safe for concurrent use, and beside other processes.
type Store struct {
	dir, configPath string

	mu       sync.Mutex
	config   cached[settings]
	chart    cached[[]delegation.Agent]
	key      cached[[]byte]
	folders  cached[[]string]
	unlisted map[string]*cached[Member]
	unmarked bool // org.toml was written by hand, and has no marker yet
	org      *delegation.Org
	// generation counts the times that a file was found changed, and built is
	// the count that org is for.
	generation, built int
}

// New returns the store of a home. It reads and creates nothing.
func New(dir, configPath string) *Store { return &Store{dir: dir, configPath: configPath} }

func (s *Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

func (s *Store) agentPath(id string) string { return s.path(AgentsDir, id, AgentFile) }

// Org returns the chart and the policy as they are now. The first call that
// finds agents and no org.toml seeds it from their files.
func (s *Store) Org(ctx context.Context) (*delegation.Org, error) {
	org, unseeded, err := s.load()
	if err == nil && unseeded {
		if err = s.updateChart(ctx, func(text []byte) ([]byte, error) { return text, nil }); err == nil {
			org, _, err = s.load()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.unmarked {
		_ = s.mark() // a home that is read-only works without
	}
	return org, err
}

// load writes nothing. While no file changes it costs a stat of the config, the
// chart, the agents folder and each agent.toml that the chart leaves out.
func (s *Store) load() (org *delegation.Org, unseeded bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings, err := s.settings()
	if err != nil {
		return nil, false, err
	}
	before := s.generation
	listed, err := s.listed()
	if err != nil {
		return nil, false, err
	}
	ids, err := s.folderIDs()
	if err != nil {
		return nil, false, err
	}
	if s.generation != before || s.built != s.generation {
		s.watchUnlisted(listed, ids)
	}
	var others []delegation.Agent
	for _, id := range slices.Sorted(maps.Keys(s.unlisted)) {
		member, err := s.unlisted[id].get(s.agentPath(id), &s.generation, readFile, func(data []byte) (Member, error) { return s.parseAgent(id, data) })
		if err == nil {
			others = append(others, member.Agent)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, false, err
		}
	}
	if s.org == nil || s.built != s.generation {
		if s.org, err = delegation.NewOrg(slices.Concat(listed, others), settings.Config); err != nil {
			return nil, false, err
		}
		s.built = s.generation
	}
	return s.org, s.chart.info == nil && others != nil, nil
}

func (s *Store) watchUnlisted(listed []delegation.Agent, ids []string) {
	old := s.unlisted
	s.unlisted = map[string]*cached[Member]{}
	for _, id := range ids {
		if _, ok := find(listed, id); !ok && names.IsUsableAgent(id) {
			if s.unlisted[id] = old[id]; old[id] == nil {
				s.unlisted[id] = &cached[Member]{}
			}
		}
	}
}

// find takes agents in the order of their ids.
func find(agents []delegation.Agent, id string) (delegation.Agent, bool) {
	at, ok := slices.BinarySearchFunc(agents, id, func(a delegation.Agent, id string) int { return strings.Compare(a.ID, id) })
	if !ok {
		return delegation.Agent{}, false
	}
	return agents[at], true
}

var errChartLost = errors.New("is missing, though it was seeded; put it back, or run redactkit org sync to build it from the agents' files")

// listed returns the agents of org.toml. If its loss let the agents' own files
// decide again, deleting it would be a way to a promotion.
func (s *Store) listed() ([]delegation.Agent, error) {
	path := s.path(ChartFile)
	// The marker is written after the chart, so it is looked for first.
	_, unmarked := os.Lstat(s.path(SeededFile))
	agents, err := s.chart.get(path, &s.generation, readFile, func(data []byte) ([]delegation.Agent, error) { return delegation.ParseChart(path, data) })
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		s.unmarked = unmarked != nil
		return agents, err
	case unmarked == nil:
		return nil, fmt.Errorf("%s %w", path, errChartLost)
	}
	return nil, nil
}
