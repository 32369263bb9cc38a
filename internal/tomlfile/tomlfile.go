// Package tomlfile reads TOML so that every mistake in a file can be reported
// at once, each with its line and key and never with its value.
package tomlfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Key is the path to a value.
type Key []string

// With returns the path to something inside k.
func (k Key) With(parts ...string) Key { return slices.Concat(k, parts) }

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (k Key) String() string {
	parts := slices.Clone(k)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// A File is a parsed document. A nil File stands for settings made in code.
type File struct {
	Name string
	Root map[string]any
	data []byte
}

// Parse reads a document, noting a syntax error in m. The File is never nil.
func Parse(name string, data []byte, m *Mistakes) *File {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	f := &File{Name: name, data: data}
	if err == nil {
		err = toml.Unmarshal(data, &f.Root)
	}
	if err == nil {
		return f
	}
	f.Root = nil
	mistake := Mistake{File: name, Problem: "not valid TOML"}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		mistake.Line, _ = syntax.Position()
		mistake.Key = Key(syntax.Key()).String()
	}
	// What follows a colon or stands in quotes may be the value.
	reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "toml: "), ":")
	reason, _, _ = strings.Cut(reason, `"`)
	mistake.Problem += ": " + strings.TrimSpace(reason)
	*m = append(*m, mistake)
	return f
}

// Table returns the table at key in a document. It returns an empty table if the document
// does not parse or has no table there.
func Table(data []byte, key ...string) map[string]any {
	table := Parse("", data, new(Mistakes)).Root
	for _, part := range key {
		table, _ = table[part].(map[string]any)
	}
	if table == nil {
		return map[string]any{}
	}
	return table
}

// Line returns the line of a key, or else of the nearest table around it.
func (f *File) Line(key Key) int {
	var p unstable.Parser
	p.Reset(f.data)
	line := 0
	matched := 0 // how many parts of key were found on that line
	var visit func(prefix Key, node *unstable.Node) Key
	visit = func(path Key, node *unstable.Node) Key {
		for parts := node.Key(); parts.Next(); {
			path = path.With(string(parts.Node().Data))
			if len(path) > matched && len(path) <= len(key) && slices.Equal(path, key[:len(path)]) {
				line = p.Shape(parts.Node().Raw).Start.Line
				matched = len(path)
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for members := node.Value().Children(); members.Next(); {
				visit(path, members.Node())
			}
		}
		return path
	}
	var table Key
	for p.NextExpression() {
		if node := p.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = visit(nil, node)
		}
	}
	return line
}

// A Mistake is one thing wrong with a file.
type Mistake struct {
	File         string
	Line         int
	Key, Problem string
}

func (m Mistake) String() string {
	where := m.File
	if m.Line > 0 {
		where += ":" + strconv.Itoa(m.Line)
	}
	parts := slices.DeleteFunc([]string{where, m.Key, m.Problem}, func(s string) bool { return s == "" })
	return strings.Join(parts, ": ")
}

// Mistakes is a list that prints one to a line.
type Mistakes []Mistake

// Add notes a mistake, unless that key has one already.
func (m *Mistakes) Add(f *File, key Key, format string, args ...any) {
	mistake := Mistake{Key: key.String(), Problem: fmt.Sprintf(format, args...)}
	if f != nil {
		mistake.File = f.Name
		mistake.Line = f.Line(key)
	}
	sameKey := func(old Mistake) bool { return old.File == mistake.File && old.Key == mistake.Key }
	if !slices.ContainsFunc(*m, sameKey) {
		*m = append(*m, mistake)
	}
}

// Err returns the mistakes as one error, in the order of their lines, or nil.
func (m Mistakes) Err() error {
	if len(m) == 0 {
		return nil
	}
	sorted := slices.SortedStableFunc(slices.Values(m), func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	lines := make([]string, len(m))
	for i, mistake := range sorted {
		lines[i] = mistake.String()
	}
	return errors.New(strings.Join(lines, "\n"))
}
