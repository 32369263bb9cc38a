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
	"github.com/redactkit/redactkit/registry"
)

// writeBackKeys returns the tool_egress keys of a source: <server>.* if all its tools are one server's, or else each tool.
func writeBackKeys(tools []string) []string {
	if len(tools) == 0 {
		return []string{}
	}
	server, _, _ := strings.Cut(tools[0], ".")
	if slices.ContainsFunc(tools, func(tool string) bool { return !strings.HasPrefix(tool, server+".") }) {
		return tools
	}
	return []string{server + ".*"}
}

type toolSourceParams struct {
	Name      string          `json:"name"`
	Source    json.RawMessage `json:"source"`
	WriteBack json.RawMessage `json:"write_back"`
	Expect    json.RawMessage `json:"expect"`
}

func (s *Server) saveToolSource(ctx context.Context, p toolSourceParams) (any, error) {
	source, _ := forTOML(p.Source).(object)
	writeBack, _ := forTOML(p.WriteBack).(object)
	label, _ := source["label"].(string)
	if source == nil || p.Name == "" && strings.TrimSpace(label) == "" {
		return nil, badParams("source must be an object, with a label if no name is given")
	}
	result, err := s.save(ctx, func(d *edit.Draft) error {
		all := d.Table("redaction", "data_sources")
		if p.Name == "" {
			p.Name = customrules.NewID(label, "source", func(name string) bool { return all[name] != nil || registry.BuiltIn(name) != nil })
		}
		if err := edit.Expect(p.Expect, all[p.Name]); err != nil {
			return err
		}
		return setToolSource(d, p.Name, source, writeBack)
	})
	result.Name = p.Name
	return result, err
}

func (s *Server) removeToolSource(ctx context.Context, p named) (any, error) {
	return s.save(ctx, func(d *edit.Draft) error {
		cfg := d.Config()
		if _, ok := cfg.DataSources[p.Name]; !ok {
			return errNoSource
		}
		for _, id := range slices.Sorted(maps.Keys(cfg.Rules)) {
			if cfg.Rules[id].Source == p.Name {
				return errors.New("the field rule " + id + " uses this source; remove that first")
			}
		}
		return setToolSource(d, p.Name, nil, nil)
	})
}

// setToolSource also drops the write-back keys that no source has any more, so
// that a tool does not go on getting values unseen. A key keeps the categories
// that it is limited to, and a key that takes its place inherits them.
func setToolSource(d *edit.Draft, name string, source any, writeBack object) error {
	before, egress := writeBackKeys(d.Config().DataSources[name].Tools), d.Table("redaction", "tool_egress")
	if err := d.Set(source, "redaction", "data_sources", name); err != nil {
		return err
	}
	sources, changes := d.Config().DataSources, object{}
	for _, key := range before {
		changes[key] = nil
	}
	for _, other := range sources {
		for _, key := range writeBackKeys(other.Tools) {
			delete(changes, key)
		}
	}
	for _, key := range writeBackKeys(sources[name].Tools) {
		if writeBack == nil {
			break
		}
		rule := object{}
		for _, from := range append(slices.Clone(before), key) {
			old, _ := egress[from].(object)
			maps.Copy(rule, old)
		}
		maps.Copy(rule, writeBack)
		changes[key] = rule
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		if err := d.Set(changes[key], "redaction", "tool_egress", key); err != nil {
			return err
		}
	}
	return nil
}
