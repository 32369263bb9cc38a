package org

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/tomlfile"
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

// settings needs the lock.
func (s *Store) settings() (settings, error) {
	current, err := s.config.get(s.configPath, &s.generation, readFile, s.parseSettings)
	if errors.Is(err, fs.ErrNotExist) && s.configPath == s.path("config.toml") {
		return settings{Config: delegation.Config{Policy: delegation.Department}}, nil
	}
	return current, err
}

func (s *Store) lockedSettings() (settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings()
}

func (s *Store) parseSettings(data []byte) (out settings, err error) {
	if out.Config, out.warnings, err = delegation.ParseConfig(s.configPath, data); err != nil {
		return settings{}, err
	}
	root := tomlfile.Parse(s.configPath, data, new(tomlfile.Mistakes)).Root
	sources, _ := root["db_sources"].(map[string]any)
	out.sources = slices.Sorted(maps.Keys(sources))
	if root["delegation"] != nil {
		out.rules, err = delegation.NewOrg(nil, out.Config)
	}
	return out, err
}

// Settings returns [delegation] and [acp], with what was ignored in them.
func (s *Store) Settings() (cfg delegation.Config, warnings []string, err error) {
	current, err := s.lockedSettings()
	current.Allow, current.Tools = slices.Clone(current.Allow), maps.Clone(current.Tools)
	return current.Config, slices.Clone(current.warnings), err
}

// Enforced reports whether proxies check who gives work to whom, which they do if the config has [delegation].
func (s *Store) Enforced() bool {
	current, err := s.lockedSettings()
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
	saved, err := s.lockedSettings()
	if err != nil {
		return err
	}
	agents := org.Visible(delegation.Dashboard)
	pairs := [][2]string{}
	for i, pair := range cfg.Allow {
		for side, name := range pair {
			if slices.Contains(saved.Allow, cfg.Allow[i]) {
				break
			}
			if pair[side], err = idOf(agents, strings.TrimSpace(name)); err != nil {
				return fmt.Errorf("pair %d: %w", i+1, err)
			}
		}
		if pair[0] != pair[1] && !slices.Contains(pairs, pair) && !slices.Contains(pairs, [2]string{pair[1], pair[0]}) {
			pairs = append(pairs, pair)
		}
	}
	return tomledit.Update(ctx, s.configPath, func(text []byte) ([]byte, error) {
		old, _, err := delegation.ParseConfig(s.configPath, text)
		set := func(wanted bool, value any, key ...string) {
			if wanted && err == nil {
				text, err = tomledit.Set(text, key, value)
			}
		}
		set(true, cmp.Or(cfg.Policy, delegation.Department), "delegation", "policy")
		set(true, pairs, "delegation", "allow")
		set(cfg.RequireIdentityToken != old.RequireIdentityToken, cfg.RequireIdentityToken, "delegation", "require_identity_token")
		set(cfg.TrustA2A != old.TrustA2A, cfg.TrustA2A, "acp", "trusted")
		return text, err
	})
}

func idOf(agents []delegation.Agent, name string) (string, error) {
	if _, ok := find(agents, name); ok {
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
