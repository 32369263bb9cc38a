package customrules

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

// Custom is the profile that holds the operator's own rules.
const Custom = "custom"

type meta struct {
	Name        string            `toml:"name"`
	Description string            `toml:"description,omitempty"`
	Version     any               `toml:"version"`
	Labels      map[string]string `toml:"labels,omitempty"`
}

// A writtenRule may give its source under the older key.
type writtenRule struct {
	redact.Rule
	Connector string `toml:"connector"`
}

type profileFile struct {
	Meta  meta                   `toml:"meta"`
	Rules map[string]writtenRule `toml:"rules"`
}

// readProfile returns an empty profile for a missing file, and an error for any other fault.
func readProfile(d *edit.Draft, name string) (p profileFile, text []byte, err error) {
	text, err = d.Profile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil, nil
	}
	if err != nil {
		return p, nil, err
	}
	var mistakes tomlfile.Mistakes
	if file := tomlfile.Parse("profiles/"+name+".toml", text, &mistakes); file.Root != nil {
		file.Decode(nil, file.Root, &p, &mistakes)
	}
	return p, text, mistakes.Err()
}

// A Profile is a rule set that the operator can switch on.
type Profile struct {
	Name          string   `json:"name"`
	Label         string   `json:"label"`
	Description   string   `json:"description"`
	BuiltIn       bool     `json:"builtin"`
	RuleCount     int      `json:"rule_count"`
	Categories    []string `json:"categories"`
	RequiresModel bool     `json:"requires_model"`
	// Problem says why its file cannot be used.
	Problem string `json:"problem,omitempty"`

	labels map[string]string
	rules  map[string]redact.Rule
}

// summarised returns p with RuleCount, Categories and RequiresModel set from its enabled rules.
func (p Profile) summarised() Profile {
	p.Categories = []string{}
	for _, rule := range p.rules {
		if enabled(rule) {
			p.RuleCount++
			p.RequiresModel = p.RequiresModel || rule.Type == "ner"
			p.Categories = append(p.Categories, rule.Category)
		}
	}
	slices.Sort(p.Categories)
	p.Categories = slices.Compact(p.Categories)
	return p
}

func enabled(rule redact.Rule) bool { return rule.Enabled == nil || *rule.Enabled }

func builtIn(name string) bool {
	return slices.ContainsFunc(redact.BuiltInProfiles(), func(p redact.Profile) bool { return p.Name == name })
}

// Profiles lists the built-in profiles, then the files, with those that the config names and that are missing.
func Profiles(d *edit.Draft) (all []Profile) {
	for _, p := range redact.BuiltInProfiles() {
		all = append(all, Profile{Name: p.Name, Label: p.Name, BuiltIn: true, rules: p.Rules}.summarised())
	}
	names := slices.Concat(d.ProfileNames(), d.ActiveProfiles())
	slices.Sort(names)
	for _, name := range slices.DeleteFunc(slices.Compact(names), builtIn) {
		file, text, err := readProfile(d, name)
		p := Profile{
			Name: name, Label: cmp.Or(file.Meta.Name, name), Description: file.Meta.Description,
			labels: file.Meta.Labels, rules: map[string]redact.Rule{},
		}
		for id, rule := range file.Rules {
			p.rules[id] = rule.Rule
		}
		if err != nil {
			p.Problem = err.Error()
		} else if text == nil {
			p.Problem = "there is no file profiles/" + name + ".toml"
		}
		all = append(all, p.summarised())
	}
	return all
}

// Labels merges the display names that the listed profiles give to categories.
func Labels(all []Profile, listed []string) map[string]string {
	labels := map[string]string{}
	for _, name := range listed {
		if i := slices.IndexFunc(all, func(p Profile) bool { return p.Name == name }); i >= 0 {
			maps.Copy(labels, all[i].labels)
		}
	}
	return labels
}

// Taken returns the rule ids and the categories of the config and of every
// profile but one. A new rule under such an id would replace the rule that has it.
func Taken(d *edit.Draft, except string) (ids, categories map[string]bool) {
	ids = map[string]bool{}
	categories = map[string]bool{}
	inConfig := Profile{Name: "/", rules: d.Config().Rules} // no file can have that name
	for _, p := range append(Profiles(d), inConfig) {
		if p.Name == except {
			continue
		}
		for id, rule := range p.rules {
			ids[id] = true
			categories[rule.Category] = true
		}
		for category := range p.labels {
			categories[category] = true
		}
	}
	return ids, categories
}
