package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
)

// The keys of [redaction] that can be read and changed here. None holds a credential.
var (
	plainKeys = []string{
		"enabled", "profiles", "allow", "allow_patterns", "vault_ttl_hours", "purge_after_expire_days", "data_file_guard",
	}
	tableKeys = []string{"rules", "data_sources", "tool_egress", "sources"}
)

// settingsOf returns those keys as they are written, or their defaults.
func settingsOf(d *edit.Draft) object {
	written := d.Table("redaction")
	settings := object{
		"allow":                   []string{},
		"allow_patterns":          []string{},
		"vault_ttl_hours":         168,
		"purge_after_expire_days": 30,
		"data_file_guard":         "on",
	}
	for key := range settings {
		if value, ok := written[key]; ok {
			settings[key] = value
		}
	}
	settings["enabled"] = written["enabled"] != false
	settings["profiles"] = d.ActiveProfiles()
	for _, key := range tableKeys {
		settings[key] = d.Table("redaction", key)
	}
	return settings
}

func (s *Server) getSettings(ctx context.Context, _ none) (object, error) {
	d, _ := s.store.Read() // the refusal says why it cannot be read
	cfg := d.Config()
	toolsBySource := map[string][]string{}
	for name, source := range cfg.DataSources {
		toolsBySource[name] = orEmpty(source.Tools)
	}
	endpoints := slices.DeleteFunc([]string{"local", "remote"}, func(name string) bool { return cfg.Models[name].URL == "" })
	profiles := customrules.Profiles(d)
	protection, refused := s.protection(ctx)
	settings := settingsOf(d)
	maps.Copy(settings, object{
		"available_profiles": profiles, "category_labels": customrules.Labels(profiles, d.ActiveProfiles()),
		"write_back_keys": toolsBySource, "suggestion_endpoints": endpoints, "poison": refused, "protection": protection,
	})
	return settings, nil
}

func (s *Server) enableProfile(ctx context.Context, p struct {
	Name    string
	Enabled *bool
}) (any, error) {
	if p.Name == "" || p.Enabled == nil {
		return nil, badParams("name and enabled are required")
	}
	return s.save(ctx, func(d *edit.Draft) error { return d.SetProfileActive(p.Name, *p.Enabled) })
}

// A patch gives keys their new values. Of a table it names only the entries to replace, or with null to remove.
type patch map[string]json.RawMessage

func (s *Server) updateSettings(ctx context.Context, p patch) (any, error) {
	var expect patch
	if raw, ok := p["expect"]; ok && json.Unmarshal(raw, &expect) != nil {
		return nil, badParams("expect must be an object")
	}
	delete(p, "expect")
	return s.save(ctx, func(d *edit.Draft) error {
		now := settingsOf(d)
		err := expect.each(func(key []string, saw json.RawMessage) error {
			if len(key) == 2 {
				table, _ := now[key[0]].(object)
				return edit.Expect(saw, table[key[1]])
			}
			return edit.Expect(saw, now[key[0]])
		})
		if err != nil {
			return err
		}
		return p.apply(d)
	})
}

func (p patch) each(visit func(key []string, value json.RawMessage) error) error {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		var entries patch
		switch {
		case slices.Contains(plainKeys, key):
			if err := visit([]string{key}, p[key]); err != nil {
				return err
			}
		case !slices.Contains(tableKeys, key):
			return badParams("%q is not one of %s", key, strings.Join(slices.Concat(plainKeys, tableKeys), ", "))
		case json.Unmarshal(p[key], &entries) != nil || len(entries) > maxEntries:
			return badParams("%s must be an object of at most %d entries", key, maxEntries)
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if err := visit([]string{key, name}, entries[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

const maxEntries = 500

func (p patch) apply(d *edit.Draft) error {
	return p.each(func(key []string, value json.RawMessage) error {
		return d.Set(forTOML(value), append([]string{"redaction"}, key...)...)
	})
}

// forTOML decodes valid JSON with its whole numbers whole, and without the null members that TOML cannot hold.
func forTOML(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return settle(value)
}

func settle(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		value, _ = v.Float64()
	case []any:
		for i := range v {
			v[i] = settle(v[i])
		}
	case object:
		for key := range v {
			v[key] = settle(v[key])
			if v[key] == nil {
				delete(v, key)
			}
		}
	}
	return value
}

type saved struct {
	OK bool `json:"ok"`
	// Name is that of the source or the rule which was saved.
	Name string `json:"name,omitempty"`
	edit.Outcome
}

func (s *Server) save(ctx context.Context, change func(*edit.Draft) error) (saved, error) {
	outcome, err := s.store.Save(ctx, change)
	if refused := s.refusal(ctx); refused != nil && outcome.Applied {
		outcome = edit.Outcome{Warning: new("saved, but calls are refused: " + refused.Reason)}
	}
	return saved{OK: true, Outcome: outcome}, err
}
