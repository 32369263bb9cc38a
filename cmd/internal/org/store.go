// Package org keeps a team's files in the home: org.toml, each agent's
// agent.toml, identity.key, and [delegation] in the config. Whoever changes
// them, the next call sees it.
//
// The chart, org.toml, says who reports to whom. It is seeded once from the
// agents' own files, which an agent may be able to edit, and from then on it
// decides. An agent that the chart leaves out is unlisted, and its own file
// still gives its place.
package org

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/home"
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

// A Store reads and changes one home's team. It is safe for concurrent use, and beside other processes.
type Store struct {
	home     home.Home
	snapshot func() *home.Snapshot

	// mu guards the fields below.
	mu       sync.Mutex
	config   settingsCache
	chart    cached[[]delegation.Agent]
	key      cached[[]byte]
	folders  cached[[]string]
	unlisted map[string]*cached[Member]
	// lacksMarker is set if org.toml was written by hand, and SeededFile is not there yet.
	lacksMarker bool
	org         *delegation.Org
	// isStale is set if a file has changed since org was built.
	isStale bool
}

// New returns the store of a home. It reads and creates nothing.
func New(h home.Home) *Store { return &Store{home: h, snapshot: h.Follow()} }

// ForCalls returns a store for tool calls that have each just asked the runtime for its manager. It goes by
// the config which that found, so that a call has one config for both masking and delegation.
func ForCalls(runtime *home.Runtime) *Store {
	return &Store{home: runtime.Home(), snapshot: runtime.LastSnapshot}
}

func (s *Store) path(parts ...string) string { return s.home.Path(parts...) }

func (s *Store) agentPath(id string) string { return s.path(AgentsDir, id, AgentFile) }

// Org returns the chart and the policy as they are now. The first call that
// finds agents and no org.toml seeds it from their files.
func (s *Store) Org(ctx context.Context) (*delegation.Org, error) {
	org, needsSeeding, err := s.load()
	if err != nil {
		return nil, err
	}
	if needsSeeding {
		if err := s.updateChart(ctx, func(text []byte) ([]byte, error) { return text, nil }); err != nil {
			return nil, err
		}
		org, _, err = s.load()
		if err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lacksMarker {
		_ = s.markSeeded() // a home that is read-only works without
	}
	return org, nil
}

// load builds the org from the files, and writes nothing. While no file changes it costs a stat
// of the config, the chart, the agents folder and each unlisted agent's file.
func (s *Store) load() (org *delegation.Org, needsSeeding bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings, err := s.settingsLocked()
	if err != nil {
		return nil, false, err
	}
	listed, err := s.listedAgents()
	if err != nil {
		return nil, false, err
	}
	unlisted, err := s.unlistedAgents(listed)
	if err != nil {
		return nil, false, err
	}
	if s.isStale {
		s.org, err = delegation.NewOrg(slices.Concat(listed, unlisted), settings.Config)
		if err != nil {
			return nil, false, err
		}
		s.isStale = false
	}
	hasNoChart := errors.Is(s.chart.err, fs.ErrNotExist)
	return s.org, hasNoChart && unlisted != nil, nil
}

var errChartLost = errors.New(
	"is missing, though it was seeded; put it back, or run redactkit org sync to build it from the agents' files")

// listedAgents returns the agents of org.toml. A chart that was seeded and is gone is an error: if the agents' own
// files decided again, deleting it would be a way to a promotion. The caller holds s.mu.
func (s *Store) listedAgents() ([]delegation.Agent, error) {
	path := s.path(ChartFile)
	// The marker is written after the chart, so it is looked for first.
	_, markerErr := os.Lstat(s.path(SeededFile))
	wasSeeded := markerErr == nil
	parse := func(data []byte) ([]delegation.Agent, error) { return delegation.ParseChart(path, data) }
	agents, err := s.chart.get(path, readFile, parse, &s.isStale)
	if !errors.Is(err, fs.ErrNotExist) {
		s.lacksMarker = !wasSeeded
		return agents, err
	}
	if wasSeeded {
		return nil, fmt.Errorf("%s %w", path, errChartLost)
	}
	return nil, nil
}

// unlistedAgents returns the agents that have a file and are not among the listed. The caller holds s.mu.
func (s *Store) unlistedAgents(listed []delegation.Agent) ([]delegation.Agent, error) {
	ids, err := s.folderIDs()
	if err != nil {
		return nil, err
	}
	if s.isStale {
		s.watchUnlisted(listed, ids)
	}
	var agents []delegation.Agent
	for _, id := range slices.Sorted(maps.Keys(s.unlisted)) {
		path := s.agentPath(id)
		parse := func(data []byte) (Member, error) { return parseAgent(path, id, data) }
		member, err := s.unlisted[id].get(path, readFile, parse, &s.isStale)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		agents = append(agents, member.Agent)
	}
	return agents, nil
}

// watchUnlisted keeps a cache for each folder whose agent is not listed, and drops the others.
func (s *Store) watchUnlisted(listed []delegation.Agent, ids []string) {
	watched := map[string]*cached[Member]{}
	for _, id := range ids {
		if has(listed, id) || !names.IsUsableAgent(id) {
			continue
		}
		watched[id] = s.unlisted[id]
		if watched[id] == nil {
			watched[id] = &cached[Member]{}
		}
	}
	s.unlisted = watched
}

// find returns the agent with an id, from agents that are in the order of their ids.
func find(agents []delegation.Agent, id string) (delegation.Agent, bool) {
	at, ok := slices.BinarySearchFunc(agents, id, func(a delegation.Agent, id string) int {
		return strings.Compare(a.ID, id)
	})
	if !ok {
		return delegation.Agent{}, false
	}
	return agents[at], true
}

func has(agents []delegation.Agent, id string) bool {
	_, ok := find(agents, id)
	return ok
}
