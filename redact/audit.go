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
// keep is 0). The reveals and denials of a file that is dropped move to <path>.kept,
// which is rotated likewise, so that no number of other lines pushes them out. It holds no descriptor between writes, so there is nothing to close.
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

// maxTokenLines is how many of one call's new tokens get a line each. The rest get one for each rule and category.
const maxTokenLines = 1000

// A loggedToken is one that a transient session has written a line for. Each request of a chat with no session
// is a new one, and finds the whole history's tokens new again.
type loggedToken struct {
	owner string
	token token.Token
}

const maxLoggedTokens = 1 << 16

// recordTokens writes a line like the template for each new token.
func (s *Session) recordTokens(now time.Time, template audit.Line, tokens []newToken) error {
	logged := s.manager.loggedTokens
	isTransient := !s.values.IsStored()
	if isTransient {
		tokens = slices.DeleteFunc(tokens, func(t newToken) bool {
			at, ok := logged.Get(loggedToken{s.Owner(), t.token})
			return ok && now.Sub(at) < 24*time.Hour
		})
	}
	var lines []audit.Line
	summaries := map[[2]string]int{} // indexes lines
	for i, t := range tokens {
		if i < maxTokenLines {
			line := t.line(template)
			line.Token = t.token.String()
			line.Path = t.path
			lines = append(lines, line)
			continue
		}
		kind := [2]string{t.by.Rule, t.token.Category}
		if _, ok := summaries[kind]; !ok {
			summaries[kind] = len(lines)
			lines = append(lines, t.line(template))
		}
		lines[summaries[kind]].Count++
	}
	if err := s.record(now, lines...); err != nil || !isTransient {
		return err
	}
	for _, t := range tokens[:min(len(tokens), maxLoggedTokens/4)] {
		logged.Add(loggedToken{s.Owner(), t.token}, now)
	}
	return nil
}

func (t newToken) line(template audit.Line) audit.Line {
	template.RuleID = t.by.Rule
	template.Category = t.token.Category
	template.Engine = "rule"
	if t.by.Revision != "" {
		template.Engine = "ner"
		template.ModelRevision = t.by.Revision
	}
	return template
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
