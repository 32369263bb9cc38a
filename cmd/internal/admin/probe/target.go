package probe

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

const sampleRows = 20

// A target is one table, or one sheet, that a rule may apply to.
type target struct {
	source string // registry.DB or registry.Files
	table  string // as rules name it
	where  string // as the operator knows it
	tool   string
	args   map[string]any
	// columns are a database table's. A file's come with its rows.
	columns []string
	// err says why the source could not be read. A target with no table stands for a whole database.
	err error
}

// toolsOf returns those of redactkit's own tools whose results a rule is for.
func toolsOf(rule redact.Rule) []string {
	if rule.Type == "json_path" {
		return slices.DeleteFunc([]string{selectTool, csvTool, bookTool}, func(tool string) bool {
			return !names.Glob(rule.MatchTool, tool)
		})
	}
	switch strings.TrimPrefix(rule.Source, "duduclaw_") {
	case registry.DB:
		return []string{selectTool}
	case registry.Files:
		return []string{csvTool, bookTool}
	}
	return nil
}

// mayCover reports whether an entry of a rule can be about a table. It only picks what to read.
// The engine says what is masked.
func mayCover(rule redact.Rule, entry, table string) bool {
	table = names.FoldTable(table)
	if rule.Type == "json_path" {
		wanted, ok := rule.MatchArgs["table"].(string)
		return !ok || names.CoversTable(names.FoldTable(wanted), table)
	}
	for dot, c := range entry {
		if c == '.' && names.CoversTable(names.FoldTable(entry[:dot]), table) {
			return true
		}
	}
	return false
}

// RulesOn returns the ids of the config's field rules on a database with these allowed_tables.
func RulesOn(cfg redact.Config, allowedTables []string) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Rules)) {
		rule := cfg.Rules[id]
		isAllowed := func(entry string) bool {
			return slices.ContainsFunc(allowedTables, func(table string) bool {
				return names.IsGlob(table) || mayCover(rule, entry, table)
			})
		}
		if slices.Contains(toolsOf(rule), selectTool) && slices.ContainsFunc(entriesOf(rule), isAllowed) {
			ids = append(ids, id)
		}
	}
	return ids
}

// targets lists the real tables that some entry of a rule may be about.
func (p *Prober) targets(ctx context.Context, d *edit.Draft, q Query) ([]target, error) {
	isWanted := func(table string) bool {
		return slices.ContainsFunc(entriesOf(q.Rule), func(entry string) bool { return mayCover(q.Rule, entry, table) })
	}
	tools := toolsOf(q.Rule)
	var targets []target
	if slices.Contains(tools, selectTool) {
		tables, err := p.tables(ctx, isWanted)
		if err != nil {
			return nil, err
		}
		targets = tables
	}
	if !slices.Contains(tools, csvTool) && !slices.Contains(tools, bookTool) {
		return targets, nil
	}
	files, _, err := p.Files(ctx, d)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if slices.Contains(tools, file.Tool) && isWanted(path.Base(file.Name)) && len(targets) <= maxTargets {
			targets = append(targets, p.sheets(ctx, file, q.Encodings[file.Path])...)
		}
	}
	return targets, nil
}

func (p *Prober) tables(ctx context.Context, isWanted func(table string) bool) ([]target, error) {
	snapshot := p.editor.Home.Snapshot()
	databases, err := sources.Databases(snapshot)
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, name := range slices.Sorted(maps.Keys(databases)) {
		source, err := sources.Source(snapshot, name)
		if err != nil {
			targets = append(targets, target{where: name, err: err})
			continue
		}
		tables, err := Readable(ctx, source)
		if err != nil {
			targets = append(targets, target{where: name, err: err})
		}
		for _, table := range tables {
			if !isWanted(table.Name) {
				continue
			}
			t := target{source: registry.DB, table: table.Name, where: name + ": " + table.Name, tool: selectTool}
			for _, column := range table.Columns {
				t.columns = append(t.columns, column.Name)
			}
			t.args = map[string]any{"source": name, "table": table.Name, "columns": t.columns, "limit": sampleRows}
			targets = append(targets, t)
		}
	}
	return targets, nil
}

// sheets returns a target for each sheet of a workbook, or one for any other file.
func (p *Prober) sheets(ctx context.Context, file File, encoding string) []target {
	whole := target{source: registry.Files, table: path.Base(file.Name), where: file.Name, tool: file.Tool}
	whole.args = map[string]any{"path": file.Path, "limit": sampleRows}
	if file.Tool != bookTool {
		if encoding != "" {
			whole.args["encoding"] = encoding
		}
		return []target{whole}
	}
	fence, err := p.fence(agent)
	if err != nil {
		return []target{whole} // reading it says why
	}
	book, err := fence.ReadTable(ctx, filesrc.TableQuery{Path: file.Path, Limit: 1}, nil)
	if err != nil || len(book.Sheets) < 2 {
		return []target{whole}
	}
	var targets []target
	for _, sheet := range book.Sheets {
		t := whole
		t.where += ": " + sheet
		t.args = maps.Clone(whole.args)
		t.args["sheet"] = sheet
		targets = append(targets, t)
	}
	return targets
}

// columnsIn returns the columns of the target's table, given a result from it.
func (t target) columnsIn(result json.RawMessage) []string {
	var table struct{ Columns []string }
	if t.columns != nil || json.Unmarshal(result, &table) != nil {
		return t.columns
	}
	return table.Columns
}

// Readable lists a database's tables, without what its role cannot select. MySQL's catalog does that itself.
func Readable(ctx context.Context, source dbconn.Source) ([]dbconn.Table, error) {
	source.RespectPrivileges = source.Driver == "postgres"
	tables, err := source.Tables(ctx, nil)
	return dbconn.Readable(tables), err
}
