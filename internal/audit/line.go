// Package audit defines, writes and reads redactkit's logs, which are JSON Lines files in two formats.
// A [Line] of the audit log records what was masked, restored or refused. A denial line, which
// [RecordDenial] writes, records what an agent was not allowed to do. Neither holds an original value.
package audit

// formatVersion is the "v" member of every line.
const formatVersion = 1

// The values of [Line.Event].
const (
	EventRedact        = "redact"         // a value got a new token
	EventResultDenied  = "result_denied"  // an input was withheld because it could not be masked
	EventRestoreOK     = "restore_ok"     // a token was restored
	EventRestoreMiss   = "restore_miss"   // a token was unknown or had expired
	EventRestoreDenied = "restore_denied" // the caller may not see a token's value
	EventEgressAllow   = "egress_allow"   // a tool call's arguments were restored
	EventEgressDeny    = "egress_deny"    // a tool call was refused
	EventAccess        = "access"         // an agent queried a database or read a file
	EventForget        = "forget"         // a session's or an owner's values were deleted
	EventErase         = "erase"          // one person's values were deleted, and Purged counts their tokens
	EventVaultGC       = "vault_gc"       // expired values were deleted
	EventConfigBroken  = "config_broken"  // the configuration stopped loading
	EventConfigMended  = "config_mended"  // the configuration loads again
)

// A Line is one event of the audit log. It has no field that could hold an original value.
// [Writer.Write] sets Version and Time.
type Line struct {
	Version int    `json:"v"`
	Time    string `json:"ts"`
	Event   string `json:"event"`
	Owner   string `json:"owner,omitempty"`
	Session string `json:"session_id,omitempty"`
	Agent   string `json:"agent_id,omitempty"`

	SourceCategory string `json:"source_category,omitempty"`
	SourceDetail   string `json:"source_detail,omitempty"`
	RuleID         string `json:"rule_id,omitempty"`
	Category       string `json:"category,omitempty"`
	Token          string `json:"token,omitempty"`
	Engine         string `json:"engine,omitempty"`
	ModelRevision  string `json:"model_revision,omitempty"`
	Path           string `json:"path,omitempty"`
	// Count is set, in place of Token, on a line that stands for that many new tokens.
	Count int `json:"count,omitempty"`

	Caller        string `json:"caller,omitempty"`
	Target        string `json:"target,omitempty"`
	RequiredScope string `json:"required_scope,omitempty"`

	Tool           string   `json:"tool,omitempty"`
	Reason         string   `json:"reason,omitempty"`
	TokensSeen     *int     `json:"tokens_seen,omitempty"`
	TokensRestored int      `json:"tokens_restored,omitempty"`
	Tokens         []string `json:"tokens,omitempty"`

	Source   string   `json:"source,omitempty"`
	Tables   []string `json:"tables,omitempty"`
	File     string   `json:"file,omitempty"`
	RowCount *int     `json:"row_count,omitempty"`
	Outcome  string   `json:"outcome,omitempty"`

	ExpiredMarked *int `json:"expired_marked,omitempty"`
	Purged        *int `json:"purged,omitempty"`
}
