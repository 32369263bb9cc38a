package home

import (
	"fmt"

	"github.com/redactkit/redactkit/cmd/internal/org"
)

// Org returns the store of the home's team. Keep it, since it caches what it reads.
func (h Home) Org() *org.Store { return org.New(h.Dir, h.ConfigPath()) }

// CheckOrg tries the org chart, [delegation] and the identity key. A home with
// no agents and nothing wrong has no findings.
func (h Home) CheckOrg() (findings []Finding) {
	problems, agents := h.Org().Findings()
	for _, problem := range problems {
		level := Warn
		if problem.Fails {
			level = Fail
		}
		findings = append(findings, Finding{level, "org", problem.Message})
	}
	if findings == nil && agents > 0 {
		return []Finding{{OK, "org", fmt.Sprintf("%s; agents: %d", h.Path(org.ChartFile), agents)}}
	}
	return findings
}
