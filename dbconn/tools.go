package dbconn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// A Catalog says which sources there are, and who may use them. It is asked on
// every call, so a changed grant or credential needs no restart.
type Catalog interface {
	// Grants returns the names of the sources that an agent may use.
	Grants(ctx context.Context, agent string) ([]string, error)
	// Source returns a source by name. The agent will see its error.
	Source(ctx context.Context, name string) (Source, error)
}

// Tools returns db_sources, db_tables, db_select, db_query, describe_table and
// describe_view, which need the scope db:read.
func Tools(catalog Catalog) []registry.Tool {
	const source, table = `"source": {"type": "string", "description": "A name from db_sources."}`, `, "table": {"type": "string"}`
	const limit = `, "limit": {"type": "integer", "minimum": 1}`
	schema := func(properties, required string) json.RawMessage {
		return json.RawMessage(`{"type": "object", "properties": {` + properties + `}, "required": [` + required + `]}`)
	}
	const describes = ": its columns and which are masked, keys, relations, comments, row security, and what the role may do."
	tools := []registry.Tool{
		{Name: "db_sources", Description: "List the databases that you may read.", InputSchema: schema("", ""), Run: listSources(catalog)},
		{Name: "db_tables", Description: "List a database's tables and views, with their columns.", InputSchema: schema(source, `"source"`), Run: onSource(catalog, listTables)},
		{
			Name: "db_select", Description: "Read, filter, group or total the rows of one table or view. To follow a masked value, pass its token to a filter with = or in.",
			InputSchema: schema(source+table+", "+rowquery.Properties+limit+
				`, "order_by": {"type": "string", "description": "Columns or aggregates' keys, such as \"city, sum_total desc\"."}`, `"source", "table"`),
			TakesTokens: true, Run: onSource(catalog, selectRows),
		},
		{
			Name: "db_query", Description: "Run one read-only SELECT, on a database that allows all of its tables. A masked column can be selected, but not used in a condition or an expression.",
			InputSchema: schema(source+`, "sql": {"type": "string"}`+limit, `"source", "sql"`), TakesTokens: true, Run: onSource(catalog, runQuery),
		},
		{Name: "describe_table", Description: "Describe a table" + describes, InputSchema: schema(source+table, `"source", "table"`), Run: onSource(catalog, describeTable)},
		{Name: "describe_view", Description: "Describe a view" + describes, InputSchema: schema(source+table, `"source", "table"`), Run: onSource(catalog, describeTable)},
	}
	for i := range tools {
		tools[i].Scope = "db:read"
	}
	return tools
}

type runner = func(context.Context, registry.Call) (json.RawMessage, error)

func encode(value any, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	if r, ok := value.(*Result); ok && !r.Truncated { // the encoder would read the rows all over again
		return fmt.Appendf(nil, `{"rows":%s,"row_count":%d,"truncated":false}`, r.list, r.RowCount), nil
	}
	return rawjson.Marshal(value)
}

func listSources(catalog Catalog) runner {
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		type entry struct {
			Name   string `json:"name"`
			Label  string `json:"label,omitempty"`
			Driver string `json:"driver,omitempty"`
			Error  string `json:"error,omitempty"`
		}
		granted, err := catalog.Grants(ctx, call.Agent)
		if err == nil && len(granted) == 0 {
			err = errors.New("this agent has no database; the operator can grant one in its agent.toml, under [capabilities] db_sources")
		}
		list := []entry{}
		for _, name := range granted {
			s, broken := catalog.Source(ctx, name)
			if broken == nil {
				broken = s.Validate()
			}
			if list = append(list, entry{name, s.Label, s.Driver, ""}); broken != nil {
				list[len(list)-1].Error = broken.Error()
			}
		}
		return encode(map[string]any{"sources": list}, err)
	}
}

type sourceArgs struct {
	Source string `json:"source"`
}

func (a sourceArgs) sourceName() string { return a.Source }

// onSource checks the grant, which answers alike whether or not the source exists.
func onSource[A interface{ sourceName() string }](catalog Catalog, run func(context.Context, Source, A, registry.Masking) (any, error)) runner {
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var args A
		if err := rowquery.ParseArgs(call.Args, &args); err != nil {
			return nil, err
		}
		granted, err := catalog.Grants(ctx, call.Agent)
		if err != nil {
			return nil, err
		}
		name := args.sourceName()
		if !slices.Contains(granted, name) {
			return nil, fmt.Errorf("this agent has no grant for a source %q; db_sources lists those it has, and the operator can add one under [capabilities] db_sources", name)
		}
		s, err := catalog.Source(ctx, name)
		if err != nil {
			return nil, err
		}
		return encode(run(ctx, s, args, call.Masking))
	}
}

func listTables(ctx context.Context, s Source, _ sourceArgs, _ registry.Masking) (any, error) {
	type column struct {
		Name string `json:"name"`
		Type string `json:"type"`
	}
	type table struct {
		Name    string   `json:"name"`
		Kind    string   `json:"kind"`
		Columns []column `json:"columns"`
	}
	return use(ctx, s, nil, func(ctx context.Context, c *call) (any, error) {
		tables := []table{}
		for _, t := range c.allowed() {
			// A view whose table is gone is listed without columns, rather than hide all the others.
			if err := c.load(ctx, t); err != nil && t.Kind != "view" {
				return nil, err
			}
			columns := []column{}
			for _, col := range t.Columns {
				columns = append(columns, column{col.Name, col.Type})
			}
			tables = append(tables, table{t.Name, t.Kind, columns})
		}
		return map[string]any{"tables": tables}, ctx.Err()
	})
}

type tableArgs struct {
	sourceArgs
	Table string `json:"table"`
}

func describeTable(ctx context.Context, s Source, a tableArgs, masking registry.Masking) (any, error) {
	return s.Describe(ctx, a.Table, masking)
}

type selectArgs struct {
	tableArgs
	registry.Selection
	OrderBy orderBy `json:"order_by"`
	Limit   int     `json:"limit"`
}

// orderBy is a text with commas, or a list of texts.
type orderBy []string

func (o *orderBy) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*o = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	} else if json.Unmarshal(data, (*[]string)(o)) != nil {
		return errors.New(`order_by is a text such as "city, total desc"`)
	}
	return nil
}

func selectRows(ctx context.Context, s Source, a selectArgs, masking registry.Masking) (any, error) {
	return s.Select(ctx, TableQuery{a.Table, a.Selection, a.OrderBy, a.Limit}, masking)
}

type queryArgs struct {
	sourceArgs
	SQL   string `json:"sql"`
	Limit int    `json:"limit"`
}

func runQuery(ctx context.Context, s Source, a queryArgs, masking registry.Masking) (any, error) {
	return s.Query(ctx, a.SQL, a.Limit, masking)
}
