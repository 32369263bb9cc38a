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

func (f *findings) add(kind string, fails bool, format string, args ...any) {
	*f = append(*f, Finding{kind, fails, fmt.Sprintf(format, args...)})
}

// Findings checks the team's files, and writes none. It also counts the agents.
func (s *Store) Findings() (all []Finding, agents int) {
	var f findings
	current, err := s.lockedSettings()
	if err != nil {
		f.add("config", true, "%v", err)
		return f, 0
	}
	for _, warning := range current.warnings {
		f.add("config", false, "%s", warning)
	}
	if current.Policy == delegation.Open {
		f.add("config", false, `the policy is "open", so any agent may give work to any other; set [delegation] policy = "department" when you can`)
	}
	s.checkKey(&f, current.RequireIdentityToken)
	org, unseeded, err := s.load()
	if err != nil {
		mend := "; delegation is refused until that is mended"
		if errors.Is(err, errChartLost) {
			mend = ""
		}
		f.add("file", true, "%v%s", err, mend)
		return f, 0
	}
	if unseeded {
		f.add("unlisted", false, "there is no %s yet, so the agents' own files decide; run redactkit org sync", s.path(ChartFile))
	} else {
		s.checkDrift(&f)
	}
	s.checkFolders(&f)
	chart := org.Visible(delegation.Dashboard)
	s.checkLines(&f, chart)
	for _, pair := range current.Allow {
		for _, id := range pair {
			if _, ok := find(chart, id); !ok {
				f.add("pair", false, "[delegation] allow names %q, who is not in the org chart; mend the spelling or remove the pair", id)
			}
		}
	}
	return f, len(chart)
}

func (s *Store) checkKey(f *findings, strict bool) {
	path := s.path(KeyFile)
	switch _, err := s.identityKey(); {
	case errors.Is(err, fs.ErrNotExist) && !strict:
	case err != nil:
		f.add("identity", strict, "%v", err)
	default:
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			f.add("identity", false, "other users can read %s; run chmod go-rwx on it", path)
		}
	}
}

func (s *Store) checkDrift(f *findings) {
	drifts, err := s.Drifts("")
	if err != nil {
		f.add("file", true, "%v", err)
	}
	for _, drift := range drifts {
		id := drift.Own.ID
		if drift.Unlisted {
			f.add("unlisted", false, "%s is not in org.toml, so its own file decides its place; run redactkit org sync --agent %[1]s", id)
			continue
		}
		for _, field := range drift.Fields {
			f.add("drift", false, "drift: %s has %s = %q in org.toml, which decides, and %q in its agent.toml; change that file back, or run redactkit org sync --agent %[1]s",
				id, field.Key, field.From, field.To)
		}
	}
}

func (s *Store) checkFolders(f *findings) {
	s.mu.Lock()
	ids, _ := s.folderIDs() // load has read them
	s.mu.Unlock()
	for _, id := range ids {
		if _, err := os.Stat(s.agentPath(id)); err == nil && !names.IsUsableAgent(id) {
			f.add("file", false, "the folder %q is left out of the org chart: %s; rename it", AgentsDir+"/"+id, names.UsableAgentRule)
		}
	}
}

func (s *Store) checkLines(f *findings, chart []delegation.Agent) {
	seen := map[string]bool{}
	for _, agent := range chart {
		if _, ok := find(chart, agent.ReportsTo); !ok && agent.ReportsTo != "" {
			f.add("dangling", true, "dangling manager: %s reports to %q, who is not in the org chart; add that agent, or change reports_to in %s", agent.ID, agent.ReportsTo, s.path(ChartFile))
		}
		var line []string
		at := agent
		for ok := true; ok && !seen[at.ID]; at, ok = find(chart, at.ReportsTo) {
			line, seen[at.ID] = append(line, at.ID), true
		}
		if start := slices.Index(line, at.ID); start >= 0 {
			f.add("cycle", true, `reporting cycle: %s -> %s; set reports_to = "" for one of them in %s`, strings.Join(line[start:], " -> "), at.ID, s.path(ChartFile))
		}
	}
}
