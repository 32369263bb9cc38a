package org

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/home"
)

// MaxPairs is the most that [Store.SaveSettings] takes.
const MaxPairs = 200

// settings is what the config says about the team.
type settings struct {
	delegation.Config
	warnings []string
	sources  []string // the keys of [db_sources]
	// rules is an Org without agents, which knows the tools that are checked. It
	// is nil if the config has no [delegation].
	rules *delegation.Org
}

// A settingsCache holds the settings of the last snapshot that was seen.
type settingsCache struct {
	snapshot *home.Snapshot
	settings settings
	err      error
}

// settings returns what the config says now.
func (s *Store) settings() (settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settingsLocked()
}

func (s *Store) settingsLocked() (settings, error) {
	if snapshot := s.snapshot(); snapshot != s.config.snapshot {
		s.config.snapshot = snapshot
		s.config.settings, s.config.err = readSettings(snapshot)
		s.isStale = true
	}
	return s.config.settings, s.config.err
}

func readSettings(snapshot *home.Snapshot) (settings, error) {
	text, err := snapshot.Text()
	if err != nil {
		return settings{}, err
	}
	cfg, warnings, err := delegation.ParseConfig(snapshot.Home().ConfigPath(), text)
	if err != nil {
		return settings{}, err
	}
	root := snapshot.File().Root
	sources, _ := root["db_sources"].(map[string]any)
	read := settings{Config: cfg, warnings: warnings, sources: slices.Sorted(maps.Keys(sources))}
	if root["delegation"] != nil {
		read.rules, err = delegation.NewOrg(nil, cfg)
	}
	return read, err
}

// Settings returns [delegation] and [acp], with what was ignored in them.
func (s *Store) Settings() (cfg delegation.Config, warnings []string, err error) {
	current, err := s.settings()
	current.Allow = slices.Clone(current.Allow)
	current.Tools = maps.Clone(current.Tools)
	return current.Config, slices.Clone(current.warnings), err
}

// Enforced reports whether proxies check who gives work to whom, which they do if the config has [delegation].
func (s *Store) Enforced() bool {
	current, err := s.settings()
	return err == nil && current.rules != nil
}

// SaveSettings writes the policy, the pairs, require_identity_token and [acp]
// trusted, and leaves [delegation.tools] as it is. A pair may give display
// names, which are saved as ids. A name that is not one agent's refuses it all,
// except in a pair that is already saved.
func (s *Store) SaveSettings(ctx context.Context, cfg delegation.Config) error {
	if _, err := delegation.NewOrg(nil, delegation.Config{Policy: cfg.Policy}); err != nil {
		return err
	}
	if len(cfg.Allow) > MaxPairs {
		return fmt.Errorf("there are %d pairs, and at most %d can be saved", len(cfg.Allow), MaxPairs)
	}
	org, err := s.Org(ctx)
	if err != nil {
		return err
	}
	saved, err := s.settings()
	if err != nil {
		return err
	}
	cfg.Allow, err = resolvePairs(org.Visible(delegation.Dashboard), cfg.Allow, saved.Allow)
	if err != nil {
		return err
	}
	path := s.home.ConfigPath()
	return tomledit.Update(ctx, path, func(text []byte) ([]byte, error) { return withSettings(path, text, cfg) })
}

// resolvePairs returns pairs of ids, without repeats or an agent paired with itself. Saved pairs stay as they are.
func resolvePairs(agents []delegation.Agent, given, saved [][2]string) ([][2]string, error) {
	pairs := [][2]string{}
	for i, pair := range given {
		if !slices.Contains(saved, pair) {
			for side, name := range pair {
				id, err := idOf(agents, strings.TrimSpace(name))
				if err != nil {
					return nil, fmt.Errorf("pair %d: %w", i+1, err)
				}
				pair[side] = id
			}
		}
		isRepeat := slices.Contains(pairs, pair) || slices.Contains(pairs, [2]string{pair[1], pair[0]})
		if pair[0] != pair[1] && !isRepeat {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// withSettings returns a config's text with the settings in it. A switch is written only if it changes.
func withSettings(path string, text []byte, cfg delegation.Config) ([]byte, error) {
	old, _, err := delegation.ParseConfig(path, text)
	if err != nil {
		return nil, err
	}
	type setting struct {
		table, key string
		value      any
	}
	changes := []setting{
		{"delegation", "policy", cmp.Or(cfg.Policy, delegation.Department)},
		{"delegation", "allow", cfg.Allow},
	}
	if cfg.RequireIdentityToken != old.RequireIdentityToken {
		changes = append(changes, setting{"delegation", "require_identity_token", cfg.RequireIdentityToken})
	}
	if cfg.TrustA2A != old.TrustA2A {
		changes = append(changes, setting{"acp", "trusted", cfg.TrustA2A})
	}
	for _, change := range changes {
		text, err = tomledit.Set(text, []string{change.table, change.key}, change.value)
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

// idOf returns the id of the one agent that has a name as its id or its display name.
func idOf(agents []delegation.Agent, name string) (string, error) {
	if has(agents, name) {
		return name, nil
	}
	var ids []string
	for _, agent := range agents {
		if name != "" && agent.DisplayName == name {
			ids = append(ids, agent.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no agent has the id or display name %q", name)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%q is the display name of %s; give an id", name, strings.Join(ids, " and "))
}
