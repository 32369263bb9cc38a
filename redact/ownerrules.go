package redact

import (
	"crypto/rand"
	"maps"
	"slices"
)

// SetOwnerRules gives one owner, such as a tenant, rules of their own, in the
// place of any that they had. They add to the config's rules, and cannot replace
// or switch off any. They last through [Manager.Reload] but are not stored, so
// each process must set them. If they are refused, the owner's calls fail until
// a later SetOwnerRules succeeds. With no rules, the owner has the config's alone.
//
// The rules must not be changed afterwards.
func (m *Manager) SetOwnerRules(owner string, byID map[string]Rule) error {
	if len(byID) == 0 {
		m.ownerRules.Delete(owner)
	} else {
		m.ownerRules.Store(owner, &ownerRules{byID: maps.Clone(byID)})
	}
	e, err := m.engine()
	if err != nil {
		return err
	}
	e.byOwner.Delete(owner)
	_, err = m.forOwner(e, owner)
	return err
}

// ownerRules are the rules of one call of SetOwnerRules.
type ownerRules struct{ byID map[string]Rule }

// An ownerEngine is an engine with one owner's rules added, or why there is none.
type ownerEngine struct {
	from *ownerRules
	loadResult
}

// forOwner returns an engine with an owner's rules, which it compiles on first use.
func (m *Manager) forOwner(e *engine, owner string) (*engine, error) {
	stored, ok := m.ownerRules.Load(owner)
	if !ok {
		return e, nil
	}
	own, _ := stored.(*ownerRules)
	cached, _ := e.byOwner.Load(owner)
	extended, _ := cached.(*ownerEngine)
	if extended == nil || extended.from != own {
		extended = &ownerEngine{from: own}
		extended.engine, extended.err = e.extend(own.byID, &m.options)
		e.byOwner.Store(owner, extended)
	}
	return extended.engine, extended.err
}

// extend returns an engine that has more rules, and shares all that e has compiled.
func (e *engine) extend(byID map[string]Rule, opts *Options) (*engine, error) {
	c := &compiler{config: Config{DataSources: e.dataSources}, options: opts, set: e.rules.Copy()}
	c.dataSources()
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		d := declared{Rule: byID[id], id: id, key: configKey.With("rules", id)}
		if d.Type == "identity" {
			c.ruleMistake(d, "type", "an owner's rule cannot read the people folder; use a keyword rule")
			continue
		}
		c.rule(d)
	}
	if err := c.mistakes.Err(); err != nil {
		return nil, &configError{err}
	}
	extra, err := c.builder.Build()
	if err != nil {
		return nil, &configError{err}
	}
	c.set.Scanner = e.rules.Scanner.With(extra)
	variant := rand.Text()
	return &engine{rules: c.set, finder: e.finder.With(c.set, variant), checkedParts: e.checkedParts, variant: variant}, nil
}
