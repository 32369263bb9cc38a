package redact

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An engine is one compiled rule set. It never changes, so a call that holds
// one is unaffected by reloads.
type engine struct {
	disabled bool
	scanner  *scan.Scanner
	policies []*policy // by the scanner's rule numbers
	paths    []*pathRule
	columns  []*columnRules
	models   []*modelRule
	detector Detector
	stable   bool // some rule is cross_session_stable
	// varied is set if some rule does more than make a token for the owner.
	varied bool

	labels      map[string]string
	sources     map[Source]SourceMode
	egress      map[string]Egress
	allow       map[string]bool
	allowShapes []*regexp.Regexp
	allowBinary []string

	ttl, afterExpiry time.Duration
	maxValues        int

	history *history
}

type compiler struct {
	config   Config
	options  *Options
	engine   *engine
	builder  scan.Builder
	sources  map[string][]*columnRules
	mistakes tomlfile.Mistakes
}

func compile(cfg Config, opts *Options) (*engine, error) {
	c := &compiler{config: cfg, options: opts, mistakes: slices.Clone(cfg.mistakes)}
	c.engine = &engine{disabled: cfg.Enabled != nil && !*cfg.Enabled, labels: map[string]string{}, detector: opts.Detector, history: newHistory()}
	c.storage()
	c.sourceModes()
	c.egress()
	c.allowLists()
	if !c.engine.disabled {
		c.dataSources()
		rules := c.declaredRules()
		for _, id := range slices.Sorted(maps.Keys(rules)) {
			c.rule(rules[id])
		}
	}
	if err := c.mistakes.Err(); err != nil {
		return nil, fmt.Errorf("the redaction config is not valid:\n%w", err)
	}
	var err error
	c.engine.scanner, err = c.builder.Build()
	return c.engine, err
}

// mistake notes one in the config itself, as opposed to a profile.
func (c *compiler) mistake(key tomlfile.Key, format string, args ...any) {
	c.mistakes.Add(c.config.file, key, format, args...)
}

func (c *compiler) oneOf(file *tomlfile.File, key tomlfile.Key, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		choices = slices.DeleteFunc(slices.Clone(choices), func(s string) bool { return s == "" })
		c.mistakes.Add(file, key, "must be one of %s", strings.Join(choices, ", "))
	}
}

func (c *compiler) checkCategory(file *tomlfile.File, key tomlfile.Key, categories ...string) {
	for _, category := range categories {
		if !token.ValidCategory(category) {
			c.mistakes.Add(file, key, "a category is 1 to 32 of A-Z, 0-9 and _")
		}
	}
}

