package customrules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A Store is a home's custom rules and packs.
type Store struct{ *edit.Editor }

// Saved is a rule as it was written, and whether it is in force.
type Saved struct {
	Rule
	edit.Outcome
}

// Removed is the outcome of removing a rule or a pack.
type Removed struct {
	OK      bool `json:"ok"`
	Removed bool `json:"removed"`
	edit.Outcome
}

// List returns the keyword and pattern rules by id. A file that cannot be read is an error, never an empty list.
func (s Store) List() ([]Rule, error) {
	d, err := s.Read()
	if err != nil {
		return nil, err
	}
	file, _, err := readProfile(d, Custom)
	if err != nil {
		return nil, err
	}
	rules := []Rule{}
	for _, id := range slices.Sorted(maps.Keys(file.Rules)) {
		if row := file.row(id); row != nil {
			rules = append(rules, *row)
		}
	}
	return rules, nil
}

func (p profileFile) row(id string) *Rule {
	rule := p.Rules[id]
	row := &Rule{
		ID: id, Category: rule.Category, Label: cmp.Or(p.Meta.Labels[rule.Category], rule.Category), Kind: rule.Type,
		Keywords: append([]string{}, rule.Values...), Enabled: enabled(rule.Rule),
	}
	switch {
	case rule.Type == Regex:
		row.Pattern, row.Example = &rule.Pattern, Example(rule.Pattern)
	case rule.Type != Keyword:
		return nil
	case len(rule.Values) > 0:
		row.Example = rule.Values[0]
	}
	return row
}

// A change is custom.toml as it was read, and its text with the changes so far.
type change struct {
	profileFile
	draft *edit.Draft
	text  []byte
	err   error
}

func (e *change) set(value any, key ...string) {
	switch {
	case e.err != nil:
	case value == nil:
		e.text, e.err = tomledit.Delete(e.text, key)
	default:
		e.text, e.err = tomledit.Set(e.text, key, value)
	}
}

// shared reports whether a rule other than id has the category.
func (e *change) shared(category, id string) bool {
	for other, rule := range e.Rules {
		if other != id && rule.Category == category {
			return true
		}
	}
	return false
}

// dropLabel forgets the name of a rule's category, if no other rule has that.
func (e *change) dropLabel(id string) {
	if rule, ok := e.Rules[id]; ok && !e.shared(rule.Category, id) {
		e.set(nil, "meta", "labels", rule.Category)
	}
}

// change saves a change, and returns the rule whose id it gives, if that is still there.
func (s Store) change(ctx context.Context, apply func(*change) (id string, err error)) (saved Saved, err error) {
	saved.Outcome, err = s.Save(ctx, func(d *edit.Draft) (err error) {
		e := &change{draft: d}
		if e.profileFile, e.text, err = readProfile(d, Custom); err != nil {
			return err
		}
		if e.Meta.Name == "" {
			e.set("My rules", "meta", "name")
			e.set("1", "meta", "version")
		}
		id, err := apply(e)
		if err = cmp.Or(err, e.err); err != nil {
			return err
		}
		d.SetProfile(Custom, e.text)
		file, _, err := readProfile(d, Custom)
		if row := file.row(id); row != nil {
			if saved.Rule = *row; row.Enabled {
				return errors.Join(err, d.List(Custom, true))
			}
		}
		return err
	})
	return saved, err
}

// Upsert adds a rule, or replaces the one with its id. Keys that an [Input] lacks, such as a restore scope, stay.
func (s Store) Upsert(ctx context.Context, in Input) (Saved, error) {
	if err := in.clean(); err != nil {
		return Saved{}, err
	}
	if in.Label == "" {
		return Saved{}, errNoLabel
	}
	return s.change(ctx, func(e *change) (string, error) {
		ids, categories := Taken(e.draft, "")
		old := e.row(in.ID)
		if err := edit.Expect(in.Expect, old); err != nil {
			return "", err
		}
		if old == nil && ids[in.ID] {
			return "", fmt.Errorf("another rule has the id %s, and this one would replace it; choose another id, or give none", in.ID)
		}
		in.Category = cmp.Or(in.Category, e.categoryFor(in, old, categories))
		if in.ID == "" {
			in.ID = NewID(cmp.Or(Slug(in.Label, 48), in.Category), Custom, func(id string) bool { return ids[id] })
		}
		if old != nil && old.Category != in.Category {
			e.dropLabel(in.ID)
		}
		e.set(in.Label, "meta", "labels", in.Category)
		e.set(e.table(in), "rules", in.ID)
		return in.ID, nil
	})
}

// categoryFor gives rules with one label one category. A rule that is renamed keeps its own, so that its tokens stay.
func (e *change) categoryFor(in Input, old *Rule, taken map[string]bool) string {
	if old != nil && (old.Label == in.Label || !e.shared(old.Category, in.ID)) {
		return old.Category
	}
	for _, category := range slices.Sorted(maps.Keys(e.Meta.Labels)) {
		if e.Meta.Labels[category] == in.Label {
			return category
		}
	}
	return newCategory(in.Label, func(category string) bool { return taken[category] })
}

func (e *change) table(in Input) map[string]any {
	rules, _ := tomlfile.Parse("", e.text, new(tomlfile.Mistakes)).Root["rules"].(map[string]any)
	table, exists := rules[in.ID].(map[string]any)
	if !exists {
		table = map[string]any{"priority": priority, "enabled": true}
	}
	table["type"], table["category"], table["values"], table["pattern"] = in.Kind, in.Category, in.Keywords, in.Pattern
	for _, key := range map[string][]string{Keyword: {"pattern", "validate", "context"}, Regex: {"values", "case_sensitive"}}[in.Kind] {
		delete(table, key)
	}
	if in.Enabled != nil {
		table["enabled"] = *in.Enabled
	}
	return table
}

var errNoRule = errors.New("no custom rule has that id")

// SetEnabled parks a rule, or brings it back.
func (s Store) SetEnabled(ctx context.Context, id string, on bool) (Saved, error) {
	return s.change(ctx, func(e *change) (string, error) {
		if e.row(id) == nil {
			return "", errNoRule
		}
		e.set(on, "rules", id, "enabled")
		return id, nil
	})
}

// Remove deletes a rule. One that is not there is no error, and Removed says so.
func (s Store) Remove(ctx context.Context, id string) (Removed, error) {
	saved, err := s.change(ctx, func(e *change) (string, error) {
		if _, ok := e.Rules[id]; !ok {
			return "", errNoRule
		}
		e.dropLabel(id)
		e.set(nil, "rules", id)
		return id, nil
	})
	if errors.Is(err, errNoRule) {
		return Removed{OK: true}, nil
	}
	return Removed{true, true, saved.Outcome}, err
}
