package redact

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// OpenAuditLog returns a file for [Options.Audit] that several processes may
// share. At 10 MiB it becomes <path>.1, and so on up to keep older files (5 if
// keep is 0). It holds no descriptor between writes, so there is nothing to close.
func OpenAuditLog(path string, keep int) (io.Writer, error) { return audit.Open(path, keep) }

// auditNames has each source's name in the audit log.
var auditNames = map[Source]string{
	ToolResults:  "tool_result",
	UserInput:    "user_channel_input",
	SystemPrompt: "system_prompt",
	SubAgent:     "sub_agent_reply",
	CronContext:  "cron_context",
	llmRequest:   "model_request",
	logRecords:   "log",
}

// A newToken is the audit line for one, kept small until it is written.
type newToken struct {
	token token.Token
	by    *rules.Policy
	path  string
}

// linesPerWrite bounds the memory that the lines of a large result take.
const linesPerWrite = 4096

// recordTokens writes a line like the template for each new token.
func (s *Session) recordTokens(now time.Time, template audit.Line, tokens []newToken) error {
	for chunk := range slices.Chunk(tokens, linesPerWrite) {
		lines := make([]audit.Line, len(chunk))
		for i, t := range chunk {
			line := template
			line.RuleID = t.by.Rule
			line.Category = t.token.Category
			line.Token = t.token.String()
			line.Path = t.path
			line.Engine = "rule"
			if t.by.Revision != "" {
				line.Engine = "ner"
				line.ModelRevision = t.by.Revision
			}
			lines[i] = line
		}
		if err := s.record(now, lines...); err != nil {
			return err
		}
	}
	return nil
}

// callerName spells who asked for a value, as in "agent:billing(FinanceRead)".
func callerName(kind, id string, scopes []string) string {
	if len(scopes) == 0 {
		return kind + ":" + id
	}
	return kind + ":" + id + "(" + strings.Join(scopes, ",") + ")"
}

func (s *Session) isAudited() bool { return !s.isUnrecorded && s.manager.audit != nil }

// record writes lines about the session.
func (s *Session) record(now time.Time, lines ...audit.Line) error {
	if !s.isAudited() {
		return nil
	}
	id := s.values.ID()
	for i := range lines {
		lines[i].Owner = id.Owner
		if id.Session != transientID {
			lines[i].Session = id.Session
		}
	}
	return s.manager.record(now, lines...)
}

func (m *Manager) record(now time.Time, lines ...audit.Line) error {
	if err := m.audit.Write(now, lines...); err != nil {
		return &auditError{err}
	}
	return nil
}

// An auditError is a failed write, whose text names the host's file.
type auditError struct{ cause error }

func (e *auditError) Error() string   { return e.cause.Error() }
func (e *auditError) Unwrap() []error { return []error{fault.ErrAuditUnavailable, e.cause} }
