package redact

import (
	"reflect"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

const maxPatternBytes = 4096

// ruleTypes gives each type its own keys and its compiler.
var ruleTypes = map[string]struct {
	keys    string
	compile func(*compiler, declared, *policy)
}{
	"regex":     {"pattern validate context", (*compiler).regexRule},
	"keyword":   {"values case_sensitive", (*compiler).keywordRule},
	"identity":  {"source", (*compiler).identityRule},
	"json_path": {"paths match_tool match_args match_result exclude_keys", (*compiler).pathRule},
	"db_field":  {"fields source", (*compiler).columnRule},
	"ner":       {"labels min_chars max_chars", (*compiler).modelRule},
}

const commonKeys = "type category enabled priority restore_scope action cross_session_stable apply_to_system_prompt propagate"

// wrong notes a mistake in one key of a rule.
func (c *compiler) wrong(d declared, key, format string, args ...any) {
	if d.builtIn != nil {
		key = d.id
	}
	c.mistakes.Add(d.file, d.key.With(key), format, args...)
}

func (c *compiler) rule(d declared) {
	if !orDefault(d.Enabled, true) {
		return
	}
	p := c.policy(d)
	kind, ok := ruleTypes[d.Type]
	if !ok {
		c.wrong(d, "type", "must be one of regex, keyword, identity, json_path, db_field, ner")
		return
	}
	allowed := strings.Fields(commonKeys + " " + kind.keys)
	for field, value := range reflect.ValueOf(d.Rule).Fields() {
		if key := field.Tag.Get("toml"); !value.IsZero() && !slices.Contains(allowed, key) {
			c.wrong(d, key, "is not a key of a %s rule", d.Type)
		}
	}
	c.engine.stable = c.engine.stable || p.stable
	c.engine.varied = c.engine.varied || p.stable || p.action != actionToken || p.scope != scope{owner: true}
	kind.compile(c, d, p)
}

func (c *compiler) policy(d declared) *policy {
	c.checkCategory(d.file, d.key.With("category"), d.Category)
	c.oneOf(d.file, d.key.With("action"), d.Action, append([]string{""}, actionNames[:]...)...)
	p := &policy{
		rule: d.id, category: d.Category, priority: orDefault(d.Priority, 50), scope: c.scope(d),
		action: action(max(slices.Index(actionNames[:], d.Action), 0)),
		stable: d.CrossSessionStable, inSystemPrompt: d.ApplyToSystemPrompt,
	}
	if d.Propagate != nil {
		p.spread = spreadNever
		if *d.Propagate {
			p.spread = spreadAlways
		}
	}
	return p
}

func (c *compiler) scope(d declared) scope {
	s := orDefault(d.RestoreScope, RestoreScope{Kind: "owner"})
	var needed []string
	switch {
	case s.Kind == "owner" && s.Scope == "" && s.Scopes == nil:
		return scope{owner: true}
	case s.Kind == "any_scope" && s.Scopes == nil:
		needed = []string{s.Scope}
	case s.Kind == "all_scopes" && s.Scope == "":
		needed = s.Scopes
	}
	if len(needed) == 0 || slices.ContainsFunc(needed, func(name string) bool { return name == "" || strings.ContainsAny(name, ", ") }) {
		c.wrong(d, "restore_scope", `must be {kind = "owner"}, {kind = "any_scope", scope = "X"} or {kind = "all_scopes", scopes = ["X", …]}`)
	}
	return newScope(false, needed)
}

// number registers a policy as a rule of the scanner.
func (c *compiler) number(p *policy) int {
	c.engine.policies = append(c.engine.policies, p)
	return len(c.engine.policies) - 1
}

func (c *compiler) regexRule(d declared, p *policy) {
	rule := c.number(p)
	forms := []scan.Form{{Pattern: d.Pattern, Validate: d.Validate, Context: d.Context}}
	switch {
	case d.builtIn != nil:
		forms = d.builtIn.Forms
		for _, cue := range d.builtIn.Cues {
			if err := c.builder.AddCue(rule, cue); err != nil {
				c.wrong(d, "cue", "%v", err)
			}
		}
	case d.Pattern == "":
		c.wrong(d, "pattern", "is required")
	case len(d.Pattern) > maxPatternBytes:
		c.wrong(d, "pattern", "is longer than %d bytes", maxPatternBytes)
		return
	}
	for _, form := range forms {
		for _, problem := range c.builder.AddForm(rule, form) {
			c.wrong(d, problem.Key, "%s", problem.Problem)
		}
	}
}

func (c *compiler) keywordRule(d declared, p *policy) {
	if c.builder.AddKeywords(c.number(p), d.Values, d.CaseSensitive) == 0 {
		c.wrong(d, "values", "needs at least one keyword that is not blank")
	}
}
