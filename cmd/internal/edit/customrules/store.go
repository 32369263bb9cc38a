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

// row returns a rule as it is listed, or nil if there is no keyword or pattern rule with that id.
func (p profileFile) row(id string) *Rule {
	rule := p.Rules[id]
	if rule.Type != Regex && rule.Type != Keyword {
		return nil
	}
	row := &Rule{
		ID:       id,
		Category: rule.Category,
		Label:    cmp.Or(p.Meta.Labels[rule.Category], rule.Category),
		Kind:     rule.Type,
		Keywords: append([]string{}, rule.Values...),
		Enabled:  enabled(rule.Rule),
	}
	if rule.Type == Regex {
		row.Pattern = &rule.Pattern
		row.Example = Example(rule.Pattern)
	} else if len(rule.Values) > 0 {
		row.Example = rule.Values[0]
	}
	return row
}

// A profileEdit is custom.toml as it was read, and its text with the changes so far.
type profileEdit struct {
	profileFile
	draft *edit.Draft
	text  []byte
	// keepOff leaves the profile switched off if it is.
	keepOff bool
	err     error // the first failure of set, after which set does nothing
}

func (e *profileEdit) set(value any, key ...string) {
	switch {
	case e.err != nil:
	case value == nil:
		e.text, e.err = tomledit.Delete(e.text, key)
	default:
		e.text, e.err = tomledit.Set(e.text, key, value)
	}
}

// isShared reports whether a rule other than id has the category.
func (e *profileEdit) isShared(category, id string) bool {
	for other, rule := range e.Rules {
		if other != id && rule.Category == category {
			return true
		}
	}
	return false
}

// dropLabel forgets the name of a rule's category, if no other rule has that.
func (e *profileEdit) dropLabel(id string) {
	if rule, ok := e.Rules[id]; ok && !e.isShared(rule.Category, id) {
		e.set(nil, "meta", "labels", rule.Category)
	}
}

// editCustom saves what apply does to custom.toml. It returns the rule whose id apply
// returns, if that is still there, and puts the profile in force if that rule is enabled.
func (s Store) editCustom(ctx context.Context, apply func(*profileEdit) (id string, err error)) (Saved, error) {
	var saved Saved
	var isLeftOff bool
	outcome, err := s.Save(ctx, func(d *edit.Draft) error {
		file, text, err := readProfile(d, Custom)
		if err != nil {
			return err
		}
		e := &profileEdit{profileFile: file, draft: d, text: text}
		if e.Meta.Name == "" {
			e.set("My rules", "meta", "name")
			e.set("1", "meta", "version")
		}
		id, err := apply(e)
		if err != nil {
			return err
		}
		if e.err != nil {
			return e.err
		}
		d.SetProfile(Custom, e.text)
		file, _, err = readProfile(d, Custom)
		if err != nil {
			return err
		}
		if row := file.row(id); row != nil {
			saved.Rule = *row
		}
		if saved.Enabled && !e.keepOff {
			return d.SetProfileActive(Custom, true)
		}
		isLeftOff = saved.Enabled && !slices.Contains(d.ActiveProfiles(), Custom)
		return nil
	})
	if outcome.Applied && isLeftOff {
		outcome = edit.Outcome{Warning: new("saved, but the profile custom is switched off")}
	}
	saved.Outcome = outcome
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
	return s.editCustom(ctx, func(e *profileEdit) (string, error) {
		e.keepOff = in.KeepOff
		ids, categories := Taken(e.draft, "")
		old := e.row(in.ID)
		if err := edit.Expect(in.Expect, old); err != nil {
			return "", err
		}
		if old == nil && ids[in.ID] {
			return "", fmt.Errorf("another rule has the id %s, and this one would replace it; "+
				"choose another id, or give none", in.ID)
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

// categoryFor picks a rule's category. Rules with one label get one category, and a rule
// that is renamed keeps its own, so that its tokens do not change.
func (e *profileEdit) categoryFor(in Input, old *Rule, taken map[string]bool) string {
	if old != nil && (old.Label == in.Label || !e.isShared(old.Category, in.ID)) {
		return old.Category
	}
	for _, category := range slices.Sorted(maps.Keys(e.Meta.Labels)) {
		if e.Meta.Labels[category] == in.Label {
			return category
		}
	}
	return newCategory(in.Label, func(category string) bool { return taken[category] })
}

// foreignKeys lists, for each kind of rule, the keys that only the other kind takes.
var foreignKeys = map[string][]string{
	Keyword: {"pattern", "validate", "context"},
	Regex:   {"values", "case_sensitive"},
}

// table returns the rule's table as it is written, with the input's keys set.
func (e *profileEdit) table(in Input) map[string]any {
	table, exists := tomlfile.Table(e.text, "rules")[in.ID].(map[string]any)
	if !exists {
		table = map[string]any{"priority": priority, "enabled": true}
	}
	table["type"] = in.Kind
	table["category"] = in.Category
	table["values"] = in.Keywords
	table["pattern"] = in.Pattern
	for _, key := range foreignKeys[in.Kind] {
		delete(table, key)
	}
	if in.Enabled != nil {
		table["enabled"] = *in.Enabled
	}
	return table
}

var errNoRule = errors.New("no custom rule has that id")

// SetEnabled switches a rule on or off.
func (s Store) SetEnabled(ctx context.Context, id string, on bool) (Saved, error) {
	return s.editCustom(ctx, func(e *profileEdit) (string, error) {
		if e.row(id) == nil {
			return "", errNoRule
		}
		e.set(on, "rules", id, "enabled")
		return id, nil
	})
}

// Remove deletes a rule. One that is not there is no error, and Removed says so.
func (s Store) Remove(ctx context.Context, id string) (Removed, error) {
	saved, err := s.editCustom(ctx, func(e *profileEdit) (string, error) {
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
	return Removed{OK: true, Removed: true, Outcome: saved.Outcome}, err
}
