package delegation

import "github.com/redactkit/redactkit/internal/names"

// A Sender is who gives the work: an [AgentID] or a [System].
type Sender interface {
	String() string
	isSender()
}

// An AgentID is an agent as a [Sender]. No string makes a system sender: one
// that spells a reserved name is denied.
type AgentID string

func (id AgentID) String() string { return string(id) }
func (AgentID) isSender()         {}

// A System is a sender that acts for the operator, so no policy limits it.
type System uint8

// A2AClient is a caller from outside. It counts as a system sender only under
// [Config.TrustA2A], and is otherwise always denied.
const (
	Dashboard System = iota + 1
	Webhook
	GoalLoopDriver
	Cron
	Heartbeat
	Autopilot
	A2AClient
)

// String returns the name in the audit log, such as "goal-loop-driver".
func (s System) String() string { return names.SystemSender(int(s)) }
func (System) isSender()        {}
