package dbconn

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// A TableQuery is the arguments of db_select.
type TableQuery struct {
	Table string
	registry.Selection
	// OrderBy lists columns or aggregates' keys, each perhaps followed by " desc".
	OrderBy []string
	// Limit, if not 0, lowers [Source.MaxRows].
	Limit int
}

// Select reads one table or view. Its names are looked up in the schema, and its values are bound.
func (s Source) Select(ctx context.Context, r TableQuery, masking registry.Masking) (*Result, error) {
	limit, err := s.rowLimit(r.Limit)
	if err != nil {
		return nil, err
	}
	return use(ctx, s, masking, func(ctx context.Context, c *call) (*Result, error) {
		t, err := c.table(r.Table)
		if err != nil {
			return nil, err
		}
		origins, err := c.origins(ctx, t)
		if err != nil {
			return nil, err
		}
		b := &builder{dialect: c.dialect, table: t}
		b.source = rowquery.Table{Masking: masking, Origins: func(i int) []registry.Column { return origins[i] }}
		for _, column := range t.Columns {
			b.source.Columns = append(b.source.Columns, column.Name)
		}
		if b.plan, err = b.source.Plan(ctx, r.Selection); err != nil {
			return nil, err
		}
		sql, err := b.statement(ctx, r.OrderBy)
		if err != nil {
			return nil, err
		}
		raw, err := c.run(ctx, sql+" LIMIT "+strconv.Itoa(limit+1), b.args, limit, true)
		if err != nil {
			return nil, err
		}
		for i, out := range b.plan.Outputs {
			if raw.names[i] = out.Key; out.Fn != "count" {
				raw.kinds[i] = outputKind(out.Fn, t.Columns[out.Column].kind, raw.kinds[i])
			}
		}
		return raw.result()
	})
}

// outputKind prefers the schema's word to the driver's, which cannot tell a
// boolean from a small integer, and makes the sum of integers a decimal.
func outputKind(fn string, declared, reported kind) kind {
	switch {
	case fn == "sum" && declared == kindBool:
		return kindInteger
	case fn == "avg" && declared != kindDecimal && declared != kindPlain:
		return kindFloat
	}
	return cmp.Or(declared, reported)
}

type builder struct {
	dialect sqltext.Dialect
	table   *Table
	source  rowquery.Table
	plan    *rowquery.Plan
	args    []any
}

// column is qualified, or ORDER BY could take it for the name of an aggregate.
func (b *builder) column(i int) string { return "t." + b.dialect.Quote(b.table.Columns[i].Name) }

func (b *builder) output(out rowquery.Output) string {
	switch {
	case out.Column < 0:
		return "count(*)"
	case out.Fn == "":
		return b.column(out.Column)
	}
	return out.Fn + "(" + b.column(out.Column) + ")"
}

func clause(words, separator string, parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return words + strings.Join(parts, separator)
}

func (b *builder) statement(ctx context.Context, orderBy []string) (string, error) {
	var outputs, conditions, groups []string
	for _, out := range b.plan.Outputs {
		outputs = append(outputs, b.output(out))
	}
	for _, c := range b.plan.Conditions {
		conditions = append(conditions, b.condition(c))
	}
	for _, i := range b.plan.Groups {
		groups = append(groups, b.column(i))
	}
	order, err := b.order(ctx, orderBy)
	from := " FROM " + b.dialect.Quote(b.table.schema) + "." + b.dialect.Quote(b.table.bare) + " t"
	return clause("SELECT ", ", ", outputs) + from + clause(" WHERE ", " AND ", conditions) +
		clause(" GROUP BY ", ", ", groups) + clause(" ORDER BY ", ", ", order), err
}

var direction = regexp.MustCompile(`(?i)\s+(asc|desc)$`)

func (b *builder) order(ctx context.Context, orderBy []string) (terms []string, _ error) {
	if len(orderBy) > rowquery.MaxTerms {
		return nil, fmt.Errorf("order_by takes at most %d entries", rowquery.MaxTerms)
	}
	for _, term := range orderBy {
		term = strings.TrimSpace(term)
		name, way := direction.ReplaceAllString(term, ""), direction.FindString(term)
		if i := slices.IndexFunc(b.plan.Outputs, func(o rowquery.Output) bool { return o.Fn != "" && strings.EqualFold(o.Key, name) }); i >= 0 {
			terms = append(terms, b.output(b.plan.Outputs[i])+way)
			continue
		}
		i, err := b.source.Find(name)
		if err == nil {
			err = b.source.Open(ctx, i, "order_by")
		}
		if err == nil && b.plan.Aggregated && !slices.Contains(b.plan.Groups, i) {
			err = fmt.Errorf("order_by names %s, which is neither in group_by nor an aggregate's key", name)
		}
		if err != nil {
			return nil, err
		}
		terms = append(terms, b.column(i)+way)
	}
	return terms, nil
}

func (b *builder) condition(c rowquery.Condition) string {
	column, k := b.column(c.Column), b.table.Columns[c.Column].kind
	var marks, either []string
	for _, value := range c.Values {
		switch {
		case value == nil && c.Op == "!=":
			either = append(either, column+" IS NOT NULL")
		case value == nil:
			either = append(either, column+" IS NULL")
		default:
			b.args, marks = append(b.args, b.bind(k, value)), append(marks, "?")
			if b.dialect == sqltext.Postgres {
				marks[len(marks)-1] = "$" + strconv.Itoa(len(b.args))
			}
		}
	}
	switch {
	case b.dialect == sqltext.Postgres && c.Op == "like":
		column += "::text"
	case b.dialect == sqltext.SQLite && k == kindLocalTime && len(c.Values) > 0 && isText(c.Values[0]):
		column = "replace(" + column + ", ' ', 'T')"
	}
	if len(marks) > 0 {
		either = append(either, column+" "+c.Op+" ("+strings.Join(marks, ", ")+")")
	}
	return "(" + cmp.Or(strings.Join(either, " OR "), "1 = 0") + ")"
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

// bind undoes appendValue, so that a value from a result finds its row. A
// server gets text: given a number, MySQL would compare a text column as numbers.
func (b *builder) bind(k kind, value any) any {
	switch v := value.(type) {
	case bool:
		if value = json.Number("0"); v {
			value = json.Number("1")
		}
	case string:
		if data, err := base64.StdEncoding.DecodeString(v); k == kindBinary && err == nil {
			return data
		}
		if at, err := time.Parse(time.RFC3339, v); k == kindInstant && b.dialect == sqltext.MySQL && err == nil {
			return at.UTC().Format("2006-01-02 15:04:05.999999")
		}
		if k == kindLocalTime && b.dialect == sqltext.SQLite {
			return strings.Replace(v, " ", "T", 1)
		}
		return v
	}
	n, _ := value.(json.Number)
	if b.dialect == sqltext.SQLite {
		if i, err := n.Int64(); err == nil {
			return i
		} else if f, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), ".eE") {
			return f
		}
	}
	return n.String()
}
