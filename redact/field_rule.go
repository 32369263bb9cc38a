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
	"github.com/redactkit/redactkit/registry"
)

const maxPaths = 64

// A pathRule is a compiled json_path rule.
type pathRule struct {
	policy       *policy
	paths        []jsonpath.Path
	tool         string
	args, result map[string]string
	exclude      []string
}

// columnRules are the db_field rules on one binding of a data source.
type columnRules struct {
	name string
	registry.Source
	records []jsonpath.Path
	columns []column
}

// A column is one entry of a rule's fields. Its names are folded.
type column struct {
	policy *policy
	table  string
	keys   []string // nil for table.*
}

func (c *compiler) parsePaths(file *tomlfile.File, key tomlfile.Key, texts []string) (paths []jsonpath.Path) {
	if len(texts) == 0 || len(texts) > maxPaths {
		c.mistakes.Add(file, key, "needs 1 to %d paths", maxPaths)
	}
	for i, text := range texts {
		path, err := jsonpath.Parse(text, names.Fold)
		if err != nil {
			c.mistakes.Add(file, key, "entry %d: %v", i+1, err)
		}
		paths = append(paths, path)
	}
	return paths
}

func (c *compiler) pathRule(d declared, p *policy) {
	p.field = true
	r := &pathRule{policy: p, paths: c.parsePaths(d.file, d.key.With("paths"), d.Paths), tool: d.MatchTool}
	if r.tool != "" {
		c.checkGlobs(d.file, d.key.With("match_tool"), r.tool)
	}
	r.args, r.result = c.gate(d, "match_args", d.MatchArgs), c.gate(d, "match_result", d.MatchResult)
	for pointer := range r.result {
		if !strings.HasPrefix(pointer, "/") {
			c.wrong(d, "match_result", `its keys are JSON pointers, such as "/table"`)
		}
	}
	for _, key := range d.ExcludeKeys {
		r.exclude = append(r.exclude, names.Fold(key))
	}
	c.engine.paths = append(c.engine.paths, r)
}

func (c *compiler) gate(d declared, key string, values map[string]any) map[string]string {
	texts := map[string]string{}
	for name, value := range values {
		switch value.(type) {
		case string, bool, int, int64, float64:
			texts[name] = fmt.Sprint(value)
		default:
			c.wrong(d, key, "each value must be a string, a number or a boolean")
		}
	}
	return texts
}

var sourceName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

func (c *compiler) dataSources() {
	c.sources = map[string][]*columnRules{}
	for name, s := range c.config.DataSources {
		key := configKey.With("data_sources", name)
		switch {
		case registry.BuiltIn(name) != nil:
			c.mistake(key, "is built in and cannot be redefined")
			continue
		case !sourceName.MatchString(name):
			c.mistake(key, "a source's name is a lower-case letter, then up to 63 of a-z, 0-9, _ and -")
		case len(slices.DeleteFunc([]string{s.Table, s.TableArg, s.TableResult}, func(s string) bool { return s == "" })) != 1:
			c.mistake(key, "needs exactly one of table, table_arg and table_result")
		}
		if len(s.Tools) == 0 {
			c.mistake(key.With("tools"), "needs at least one tool")
		}
		c.checkGlobs(c.config.file, key.With("tools"), s.Tools...)
		if s.TableResult != "" && s.TableResult[0] != '/' {
			c.mistake(key.With("table_result"), `must be a JSON pointer, such as "/table"`)
		}
		c.sources[name] = []*columnRules{c.bind(name, key, s)}
	}
}

func (c *compiler) bind(name string, key tomlfile.Key, s registry.Source) *columnRules {
	if s.RecordPaths == nil {
		s.RecordPaths = []string{"$.rows[*]", "$[*]", "$"}
	}
	s.Tools = slices.Clone(s.Tools)
	return &columnRules{name: name, Source: s, records: c.parsePaths(c.config.file, key.With("record_paths"), s.RecordPaths)}
}

// canonicalSource drops the prefix of the built-in sources' older names.
func canonicalSource(name string) string {
	if registry.BuiltIn(name) != nil {
		return strings.TrimPrefix(name, "duduclaw_")
	}
	return name
}

func (c *compiler) columnRule(d declared, p *policy) {
	p.field = true
	name := canonicalSource(cmp.Or(d.Source, registry.Odoo))
	if c.sources[name] == nil {
		for _, s := range registry.BuiltIn(name) {
			c.sources[name] = append(c.sources[name], c.bind(name, d.key, s))
		}
	}
	bindings := c.sources[name]
	if bindings == nil {
		known := append(slices.Sorted(maps.Keys(c.config.DataSources)), registry.Odoo, registry.DB, registry.Files)
		c.wrong(d, "source", "is not one of %s", strings.Join(known, ", "))
		return
	}
	if len(d.Fields) == 0 {
		c.wrong(d, "fields", `needs at least one "table.column"`)
	}
	for i, field := range d.Fields {
		dot := max(strings.LastIndexByte(field, '.'), 0)
		table, name := names.FoldTable(field[:dot]), names.Fold(field[min(dot+1, len(field)):])
		switch first := bindings[0]; {
		case table == "" || name == "" || strings.ContainsFunc(field, unicode.IsControl):
			c.wrong(d, "fields", `entry %d must be "table.column" or "table.*"`, i+1)
		case !first.FreeFormNames && (!names.IsIdentifier(strings.NewReplacer("*", "x", "?", "x").Replace(table)) || name != "*" && !names.IsIdentifier(name)):
			c.wrong(d, "fields", "entry %d is not made of identifiers; its source needs free_form_names = true", i+1)
		case len(bindings) == 1 && first.Table != "" && !names.CoversTable(table, names.FoldTable(first.Table)):
			c.wrong(d, "fields", "entry %d can never match: its source returns only the table %s", i+1, first.Table)
		}
		for _, b := range bindings {
			if len(b.columns) == 0 {
				c.engine.columns = append(c.engine.columns, b)
			}
			b.add(p, table, name)
		}
	}
}

func (b *columnRules) add(p *policy, table, name string) {
	if name == "*" {
		whole := *p
		if whole.spread == spreadIfDistinct {
			whole.spread = spreadNever
		}
		b.columns = append(b.columns, column{policy: &whole, table: table})
		return
	}
	keys := []string{name}
	for original, alias := range b.KeyAlias {
		if names.Fold(original) == name {
			keys = append(keys, names.Fold(alias))
		}
	}
	b.columns = append(b.columns, column{p, table, keys})
	// Odoo writes a link to a partner as [id, name], in any other table.
	if b.name == registry.Odoo && table == "res.partner" && name == "name" {
		b.columns = append(b.columns, column{p, anyTable, partnerLinks})
	}
}

const anyTable = ""

var partnerLinks = []string{"partner_id", "partner_invoice_id", "partner_shipping_id", "commercial_partner_id", "customer", "partner"}
