package redact

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

const (
	maxPatternBytes = 4096
	defaultPriority = 50
)

// ruleTypes gives each type of rule its own keys and its compiler.
var ruleTypes = map[string]struct {
	keys    string
	compile func(*compiler, declared, *rules.Policy)
}{
	"regex":       {"pattern validate context", (*compiler).regexRule},
	"keyword":     {"values case_sensitive", (*compiler).keywordRule},
	"key":         {"keys", (*compiler).keyRule},
	"identity":    {"source", (*compiler).identityRule},
	"json_path":   {"paths match_tool match_args match_result exclude_keys", (*compiler).pathRule},
	"db_field":    {"fields source", (*compiler).columnRule},
	"ner":         {"labels min_chars max_chars", (*compiler).nerRule},
	"builtin_ner": {"", (*compiler).builtInNERRule},
}

const commonKeys = "type category enabled priority restore_scope action " +
	"cross_session_stable apply_to_system_prompt propagate"

// ruleMistake notes a mistake in one key of a rule.
func (c *compiler) ruleMistake(d declared, key, format string, args ...any) {
	if d.builtIn != nil {
		key = d.id
	}
	c.mistakes.Add(d.file, d.key.With(key), format, args...)
}

func (c *compiler) rule(d declared) {
	if !orDefault(d.Enabled, true) {
		return
	}
	by := c.policy(d)
	kind, ok := ruleTypes[d.Type]
	if !ok {
		c.ruleMistake(d, "type", "must be one of regex, keyword, key, identity, json_path, db_field, ner, builtin_ner")
		return
	}
	allowed := strings.Fields(commonKeys + " " + kind.keys)
	for field, value := range reflect.ValueOf(d.Rule).Fields() {
		if key := field.Tag.Get("toml"); !value.IsZero() && !slices.Contains(allowed, key) {
			c.ruleMistake(d, key, "is not a key of a %s rule", d.Type)
		}
	}
	if by.Stable {
		c.set.HasStable = true
	}
	if by.Stable || by.Action != rules.ActionToken || by.Hint != nil || by.Scope != rules.OwnerOnly {
		c.set.HasCustomPolicy = true
	}
	c.set.Declared = append(c.set.Declared, rules.Declared{Policy: by, Profile: d.profile})
	kind.compile(c, d, by)
}

func (c *compiler) policy(d declared) *rules.Policy {
	c.checkCategory(d.file, d.key.With("category"), d.Category)
	action, hint := c.action(d)
	by := &rules.Policy{
		Rule:           d.id,
		Category:       d.Category,
		Priority:       orDefault(d.Priority, defaultPriority),
		Scope:          c.scope(d),
		Action:         action,
		Hint:           hint,
		Stable:         d.CrossSessionStable,
		InSystemPrompt: d.ApplyToSystemPrompt,
		IsBuiltIn:      d.builtIn != nil,
	}
	switch {
	case d.Propagate == nil:
	case *d.Propagate:
		by.Propagation = rules.PropagateAlways
	default:
		by.Propagation = rules.PropagateNever
	}
	return by
}

func (c *compiler) scope(d declared) rules.Scope {
	s := orDefault(d.RestoreScope, RestoreScope{Kind: "owner"})
	var needed []string
	switch {
	case s.Kind == "owner" && s.Scope == "" && s.Scopes == nil:
		return rules.OwnerOnly
	case s.Kind == "any_scope" && s.Scopes == nil:
		needed = []string{s.Scope}
	case s.Kind == "all_scopes" && s.Scope == "":
		needed = s.Scopes
	}
	isMalformed := func(name string) bool { return name == "" || strings.ContainsAny(name, ", ") }
	if len(needed) == 0 || slices.ContainsFunc(needed, isMalformed) {
		c.ruleMistake(d, "restore_scope",
			`must be {kind = "owner"}, {kind = "any_scope", scope = "X"} or {kind = "all_scopes", scopes = ["X", …]}`)
	}
	return rules.NewScope(false, needed)
}

// scannerRule gives a policy the number by which the scanner knows its rule.
func (c *compiler) scannerRule(by *rules.Policy) int {
	c.set.Policies = append(c.set.Policies, by)
	return len(c.set.Policies) - 1
}

func (c *compiler) regexRule(d declared, by *rules.Policy) {
	rule := c.scannerRule(by)
	forms := []scan.Form{{Pattern: d.Pattern, Validate: d.Validate, Context: d.Context}}
	switch {
	case d.builtIn != nil:
		forms = d.builtIn.Forms
		for _, cue := range d.builtIn.Cues {
			if err := c.builder.AddCue(rule, cue); err != nil {
				c.ruleMistake(d, "cue", "%v", err)
			}
		}
	case d.Pattern == "":
		c.ruleMistake(d, "pattern", "is required")
	case len(d.Pattern) > maxPatternBytes:
		c.ruleMistake(d, "pattern", "is longer than %d bytes", maxPatternBytes)
		return
	}
	for _, form := range forms {
		for _, problem := range c.builder.AddForm(rule, form) {
			c.ruleMistake(d, problem.Key, "%s", problem.Problem)
		}
	}
}

func (c *compiler) keyRule(d declared, by *rules.Policy) {
	if err := c.builder.AddKeys(c.scannerRule(by), d.Keys, false); err != nil {
		c.ruleMistake(d, "keys", "%v", err)
	}
}

func (c *compiler) keywordRule(d declared, by *rules.Policy) {
	if c.builder.AddKeywords(c.scannerRule(by), d.Values, d.CaseSensitive) == 0 {
		c.ruleMistake(d, "values", "needs at least one keyword that is not blank")
	}
}

func (c *compiler) builtInNERRule(d declared, by *rules.Policy) {
	if by.Category != rules.Person && by.Category != rules.Address {
		c.ruleMistake(d, "category", "must be %s or %s in a builtin_ner rule", rules.Person, rules.Address)
	}
	isPlain := by.Action == rules.ActionToken && by.Scope == rules.OwnerOnly && !by.Stable
	by.Yields = isPlain && by.Propagation != rules.PropagateAlways
	c.set.BuiltInNER = append(c.set.BuiltInNER, &rules.NERRule{Policy: by, Categories: []string{by.Category}})
}

func (c *compiler) nerRule(d declared, by *rules.Policy) {
	rule := &rules.NERRule{Policy: by, MinChars: d.MinChars, MaxChars: d.MaxChars}
	mistakesBefore := len(c.mistakes)
	for _, label := range d.Labels {
		if !token.ValidCategory(label) {
			c.checkOneOf(d.file, d.key.With("labels"), label, slices.Sorted(maps.Keys(rules.LabelCategories))...)
		}
		rule.Categories = append(rule.Categories, rules.CategoryOf(label))
	}
	switch detector := c.options.Detector.(type) {
	case nil:
		c.ruleMistake(d, "type", "a ner rule needs a detector (Options.Detector), and none is set")
	case ReadyDetector:
		if err := detector.Ready(d.Labels); err != nil && len(c.mistakes) == mistakesBefore {
			c.ruleMistake(d, "type", "%v", err)
		}
	}
	c.set.NER = append(c.set.NER, rule)
}
