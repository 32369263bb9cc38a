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
		switch count++; {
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
	args := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-L" || arg == "-H" || arg == "-P" })
	end := slices.IndexFunc(append(args, "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	roots, tests := args[:end:end], args[end:]
	if end == 0 {
		roots = []string{"."}
	}
	var patterns []string
	var actions [][]string
	for i := 0; i < len(tests); i++ {
		switch rest := tests[i+1:]; tests[i] {
		case "-name", "-iname":
			if len(rest) > 0 && (i == 0 || tests[i-1] != "!" && tests[i-1] != "-not") {
				patterns = append(patterns, rest[0])
			}
		case "-delete":
			actions = append(actions, []string{"rm", "{}"})
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			c.Writes = append(c.Writes, rest[:min(1, len(rest))]...)
		case "-exec", "-execdir", "-ok", "-okdir":
			n := slices.IndexFunc(append(slices.Clone(rest), ";"), func(arg string) bool { return arg == ";" || arg == "+" })
			actions, i = append(actions, rest[:n]), i+n
		}
	}
	if slices.Contains(tests, "-prune") { // then a name says what to leave out
		patterns = nil
	}
	c.Args = roots
	r.commands = append(r.commands, c)
	found := sync.OnceValue(func() []string { return r.found(c, patterns) })
	for _, action := range actions {
		r.substitute(Command{Dir: c.Dir}, action, "{}", found())
	}
	return found
}

// found has the patterns too, for the files that an earlier command may make.
func (r *reader) found(c Command, patterns []string) []string {
	paths := slices.Clone(patterns)
	for _, root := range c.Args {
		if info, err := os.Stat(c.Abs(root)); err != nil || !info.IsDir() {
			paths = append(paths, root)
		}
		err := Walk(Resolve(c.Abs(root)), func(path string, entry fs.DirEntry) bool {
			if patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool {
				matches, err := filepath.Match(strings.ToLower(pattern), strings.ToLower(entry.Name()))
				return matches || err != nil
			}) {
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
