package hooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/token"
)

const useOurTools = "Use redactkit's csv_read, xlsx_read or file_read, which mask what they read " +
	"and can filter, group and total"

var (
	errDataFile = errors.New("CSV files and workbooks are protected by redaction. " + useOurTools)
	errDataTree = errors.New(`this search would print lines of a CSV or TSV file, which redaction protects. ` +
		`Narrow it by pattern, folder or file type, or leave them out with the glob "!*.{csv,tsv}" ` +
		`(for grep, --exclude='*.csv' --exclude='*.tsv'). ` + useOurTools)
	errRestore = errors.New("redactkit restore and mcp-proxy would show masked values; only the user may run them")
)

// GuardData keeps built-in tools from reading a table past its column rules, and
// from writing a token where a value belongs. The mode is "on" or "" for all of
// that, "read_only" for Read and Grep alone, or "off".
func GuardData(e *Event, mode string) error {
	switch mode = strings.ToLower(mode); {
	case !slices.Contains([]string{"", "on", "read_only", "off"}, mode):
		return errors.New(`the data-file guard's mode must be "on", "read_only" or "off"`)
	case mode == "off":
	case e.tool == "Grep":
		return checkSearch(e.search(), e.dir)
	case e.tool == "Read" && isDataFile(e.file()):
		return errDataFile
	case mode == "read_only":
	case e.is(writeTools) && !e.isUnderRun():
		return checkWrittenTokens(e)
	case e.is(shellTools):
		return checkDataCommands(e)
	}
	return nil
}

func isDataName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), "::$data") // the same file, on Windows
	return sheet.IsCSV(name) || sheet.IsBook(name)
}

// isDataFile reports whether a path, or the target of its link, has the name of a table.
func isDataFile(path string) bool {
	return !isDir(path) && (isDataName(path) || len(path) <= maxPathBytes && isDataName(shell.Resolve(path)))
}

var extension = regexp.MustCompile(`\.[A-Za-z]+\b`)

// mentionsData reports whether a word names a data file, even inside a script or an option.
func mentionsData(c shell.Command, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		text := word
		if info, err := os.Stat(c.Abs(word)); err == nil {
			if info.IsDir() {
				return false
			}
			text = filepath.Base(word)
		}
		return slices.ContainsFunc(extension.FindAllString(text, -1), isDataName) || isDataFile(c.Abs(word))
	})
}

func checkSearch(s search, dir string) error {
	c := shell.Command{Dir: dir}
	for _, path := range s.paths {
		if mentionsData(c, path) {
			return errDataFile
		}
		if s.quiet || !s.recursive {
			continue
		}
		// Workbooks are binary, so a search through a folder prints nothing of them.
		found := slices.ContainsFunc(s.include, sheet.IsCSV)
		matcher := s.matcher()
		err := shell.Walk(shell.Resolve(c.Abs(path)), func(file string, entry fs.DirEntry) bool {
			isSearched := !entry.IsDir() && sheet.IsCSV(entry.Name()) && s.reaches(entry.Name())
			found = found || isSearched && mayMatch(matcher, file)
			return !found
		})
		if found {
			return errDataTree
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkDataCommands(e *Event) error {
	commands, err := e.commands()
	if err != nil {
		return err
	}
	isComputed := computedWord.MatchString(e.input.Command)
	for _, c := range commands {
		if !isPlainRedact(c) || strings.Contains(e.input.Command, "HOME=") {
			if err := checkDataCommand(c, isComputed); err != nil {
				return err
			}
		}
		editsInPlace := c.HasFlag("i", "in-place") && (c.Name == "sed" || c.Name == "perl")
		if e.isUnderRun() || c.Writes == nil && c.Name != "tee" && !editsInPlace {
			continue
		}
		if err := checkTokens("", append(slices.Clone(c.Args), c.Input)...); err != nil {
			return err
		}
	}
	return nil
}

// computedWord matches a script in which a search's pattern may be other than it seems.
var computedWord = regexp.MustCompile("\\$[\\w({@*]|`|xargs")

// isUnderRun reports whether "redactkit run" has judged the call's tokens. Those that are left are a file's own text.
func (e *Event) isUnderRun() bool { return e.getenv(agents.RunVariable) != "" }

// isPlainRedact reports whether a command is redactkit redact under the user's own rules, on a file whose name it is told.
func isPlainRedact(c shell.Command) bool {
	return redactkitVerb(c, "redact") != "" && redactkitVerb(c, "restore") == "" &&
		!c.HasFlag("", "config", "home", "profile", "tool") && c.Reads == nil
}

func checkDataCommand(c shell.Command, isComputed bool) error {
	if redactkitVerb(c, "restore") != "" || c.Name == "mcp-proxy" {
		return errRestore
	}
	words := slices.Concat(c.Reads, []string{c.Path})
	switch effectOf(c) {
	case none, lists, alters, touches:
		// These show no contents, unless an option makes them read names from a file.
		if c.Name != "tee" && c.Name != "read" {
			words = slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return !strings.HasPrefix(arg, "--") })
		}
	case copies, moves:
		// Under another name, a file would escape both this guard and its column rules.
		_, target := destination(c)
		isFolder := isDir(c.Abs(target)) || strings.HasSuffix(target, "/")
		if !isFolder || strings.HasPrefix(target, "/dev/") {
			words = append(words, c.Args...)
		}
	case searches:
		s := searchOf(c)
		s.isOpaque = s.isOpaque || isComputed
		if err := checkSearch(s, c.Dir); err != nil {
			return err
		}
	case reads:
		words = append(words, c.Args...)
	default:
		words = append(append(words, c.Args...), c.Input)
	}
	if mentionsData(c, words...) {
		return errDataFile
	}
	return nil
}

func checkWrittenTokens(e *Event) error {
	written := []string{e.input.Content, e.input.Source}
	for _, edit := range e.edits() {
		written = append(written, edit.New)
	}
	if checkTokens("", written...) == nil {
		return nil
	}
	old, _ := e.current() // a file that cannot be read excuses no token
	return checkTokens(old, written...)
}

// checkTokens refuses the tokens in what is written, except those that the old text has already, since
// writing one of those again loses no value.
func checkTokens(old string, written ...string) error {
	had := map[token.Token]bool{}
	for _, match := range token.All(old) {
		had[match.Token] = true
	}
	_, wasDamaged := token.Damaged(old)
	for _, text := range written {
		category, found := token.Damaged(text)
		found = found && !wasDamaged
		for _, match := range token.All(text) {
			if !had[match.Token] {
				category = match.Category
				found = true
			}
		}
		if found {
			return fmt.Errorf("this would write a token for %s into a file in place of the real value. Leave that part "+
				"of the file as it is, or write through an MCP server that the user wrapped with --write-back", category)
		}
	}
	return nil
}
