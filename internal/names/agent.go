package names

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// systemSenders are the senders of work that are not agents. Their order gives them their numbers.
var systemSenders = [...]string{
	"dashboard", "webhook", "goal-loop-driver", "cron", "heartbeat", "autopilot", "a2a-client",
}

// SystemSender returns the name of the nth system sender, counting from 1, or "".
func SystemSender(n int) string {
	if n < 1 || n > len(systemSenders) {
		return ""
	}
	return systemSenders[n-1]
}

// IsReservedAgent reports whether no agent may have the id. It ignores case.
func IsReservedAgent(id string) bool {
	id = strings.ToLower(id)
	return slices.Contains(systemSenders[:], id) ||
		id == "default" || id == "doctor-probe" || strings.HasPrefix(id, "__")
}

var (
	wellFormedID = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)
	newAgentID   = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,62}[a-z0-9])?$`)
)

// IsWellFormedAgent reports whether an id is safe to print and to use as a folder's name.
func IsWellFormedAgent(id string) bool {
	return utf8.RuneCountInString(id) <= 64 && wellFormedID.MatchString(id)
}

// IsUsableAgent reports whether an agent that exists may have the id.
func IsUsableAgent(id string) bool {
	return IsWellFormedAgent(id) && !IsReservedAgent(id) && ManagerID(id) != ""
}

// UsableAgentRule is [IsUsableAgent] in words.
const UsableAgentRule = "an id is 1 to 64 letters, digits, dots, hyphens or underscores, and not a reserved name"

// IsNewAgent reports whether an agent may be created with the id.
func IsNewAgent(id string) bool { return newAgentID.MatchString(id) && IsUsableAgent(id) }

// ManagerID returns the id that a reports_to value names, or "" for nobody.
func ManagerID(reportsTo string) string {
	reportsTo = strings.TrimSpace(reportsTo)
	if strings.EqualFold(reportsTo, "none") {
		return ""
	}
	return reportsTo
}
