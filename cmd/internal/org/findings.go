package org

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
)

// A Finding is one thing wrong with the team's files, and how to mend it.
type Finding struct {
	// Kind is config, identity, file, drift, unlisted, dangling, cycle or pair.
	Kind string `json:"kind"`
	// Fails is set if calls are refused for it, or the chart makes no sense.
	Fails   bool   `json:"fails"`
	Message string `json:"message"`
}

type findings []Finding

func (f *findings) fail(kind, format string, args ...any) {
	*f = append(*f, Finding{Kind: kind, Fails: true, Message: fmt.Sprintf(format, args...)})
}

func (f *findings) warn(kind, format string, args ...any) {
	*f = append(*f, Finding{Kind: kind, Message: fmt.Sprintf(format, args...)})
}

// Findings checks the team's files, and writes none. It also counts the agents.
func (s *Store) Findings() (all []Finding, agents int) {
	var f findings
	settings, err := s.settings()
	if err != nil {
		f.fail("config", "%v", err)
		return f, 0
	}
	for _, warning := range settings.warnings {
		f.warn("config", "%s", warning)
	}
	if settings.Policy == delegation.Open {
		f.warn("config", `the policy is "open", so any agent may give work to any other; `+
			`set [delegation] policy = "department" when you can`)
	}
	s.checkKey(&f, settings.RequireIdentityToken)

	org, needsSeeding, err := s.load()
	switch {
	case errors.Is(err, errChartLost): // which says how to mend it
		f.fail("file", "%v", err)
		return f, 0
	case err != nil:
		f.fail("file", "%v; delegation is refused until that is mended", err)
		return f, 0
	case needsSeeding:
		f.warn("unlisted", "there is no %s yet, so the agents' own files decide; run redactkit org sync", s.path(ChartFile))
	default:
		s.checkDrift(&f)
	}
	s.checkFolders(&f)
	chart := org.Visible(delegation.Dashboard)
	s.checkManagers(&f, chart)
	checkPairs(&f, chart, settings.Allow)
	return f, len(chart)
}

func (s *Store) checkKey(f *findings, isRequired bool) {
	_, err := s.identityKey()
	switch {
	case err != nil && isRequired:
		f.fail("identity", "%v", err)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		f.warn("identity", "%v", err)
	case isReadableByOthers(s.path(KeyFile)):
		f.warn("identity", "other users can read %s; run chmod go-rwx on it", s.path(KeyFile))
	}
}

func isReadableByOthers(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows"
}

func (s *Store) checkDrift(f *findings) {
	drifts, err := s.Drifts("")
	if err != nil {
		f.fail("file", "%v", err)
	}
	for _, drift := range drifts {
		id := drift.Own.ID
		if drift.Unlisted {
			f.warn("unlisted", "%s is not in org.toml, so its own file decides its place; "+
				"run redactkit org sync --agent %[1]s", id)
			continue
		}
		for _, field := range drift.Fields {
			f.warn("drift", "drift: %s has %s = %q in org.toml, which decides, and %q in its agent.toml; "+
				"change that file back, or run redactkit org sync --agent %[1]s", id, field.Key, field.From, field.To)
		}
	}
}

// checkFolders finds the agents whose folder's name cannot be an id.
func (s *Store) checkFolders(f *findings) {
	s.mu.Lock()
	ids, _ := s.folderIDs() // load has read them
	s.mu.Unlock()
	for _, id := range ids {
		if _, err := os.Stat(s.agentPath(id)); err == nil && !names.IsUsableAgent(id) {
			f.warn("file", "the folder %q is left out of the org chart: %s; rename it", AgentsDir+"/"+id, names.UsableAgentRule)
		}
	}
}

// checkManagers finds the managers who are not in the chart, and each reporting cycle once.
func (s *Store) checkManagers(f *findings, chart []delegation.Agent) {
	seen := map[string]bool{}
	for _, agent := range chart {
		if agent.ReportsTo != "" && !has(chart, agent.ReportsTo) {
			f.fail("dangling", "dangling manager: %s reports to %q, who is not in the org chart; "+
				"add that agent, or change reports_to in %s", agent.ID, agent.ReportsTo, s.path(ChartFile))
		}
		if cycle := cycleAbove(chart, agent, seen); cycle != nil {
			f.fail("cycle", `reporting cycle: %s -> %s; set reports_to = "" for one of them in %s`,
				strings.Join(cycle, " -> "), cycle[0], s.path(ChartFile))
		}
	}
}

// cycleAbove climbs from an agent through the managers who are not yet seen, and adds them to seen.
// If it comes back to one of those, it returns the ids of the cycle.
func cycleAbove(chart []delegation.Agent, agent delegation.Agent, seen map[string]bool) []string {
	var climbed []string
	for !seen[agent.ID] {
		seen[agent.ID] = true
		climbed = append(climbed, agent.ID)
		manager, ok := find(chart, agent.ReportsTo)
		if !ok {
			return nil
		}
		agent = manager
	}
	if start := slices.Index(climbed, agent.ID); start >= 0 {
		return climbed[start:]
	}
	return nil
}

func checkPairs(f *findings, chart []delegation.Agent, pairs [][2]string) {
	for _, pair := range pairs {
		for _, id := range pair {
			if !has(chart, id) {
				f.warn("pair", "[delegation] allow names %q, who is not in the org chart; "+
					"mend the spelling or remove the pair", id)
			}
		}
	}
}
