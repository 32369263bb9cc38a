package hooks

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/internal/audit"
)

// operatorVerbs are the commands of redactkit that change or bypass what the agent guard protects.
var operatorVerbs = strings.Fields(
	"sync token deploy wrap unwrap install remove restore forget mcp-server serve gateway rules policy")

// An access is what a command may do to the file that a word names.
type access struct {
	word    string
	isWrite bool
	// isBelow is set for what a folder holds, and not the path itself.
	isBelow bool
}

type accesses []access

func (a *accesses) add(kind access, words ...string) {
	for _, word := range words {
		kind.word = word
		*a = append(*a, kind)
	}
}

var (
	readPath   = access{}
	readBelow  = access{isBelow: true}
	writePath  = access{isWrite: true}
	writeBelow = access{isWrite: true, isBelow: true}
)

func (in inspection) checkCommand(c shell.Command) error {
	if verb := redactkitVerb(c, operatorVerbs...); verb != "" || c.Name == "mcp-proxy" {
		command := strings.TrimSpace(c.Name + " " + verb)
		return blockf(audit.EventAccessDenied, "operator_command", "only the operator may run %s", command)
	}
	for _, a := range in.accessesOf(c) {
		if err := in.checkAccess(a, c.Dir); err != nil {
			return err
		}
	}
	if effectOf(c) == searches {
		return in.checkSearch(searchOf(c), c.Dir)
	}
	return nil
}

func (in inspection) checkAccess(a access, dir string) error {
	if a.word == "" || len(a.word) > maxPathBytes {
		return nil
	}
	placesAt := in.find
	if a.isBelow {
		placesAt = in.below
	}
	places := placesAt(in.abs(dir, a.word))
	if a.isWrite {
		return mayWrite(places)
	}
	return mayRead(places)
}

// accessesOf returns the most that a command may do to files, other than by searching them.
func (in inspection) accessesOf(c shell.Command) (all accesses) {
	all.add(readPath, c.Reads...)
	all.add(writePath, c.Writes...)
	switch effect := effectOf(c); effect {
	case none, searches:
	case lists, reads:
		all.add(readPath, pieces(c.Args...)...)
		if c.Name == "diff" && c.HasFlag("r", "recursive") {
			all.add(readBelow, c.Operands()...)
		}
	case alters:
		all.add(writeBelow, c.Operands()...)
		all.add(writePath, c.Operands()...)
	case touches:
		all.add(writePath, c.Operands()...)
	case copies, moves:
		all.addCopy(c, effect == moves)
	case packs:
		all.add(readBelow, c.Operands()...)
		in.addUnknown(&all, c)
	default:
		in.addUnknown(&all, c)
	}
	return all
}

// addCopy adds the accesses of cp and its kin. A link to a file counts as a write of it.
func (a *accesses) addCopy(c shell.Command, isMove bool) {
	changesSource := isMove || c.HasFlag("ls", "link", "symbolic-link", "remove-source-files")
	sources, target := destination(c)
	for _, source := range sources {
		a.add(access{isWrite: changesSource}, source)
		a.add(access{isWrite: changesSource, isBelow: true}, source)

		copied := target
		copiesContents := c.HasFlag("T") || c.Name == "rsync" && strings.HasSuffix(source, "/")
		if isDir(c.Abs(target)) && !copiesContents {
			copied += "/" + filepath.Base(source)
		}
		a.add(writePath, copied)
		a.add(writeBelow, copied)
		if c.Name == "ln" && !filepath.IsAbs(source) { // a link's text is read from its own folder
			a.add(access{isWrite: changesSource}, copied+"/../"+source)
		}
	}
}

// addUnknown adds the accesses of a program that may write whatever its words or its input name.
func (in inspection) addUnknown(all *accesses, c shell.Command) {
	words := append(slices.Clone(c.Args), c.Input)
	all.add(readPath, c.Path)
	all.add(writePath, pieces(words...)...)
	// Code may join the home's path to one of these names, which no other file has.
	home := filepath.Dir(in.agents.paths[0])
	for _, name := range []string{org.KeyFile, org.ChartFile, org.SeededFile} {
		endsString := func(word string) bool { return strings.Contains(word, name+`"`) || strings.Contains(word, name+"'") }
		if slices.ContainsFunc(words, endsString) {
			all.add(writePath, filepath.Join(home, name))
		}
	}
}

var (
	piece       = regexp.MustCompile("[^\\s'\"`(){}\\[\\]<>,;=|&@]+")
	shortOption = regexp.MustCompile(`^-[A-Za-z]`)
)

// pieces returns the words, and whatever could be a path inside them, once each.
func pieces(words ...string) []string {
	all := slices.Clone(words)
	for _, word := range words {
		all = append(all, piece.FindAllString(word, -1)...)
		all = append(all, shortOption.ReplaceAllString(word, ""))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
