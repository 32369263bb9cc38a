// Package filequery gives an agent file_query: read-only SQL over the tables in
// local files. It sorts, joins and groups by month, which csv_read cannot.
//
// [Tool] goes beside the tools of package filesrc, behind the same fence. Each
// call loads its files into an SQLite database in memory, and package dbconn
// runs the query, so a masked column is guarded as a database's is. The package
// is apart from filesrc because it needs cgo, and links the database drivers.
package filequery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

const (
	maxFiles    = 16
	defaultRows = 200
	maxRows     = 1000
	timeoutMS   = 30_000
)

const schema = `{"type": "object", "required": ["sql", "files"], "properties": {
"sql": {"type": "string", "description": "One SELECT, in SQLite's dialect. Dates are text in ISO 8601."},
"files": {"type": "object", "description": "A path for each table that the SQL names, such as {\"orders\": \"orders.csv\"}.",
 "additionalProperties": {"anyOf": [{"type": "string"}, {"type": "object", "required": ["path"], "properties": {
  "path": {"type": "string"}, "sheet": {"type": "string"}, "encoding": {"type": "string"},
  "delimiter": {"type": "string"}, "has_header": {"type": "boolean"}}}]}},
"limit": {"type": "integer", "description": "Rows to return: 200 by default, 1000 at most."}}}`

// Tool returns file_query, which needs the scope files:read. Each call asks
// fenceFor anew for the calling agent's fence.
func Tool(fenceFor func(agent string) (filesrc.Fence, error)) registry.Tool {
	return fence.Tool(fenceFor, run, "file_query", schema,
		"Run one read-only SQL query over tables in files (CSV, workbook, JSON, Parquet), to sort, join or total them. "+
			"A masked column can be selected, grouped, counted, sorted, joined to another, and compared with a token.")
}

// query is the arguments of file_query.
type query struct {
	SQL   string          `json:"sql"`
	Files map[string]file `json:"files"`
	Limit int             `json:"limit"`
}

// A file is a path, with the way to read it.
type file struct {
	Path      string `json:"path"`
	Sheet     string `json:"sheet"`
	Encoding  string `json:"encoding"`
	Delimiter string `json:"delimiter"`
	HasHeader *bool  `json:"has_header"`
}

// UnmarshalJSON also takes a path alone.
func (f *file) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &f.Path)
	}
	type object file
	return rowquery.ParseArgs(data, (*object)(f))
}

// result is that of file_query.
type result struct {
	Rows      []json.RawMessage `json:"rows"`
	RowCount  int               `json:"row_count"`
	Truncated bool              `json:"truncated"`
	Note      string            `json:"note,omitempty"`
}

func run(ctx context.Context, f filesrc.Fence, q query, masking registry.Masking, log *fence.Access) (*result, error) {
	if len(q.Files) == 0 || len(q.Files) > maxFiles {
		return nil, fmt.Errorf(`files names 1 to %d tables, such as {"orders": "orders.csv"}`, maxFiles)
	}
	db, err := openDatabase(ctx)
	if err != nil {
		return nil, err
	}
	defer db.close()
	for _, name := range slices.Sorted(maps.Keys(q.Files)) {
		log.Paths = append(log.Paths, q.Files[name].Path)
		if err := db.load(ctx, name, opener(ctx, fence.Fence(f), q.Files[name], masking)); err != nil {
			return nil, fmt.Errorf("table %s: %w", name, err)
		}
	}
	if masking != nil {
		masking = tableMasking{Masking: masking, tables: db.tables}
	}
	source := dbconn.Source{
		Driver: "sqlite", URL: db.url, AllowedTables: []string{"*"}, MaxRows: maxRows, TimeoutMS: timeoutMS,
	}
	if q.Limit == 0 {
		q.Limit = defaultRows
	}
	answer, err := source.Query(ctx, q.SQL, q.Limit, masking)
	if err != nil {
		return nil, db.explain(err)
	}
	log.Rows = answer.RowCount
	notes := db.notes(q.SQL)
	if answer.Note != "" {
		notes = append(notes, answer.Note)
	}
	return &result{
		Rows: answer.Rows, RowCount: answer.RowCount, Truncated: answer.Truncated, Note: strings.Join(notes, " "),
	}, nil
}

// ownWords puts the file tools in the place of the database tools that dbconn's errors name.
var ownWords = strings.NewReplacer(
	"db_query", "file_query",
	"db_select", "csv_read or xlsx_read",
	"describe_table lists a table's columns, and ", "",
	"the source's allowed_tables; db_tables lists them", "files",
	"; use db_tables and describe_table", "",
	"; the operator can add it to the source's allowed_functions", "",
	"the source's timeout_ms", fmt.Sprint(timeoutMS/1000, " s"),
)

// explain also lists the tables' columns after an error about a name.
func (db *database) explain(err error) error {
	message := ownWords.Replace(err.Error())
	if strings.Contains(message, "no column") || strings.Contains(message, "no such column") {
		for _, t := range db.tables {
			message += fmt.Sprintf("; %s has %s", t.name, strings.Join(t.columnNames(), ", "))
		}
	}
	return reworded{message, err}
}

// A reworded error keeps the kind of the one that it stands for.
type reworded struct {
	message string
	cause   error
}

func (e reworded) Error() string { return e.message }
func (e reworded) Unwrap() error { return e.cause }

var errTableName = errors.New("a table's name is letters, digits and _, and no two may differ only in case")
