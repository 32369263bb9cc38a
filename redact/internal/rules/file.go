package rules

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/registry"
)

// longestPathArgument is the length past which an argument is taken for content, and not for a path or a command.
const longestPathArgument = 4096

// ownFileTools apply the rules on a file themselves.
var ownFileTools = []string{"file_read", "csv_read", "xlsx_read", "file_list", "file_query"}

// A NamedFile is one that a call's arguments name.
type NamedFile struct {
	// Path is as the call spells it, and Name is its last part, folded.
	Path, Name string
}

// NamedFiles returns what may be files among the arguments of someone else's tool: paths, URIs, and the words of a
// command.
func (c *Call) NamedFiles() (files []NamedFile) {
	if c == nil || slices.Contains(ownFileTools, c.Name) {
		return nil
	}
	add := func(spelled string) {
		name := strings.TrimSpace(spelled[strings.LastIndexAny(spelled, `/\`)+1:])
		if strings.Contains(spelled, "://") {
			name, _, _ = strings.Cut(name, "?")
			if unescaped, err := url.PathUnescape(name); err == nil {
				name = unescaped
			}
		}
		if len(path.Ext(name)) < len(".c") {
			return
		}
		if file := (NamedFile{spelled, names.FoldTable(name)}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for i := range c.Args {
		tape := &c.Args[i]
		for node := range tape.Len() {
			if !tape.Is(node, jsontape.String) || len(tape.Raw(node)) > longestPathArgument {
				continue
			}
			text := tape.Text(node)
			add(text)
			for _, separators := range []string{`"'`, " \t\n\"'|;&<>=()"} {
				for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
					add(word)
				}
			}
		}
	}
	return files
}

// anyRecords is where a JSON file may have its records.
var anyRecords = func() (paths []jsonpath.Path) {
	for _, source := range []string{"$[*]", "$"} {
		parsed, _ := jsonpath.Parse(source, names.Fold) // a constant that parses
		paths = append(paths, parsed)
	}
	return paths
}()

// ForFiles returns the column rules on some files, as a binding for a result that holds the files' own text.
func (s *Set) ForFiles(files []NamedFile, filter *Filter) *Binding {
	tables := make([]string, len(files))
	for i, file := range files {
		tables[i] = file.Name
	}
	found := &Binding{Name: registry.Files, Records: anyRecords}
	for _, b := range s.Bindings {
		for _, column := range b.Columns {
			if b.Name == registry.Files && filter.Admits(column.Policy) && column.IsIn(tables) {
				found.Columns = append(found.Columns, column)
			}
		}
	}
	return found
}
