package redact

import (
	"maps"
	"slices"
	"sync"

	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/profiles"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/registry"
)

// An engine is a compiled config with the Finder that applies it.
type engine struct {
	rules        *rules.Set
	finder       *find.Finder
	checkedParts *checkedParts
	// withDefaults returns the engine for [CallOptions.Defaults], compiling it on first use.
	withDefaults func() (*engine, error)

	// dataSources are the config's, which an owner's rules may name.
	dataSources map[string]registry.Source
	// byOwner has an *ownerEngine for each owner whose own rules have been added to these.
	byOwner sync.Map
	// variant tells such an engine from the others, with which it shares its caches.
	variant string
}

func newEngine(cfg Config, opts *Options) (*engine, error) {
	set, err := compile(cfg, opts)
	if err != nil {
		return nil, err
	}
	e := &engine{rules: set, finder: find.New(set, adaptDetector(opts.Detector))}
	e.dataSources = maps.Clone(cfg.DataSources)
	e.checkedParts = &checkedParts{}
	e.withDefaults = sync.OnceValues(func() (*engine, error) {
		if full, changed := cfg.withDefaults(); changed {
			return newEngine(full, opts)
		}
		return e, nil
	})
	return e, nil
}

// withDefaults returns the config with the default profiles in force, and whether that changes it.
func (c Config) withDefaults() (Config, bool) {
	changed := !orDefault(c.Enabled, true)
	c.Enabled = nil
	if orDefault(c.NameConfidence, defaultNameConfidence) > defaultNameConfidence {
		c.NameConfidence = nil
		changed = true
	}
	if c.Profiles != nil {
		missing := slices.DeleteFunc(profiles.Default(), func(name string) bool { return slices.Contains(c.Profiles, name) })
		c.Profiles = slices.Concat(missing, c.Profiles)
		changed = changed || len(missing) > 0
	}
	// A rule that would replace a built-in one stands beside it instead.
	c.Rules = maps.Clone(c.Rules)
	for _, name := range profiles.Default() {
		builtIn, _ := profiles.Load(name)
		for id := range builtIn {
			if rule, replaces := c.Rules[id]; replaces && !rule.onlyAdjusts() {
				delete(c.Rules, id)
				c.Rules["config."+id] = rule
				changed = true
			}
		}
	}
	return c, changed
}
