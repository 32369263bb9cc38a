package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

const auditVersion = 1

// An auditLine has no field that could hold a value.
type auditLine struct {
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

	Caller        string `json:"caller,omitempty"`
	Target        string `json:"target,omitempty"`
	RequiredScope string `json:"required_scope,omitempty"`

	Tool           string   `json:"tool,omitempty"`
	Reason         string   `json:"reason,omitempty"`
	TokensSeen     *int     `json:"tokens_seen,omitempty"`
	TokensRestored int      `json:"tokens_restored,omitempty"`
	Tokens         []string `json:"tokens,omitempty"`

	ExpiredMarked *int `json:"expired_marked,omitempty"`
	Purged        *int `json:"purged,omitempty"`
}

// A minted is a new token's audit line, kept small until it is written.
type minted struct {
	entry *entry
	by    *policy
	path  string
}

func (m minted) line(in *input) auditLine {
	line := auditLine{
		Event: "redact", SourceCategory: auditNames[in.source], RuleID: m.by.rule, Category: m.entry.policy.category,
		Token: m.entry.token().String(), Engine: "rule", ModelRevision: m.by.revision, Path: m.path,
	}
	if m.by.revision != "" {
		line.Engine = "ner"
	}
	if in.call != nil {
		line.Agent, line.SourceDetail = in.call.agent, in.call.name
	}
	return line
}

func (t *txn) writeAudit() error {
	for chunk := range slices.Chunk(t.minted, 4096) {
		lines := make([]auditLine, len(chunk))
		for i, m := range chunk {
			lines[i] = m.line(t.input)
		}
		if err := t.session.record(t.now, lines...); err != nil {
			return err
		}
	}
	return t.session.record(t.now, t.audit...)
}

func callerName(kind, id string, scopes []string) string {
	if len(scopes) == 0 {
		return kind + ":" + id
	}
	return kind + ":" + id + "(" + strings.Join(scopes, ",") + ")"
}

func (s *Session) audited() bool { return !s.silent && s.manager.options.Audit != nil }

func (s *Session) record(now time.Time, lines ...auditLine) error {
	if !s.audited() {
		return nil
	}
	for i := range lines {
		if lines[i].Owner = s.id.Owner; s.id.Session != transientID {
			lines[i].Session = s.id.Session
		}
	}
	return s.manager.record(now, lines...)
}

// auditChunk is how much is encoded before it is written. Each write is whole lines.
const auditChunk = 1 << 20

func (m *Manager) record(now time.Time, lines ...auditLine) error {
	if m.options.Audit == nil || len(lines) == 0 {
		return nil
	}
	stamp := now.UTC().Format("2006-01-02T15:04:05.000Z")
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	for i := range lines {
		lines[i].Version, lines[i].Time = auditVersion, stamp
		err := encoder.Encode(&lines[i])
		if err == nil && (buffer.Len() >= auditChunk || i == len(lines)-1) {
			m.auditing.Lock()
			_, err = buffer.WriteTo(m.options.Audit)
			m.auditing.Unlock()
		}
		if err != nil {
			return fmt.Errorf("writing the audit log: %w", err)
		}
	}
	return nil
}
