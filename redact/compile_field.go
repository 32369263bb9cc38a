package redact

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/registry"
)

const maxPaths = 64

func (c *compiler) parsePaths(file *tomlfile.File, key tomlfile.Key, texts []string) []jsonpath.Path {
	if len(texts) == 0 || len(texts) > maxPaths {
		c.mistakes.Add(file, key, "needs 1 to %d paths", maxPaths)
	}
	var paths []jsonpath.Path
	for i, text := range texts {
		path, err := jsonpath.Parse(text, names.Fold)
		if err != nil {
			c.mistakes.Add(file, key, "entry %d: %v", i+1, err)
		}
		paths = append(paths, path)
	}
	return paths
}

func (c *compiler) pathRule(d declared, by *rules.Policy) {
	by.IsField = true
	rule := &rules.PathRule{Policy: by, Paths: c.parsePaths(d.file, d.key.With("paths"), d.Paths), Tool: d.MatchTool}
	if rule.Tool != "" {
		c.checkGlobs(d.file, d.key.With("match_tool"), rule.Tool)
	}
	rule.Args = c.matchValues(d, "match_args", d.MatchArgs)
	rule.Result = c.matchValues(d, "match_result", d.MatchResult)
	for pointer := range rule.Result {
		if !strings.HasPrefix(pointer, "/") {
			c.ruleMistake(d, "match_result", `its keys are JSON pointers, such as "/table"`)
		}
	}
	for _, key := range d.ExcludeKeys {
		rule.Exclude = append(rule.Exclude, names.Fold(key))
	}
	c.set.Paths = append(c.set.Paths, rule)
	if keys := rule.KeysAnywhere(); len(keys) > 0 {
		// A key of punctuation alone is an error there, and still counts in JSON.
		_ = c.builder.AddKeys(c.scannerRule(by), keys, true)
	}
}

// matchValues spells the values of match_args or match_result as JSON scalars read.
func (c *compiler) matchValues(d declared, key string, values map[string]any) map[string]string {
	texts := map[string]string{}
	for name, value := range values {
		switch value.(type) {
		case string, bool, int, int64, float64:
			texts[name] = fmt.Sprint(value)
		default:
			c.ruleMistake(d, key, "each value must be a string, a number or a boolean")
		}
	}
	return texts
}

var sourceName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

func (c *compiler) dataSources() {
	c.bindings = map[string][]*rules.Binding{}
	for name, source := range c.config.DataSources {
		key := configKey.With("data_sources", name)
		tableKeys := []string{source.Table, source.TableArg, source.TableResult}
		switch {
		case registry.BuiltIn(name) != nil:
			c.mistake(key, "is built in and cannot be redefined")
			continue
		case !sourceName.MatchString(name):
			c.mistake(key, "a source's name is a lower-case letter, then up to 63 of a-z, 0-9, _ and -")
		case len(slices.DeleteFunc(tableKeys, func(s string) bool { return s == "" })) != 1:
			c.mistake(key, "needs exactly one of table, table_arg and table_result")
		}
		if len(source.Tools) == 0 {
			c.mistake(key.With("tools"), "needs at least one tool")
		}
		c.checkGlobs(c.config.file, key.With("tools"), source.Tools...)
		if source.TableResult != "" && source.TableResult[0] != '/' {
			c.mistake(key.With("table_result"), `must be a JSON pointer, such as "/table"`)
		}
		c.bindings[name] = []*rules.Binding{c.bind(name, key, source)}
	}
}

func (c *compiler) bind(name string, key tomlfile.Key, source registry.Source) *rules.Binding {
	if source.RecordPaths == nil {
		source.RecordPaths = []string{"$.rows[*]", "$[*]", "$"}
	}
	source.Tools = slices.Clone(source.Tools)
	records := c.parsePaths(c.config.file, key.With("record_paths"), source.RecordPaths)
	return &rules.Binding{Name: name, Source: source, Records: records}
}

