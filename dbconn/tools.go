package dbconn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/access"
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

// Tools returns db_sources, db_tables, db_select, db_query, describe_table and describe_view, which
// need the scope db:read. They keep a connection for a minute after a call, for the next one.
func Tools(catalog Catalog) []registry.Tool {
	const (
		source  = `"source": {"type": "string", "description": "A name from db_sources."}`
		table   = `, "table": {"type": "string"}`
		limit   = `, "limit": {"type": "integer", "minimum": 1}`
		offset  = `, "offset": {"type": "integer", "minimum": 0, "description": "How many rows to skip; use it with order_by."}`
		orderBy = `, "order_by": {"type": "string", "description": "Columns or aggregates' keys, such as \"city, sum_total desc\"."}`

		describes = ": its columns and which are masked, keys, relations, comments, row security, and what the role may do."
	)
	schema := func(properties, required string) json.RawMessage {
		return json.RawMessage(`{"type": "object", "properties": {` + properties + `}, "required": [` + required + `]}`)
	}
	sources := grantedSources{catalog, &pool{}}
	tools := []registry.Tool{{
		Name:        "db_sources",
		Description: "List the databases that you may read.",
		InputSchema: schema("", ""),
		Run:         listSources(catalog),
	}, {
		Name:        "db_tables",
		Description: "List a database's tables and views, with their columns.",
		InputSchema: schema(source, `"source"`),
		Run:         onSource(sources, listTables),
	}, {
		Name: "db_select",
		Description: "Read, filter, group or total the rows of one table or view. " +
			"To follow a masked value, pass its token to a filter with = or in.",
		InputSchema: schema(source+table+", "+rowquery.Properties+limit+offset+orderBy, `"source", "table"`),
		TakesTokens: true,
		Run:         logged(sources, selectRows),
	}, {
		Name: "db_query",
		Description: "Run one read-only SELECT, in the SQL of the source's driver. A masked column comes back as tokens. " +
			"It can be selected, concatenated, grouped by, counted, sorted, tested for NULL, joined to or unioned with " +
			"another masked column, and compared by =, <> or IN with tokens (in single quotes) or a few literals. " +
			"LIKE, ranges, substrings, casts and arithmetic on it are refused.",
		InputSchema: schema(source+`, "sql": {"type": "string"}`+limit, `"source", "sql"`),
		TakesTokens: true,
		Run:         logged(sources, runQuery),
	}, {
		Name:        "describe_table",
		Description: "Describe a table" + describes,
		InputSchema: schema(source+table, `"source", "table"`),
		Run:         onSource(sources, describeTable),
	}, {
		Name:        "describe_view",
		Description: "Describe a view" + describes,
		InputSchema: schema(source+table, `"source", "table"`),
		Run:         onSource(sources, describeTable),
	}}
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
	if r, ok := value.(*Result); ok && r.Note == "" { // the encoder would read the rows all over again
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
			list = append(list, entry{Name: name, Label: s.Label, Driver: s.Driver})
			if broken != nil {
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

type namesSource interface{ sourceName() string }

// grantedSources are a catalog's, with a pool for their connections.
type grantedSources struct {
	catalog Catalog
	pool    *pool
}

// open checks the grant, which answers alike whether or not the source exists.
func (g grantedSources) open(ctx context.Context, agent, name string) (Source, error) {
	granted, err := g.catalog.Grants(ctx, agent)
	if err != nil {
		return Source{}, err
	}
	if !slices.Contains(granted, name) {
		return Source{}, access.Refusal(fmt.Errorf("this agent has no grant for a source %q; db_sources lists those it has, "+
			"and the operator can add one under [capabilities] db_sources", name))
	}
	s, err := g.catalog.Source(ctx, name)
	s.pool = g.pool
	return s, err
}

// onSource makes a tool that reads a source's schema.
func onSource[A namesSource](sources grantedSources, run func(context.Context, Source, A, registry.Masking) (any, error)) runner {
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var args A
		if err := rowquery.ParseArgs(call.Args, &args); err != nil {
			return nil, err
		}
		s, err := sources.open(ctx, call.Agent, args.sourceName())
		if err != nil {
			return nil, err
		}
		return encode(run(ctx, s, args, call.Masking))
	}
}

// A reader reads rows, and names their tables in the entry.
type reader[A any] func(context.Context, Source, A, registry.Masking, *access.Entry) (*Result, error)

// logged makes a tool that reads rows, and leaves a line in the audit log whatever the outcome.
func logged[A namesSource](sources grantedSources, read reader[A]) runner {
	attempt := func(ctx context.Context, call registry.Call, entry *access.Entry) (*Result, error) {
		var args A
		if err := rowquery.ParseArgs(call.Args, &args); err != nil {
			return nil, err
		}
		s, err := sources.open(ctx, call.Agent, args.sourceName())
		if err != nil {
			// A name that is no source's could be anything, a value too.
			if _, unknown := sources.catalog.Source(ctx, args.sourceName()); unknown == nil {
				entry.Source = args.sourceName()
			}
			return nil, err
		}
		entry.Source = args.sourceName()
		return read(ctx, s, args, call.Masking, entry)
	}
	return func(ctx context.Context, call registry.Call) (json.RawMessage, error) {
		var entry access.Entry
		result, err := attempt(ctx, call, &entry)
		if err == nil {
			entry.Rows = result.RowCount
		}
		return encode(result, access.Record(ctx, call, entry, err))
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
	return use(ctx, s, nil, func(c *call) (any, error) {
		tables := []table{}
		for _, t := range c.allowed() {
			if err := c.loadIfReadable(t); err != nil {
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
	Offset  uint32  `json:"offset"`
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

func selectRows(ctx context.Context, s Source, a selectArgs, masking registry.Masking, entry *access.Entry) (*Result, error) {
	return s.selectRows(ctx, TableQuery{a.Table, a.Selection, a.OrderBy, a.Limit}, int(a.Offset), masking, entry)
}

type queryArgs struct {
	sourceArgs
	SQL   string `json:"sql"`
	Limit int    `json:"limit"`
}

func runQuery(ctx context.Context, s Source, a queryArgs, masking registry.Masking, entry *access.Entry) (*Result, error) {
	return s.query(ctx, a.SQL, a.Limit, masking, entry)
}
