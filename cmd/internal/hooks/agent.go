package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/cmd/internal/org"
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

// A block is a call that was understood and refused, as against one that cannot be read.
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
		for i := 0; err == nil && i < len(commands); i++ {
			err = in.checkCommand(commands[i])
		}
		return err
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
	return blockf(audit.EventPlacementDenied, "unchecked_write", "parts of %s are frozen, and what this command would do to it cannot be checked; use the Edit tool, or cat to read it", places[0].what)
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
		before, wasBroken := p.frozen(strings.ReplaceAll(old, "\r\n", "\n"))
		after, isBroken := p.frozen(strings.ReplaceAll(next, "\r\n", "\n"))
		switch part := before.changed(after); {
		case wasBroken != nil:
			return blockf(audit.EventPlacementDenied, "unchecked_write", "%s does not parse, so a change to it cannot be checked; ask the operator to mend it", p.what)
		case isBroken != nil:
			return blockf(audit.EventPlacementDenied, "unchecked_write", "%s would no longer parse, or would have a key twice", p.what)
		case part != "":
			return blockf(audit.EventPlacementDenied, "frozen_field", "an agent may not change %s in %s; ask the operator, or for an agent below you use agent_update", part, p.what)
		}
	}
	return nil
}

func (in inspection) checkSearch(s search, dir string) (err error) {
	for _, path := range s.paths {
		if err = cmp.Or(err, mayRead(in.find(in.abs(dir, path)))); s.recursive {
			err = cmp.Or(err, mayRead(in.below(in.abs(dir, path))))
		}
	}
	return err
}

// operatorVerbs are the commands of redactkit that change or bypass what this guard protects.
var operatorVerbs = strings.Fields("sync token deploy wrap unwrap install remove restore forget mcp-server serve gateway rules policy")

func (in inspection) checkCommand(c shell.Command) (err error) {
	if verb := redactkitVerb(c, operatorVerbs...); verb != "" || c.Name == "mcp-proxy" {
		return blockf(audit.EventAccessDenied, "operator_command", "only the operator may run %s", strings.TrimSpace(c.Name+" "+verb))
	}
	each := func(may func([]place) error, where func(string) []place, words ...string) {
		for _, word := range words {
			if err == nil && word != "" && len(word) <= maxPathBytes {
				err = may(where(in.abs(c.Dir, word)))
			}
		}
	}
	each(mayRead, in.find, c.Reads...)
	each(mayWrite, in.find, c.Writes...)
	switch effect := effectOf(c); effect {
	case none:
	case lists, reads:
		if each(mayRead, in.find, pieces(c.Args...)...); effect == reads && c.HasFlag("r", "recursive") && c.Name == "diff" {
			each(mayRead, in.below, c.Operands()...)
		}
	case searches:
		return cmp.Or(err, in.checkSearch(searchOf(c), c.Dir))
	case alters:
		each(mayWrite, in.below, c.Operands()...)
		fallthrough
	case touches:
		each(mayWrite, in.find, c.Operands()...)
	case copies, moves:
		sources, target := destination(c)
		may := mayRead
		if effect == moves || c.HasFlag("ls", "link", "symbolic-link", "remove-source-files") {
			may = mayWrite
		}
		for _, source := range sources {
			each(may, in.find, source)
			each(may, in.below, source)
			lands := target
			if isDir(c.Abs(target)) && !c.HasFlag("T") && (c.Name != "rsync" || !strings.HasSuffix(source, "/")) {
				lands += "/" + filepath.Base(source)
			}
			each(mayWrite, in.find, lands)
			each(mayWrite, in.below, lands)
			if c.Name == "ln" && !filepath.IsAbs(source) { // a link's text is read from its own folder
				each(may, in.find, lands+"/../"+source)
			}
		}
	case packs:
		each(mayRead, in.below, c.Operands()...)
		fallthrough
	default:
		words := append(slices.Clone(c.Args), c.Input)
		each(mayRead, in.find, c.Path)
		each(mayWrite, in.find, pieces(words...)...)
		// Code may join the home's path to one of these, which nothing else is called.
		for _, name := range []string{org.KeyFile, org.ChartFile, org.SeededFile} {
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, name+`"`) || strings.Contains(word, name+"'") }) {
				each(mayWrite, in.find, filepath.Join(filepath.Dir(in.agents.paths[0]), name))
			}
		}
	}
	return err
}

var (
	piece       = regexp.MustCompile("[^\\s'\"`(){}\\[\\]<>,;=|&@]+")
	shortOption = regexp.MustCompile(`^-[A-Za-z]`)
)

// pieces returns the words, and whatever could be a path inside them, once each.
func pieces(words ...string) []string {
	all := slices.Clone(words)
	for _, word := range words {
		all = append(append(all, piece.FindAllString(word, -1)...), shortOption.ReplaceAllString(word, ""))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
