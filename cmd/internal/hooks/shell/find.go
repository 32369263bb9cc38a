package shell

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const maxEntries = 200_000

// Walk calls visit for all that is under a folder, until it returns false. It
// leaves out .git, node_modules and .venv, and what cannot be listed.
func Walk(root string, visit func(path string, entry fs.DirEntry) bool) error {
	count := 0
	// With the separator, a root that is a link is entered.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		count++
		switch {
		case count > maxEntries:
			return fmt.Errorf("a folder with more than %d files cannot be inspected; name a smaller one", maxEntries)
		case err != nil || count == 1:
			return nil
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv"}, entry.Name()):
			return fs.SkipDir
		case !visit(path, entry):
			return fs.SkipAll
		}
		return nil
	})
}

// find notes the search as a listing, and its actions as commands on what it
// would find. Of its tests only -name and -iname narrow that.
func (r *reader) find(c Command) guess {
	search := parseFind(c.Args)
	c.Args = search.roots
	c.Writes = append(c.Writes, search.outputs...)
	r.commands = append(r.commands, c)
	found := sync.OnceValue(func() []string { return r.found(c, search.patterns) })
	for _, action := range search.actions {
		r.substitute(Command{Dir: c.Dir}, action, "{}", found())
	}
	return found
}

// A findSearch is what matters of find's arguments.
type findSearch struct {
	roots []string
	// patterns are the names that it looks for, or nil for any.
	patterns []string
	// actions are the commands that it runs, with {} for each path.
	actions [][]string
	// outputs are the files that it writes its list to.
	outputs []string
}

func parseFind(args []string) findSearch {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-L" || arg == "-H" || arg == "-P" })
	roots := takeUntil(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	tests := args[len(roots):]
	search := findSearch{roots: roots}
	if len(roots) == 0 {
		search.roots = []string{"."}
	}
	for i := 0; i < len(tests); i++ {
		rest := tests[i+1:]
		switch tests[i] {
		case "-name", "-iname":
			isNegated := i > 0 && (tests[i-1] == "!" || tests[i-1] == "-not")
			if len(rest) > 0 && !isNegated {
				search.patterns = append(search.patterns, rest[0])
			}
		case "-delete":
			search.actions = append(search.actions, []string{"rm", "{}"})
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			if len(rest) > 0 {
				search.outputs = append(search.outputs, rest[0])
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			action := takeUntil(rest, func(arg string) bool { return arg == ";" || arg == "+" })
			search.actions = append(search.actions, action)
			i += len(action)
		}
	}
	if slices.Contains(tests, "-prune") { // then a name says what to leave out
		search.patterns = nil
	}
	return search
}

// takeUntil returns the words before the first that isEnd, or all of them.
func takeUntil(words []string, isEnd func(string) bool) []string {
	if end := slices.IndexFunc(words, isEnd); end >= 0 {
		return words[:end:end]
	}
	return words
}

// matchesAny ignores case, and takes a pattern that it cannot read for a match.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, err := filepath.Match(strings.ToLower(pattern), strings.ToLower(name))
		return matches || err != nil
	})
}

// found returns the paths that find would print. The patterns are among them, to stand for
// the files that an earlier command may make.
func (r *reader) found(c Command, patterns []string) []string {
	paths := slices.Clone(patterns)
	for _, root := range c.Args {
		if info, err := os.Stat(c.Abs(root)); err != nil || !info.IsDir() {
			paths = append(paths, root)
		}
		err := Walk(Resolve(c.Abs(root)), func(path string, entry fs.DirEntry) bool {
			if patterns == nil || matchesAny(patterns, entry.Name()) {
				paths = append(paths, path)
			}
			return r.spend(0)
		})
		if err != nil {
			r.fail(err)
		}
	}
	return paths
}
