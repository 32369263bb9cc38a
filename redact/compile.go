package redact

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A compiler turns a Config into a rule set, and gathers every mistake on the way.
type compiler struct {
	config  Config
	options *Options
	set     *rules.Set
	builder scan.Builder
	// bindings has each data source's, by the source's name.
	bindings map[string][]*rules.Binding
	mistakes tomlfile.Mistakes
}

func compile(cfg Config, opts *Options) (*rules.Set, error) {
	c := &compiler{config: cfg, options: opts, mistakes: slices.Clone(cfg.mistakes)}
	c.set = &rules.Set{Disabled: !orDefault(cfg.Enabled, true), Labels: map[string]string{}}
	c.limits()
	c.tokenStyle()
	c.hostKeys()
	c.filters()
	c.egress()
	c.allowLists()
	c.nameThreshold()
	if !c.set.Disabled {
		c.dataSources()
		declared := c.declaredRules()
		c.addDetectorRule(declared)
		for _, id := range slices.Sorted(maps.Keys(declared)) {
			c.rule(declared[id])
		}
	}
	if err := c.mistakes.Err(); err != nil {
		return nil, &configError{err}
	}
	if err := field.AddSignals(&c.builder); err != nil {
		return nil, err
	}
	scanner, err := c.builder.Build()
	if err != nil {
		return nil, &configError{err}
	}
	c.set.Scanner = scanner
	return c.set, nil
}

// A configError lists a config's mistakes, which name the host's files.
type configError struct{ mistakes error }

func (e *configError) Error() string {
	return "the redaction config is not valid:\n" + e.mistakes.Error()
}
func (e *configError) Safe() string {
	return "the redaction config is not valid; the operator's log lists its mistakes"
}
func (e *configError) Unwrap() error { return e.mistakes }

// mistake notes one in the config itself, as opposed to a profile.
func (c *compiler) mistake(key tomlfile.Key, format string, args ...any) {
	c.mistakes.Add(c.config.file, key, format, args...)
}

