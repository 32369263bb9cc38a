// Package profiles holds the built-in rule sets. Each is written in TOML, in NAME.toml and any number of
// NAME.TOPIC.toml, and each rule stands beside the samples that it must and must not match.
//
// The files have a few keys that users' profiles do not: a rule may have several forms, cues and
// [Labelled] shapes, a pattern may name a {{fragment}}, a context list may name an @list, and "like"
// takes a rule's matching from another profile.
package profiles

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

//go:embed *.toml
var files embed.FS

// A Rule is one built-in rule.
type Rule struct {
	Type     string      `toml:"type"`
	Category string      `toml:"category"`
	Priority int         `toml:"priority"`
	Scope    string      `toml:"scope"`
	Like     string      `toml:"like"`
	Forms    []scan.Form `toml:"forms"`
	Cues     []scan.Cue  `toml:"cues"`
	// Labelled is shorthand. [Load] has added each entry to Forms and Cues.
	Labelled []Labelled `toml:"labelled"`
	// Match marks what must be masked with « and ». Skip must stay as it is.
	Match []string `toml:"match"`
	Skip  []string `toml:"skip"`
}

type file struct {
	Fragments map[string]string   `toml:"fragments"`
	Lists     map[string][]string `toml:"lists"`
	Rules     map[string]*Rule    `toml:"rules"`
}

// Default lists the profiles in force when a config names none.
func Default() []string {
	return []string{"general", "developer", "cues", "japan", "taiwan_strict", "names_in_text"}
}

// Names lists every built-in profile.
func Names() []string { return append(Default(), "taiwan_minimal", "financial", "ai_pii") }

// Load returns a built-in profile's rules by id. The caller must not change them.
func Load(name string) (map[string]*Rule, bool) {
	load, ok := loaders[name]
	if !ok {
		return nil, false
	}
	return load(), true
}

var loaders = map[string]func() map[string]*Rule{}

// shared has the fragments and lists that every profile may use.
var shared = sync.OnceValue(func() file {
	f := read("shared")
	maps.Copy(f.Fragments, read("keys").Fragments)
	return f
})

func init() {
	for _, name := range Names() {
		loaders[name] = sync.OnceValue(func() map[string]*Rule { return load(name) })
	}
}

func load(profile string) map[string]*Rule {
	topics, _ := fs.Glob(files, profile+".*.toml") // the pattern is valid
	rules := map[string]*Rule{}
	for _, name := range append(topics, profile) {
		f := read(strings.TrimSuffix(name, ".toml"))
		for id, rule := range f.Rules {
			if rules[id] != nil {
				panic("built-in profile " + profile + " has two rules named " + id)
			}
			rules[id] = f.resolve(id, rule)
		}
	}
	return rules
}

// resolve returns a rule with its shorthand spelt out.
func (f file) resolve(id string, rule *Rule) *Rule {
	if rule.Like != "" {
		copied := *loaders[rule.Like]()[id]
		copied.Like = rule.Like
		copied.Priority = rule.Priority
		copied.Scope = rule.Scope
		return &copied
	}
	rule.Type = cmp.Or(rule.Type, "regex")
	for _, labelled := range rule.Labelled {
		rule.Forms = append(rule.Forms, labelled.form())
		rule.Cues = append(rule.Cues, labelled.cue())
	}
	for i := range rule.Forms {
		form := &rule.Forms[i]
		form.Pattern = f.expand(form.Pattern)
		form.Context = f.words(form.Context)
	}
	for i := range rule.Cues {
		c := &rule.Cues[i]
		for _, expr := range []*string{
			&c.Keys, &c.ExceptKeys, &c.Labels, &c.PersonKeys, &c.EvidenceKeys, &c.PersonTypes, &c.Shape, &c.Starts,
		} {
			*expr = f.expand(*expr)
		}
	}
	return rule
}

// read panics on a mistake, since the files are compiled in and the tests load each.
func read(name string) file {
	var f file
	data, err := files.ReadFile(name + ".toml")
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&f)
	}
	if err != nil {
		panic(fmt.Sprintf("built-in profile %s: %v", name, err))
	}
	return f
}

var reference = regexp.MustCompile(`\{\{\w+\}\}|\r?\n *`)

// expand puts fragments in, and joins the lines of a long pattern.
func (f file) expand(expr string) string {
	expr = strings.TrimLeft(expr, " ")
	if !strings.Contains(expr, "{{") && !strings.Contains(expr, "\n") {
		return expr
	}
	return reference.ReplaceAllStringFunc(expr, func(ref string) string {
		if ref[0] != '{' {
			return ""
		}
		name := strings.Trim(ref, "{}")
		fragment := cmp.Or(f.Fragments[name], shared().Fragments[name])
		if fragment == "" {
			panic("built-in profiles have no fragment " + name)
		}
		return "(?:" + f.expand(fragment) + ")"
	})
}

// words replaces each @name in a list with the list of that name.
func (f file) words(list []string) (words []string) {
	for _, word := range list {
		if name, ok := strings.CutPrefix(word, "@"); ok {
			words = slices.Concat(words, f.Lists[name], shared().Lists[name])
		} else {
			words = append(words, word)
		}
	}
	return words
}
