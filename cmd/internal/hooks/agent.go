package hooks

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/names"
)

// An AgentGuard keeps an agent from promoting itself or reaching into another's files.
type AgentGuard struct {
	// Home is redactkit's folder, and Config its config file. Both are absolute.
	Home, Config string
	// Agent is who calls. With none, no folder is another's.
	Agent string
}

// A block is a call that was understood and refused. A call that cannot be read gets another error.
type block struct{ event, reason, message string }

func (b block) Error() string { return b.message }

func blockf(event, reason, format string, args ...any) error {
	return block{event, reason, fmt.Sprintf(format, args...)}
}

// Check logs what it blocks in the home's tool_calls.jsonl, without the path or the command.
func (g AgentGuard) Check(e *Event) error {
	if g.Agent != "" && !names.IsWellFormedAgent(g.Agent) {
		return errors.New("the hook's agent is not valid: " + names.UsableAgentRule)
	}
	err := inspection{g.layout(e.dir), e}.check()
	if b, ok := errors.AsType[block](err); ok {
		log := audit.LazyFile(filepath.Join(g.Home, audit.ToolCallLog))
		return audit.RecordDenial(log, b.event, g.Agent, audit.Details{Sender: g.Agent, Reason: b.reason, PathKind: e.tool}, err)
	}
	return err
}

type inspection struct {
	layout
	*Event
}

func (in inspection) check() error {
	switch {
	case in.tool == "Read":
		return mayRead(in.find(in.file()))
	case in.tool == "Grep":
		return in.checkSearch(in.search(), in.dir)
	case in.is(writeTools):
		return in.checkEdit()
	case in.is(shellTools):
		commands, err := in.commands()
		if err != nil {
			return err
		}
		for _, c := range commands {
			if err := in.checkCommand(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func mayRead(places []place) error {
	if at := slices.IndexFunc(places, func(p place) bool { return p.closed }); at >= 0 {
		return blockf(audit.EventAccessDenied, "closed_path", "an agent may not read or change %s", places[at].what)
	}
	return nil
}

// mayWrite is for a write whose outcome cannot be seen.
func mayWrite(places []place) error {
	if err := mayRead(places); err != nil || len(places) == 0 {
		return err
	}
	if at := slices.IndexFunc(places, func(p place) bool { return p.frozen == nil }); at >= 0 {
		return blockf(audit.EventAccessDenied, "read_only_path", "an agent may not change %s; ask the operator", places[at].what)
	}
	return blockf(audit.EventPlacementDenied, "unchecked_write",
		"parts of %s are frozen, and what this command would do to it cannot be checked; "+
			"use the Edit tool, or cat to read it", places[0].what)
}

func (in inspection) checkEdit() error {
	places := in.find(in.file())
	if len(places) == 0 || slices.ContainsFunc(places, func(p place) bool { return p.frozen == nil }) {
		return mayWrite(places)
	}
	old, err := in.current()
	if err != nil {
		return err
	}
	next, err := in.result(old)
	if err != nil {
		return err
	}
	for _, p := range places {
		before, oldErr := p.frozen(strings.ReplaceAll(old, "\r\n", "\n"))
		after, nextErr := p.frozen(strings.ReplaceAll(next, "\r\n", "\n"))
		switch part := before.changed(after); {
		case oldErr != nil:
			return blockf(audit.EventPlacementDenied, "unchecked_write",
				"%s does not parse, so a change to it cannot be checked; ask the operator to mend it", p.what)
		case nextErr != nil:
			return blockf(audit.EventPlacementDenied, "unchecked_write",
				"%s would no longer parse, or would have a key twice", p.what)
		case part != "":
			return blockf(audit.EventPlacementDenied, "frozen_field",
				"an agent may not change %s in %s; ask the operator, or for an agent below you use agent_update", part, p.what)
		}
	}
	return nil
}

func (in inspection) checkSearch(s search, dir string) error {
	for _, path := range s.paths {
		path = in.abs(dir, path)
		if err := mayRead(in.find(path)); err != nil {
			return err
		}
		if !s.recursive {
			continue
		}
		if err := mayRead(in.below(path)); err != nil {
			return err
		}
	}
	return nil
}
