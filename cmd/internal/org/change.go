package org

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

const (
	maxLabel   = 100
	maxChanges = 1000
)

// A Change is what to set for one agent. A nil field stays as it is.
type Change struct {
	ID string
	// Create says that the agent is new. Otherwise it must exist.
	Create                             bool
	DisplayName, ReportsTo, Department *string
	// DBSources replaces the agent's databases. Those to add and to remove come
	// after it, and only one that is being removed may be missing from the config.
	DBSources                     *[]string
	AddDBSources, RemoveDBSources []string
}

func (c Change) places() bool {
	return c.Create || c.DisplayName != nil || c.ReportsTo != nil || c.Department != nil
}

func (c Change) grants() bool {
	return c.DBSources != nil || c.AddDBSources != nil || c.RemoveDBSources != nil
}

// Apply makes the operator's changes, each on top of the last, in org.toml and
// in the agents' files. If one is refused, none is made.
func (s *Store) Apply(ctx context.Context, changes ...Change) error {
	return s.apply(ctx, actor{Sender: delegation.Dashboard, admin: true}, changes)
}

// An actor is who asks for a change, and by which tool.
type actor struct {
	delegation.Sender
	admin bool
	tool  string
}

// A draft is the team with the changes so far, none of them written.
type draft struct {
	*Store
	actor
	settings
	agents []delegation.Agent
	files  map[string][]byte
}

func (s *Store) apply(ctx context.Context, by actor, changes []Change) error {
	if len(changes) > maxChanges {
		return fmt.Errorf("at most %d agents can be changed at once", maxChanges)
	}
	return s.updateChart(ctx, func(chart []byte) ([]byte, error) {
		org, _, err := s.load()
		if err != nil {
			return nil, err
		}
		d := draft{Store: s, actor: by, agents: org.Visible(delegation.Dashboard), files: map[string][]byte{}}
		if d.settings, err = s.lockedSettings(); err != nil {
			return nil, err
		}
		for _, c := range changes {
			c.ID = strings.TrimSpace(c.ID)
			if err := d.add(c); err != nil && by.tool == "" {
				return nil, fmt.Errorf("%q: %w", c.ID, err)
			} else if err != nil { // what a tool was given may be a restored value
				return nil, err
			}
		}
		changed := slices.DeleteFunc(d.agents, func(a delegation.Agent) bool { return d.files[a.ID] == nil })
		if chart, err = s.withEntries(chart, changed); err != nil {
			return nil, err
		}
		// The chart is written last, so a crash in between leaves only drift.
		for id, text := range d.files {
			if err := tomledit.Update(ctx, s.agentPath(id), func([]byte) ([]byte, error) { return text, nil }); err != nil {
				return nil, err
			}
		}
		return chart, nil
	})
}

var errNotVisible = errors.New("agent not found or not visible")

func (d *draft) add(c Change) error {
	org, err := delegation.NewOrg(d.agents, d.Config)
	if err != nil {
		return err
	}
	old, exists := find(d.agents, c.ID)
	_, visible := org.Find(d.Sender, c.ID)
	switch {
	case c.Create && (exists || d.hasFolder(c.ID)):
		return errors.New("that id is taken")
	case c.grants() && !d.admin:
		return d.deny(old.ID, "needs_admin", errors.New("changing an agent's databases needs the scope admin, which this agent does not hold"))
	case !c.Create && !visible && (c.places() || !exists):
		return d.deny(old.ID, "not_visible", errNotVisible)
	}
	next := old
	next.ID = c.ID
	if err := errors.Join(setLabel(&next.DisplayName, c.DisplayName, "display_name"), setLabel(&next.Department, c.Department, "department")); err != nil {
		return err
	}
	if c.ReportsTo != nil {
		next.ReportsTo = names.ManagerID(*c.ReportsTo)
	}
	if decision := org.CheckPlacement(d.Sender, next); c.places() && !decision.Allowed {
		return d.deny(old.ID, decision.Reason, decision.Err())
	}
	if err := d.writeAgent(c, next); err != nil {
		return err
	}
	d.agents = append(slices.DeleteFunc(d.agents, func(a delegation.Agent) bool { return a.ID == c.ID }), next)
	slices.SortFunc(d.agents, func(a, b delegation.Agent) int { return strings.Compare(a.ID, b.ID) })
	return nil
}

