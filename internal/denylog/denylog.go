// Package denylog writes the lines of security_audit.jsonl and tool_calls.jsonl.
package denylog

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// The files, under the home.
const (
	Dispatches = "security_audit.jsonl"
	ToolCalls  = "tool_calls.jsonl"
)

// The kinds of event.
const (
	Delegation = "delegation_denied"
	Placement  = "org_placement_denied"
	Access     = "access_denied"
)

// Details say what was denied. They hold ids and fixed words, and never an argument.
type Details struct {
	Sender   string `json:"sender"`
	Target   string `json:"target"`
	Reason   string `json:"reason"`
	Policy   string `json:"policy,omitempty"`
	PathKind string `json:"path_kind"`
	TaskID   string `json:"task_id,omitempty"`
	Message  string `json:"message"`
}

// Record writes one line about an agent, unless w is nil. It returns the
// denial, with the write's failure added if there was one.
func Record(w io.Writer, event, agent string, details Details, denial error) error {
	if w == nil {
		return denial
	}
	details.Message = denial.Error()
	line, _ := json.Marshal(struct { // it is always plain
		Version   int     `json:"v"`
		Timestamp string  `json:"timestamp"`
		Event     string  `json:"event_type"`
		Agent     string  `json:"agent_id"`
		Severity  string  `json:"severity"`
		Details   Details `json:"details"`
	}{1, time.Now().UTC().Format(time.RFC3339), event, agent, "warning", details})
	if _, err := w.Write(append(line, '\n')); err != nil {
		return fmt.Errorf("%w; the denial could not be logged: %w", denial, err)
	}
	return denial
}

// A File is a rotated log at that path, which is made by its first line.
type File string

func (f File) Write(line []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return 0, err
	}
	log, err := redact.OpenAuditLog(string(f), 0)
	if err != nil {
		return 0, err
	}
	return log.Write(line)
}