func orDefault[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func (c *compiler) storage() {
	cfg, e := c.config, c.engine
	hours, days := orDefault(cfg.VaultTTLHours, 168), orDefault(cfg.PurgeAfterExpireDays, 30)
	for key, n := range map[string][2]int{
		"vault_ttl_hours": {hours, 1_000_000}, "purge_after_expire_days": {days, 36_500},
		"max_session_values": {cfg.MaxSessionValues, 100_000_000}, "audit_keep": {cfg.AuditKeep, 10_000},
	} {
		if n[0] < 0 || n[0] > n[1] {
			c.mistake(configKey.With(key), "must be from 0 to %d", n[1])
		}
	}
	e.ttl, e.afterExpiry = time.Duration(hours)*time.Hour, time.Duration(days)*24*time.Hour
	if e.maxValues = cfg.MaxSessionValues; e.maxValues == 0 {
		e.maxValues = 2_000_000
	}
	for key, unmet := range map[string]bool{
		"vault": cfg.Vault != "" && cfg.Vault != "memory" && c.options.Vault == nil,
		"key":   cfg.Key != "" && c.options.Key == nil,
		"audit": cfg.Audit != "" && c.options.Audit == nil,
	} {
		if unmet {
			c.mistake(configKey.With(key), "is resolved by the binaries; a program must supply that part in redact.Options")
		}
	}
	c.oneOf(cfg.file, configKey.With("fail_mode"), cfg.FailMode, "", "closed")
	c.oneOf(cfg.file, configKey.With("data_file_guard"), cfg.DataFileGuard, "", "on", "read_only", "off")
	for name := range cfg.Models {
		c.oneOf(cfg.file, configKey.With("models", name), name, "local", "remote")
	}
}

var auditNames = map[Source]string{
	ToolResults: "tool_result", UserInput: "user_channel_input", SystemPrompt: "system_prompt",
	SubAgent: "sub_agent_reply", CronContext: "cron_context", modelRequest: "model_request",
}

func (c *compiler) sourceModes() {
	c.engine.sources = map[Source]SourceMode{}
	for source, mode := range c.config.Sources {
		key := configKey.With("sources", string(source))
		if auditNames[source] == "" || source == modelRequest {
			c.mistake(key, "unknown source; use tool_results, user_input, system_prompt, sub_agent or cron_context")
		}
		c.oneOf(c.config.file, key.With("mode"), mode.Mode, "on", "off", "selective", "inherit")
		c.checkCategory(c.config.file, key.With("only_categories"), mode.OnlyCategories...)
		c.checkCategory(c.config.file, key.With("exclude_categories"), mode.ExcludeCategories...)
		c.engine.sources[source] = SourceMode{mode.Mode, slices.Clone(mode.OnlyCategories), slices.Clone(mode.ExcludeCategories)}
	}
}

// passes reports whether a source's text goes through untouched.
func (e *engine) passes(source Source) bool {
	mode := e.sources[source].Mode
	return e.disabled || mode == "off" || mode == "inherit" || mode == "selective" && source != SystemPrompt
}

func (c *compiler) egress() {
	c.engine.egress = map[string]Egress{}
	for tool, rule := range c.config.ToolEgress {
		key := configKey.With("tool_egress", tool)
		c.checkGlobs(c.config.file, key, tool)
		c.oneOf(c.config.file, key.With("restore_args"), rule.RestoreArgs, "", egressRestore, egressPassthrough, "deny")
		c.checkCategory(c.config.file, key.With("categories"), rule.Categories...)
		rule.Categories = slices.Clone(rule.Categories)
		c.engine.egress[tool] = rule
	}
}

func (c *compiler) checkGlobs(file *tomlfile.File, key tomlfile.Key, patterns ...string) {
	for _, pattern := range patterns {
		if !names.ValidGlob(pattern) {
			c.mistakes.Add(file, key, "a tool is named exactly, or by a prefix with one * at its end")
		}
	}
}

func (c *compiler) allowLists() {
	e := c.engine
	e.allow = map[string]bool{}
	for _, value := range c.config.Allow {
		e.allow[allowForm(value)] = true
	}
	for i, expr := range c.config.AllowPatterns {
		re, err := regexp.Compile(expr)
		if err == nil && !strings.HasPrefix(strings.TrimPrefix(expr, "(?i)"), "^") && !strings.HasSuffix(expr, "$") {
			re, err = regexp.Compile(`^(?:` + expr + `)$`)
		}
		if err != nil {
			c.mistake(configKey.With("allow_patterns"), "entry %d: %s", i+1, scan.Describe(err))
		}
		e.allowShapes = append(e.allowShapes, re)
	}
	c.checkGlobs(c.config.file, configKey.With("allow_binary"), c.config.AllowBinary...)
	e.allowBinary = slices.Clone(c.config.AllowBinary)
}

func allowForm(value string) string {
	return strings.ToLower(strings.TrimSpace(textnorm.String(value)))
}

// allows reports whether detectors must leave a value alone.
func (e *engine) allows(value string) bool {
	if len(e.allow) > 0 && e.allow[allowForm(value)] {
		return true
	}
	return slices.ContainsFunc(e.allowShapes, func(re *regexp.Regexp) bool { return re.MatchString(textnorm.String(value)) })
}
