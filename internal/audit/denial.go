package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// The names of the denial logs in the home directory.
const (
	DispatchLog = "security_audit.jsonl"
	ToolCallLog = "tool_calls.jsonl"
)

// The events of a denial line.
const (
	EventDelegationDenied = "delegation_denied"    // an agent may not give work to another
	EventPlacementDenied  = "org_placement_denied" // an agent may not change the organisation so
	EventAccessDenied     = "access_denied"        // an agent may not use a path or a command
)

// Details say what was denied. They hold ids and fixed words, and never a tool's argument.
type Details struct {
	Sender   string `json:"sender"`
	Target   string `json:"target"`
	Reason   string `json:"reason"`
	Policy   string `json:"policy,omitempty"`
	PathKind string `json:"path_kind"`
	TaskID   string `json:"task_id,omitempty"`
	Message  string `json:"message"`
}

type denialLine struct {
	Version   int     `json:"v"`
	Timestamp string  `json:"timestamp"`
	Event     string  `json:"event_type"`
	Agent     string  `json:"agent_id"`
	Severity  string  `json:"severity"`
	Details   Details `json:"details"`
}

// RecordDenial writes one denial line about an agent, unless w is nil. It returns denial,
// with the write's failure added if there was one.
func RecordDenial(w io.Writer, event, agent string, details Details, denial error) error {
	if w == nil {
		return denial
	}
	details.Message = denial.Error()
	line := denialLine{
		Version:   formatVersion,
		Timestamp: time.Now().UTC().Format(time.RFC3339),
		Event:     event,
		Agent:     agent,
		Severity:  "warning",
		Details:   details,
	}
	if err := json.NewEncoder(w).Encode(line); err != nil {
		return fmt.Errorf("%w; the denial could not be logged: %w", denial, err)
	}
	return denial
}