func (c *compiler) checkOneOf(file *tomlfile.File, key tomlfile.Key, value string, choices ...string) {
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

func (c *compiler) checkGlobs(file *tomlfile.File, key tomlfile.Key, patterns ...string) {
	for _, pattern := range patterns {
		if !names.ValidGlob(pattern) {
			c.mistakes.Add(file, key, "a tool is named exactly, or by a prefix with one * at its end")
		}
	}
}

func (c *compiler) checkRange(key string, value, most int) {
	if value < 0 || value > most {
		c.mistake(configKey.With(key), "must be from 0 to %d", most)
	}
}

func orDefault[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

const (
	defaultTTLHours      = 168
	defaultPurgeDays     = 30
	defaultSessionValues = 2_000_000
)

func (c *compiler) limits() {
	hours := orDefault(c.config.VaultTTLHours, defaultTTLHours)
	days := orDefault(c.config.PurgeAfterExpireDays, defaultPurgeDays)
	c.checkRange("vault_ttl_hours", hours, 1_000_000)
	c.checkRange("purge_after_expire_days", days, 36_500)
	c.checkRange("max_session_values", c.config.MaxSessionValues, 100_000_000)
	c.set.Limits = rules.Limits{
		TTL:         time.Duration(hours) * time.Hour,
		AfterExpiry: time.Duration(days) * 24 * time.Hour,
		MaxValues:   c.config.MaxSessionValues,
	}
	if c.config.MaxSessionValues == 0 {
		c.set.Limits.MaxValues = defaultSessionValues
	}
}

func (c *compiler) tokenStyle() {
	c.checkOneOf(c.config.file, configKey.With("token_style"), c.config.TokenStyle, "", "tag", "compact")
	if c.config.TokenStyle == "compact" {
		c.set.TokenStyle = token.Compact
	}
}

const defaultNameConfidence = 30

func (c *compiler) nameThreshold() {
	percent := orDefault(c.config.NameConfidence, defaultNameConfidence)
	if percent < 1 || percent > 99 {
		c.mistake(configKey.With("name_confidence"), "must be from 1 to 99")
	}
	c.set.NameThreshold = float64(percent) / 100
}

// hostKeys checks the keys that the binaries read, and the rule set does not.
func (c *compiler) hostKeys() {
	cfg := c.config
	const unresolved = "is resolved by the binaries; a program must supply that part in redact.Options"
	if cfg.Vault != "" && cfg.Vault != "memory" && c.options.Vault == nil {
		c.mistake(configKey.With("vault"), unresolved)
	}
	if cfg.Key != "" && c.options.Key == nil {
		c.mistake(configKey.With("key"), unresolved)
	}
	if cfg.Audit != "" && c.options.Audit == nil {
		c.mistake(configKey.With("audit"), unresolved)
	}
	c.checkRange("audit_keep", cfg.AuditKeep, 10_000)
	c.checkOneOf(cfg.file, configKey.With("fail_mode"), cfg.FailMode, "", "closed")
	c.checkOneOf(cfg.file, configKey.With("data_file_guard"), cfg.DataFileGuard, "", "on", "read_only", "off")
	for name := range cfg.Models {
		c.checkOneOf(cfg.file, configKey.With("models", name), name, "local", "remote")
	}
}

func (c *compiler) filters() {
	c.set.Filters = map[string]rules.Filter{}
	for source, mode := range c.config.Sources {
		key := configKey.With("sources", string(source))
		if auditNames[source] == "" || source == llmRequest || source == logRecords {
			c.mistake(key, "unknown source; use tool_results, user_input, system_prompt, sub_agent or cron_context")
		}
		c.checkOneOf(c.config.file, key.With("mode"), mode.Mode, "on", "off", "selective", "inherit")
		c.checkCategory(c.config.file, key.With("only_categories"), mode.OnlyCategories...)
		c.checkCategory(c.config.file, key.With("exclude_categories"), mode.ExcludeCategories...)
		isSelective := mode.Mode == "selective" && source == SystemPrompt
		c.set.Filters[string(source)] = rules.Filter{
			Off:              mode.Mode != "on" && !isSelective,
			SystemPromptOnly: isSelective,
			Only:             slices.Clone(mode.OnlyCategories),
			Exclude:          slices.Clone(mode.ExcludeCategories),
		}
	}
}

// The values of restore_args that are not the default.
const (
	egressRestore     = "restore"
	egressPassthrough = "passthrough"
)

var egressModes = map[string]rules.EgressMode{
	egressRestore:     rules.EgressRestore,
	egressPassthrough: rules.EgressPassthrough,
}

func (c *compiler) egress() {
	c.set.Egress = map[string]rules.Egress{}
	for tool, rule := range c.config.ToolEgress {
		key := configKey.With("tool_egress", tool)
		c.checkGlobs(c.config.file, key, tool)
		c.checkOneOf(c.config.file, key.With("restore_args"), rule.RestoreArgs, "", egressRestore, egressPassthrough, "deny")
		c.checkCategory(c.config.file, key.With("categories"), rule.Categories...)
		c.set.Egress[tool] = rules.Egress{
			Mode:        egressModes[rule.RestoreArgs],
			Categories:  slices.Clone(rule.Categories),
			AuditReveal: rule.AuditReveal,
		}
	}
}

func (c *compiler) allowLists() {
	for _, value := range c.config.Allow {
		c.set.Allow.Add(value)
	}
	for i, pattern := range c.config.AllowPatterns {
		if err := c.set.Allow.AddPattern(pattern); err != nil {
			c.mistake(configKey.With("allow_patterns"), "entry %d: %s", i+1, scan.Describe(err))
		}
	}
	c.checkGlobs(c.config.file, configKey.With("allow_binary"), c.config.AllowBinary...)
	c.set.BinaryTools = slices.Clone(c.config.AllowBinary)
}
