package redact

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact/internal/profiles"
)

// A Profile describes a built-in rule set.
type Profile struct {
	Name string
	// Default is set if it is in force when [Config.Profiles] is nil.
	Default bool
	// Rules have their type, category, priority and scope, and not how they match.
	Rules map[string]Rule
}

// BuiltInProfiles lists the built-in rule sets, with the defaults first and in their order.
func BuiltInProfiles() (all []Profile) {
	for _, name := range profiles.Names() {
		p := Profile{name, slices.Contains(profiles.Default(), name), map[string]Rule{}}
		rules, _ := profiles.Load(name)
		for id, r := range rules {
			p.Rules[id] = builtInRule(r)
		}
		all = append(all, p)
	}
	return all
}

// A declared rule is one as it was written, with where.
type declared struct {
	Rule
	id      string
	profile string // "" for a rule of the config itself
	file    *tomlfile.File
	key     tomlfile.Key
	builtIn *profiles.Rule
}

type profileFile struct {
	Meta struct {
		Name        string            `toml:"name"`
		Description string            `toml:"description"`
		Version     any               `toml:"version"`
		Labels      map[string]string `toml:"labels"`
	} `toml:"meta"`
	Rules map[string]Rule `toml:"rules"`
}

var profileName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_. -]*$`)

// declaredRules returns the rules in force by id, after later ones have replaced earlier.
func (c *compiler) declaredRules() map[string]declared {
	rules := map[string]declared{}
	list := c.config.Profiles
	if list == nil {
		list = profiles.Default()
	}
	for _, name := range list {
		if builtIn, ok := profiles.Load(name); ok {
			for id, r := range builtIn {
				// One built-in profile never lifts the scope that another has put on a rule.
				if earlier := rules[id].builtIn; earlier != nil && earlier.Scope != "" {
					continue
				}
				key := configKey.With("profiles")
				rules[id] = declared{Rule: builtInRule(r), id: id, profile: name, file: c.config.file, key: key, builtIn: r}
			}
		} else {
			c.readProfile(name, rules)
		}
	}
	for id, r := range c.config.Rules {
		if earlier, ok := rules[id]; ok && r.onlyAdjusts() {
			earlier.Rule = earlier.adjustedBy(r)
			earlier.file = c.config.file
			earlier.key = configKey.With("rules", id)
			rules[id] = earlier
			continue
		}
		rules[id] = declared{Rule: r, id: id, file: c.config.file, key: configKey.With("rules", id)}
	}
	return rules
}

func builtInRule(r *profiles.Rule) Rule {
	rule := Rule{Type: r.Type, Category: r.Category, Priority: new(r.Priority)}
	if r.Scope != "" {
		rule.RestoreScope = &RestoreScope{Kind: "any_scope", Scope: r.Scope}
	}
	return rule
}

func (c *compiler) readProfile(name string, rules map[string]declared) {
	var data []byte
	err := fs.ErrNotExist
	if c.options.Profiles != nil && profileName.MatchString(name) {
		data, err = fs.ReadFile(c.options.Profiles, name+".toml")
	}
	if err != nil {
		problem := "cannot be read: " + err.Error()
		if errors.Is(err, fs.ErrNotExist) {
			problem = "is no file in the profiles folder, nor one of " + strings.Join(profiles.Names(), ", ") + tomlfile.Suggest(name, profiles.Names())
		}
		c.mistake(configKey.With("profiles", name), "%s", problem)
		return
	}
	file := tomlfile.Parse("profiles/"+name+".toml", data, &c.mistakes)
	if file.Root == nil && len(data) > 0 {
		return
	}
	var profile profileFile
	resolveConnectors(file, tomlfile.Key{"rules"}, file.Root["rules"], &c.mistakes)
	file.Decode(nil, file.Root, &profile, &c.mistakes)
	if strings.TrimSpace(profile.Meta.Name) == "" {
		c.mistakes.Add(file, tomlfile.Key{"meta", "name"}, "is required")
	}
	for category, label := range profile.Meta.Labels {
		c.checkCategory(file, tomlfile.Key{"meta", "labels", category}, category)
		c.set.Labels[category] = label
	}
	for id, r := range profile.Rules {
		rules[id] = declared{Rule: r, id: id, profile: name, file: file, key: tomlfile.Key{"rules", id}}
	}
}
