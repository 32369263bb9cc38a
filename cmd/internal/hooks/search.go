package hooks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// A search is a grep: where it looks, and whether it goes into folders.
type search struct {
	paths     []string
	recursive bool
	// quiet is set if it prints no line of a file.
	quiet bool
	// include and exclude are patterns for file names, and types are ripgrep's.
	include, exclude, types []string

	patterns []string
	flavour  flavour
	// isOpaque is set if it may print lines that its patterns do not match.
	isOpaque bool
}

// searchOf reads the arguments of grep, rg or ag.
func searchOf(c shell.Command) search {
	isRipgrep := c.Name == "rg" || c.Name == "ag"
	s := search{recursive: isRipgrep || c.HasFlag("rR", "recursive", "dereference-recursive", "directories")}
	hasPattern := false
	var plain shell.Command
	for i := 0; i < len(c.Args); i++ {
		option, value, joined := strings.Cut(c.Args[i], "=")
		if arg := c.Args[i]; len(arg) > 2 && slices.Contains(searchOptions, arg[:2]) {
			option = arg[:2]
			value = arg[2:]
			joined = true
		}
		if !slices.Contains(searchOptions, option) {
			plain.Args = append(plain.Args, c.Args[i])
			continue
		}
		if !joined && i+1 < len(c.Args) {
			i++
			value = c.Args[i]
		}
		switch option {
		case "-e", "--regexp":
			hasPattern = true
			s.patterns = append(s.patterns, value)
		case "-f", "--file":
			hasPattern = true
			s.isOpaque = true
			s.paths = append(s.paths, value)
		case "--include", "-g", "--glob", "--iglob":
			s.addGlob(value)
		case "--exclude":
			s.addGlob("!" + value)
		case "-t", "--type":
			s.types = append(s.types, value)
		}
	}
	// In -reabc the last letters are a pattern, and no options.
	hasPattern = hasPattern || plain.HasFlag("ef")
	s.quiet = plain.HasFlag("lcq", "files-with-matches", "count", "quiet", "files") && !plain.HasFlag("ef")
	operands := plain.Operands()
	if !hasPattern && len(operands) > 0 && !plain.HasFlag("", "files") {
		s.patterns = operands[:1]
		operands = operands[1:]
	}
	s.paths = append(s.paths, operands...)
	if s.recursive && (len(operands) == 0 || plain.HasFlag("ef")) && (!isRipgrep || !c.Piped) {
		s.paths = append(s.paths, ".")
	}
	switch {
	case c.Name == "fgrep" || plain.HasFlag("F", "fixed-strings"):
		s.flavour = fixed
	case isRipgrep || c.Name == "egrep" || plain.HasFlag("E", "extended-regexp"):
		s.flavour = extended
	}
	isUnknownFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") && !plainSearchFlag.MatchString(arg) }
	// In ripgrep -E and -r take a value.
	if slices.ContainsFunc(plain.Args, isUnknownFlag) || isRipgrep && plain.HasFlag("Er") {
		s.isOpaque = true
	}
	return s
}

// plainSearchFlag matches the options that take no value, and under which only matching lines and their context print.
var plainSearchFlag = regexp.MustCompile(`^(?:-[rRniIwxohHsSuNaEFG]+|--|--(?:recursive|line-number|ignore-case|` +
	`smart-case|word-regexp|only-matching|with-filename|no-filename|no-heading|heading|hidden|no-ignore|no-messages|` +
	`fixed-strings|extended-regexp|column|vimgrep|color=\w+))$`)

// searchOptions take a value.
var searchOptions = strings.Fields(`-e --regexp -f --file --include --exclude --exclude-dir -g --glob --iglob
	-t --type -A -B -C -m --max-count --context`)

// addGlob takes ripgrep's form, with braces and a leading ! to leave files out.
func (s *search) addGlob(glob string) {
	list := &s.include
	if rest, ok := strings.CutPrefix(glob, "!"); ok {
		list = &s.exclude
		glob = rest
	}
	before, rest, _ := strings.Cut(glob, "{")
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		*list = append(*list, before+choice+after)
	}
}

// reaches reports whether the search could read a file of that name. It takes no account of
// a pattern's folders or of .gitignore, and so may wrongly say yes.
func (s search) reaches(name string) bool {
	excluded := slices.ContainsFunc(s.exclude, func(glob string) bool {
		matches, _ := path.Match(strings.TrimPrefix(glob, "**/"), name)
		return matches
	})
	included := slices.ContainsFunc(s.include, func(glob string) bool {
		matches, err := path.Match(strings.ToLower(path.Base(glob)), strings.ToLower(name))
		return matches || err != nil || strings.Contains(glob, "{")
	})
	byType := slices.Contains(s.types, "all") || slices.Contains(s.types, strings.TrimPrefix(sheet.Extension(name), "."))
	return !excluded && (included || byType || s.include == nil && s.types == nil)
}

// search returns what the Grep tool would do.
func (e *Event) search() search {
	s := search{paths: []string{e.file()}, recursive: true, patterns: []string{e.input.Pattern}, flavour: extended}
	s.quiet = slices.Contains([]string{"", "files_with_matches", "count"}, e.input.Mode)
	s.isOpaque = e.input.Multiline
	for glob := range strings.FieldsSeq(e.input.Glob) {
		if strings.Contains(glob, "{") {
			s.addGlob(glob)
			continue
		}
		for part := range strings.SplitSeq(glob, ",") {
			s.addGlob(part)
		}
	}
	if e.input.Type != "" {
		s.types = []string{e.input.Type}
	}
	return s
}
