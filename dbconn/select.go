package dbconn

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/access"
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
	return s.selectRows(ctx, r, 0, masking, &access.Entry{})
}

// selectRows is Select after some rows, and adds its table to an entry of the audit log.
func (s Source) selectRows(
	ctx context.Context, r TableQuery, offset int, masking registry.Masking, entry *access.Entry,
) (*Result, error) {
	limit, err := s.rowLimit(r.Limit)
	if err != nil {
		return nil, err
	}
	return use(ctx, s, masking, func(c *call) (*Result, error) {
		t, err := c.table(r.Table)
		entry.Tables = c.read
		if err != nil {
			return nil, err
		}
		b, err := c.plan(t, r.Selection)
		if err != nil {
			return nil, err
		}
		sql, err := b.statement(r.OrderBy)
		if err != nil {
			return nil, err
		}
		return b.read(fmt.Sprintf("%s LIMIT %d OFFSET %d", sql, limit+1, offset), limit)
	})
}

// A builder writes the statement for one selection.
type builder struct {
	*call
	table *Table
	// values has what each of the table's columns holds.
	values []lineage.Value
	source rowquery.Table
	plan   *rowquery.Plan
	args   []any
}

func (c *call) plan(t *Table, selection registry.Selection) (*builder, error) {
	b := &builder{call: c, table: t}
	b.values = c.analysis.Rows(c.values(t), t.Kind == "table")
	if err := c.verdict(); err != nil {
		return nil, err
	}
	b.source = rowquery.Table{Columns: t.columnNames()}
	if c.masking != nil {
		b.source.Masking = tableMasking{b}
		b.source.Origins = func(i int) []registry.Column { return []registry.Column{{Name: t.Columns[i].Name}} }
	}
	var err error
	b.plan, err = b.source.Plan(c.ctx, selection)
	if err != nil {
		return nil, access.Refusal(err)
	}
	for i, condition := range b.plan.Conditions {
		b.checkFilter(condition, selection.Filter[i].Value)
	}
	return b, c.verdict()
}

// tableMasking answers package rowquery from the lineage of one table's columns.
type tableMasking struct{ *builder }

func (m tableMasking) Masked(_ context.Context, column registry.Column) (bool, error) {
	v := m.values[slices.Index(m.source.Columns, column.Name)]
	if v.IsMasked() || v.Stored == nil {
		return v.IsMasked(), nil
	}
	return m.HidesMasked(v.Stored, false)
}

func (m tableMasking) Resolve(ctx context.Context, text string) (json.RawMessage, error) {
	return m.masking.Resolve(ctx, text)
}

// Origin does nothing: [builder.read] says what each key holds.
func (tableMasking) Origin(context.Context, string, registry.Column) error { return nil }

// checkFilter holds a filter on a masked column to the policy of db_query. The value is as the agent wrote it.
func (b *builder) checkFilter(condition rowquery.Condition, written any) {
	column := b.values[condition.Column]
	if !column.IsMasked() {
		return
	}
	var list []any
	if data, err := json.Marshal(written); err != nil || json.Unmarshal(data, &list) != nil || list == nil {
		list = []any{written}
	}
	for _, value := range list {
		switch text := fmt.Sprint(value); {
		case value == nil:
		case rowquery.HasToken(text):
			b.analysis.Equal(column, lineage.Token(1))
		default:
			b.analysis.Equal(column, lineage.Literal(lineage.Text, text))
		}
	}
}

func (b *builder) read(sql string, limit int) (*Result, error) {
	outputs := make([]lineage.Value, len(b.plan.Outputs))
	for i, out := range b.plan.Outputs {
		outputs[i] = lineage.Value{IsFigure: true}
		if out.Fn == "" {
			outputs[i] = b.values[out.Column]
		}
	}
	raw := newRawRows(limit, outputs)
	if err := b.run(b.ctx, sql, b.args, raw, true); err != nil {
		return nil, err
	}
	for i, out := range b.plan.Outputs {
		raw.names[i] = out.Key
		if out.Fn != "count" {
			raw.kinds[i] = outputKind(out.Fn, b.table.Columns[out.Column].kind, raw.kinds[i])
		}
		if out.Fn != "" && b.masking != nil {
			if err := b.masking.Origin(b.ctx, out.Key, registry.Column{}); err != nil {
				return nil, err
			}
		}
	}
	return b.result(raw, outputs)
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

func (b *builder) statement(orderBy []string) (string, error) {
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
	order, err := b.order(orderBy)
	from := " FROM " + b.quoted(b.table) + " t"
	return clause("SELECT ", ", ", outputs) + from + clause(" WHERE ", " AND ", conditions) +
		clause(" GROUP BY ", ", ", groups) + clause(" ORDER BY ", ", ", order), err
}

var direction = regexp.MustCompile(`(?i)\s+(asc|desc)$`)

func (b *builder) order(orderBy []string) (terms []string, _ error) {
	if len(orderBy) > rowquery.MaxTerms {
		return nil, fmt.Errorf("order_by takes at most %d entries", rowquery.MaxTerms)
	}
	for _, term := range orderBy {
		term = strings.TrimSpace(term)
		name := direction.ReplaceAllString(term, "")
		way := direction.FindString(term)
		isNamedAggregate := func(o rowquery.Output) bool { return o.Fn != "" && strings.EqualFold(o.Key, name) }
		if i := slices.IndexFunc(b.plan.Outputs, isNamedAggregate); i >= 0 {
			terms = append(terms, b.output(b.plan.Outputs[i])+way)
			continue
		}
		i, err := b.source.Find(name)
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
	stored := b.table.Columns[c.Column]
	column := b.column(c.Column)
	// The agent cannot see in what letter case a masked text is stored.
	ignoresCase := b.values[c.Column].IsMasked() && stored.class == lineage.Text && !stored.ignoresCase
	var marks, either []string
	for _, value := range c.Values {
		switch {
		case value == nil && c.Op == "!=":
			either = append(either, column+" IS NOT NULL")
		case value == nil:
			either = append(either, column+" IS NULL")
		default:
			b.args = append(b.args, bindValue(b.dialect, stored.kind, value))
			mark := b.dialect.Placeholder(len(b.args))
			if ignoresCase {
				mark = "lower(" + mark + ")"
			}
			marks = append(marks, mark)
		}
	}
	switch {
	case ignoresCase:
		column = "lower(" + column + ")"
	case b.dialect == sqltext.Postgres && c.Op == "like":
		column += "::text"
	case b.dialect == sqltext.SQLite && stored.kind == kindLocalTime && len(c.Values) > 0 && isText(c.Values[0]):
		column = "replace(" + column + ", 'T', ' ')"
	}
	if len(marks) > 0 {
		either = append(either, column+" "+c.Op+" ("+strings.Join(marks, ", ")+")")
	}
	return "(" + cmp.Or(strings.Join(either, " OR "), "1 = 0") + ")"
}
