package dbconn

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// Query runs one SELECT or WITH statement on the allowed tables. It tells masking which columns
// each key of the result comes from, and refuses a statement that could spell a masked value out.
// A token in quotes that is compared with a masked column stands for its value.
func (s Source) Query(ctx context.Context, sql string, limit int, masking registry.Masking) (*Result, error) {
	return s.query(ctx, sql, limit, masking, &access.Entry{})
}

// query is Query, and adds the tables that it reads to an entry of the audit log.
func (s Source) query(
	ctx context.Context, sql string, limit int, masking registry.Masking, entry *access.Entry,
) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	limit, err := s.rowLimit(limit)
	if err != nil {
		return nil, err
	}
	stmt, err := sqltext.Guard(dialects[s.Driver], sql)
	if err != nil {
		return nil, access.Refusal(err)
	}
	if s.UnmaskedSQL && masking != nil && rowquery.HasToken(sql) {
		return nil, access.Refusal(errors.New("under unmasked_sql, db_query takes no tokens; use one in a filter of db_select"))
	}
	if s.UnmaskedSQL {
		masking = nil
	}
	bound, err := bindTokens(ctx, dialects[s.Driver], stmt, masking)
	if err != nil {
		return nil, access.Refusal(err)
	}
	return use(ctx, s, masking, func(c *call) (*Result, error) {
		defer func() { entry.Tables = c.read }()
		return c.query(bound, limit)
	})
}

func (c *call) query(stmt boundStatement, limit int) (*Result, error) {
	c.isFreeSQL = true
	outputs := c.follow(c, stmt.Statement)
	if err := c.verdict(); err != nil {
		return nil, err
	}
	sql, args, err := stmt.finish(c)
	if err != nil {
		return nil, err
	}
	values := make([]lineage.Value, len(outputs))
	for i, output := range outputs {
		values[i] = output.Value
	}
	raw := newRawRows(limit, values)
	if err := c.run(c.ctx, sql, args, raw, false); err != nil {
		return nil, err
	}
	if !areExpected(raw.names, outputs) {
		return nil, errors.New("the result's columns are not those that were checked; list them by name, and try again")
	}
	for i, v := range values {
		// The schema knows a boolean from a small integer, and JSON from text.
		if p := c.places[v.Stored]; p != nil && p.column != nil && len(p.Path) == 0 && v.IsCopy() {
			raw.kinds[i] = cmp.Or(p.column.kind, raw.kinds[i])
		}
	}
	result, err := c.result(raw, values)
	if err == nil && result.RowCount == 0 && c.analysis.MatchesLiteral && c.dialect != sqltext.MySQL {
		result.Note = "A literal matches a masked column only in the same letter case. " +
			"To ignore case, write lower(column) = 'text in lower case'."
	}
	return result, err
}

// areExpected reports whether a result has the columns that the analysis found, in their places.
func areExpected(names []string, outputs []sqltree.Column) bool {
	if len(names) != len(outputs) {
		return false
	}
	for i, output := range outputs {
		stem, _, _ := strings.Cut(names[i], ":")
		if !output.IsPlaced() && !strings.EqualFold(names[i], output.Name) && !strings.EqualFold(stem, output.Name) {
			return false
		}
	}
	return true
}

// result tells the masking what each column of some rows holds, and encodes them.
func (c *call) result(raw *rawRows, values []lineage.Value) (*Result, error) {
	raw.names = rowquery.Distinct(raw.names)
	for i, v := range values {
		if c.masking == nil {
			break
		}
		key, err := c.describeKey(raw, i, v)
		if err != nil {
			return nil, err
		}
		if err := c.masking.DeclareKey(c.ctx, key); err != nil {
			return nil, err
		}
	}
	return raw.result()
}

// wholeMask returns the mask of all the columns that a value is made from.
func (c *call) wholeMask(v lineage.Value) dbmask.Mask {
	var mask dbmask.Mask
	for _, source := range v.Masked {
		mask.Columns = append(mask.Columns, c.places[source].maskedAs...)
	}
	return mask
}

func (c *call) describeKey(raw *rawRows, column int, v lineage.Value) (dbmask.Key, error) {
	// The alias of a computed column may be the only word on what it holds, so cues still read that.
	key := dbmask.Key{Name: raw.names[column], CueName: raw.names[column]}
	stored := c.places[v.Stored]
	if v.IsCopy() {
		key.CueName = stored.lastName()
	}
	switch {
	case v.IsMasked():
		key.Masks = []dbmask.Mask{c.wholeMask(v)}
	case v.IsFigure:
		key.CueName = ""
	case stored != nil:
		var err error
		key.Masks, err = c.documentMasks(stored, raw, column)
		key.Exempt = stored.Exempt && key.Masks == nil
		return key, err
	}
	return key, nil
}
