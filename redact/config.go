package redact

import (
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/registry"
)

// Config is the [redaction] table. The zero value is on, with the default
// profiles. A nil pointer means the key's default.
type Config struct {
	// Enabled, if false, passes everything through.
	Enabled *bool `toml:"enabled"`
	// Profiles names built-in rule sets, or files in [Options.Profiles]. Nil
	// means the defaults, and an empty list means none. A later rule replaces
	// an earlier one with the same id, and Rules come last.
	Profiles    []string                   `toml:"profiles"`
	Rules       map[string]Rule            `toml:"rules"`
	DataSources map[string]registry.Source `toml:"data_sources"`
	Sources     map[Source]SourceMode      `toml:"sources"`
	// ToolEgress is keyed by a tool's full name, or a prefix ending in *.
	ToolEgress map[string]Egress `toml:"tool_egress"`

	// Allow lists values, in any case, that only field rules mask.
	Allow []string `toml:"allow"`
	// AllowPatterns does the same by pattern. One with neither ^ nor $ must
	// match the whole value.
	AllowPatterns []string `toml:"allow_patterns"`
	// NameConfidence is how sure, in percent, the built-in recogniser must be of
	// a name: 30 by default. Less masks more names, and more ordinary words.
	NameConfidence *int `toml:"name_confidence"`
	// AllowBinary lists the tools whose binary content passes uninspected.
	AllowBinary []string `toml:"allow_binary"`

	// TokenStyle is how new tokens are spelt: "tag", the default, as in
	// <REDACT:EMAIL:00ab54a98ceb1f0a>, or "compact", as in
	// MASK_EMAIL00048225308970196746. Both spellings always restore.
	TokenStyle string `toml:"token_style"`

	// VaultTTLHours is how long a value stays restorable: 168 by default, and
	// for ever if 0. Masking it again in the second half of that time renews it.
	VaultTTLHours *int `toml:"vault_ttl_hours"`
	// PurgeAfterExpireDays is how long an erased value's token is still known
	// to have expired: 30 by default.
	PurgeAfterExpireDays *int `toml:"purge_after_expire_days"`
	// MaxSessionValues caps one session: 2,000,000 if 0.
	MaxSessionValues int `toml:"max_session_values"`
	// FailMode can only be "closed".
	//
	// Deprecated: everything always fails closed. Leave it out.
	FailMode string `toml:"fail_mode"`

	// The binaries resolve these. [New] refuses Vault, Key and Audit unless
	// [Options] supplies that part.
	Vault         string              `toml:"vault"`
	Key           string              `toml:"key"`
	Audit         string              `toml:"audit"`
	AuditKeep     int                 `toml:"audit_keep"`
	DataFileGuard string              `toml:"data_file_guard"`
	NER           NERConfig           `toml:"ner"`
	Models        map[string]Endpoint `toml:"models"`

	file     *tomlfile.File
	mistakes tomlfile.Mistakes
}

// A Rule is one [redaction.rules.<id>] table.
type Rule struct {
	// Type is regex, keyword, key, identity, json_path, db_field, ner or builtin_ner.
	Type string `toml:"type"`
	// Category is what tokens show: 1 to 32 of A-Z, 0-9 and _.
	Category string `toml:"category"`
	Enabled  *bool  `toml:"enabled"`
	// Priority picks the category where rules overlap: 50 by default.
	Priority     *int          `toml:"priority"`
	RestoreScope *RestoreScope `toml:"restore_scope"`
	// Action is token (the default), label, partial or block. With year, range,
	// domain or one of [Options.Actions], a hint of the value follows the token.
	// A Rule with only an Action or CrossSessionStable changes that much of the
	// profile's rule with the same id.
	Action string `toml:"action"`
	// CrossSessionStable gives a value one token in all of an owner's sessions.
	CrossSessionStable  bool `toml:"cross_session_stable"`
	ApplyToSystemPrompt bool `toml:"apply_to_system_prompt"`
	// Propagate says whether a masked value is masked wherever else it turns
	// up. By default it is, unless it is short or a lower-case word.
	Propagate *bool `toml:"propagate"`

	// Pattern is a regex rule's. A group named value narrows what is masked.
	Pattern string `toml:"pattern"`
	// Validate names a checksum, and Context lists words that must stand near.
	Validate string   `toml:"validate"`
	Context  []string `toml:"context"`

	// Keys are a key rule's: the keys, headers and labels whose values it masks, in any notation.
	Keys []string `toml:"keys"`

	// Values are a keyword rule's terms.
	Values        []string `toml:"values"`
	CaseSensitive bool     `toml:"case_sensitive"`

	// Paths are a json_path rule's; the Match fields must all hold.
	Paths       []string       `toml:"paths"`
	MatchTool   string         `toml:"match_tool"`
	MatchArgs   map[string]any `toml:"match_args"`
	MatchResult map[string]any `toml:"match_result"`
	ExcludeKeys []string       `toml:"exclude_keys"`

	// Fields are a db_field rule's, each "table.column" or "table.*".
	Fields []string `toml:"fields"`
	// Source is a db_field rule's data source: odoo by default. The names
	// that start with duduclaw_ are deprecated spellings of the built-in sources.
	Source string `toml:"source"`

	// Labels, MinChars and MaxChars are a ner rule's.
	Labels   []string `toml:"labels"`
	MinChars int      `toml:"min_chars"`
	MaxChars int      `toml:"max_chars"`
}

// AdminScope lets its holder have any value back.
const AdminScope = "RedactionAdmin"

// A RestoreScope says who may have a value back. Kind is owner, any_scope
// (with Scope) or all_scopes (with Scopes).
type RestoreScope struct {
	Kind   string   `toml:"kind"`
	Scope  string   `toml:"scope"`
	Scopes []string `toml:"scopes"`
}

// A Source is where a text comes from.
type Source string

// The keys of [redaction.sources].
const (
	ToolResults  Source = "tool_results"
	UserInput    Source = "user_input"
	SystemPrompt Source = "system_prompt"
	SubAgent     Source = "sub_agent"
	CronContext  Source = "cron_context"
)

// A SourceMode says how one [Source] is treated.
type SourceMode struct {
	// Mode is on, off or selective. Selective passes text through as off does,
	// except that a system prompt gets the apply_to_system_prompt rules. The
	// deprecated mode inherit inherits nothing, and means off.
	Mode              string   `toml:"mode"`
	OnlyCategories    []string `toml:"only_categories"`
	ExcludeCategories []string `toml:"exclude_categories"`
}

// Egress says what a tool gets when its arguments hold tokens.
type Egress struct {
	// RestoreArgs is restore, passthrough or deny (the default).
	RestoreArgs string `toml:"restore_args"`
	// Categories, if not nil, are the only ones restored.
	Categories []string `toml:"categories"`
	// AuditReveal adds an audit line for each token to the one for the call.
	AuditReveal bool `toml:"audit_reveal"`
}

// NERConfig is the [redaction.ner] table, for whoever makes the [Detector].
type NERConfig struct {
	Threads           int    `toml:"threads"`
	IdleUnloadMinutes *int   `toml:"idle_unload_minutes"`
	MinChars          int    `toml:"min_chars"`
	MaxChars          int    `toml:"max_chars"`
	CacheEntries      int    `toml:"cache_entries"`
	ModelDir          string `toml:"model_dir"`
	Runtime           string `toml:"runtime"`
}

// An Endpoint is an OpenAI-compatible server, under "local" or "remote".
type Endpoint struct {
	URL    string `toml:"url"`
	Model  string `toml:"model"`
	APIKey string `toml:"api_key"`
}