// hasFolder keeps a new agent from inheriting the files of an earlier one.
func (d *draft) hasFolder(id string) bool {
	if !names.IsNewAgent(id) {
		return false
	}
	_, err := os.Lstat(d.path(AgentsDir, id))
	return err == nil
}

// deny logs an agent's attempt. The operator's mistake is only an error.
func (d *draft) deny(target, reason string, denial error) error {
	if d.tool == "" {
		return denial
	}
	details := audit.Details{Sender: d.String(), Target: target, Reason: reason, Policy: string(d.Policy), PathKind: d.tool}
	return audit.RecordDenial(audit.LazyFile(d.path(audit.ToolCallLog)), audit.EventPlacementDenied, d.String(), details, denial)
}

func setLabel(label, value *string, key string) error {
	if value == nil {
		return nil
	}
	*label = strings.TrimSpace(*value)
	if !utf8.ValidString(*label) || utf8.RuneCountInString(*label) > maxLabel || strings.ContainsFunc(*label, unicode.IsControl) {
		return fmt.Errorf("%s must be one line of at most %d characters", key, maxLabel)
	}
	return nil
}

// writeAgent drafts the agent's own file, in which only the keys that were asked for change.
func (d *draft) writeAgent(c Change, next delegation.Agent) (err error) {
	text, drafted := d.files[c.ID]
	if !drafted {
		if text, err = readFile(d.agentPath(c.ID)); errors.Is(err, fs.ErrNotExist) {
			text, err = tomledit.Set(nil, tomlfile.Key{"agent", "name"}, c.ID)
			c.DisplayName, c.ReportsTo, c.Department = &next.DisplayName, &next.ReportsTo, &next.Department
		}
		if err != nil {
			return err
		}
	}
	own, err := d.parseAgent(c.ID, text)
	if err != nil {
		return err
	}
	if c.DisplayName == nil {
		next.DisplayName = own.DisplayName
	}
	if c.ReportsTo == nil {
		next.ReportsTo = own.ReportsTo
	}
	if c.Department == nil {
		next.Department = own.Department
	}
	sources, err := d.grant(c, own.DBSources)
	if err != nil {
		return err
	}
	// Even where nothing changes, a file that cannot be edited is refused before any is written.
	err = tomledit.Check(text)
	for _, field := range differences(own.Agent, next, c.Create) {
		if err == nil {
			text, err = tomledit.Set(text, tomlfile.Key{"agent", field.Key}, field.To)
		}
	}
	if err == nil && c.grants() {
		text, err = tomledit.Set(text, tomlfile.Key{"capabilities", "db_sources"}, sources)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.agentPath(c.ID), err)
	}
	d.files[c.ID] = text
	return nil
}

var errSelfGrant = errors.New("an agent never grants itself a database; another holder of the scope admin, or the operator, can")

func (d *draft) grant(c Change, held []string) ([]string, error) {
	asked, sources := c.AddDBSources, append([]string{}, held...)
	if c.DBSources != nil {
		asked, sources = slices.Concat(*c.DBSources, asked), []string{}
	}
	for _, name := range asked {
		switch name = strings.TrimSpace(name); {
		case !slices.Contains(d.sources, name):
			return nil, fmt.Errorf("a database to grant is not under [db_sources] in the config, which has %q", d.sources)
		case d.Sender == delegation.AgentID(c.ID) && !slices.Contains(held, name):
			return nil, d.deny(c.ID, "self_grant", errSelfGrant)
		case !slices.Contains(sources, name):
			sources = append(sources, name)
		}
	}
	for _, name := range c.RemoveDBSources {
		sources = slices.DeleteFunc(sources, func(source string) bool { return source == strings.TrimSpace(name) })
	}
	return sources, nil
}
