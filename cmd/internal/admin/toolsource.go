package admin

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

type toolSourceParams struct {
	Name   string          `json:"name"`
	Source json.RawMessage `json:"source"`
	// WriteBack is for all the source's tools, except those in WriteBackTools.
	WriteBack      json.RawMessage            `json:"write_back"`
	WriteBackTools map[string]json.RawMessage `json:"write_back_tools"`
	Expect         json.RawMessage            `json:"expect"`
}

func (s *Server) saveToolSource(ctx context.Context, p toolSourceParams) (any, error) {
	source, _ := forTOML(p.Source).(object)
	label, _ := source["label"].(string)
	if source == nil || p.Name == "" && strings.TrimSpace(label) == "" {
		return nil, badParams("source must be an object, with a label if no name is given")
	}
	result, err := s.save(ctx, func(d *edit.Draft) error {
		all := d.Table("redaction", "data_sources")
		if p.Name == "" {
			isTaken := func(name string) bool { return all[name] != nil || registry.BuiltIn(name) != nil }
			p.Name = customrules.NewID(label, "source", isTaken)
		}
		if err := edit.Expect(p.Expect, all[p.Name]); err != nil {
			return err
		}
		before := d.Config()
		if _, err := setToolSource(d, p.Name, source); err != nil {
			return err
		}
		return p.setWriteBack(d, before)
	})
	result.Name = p.Name
	return result, err
}

func (p toolSourceParams) setWriteBack(d *edit.Draft, before redact.Config) error {
	tools := d.Config().DataSources[p.Name].Tools
	for tool := range p.WriteBackTools {
		if !slices.Contains(tools, tool) {
			return badParams("write_back_tools names a tool that the source does not have")
		}
	}
	for _, tool := range tools {
		raw, isNamed := p.WriteBackTools[tool]
		if !isNamed {
			raw = p.WriteBack
		}
		change, _ := forTOML(raw).(object)
		if change == nil {
			continue
		}
		if err := setWriteBack(d, before, tool, change); err != nil {
			return err
		}
		if err := checkNotShared(before, d.Config(), p.Name, tool); err != nil && !isNamed {
			return err
		}
	}
	return nil
}

// setToolSource replaces a source, or with nil removes it. It also removes the write-back entries that
// no source uses any more, so that no tool goes on getting values unseen, and returns their keys.
func setToolSource(d *edit.Draft, name string, source any) ([]string, error) {
	tools := d.Config().DataSources[name].Tools
	if err := d.Set(source, "redaction", "data_sources", name); err != nil {
		return nil, err
	}
	keys := orphanedKeys(d.Config(), tools)
	for _, key := range keys {
		if err := d.Set(nil, "redaction", "tool_egress", key); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

type removeParams struct {
	Name string `json:"name"`
	// DryRun only lists what depends on the source.
	DryRun bool `json:"dry_run"`
}

// removal is the outcome of removing a source, with what depended on it.
type removal struct {
	saved
	Rules     []string `json:"rules"`
	WriteBack []string `json:"write_back"`
	Grants    []string `json:"grants"`
}

func newRemoval() removal {
	return removal{Rules: []string{}, WriteBack: []string{}, Grants: []string{}}
}

type removeToolSourceParams struct {
	removeParams
	// RemoveRules are the field rules that may go with the source. Any other that uses it refuses the removal.
	RemoveRules []string `json:"remove_rules"`
}

func (s *Server) removeToolSource(ctx context.Context, p removeToolSourceParams) (removal, error) {
	result := newRemoval()
	remove := func(d *edit.Draft) error {
		cfg := d.Config()
		if _, ok := cfg.DataSources[p.Name]; !ok {
			return errNoSource
		}
		for _, id := range slices.Sorted(maps.Keys(cfg.Rules)) {
			if cfg.Rules[id].Source != p.Name {
				continue
			}
			if !p.DryRun && !slices.Contains(p.RemoveRules, id) {
				return errors.New("the field rule " + id + " uses this source; remove that first")
			}
			result.Rules = append(result.Rules, id)
			if err := d.Set(nil, "redaction", "rules", id); err != nil {
				return err
			}
		}
		keys, err := setToolSource(d, p.Name, nil)
		result.WriteBack = orEmpty(keys)
		return err
	}
	var err error
	if p.DryRun {
		err = s.store.CheckChange(remove)
	} else {
		result.saved, err = s.save(ctx, remove)
	}
	return result, err
}
