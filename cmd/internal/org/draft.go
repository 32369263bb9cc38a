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

// maxLabel is the most characters in a display name or a department.
const maxLabel = 100

var (
	errNotVisible = errors.New("agent not found or not visible")
	errNeedsAdmin = errors.New("changing an agent's databases needs the scope admin, which this agent does not hold")
	errSelfGrant  = errors.New(
		"an agent never grants itself a database; another holder of the scope admin, or the operator, can")
)

// A draft is the team with the changes so far, none of them written.
type draft struct {
	store    *Store
	by       actor
	settings settings
	// agents are in the order of their ids.
	agents []delegation.Agent
	// files has the new text of each agent.toml that changes, by the agent's id.
	files map[string][]byte
}

func (s *Store) newDraft(by actor) (*draft, error) {
	org, _, err := s.load()
	if err != nil {
		return nil, err
	}
	settings, err := s.settings()
	if err != nil {
		return nil, err
	}
	agents := org.Visible(delegation.Dashboard)
	return &draft{store: s, by: by, settings: settings, agents: agents, files: map[string][]byte{}}, nil
}

// add checks a change against the draft so far, and makes it there.
func (d *draft) add(c Change) error {
	org, err := delegation.NewOrg(d.agents, d.settings.Config)
	if err != nil {
		return err
	}
	old, exists := find(d.agents, c.ID)
	_, isVisible := org.Find(d.by.Sender, c.ID)
	switch {
	case c.Create && (exists || d.hasFolder(c.ID)):
		return errors.New("that id is taken")
	case c.setsSources() && !d.by.isAdmin:
		return d.deny(old.ID, "needs_admin", errNeedsAdmin)
	case !c.Create && !isVisible && (c.setsPlace() || !exists):
		return d.deny(old.ID, "not_visible", errNotVisible)
	}
	next, err := c.appliedTo(old)
	if err != nil {
		return err
	}
	if decision := org.CheckPlacement(d.by.Sender, next); c.setsPlace() && !decision.Allowed {
		return d.deny(old.ID, decision.Reason, decision.Err())
	}
	if err := d.editAgentFile(c, next); err != nil {
		return err
	}
	d.agents = slices.DeleteFunc(d.agents, func(a delegation.Agent) bool { return a.ID == c.ID })
	d.agents = append(d.agents, next)
	slices.SortFunc(d.agents, func(a, b delegation.Agent) int { return strings.Compare(a.ID, b.ID) })
	return nil
}

// appliedTo returns an agent with the change's id, and its name, manager and department where it has them.
func (c Change) appliedTo(agent delegation.Agent) (delegation.Agent, error) {
	agent.ID = c.ID
	if c.ReportsTo != nil {
		agent.ReportsTo = names.ManagerID(*c.ReportsTo)
	}
	err := errors.Join(
		setLabel(&agent.DisplayName, c.DisplayName, "display_name"),
		setLabel(&agent.Department, c.Department, "department"),
	)
	return agent, err
}

// setLabel leaves the label alone if value is nil. The key is for the error.
func setLabel(label, value *string, key string) error {
	if value == nil {
		return nil
	}
	text := strings.TrimSpace(*value)
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxLabel || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("%s must be one line of at most %d characters", key, maxLabel)
	}
	*label = text
	return nil
}

// hasFolder reports whether an id has a folder already, whose files a new agent must not inherit.
func (d *draft) hasFolder(id string) bool {
	if !names.IsNewAgent(id) {
		return false
	}
	_, err := os.Lstat(d.store.path(AgentsDir, id))
	return err == nil
}

// deny returns the denial, and logs it if an agent asked.
func (d *draft) deny(target, reason string, denial error) error {
	if d.by.isOperator() {
		return denial
	}
	details := audit.Details{
		Sender:   d.by.String(),
		Target:   target,
		Reason:   reason,
		Policy:   string(d.settings.Policy),
		PathKind: d.by.tool,
	}
	log := audit.LazyFile(d.store.path(audit.ToolCallLog))
	return audit.RecordDenial(log, audit.EventPlacementDenied, d.by.String(), details, denial)
}

// editAgentFile drafts the agent's own file, in which only the keys that were asked for change.
// A new file gets all of the agent's entry in the chart.
func (d *draft) editAgentFile(c Change, entry delegation.Agent) error {
	path := d.store.agentPath(c.ID)
	text, isNew, err := d.agentFile(c.ID)
	if err != nil {
		return err
	}
	own, err := parseAgent(path, c.ID, text)
	if err != nil {
		return err
	}
	next := entry
	if !isNew {
		next, _ = c.appliedTo(own.Agent) // add has checked the labels
	}
	sources, err := d.sourcesAfter(c, own.DBSources)
	if err != nil {
		return err
	}
	if !c.setsSources() {
		sources = nil
	}
	text, err = setAgentKeys(text, differences(own.Agent, next, c.Create), sources)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	d.files[c.ID] = text
	return nil
}

// agentFile returns the text of an agent's file as drafted so far, and whether the file had to be made up.
func (d *draft) agentFile(id string) (text []byte, isNew bool, err error) {
	if text, isDrafted := d.files[id]; isDrafted {
		return text, false, nil
	}
	text, err = readFile(d.store.agentPath(id))
	if !errors.Is(err, fs.ErrNotExist) {
		return text, false, err
	}
	text, err = tomledit.Set(nil, tomlfile.Key{"agent", "name"}, id)
	return text, true, err
}

// setAgentKeys returns an agent.toml with the fields set, and with the sources unless they are nil.
func setAgentKeys(text []byte, fields []Field, sources []string) ([]byte, error) {
	// Even where nothing changes, a file that cannot be edited is refused before any is written.
	err := tomledit.Check(text)
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		text, err = tomledit.Set(text, tomlfile.Key{"agent", field.Key}, field.To)
		if err != nil {
			return nil, err
		}
	}
	if sources == nil {
		return text, nil
	}
	return tomledit.Set(text, tomlfile.Key{"capabilities", "db_sources"}, sources)
}

// sourcesAfter returns an agent's databases after a change, given those that it holds. The list is never nil.
func (d *draft) sourcesAfter(c Change, held []string) ([]string, error) {
	sources := []string{}
	granted := c.AddDBSources
	if c.DBSources == nil {
		sources = append(sources, held...)
	} else {
		granted = slices.Concat(*c.DBSources, granted)
	}
	for _, name := range granted {
		name = strings.TrimSpace(name)
		switch {
		case !slices.Contains(d.settings.sources, name):
			return nil, fmt.Errorf("a database to grant is not under [db_sources] in the config, which has %q",
				d.settings.sources)
		case d.by.Sender == delegation.AgentID(c.ID) && !slices.Contains(held, name):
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

func (d *draft) writeAgentFiles(ctx context.Context) error {
	for id, text := range d.files {
		replace := func([]byte) ([]byte, error) { return text, nil }
		if err := tomledit.Update(ctx, d.store.agentPath(id), replace); err != nil {
			return err
		}
	}
	return nil
}