// bindingsFor returns those of a rule's data source, or nil if there is no such source.
func (c *compiler) bindingsFor(d declared) []*rules.Binding {
	name := cmp.Or(d.Source, registry.Odoo)
	if registry.BuiltIn(name) != nil {
		name = strings.TrimPrefix(name, "duduclaw_") // the built-in sources' older names
	}
	if c.bindings[name] == nil {
		for _, source := range registry.BuiltIn(name) {
			c.bindings[name] = append(c.bindings[name], c.bind(name, d.key, source))
		}
	}
	return c.bindings[name]
}

func (c *compiler) columnRule(d declared, by *rules.Policy) {
	by.IsField = true
	bindings := c.bindingsFor(d)
	if bindings == nil {
		known := append(slices.Sorted(maps.Keys(c.config.DataSources)), registry.Odoo, registry.DB, registry.Files)
		c.ruleMistake(d, "source", "is not one of %s", strings.Join(known, ", "))
		return
	}
	if len(d.Fields) == 0 {
		c.ruleMistake(d, "fields", `needs at least one "table.column"`)
	}
	first := bindings[0]
	// A database or a file has the names that it has. Of other sources, an odd name is more likely a slip.
	takesAnyName := first.FreeFormNames || first.Name == registry.DB
	for i, field := range d.Fields {
		readings := readField(field, first.Name, takesAnyName)
		canMatch := func(f tableColumn) bool { return names.CoversTable(f.table, names.FoldTable(first.Table)) }
		switch {
		case len(readings) == 0 || strings.ContainsFunc(field, unicode.IsControl):
			c.ruleMistake(d, "fields", `entry %d must be "table.column" or "table.*"`, i+1)
		case !takesAnyName && !areIdentifiers(readings[0].table, readings[0].column):
			c.ruleMistake(d, "fields", "entry %d is not made of identifiers; its source needs free_form_names = true", i+1)
		case len(bindings) == 1 && first.Table != "" && !slices.ContainsFunc(readings, canMatch):
			c.ruleMistake(d, "fields", "entry %d can never match: its source returns only the table %s", i+1, first.Table)
		}
		for _, b := range bindings {
			for _, f := range readings {
				if len(b.Columns) == 0 {
					c.set.Bindings = append(c.set.Bindings, b)
				}
				b.Add(by, f.table, f.column)
			}
		}
	}
}

// A tableColumn is one way to read an entry of fields. Its names are folded.
type tableColumn struct{ table, column string }

// fileExtension finds the end of a file's name in an entry of fields.
var fileExtension = regexp.MustCompile(`(?i)\.(?:[ct]sv|tab|txt|dat|xls[xmb]?|ods|jsonl?|ndjson|parquet|html?)\.`)

// readField returns the ways to cut "table.column" in two. If names are identifiers, the cut is at the
// last dot. Otherwise either name may hold dots, as in "list.csv.Cust. Name", so the rule covers every
// cut that does not fall inside a file's name.
func readField(field, source string, takesAnyName bool) []tableColumn {
	from := 0
	if !takesAnyName {
		from = max(strings.LastIndexByte(field, '.'), 0)
	} else if extension := fileExtension.FindStringIndex(field); extension != nil && source == registry.Files {
		from = extension[1] - 1
	}
	var readings []tableColumn
	for dot := from; dot < len(field); dot++ {
		if field[dot] != '.' {
			continue
		}
		f := tableColumn{table: names.FoldTable(field[:dot]), column: names.Fold(field[dot+1:])}
		if f.table != "" && f.column != "" {
			readings = append(readings, f)
		}
	}
	return readings
}

var globsToLetters = strings.NewReplacer("*", "x", "?", "x")

func areIdentifiers(table, column string) bool {
	return names.IsIdentifier(globsToLetters.Replace(table)) && (column == "*" || names.IsIdentifier(column))
}
