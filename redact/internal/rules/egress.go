package rules

import "github.com/redactkit/redactkit/internal/names"

// An EgressMode says what a tool gets when its arguments hold tokens.
type EgressMode uint8

// The values of restore_args.
const (
	EgressDeny EgressMode = iota
	EgressRestore
	EgressPassthrough
)

// Egress is one table of [redaction.tool_egress].
type Egress struct {
	Mode EgressMode
	// Categories, if not nil, are the only ones restored.
	Categories []string
	// AuditReveal adds an audit line for each token.
	AuditReveal bool
}

// EgressFor returns the table with the tool's name, or else the one with its
// longest prefix. With neither, the tool is denied.
func (s *Set) EgressFor(tool string) Egress {
	return s.Egress[names.BestGlob(s.Egress, tool)]
}
