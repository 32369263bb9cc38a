package sqltree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// A Schema is the database that a query is followed in.
type Schema interface {
	// Relation returns a table or a view. The schema's name is empty if the query gives none.
	Relation(schema, name string) (Relation, error)
	// Has reports whether a name could be that of a table or a view.
	Has(name string) bool
	// CheckFunction refuses a function that may not be called.
	CheckFunction(name string) error
}

type binder struct {
	*lineage.Analysis
	schema Schema
	named  []named
	// firstArms has the columns of each set operation's first arm, which a recursive query takes its names from.
	firstArms map[*Query][]Column
}

// Follow reports all that a query does to the analysis, and returns the columns of its result.
// They mean nothing if the analysis has failed.
func Follow(a *lineage.Analysis, schema Schema, q *Query) []Column {
	b := &binder{Analysis: a, schema: schema, firstArms: map[*Query][]Column{}}
	return b.query(q, nil)
}

// IsPlaced reports whether the column's place among a result's is certain, and not only expected.
func (c Column) IsPlaced() bool { return !c.isUnplaced }

func valuesOf(columns []Column) []lineage.Value {
	return convertAll(columns, func(c Column) lineage.Value { return c.Value })
}

func (b *binder) query(q *Query, outer *scope) []Column {
	if !b.Step() {
		return nil
	}
	inForce := len(b.named)
	defer func() { b.named = b.named[:inForce] }()
	b.with(q.with, outer)

	var later []func()
	s := &scope{outer: outer, items: q.items, later: &later, windows: q.windows}
	var outputs []Column
	if len(q.arms) > 0 {
		outputs = b.setOperation(q, outer)
	} else {
		outputs = b.selectList(s, q)
	}
	s.outputs = append([]Column{}, outputs...)
	b.condition(s, q.where)
	for _, limit := range q.limits {
		b.condition(s, limit)
	}

	late := b.afterSelect(s)
	b.condition(late, q.having)
	for _, key := range q.keys {
		b.sortOutput(late, key, len(q.arms) > 0)
	}
	for _, w := range q.windows {
		b.window(s, w)
	}
	for i := 0; i < len(later); i++ { // a check may add another
		later[i]()
	}
	if q.isDistinct {
		b.Sort(valuesOf(outputs)...)
	}
	return outputs
}

// afterSelect returns the scope of HAVING, GROUP BY and ORDER BY.
func (b *binder) afterSelect(s *scope) *scope {
	late := *s
	late.prefersOutputs = b.IsMySQL
	late.isPorous = b.IsMySQL
	return &late
}

func (b *binder) setOperation(q *Query, outer *scope) []Column {
	outputs := slices.Clone(b.query(q.arms[0], outer))
	b.firstArms[q] = slices.Clone(outputs)
	for _, arm := range q.arms[1:] {
		columns := b.query(arm, outer)
		if len(columns) != len(outputs) {
			b.Fail(errors.New("the arms of a UNION, or the rows of VALUES, differ in their number of columns"))
			return outputs
		}
		b.needPlaces(slices.Concat(outputs, columns))
		for i := range outputs {
			outputs[i].Value = b.Union(outputs[i].Value, columns[i].Value)
		}
	}
	return outputs
}

func (b *binder) selectList(s *scope, q *Query) []Column {
	var star, outputs []Column
	if q.from != nil {
		star = b.from(s, q.from)
	}
	for _, it := range q.items {
		switch {
		case it.expr != nil:
			outputs = append(outputs, b.output(s, it))
		case it.table == "":
			outputs = append(outputs, star...)
		default:
			outputs = append(outputs, b.tableStar(s, it.table, star)...)
		}
	}
	return outputs
}

func (b *binder) output(s *scope, it item) Column {
	c := Column{Name: it.alias, Value: b.Select(b.value(s, it.expr))}
	if strings.EqualFold(it.alias, "true") || strings.EqualFold(it.alias, "false") || strings.TrimSpace(it.alias) != it.alias {
		b.Examine("giving it this alias", c.Value) // an engine would read or store the name otherwise
	}
	if it.alias == "" && it.expr.op == opColumn {
		c.Name = it.expr.name
	}
	inner := it.expr
	for len(inner.args) > 0 && (inner.op == opCollate || slices.Contains(transparent, inner.name)) {
		inner = inner.args[0]
	}
	if inner.op == opColumn || inner.op == opConstant {
		c.innerName = inner.name
	}
	return c
}

// transparent lists what an engine may look through when it names a column.
var transparent = []string{"+", "likely", "unlikely", "likelihood"}

func (b *binder) tableStar(s *scope, table string, star []Column) []Column {
	var found []*Relation
	for _, r := range s.relations {
		if compareNames(r.name, table, !b.IsMySQL) != never {
			found = append(found, r)
		}
	}
	if len(found) != 1 {
		b.Fail(fmt.Errorf("%s.* must name exactly one table of its FROM", table))
		return nil
	}
	columns := found[0].visible()
	// After RIGHT or FULL JOIN with USING, SQLite fills a shared column from either table.
	for i, c := range columns {
		for _, merged := range star {
			if merged.isUnplaced && merged.Name == c.Name && merged.Value.IsMasked() && c.Value.IsMasked() {
				columns[i].Value = b.Either(columns[i].Value, merged.Value)
			}
		}
	}
	return columns
}

// sortOutput checks a key of ORDER BY or GROUP BY, which may name an output by its alias or its number.
func (b *binder) sortOutput(s *scope, key *expr, ofSet bool) {
	outputs := valuesOf(s.outputs)
	bare := key
	for bare.op == opCollate || bare.op == opOperator && len(bare.args) == 1 && (bare.name == "+" || bare.name == "-") {
		bare = bare.args[0]
	}
	place, err := strconv.Atoi(bare.name)
	switch isNumber := bare.op == opConstant && bare.value.Type() == lineage.Number; {
	case isNumber && err == nil && 1 <= place && place <= len(outputs) && s.outputs[place-1].IsPlaced():
		b.Sort(outputs[place-1])
	case bare.op == opConstant && !bare.value.IsNull():
		b.Sort(append(outputs, bare.value)...)
	case ofSet && !b.IsMySQL: // SQLite matches the key against each arm's select list
		var found candidates
		if bare.op == opColumn && bare.table == "" {
			found.add(s.outputs, bare.name, surely)
		}
		if !found.isSure {
			found.values = outputs
		}
		b.Sort(found.values...)
	case bare.op == opColumn && (key == bare || key.op == opCollate && key.args[0] == bare && !b.IsMySQL):
		names := *s
		names.prefersOutputs = true
		b.Sort(b.resolve(&names, bare)...)
	default:
		b.Sort(b.value(s, key))
	}
}

// window checks a window's keys. MariaDB lets them name outputs, so it runs once those are known.
func (b *binder) window(s *scope, w *window) {
	late := b.afterSelect(s)
	for _, offset := range w.offsets {
		b.condition(late, offset)
	}
	for _, key := range w.keys {
		b.sortOutput(late, key, false)
	}
	if !w.hasRange {
		return
	}
	keys := w.keys
	if w.base != "" { // the frame applies to the keys of another window
		for _, other := range s.windows {
			keys = slices.Concat(keys, other.keys)
		}
	}
	for _, key := range keys {
		const use = "a RANGE frame with an offset"
		b.Examine(use, b.value(late, key))
		if key.op == opConstant {
			b.Examine(use, valuesOf(s.outputs)...)
		}
	}
}

func (b *binder) condition(s *scope, e *expr) lineage.Value {
	if e == nil {
		return lineage.Value{}
	}
	return b.Examine("using it as a condition", b.value(s, e))
}

func (b *binder) values(s *scope, list []*expr) []lineage.Value {
	return convertAll(list, func(e *expr) lineage.Value { return b.value(s, e) })
}

// row returns the fields of a row or of a subquery, or else the one value.
func (b *binder) row(s *scope, e *expr) []lineage.Value {
	switch e.op {
	case opRow:
		return b.values(s, e.args)
	case opSubquery:
		columns := b.query(e.query, s)
		b.needPlaces(columns)
		return convertAll(valuesOf(columns), b.OtherRow)
	default:
		return []lineage.Value{b.value(s, e)}
	}
}

func (b *binder) value(s *scope, e *expr) lineage.Value {
	if !b.Step() {
		return lineage.Value{}
	}
	switch e.op {
	case opConstant:
		return e.value
	case opColumn:
		found := b.resolve(s, e)
		if len(found) == 1 {
			return found[0]
		}
		return b.OneOf(e.name, found)
	case opRow, opSubquery:
		fields := b.row(s, e)
		if len(fields) == 1 {
			return fields[0]
		}
		return b.Examine("comparing rows by order", fields...)
	case opExists:
		b.query(e.query, s)
		return lineage.Value{}
	case opEqual:
		return b.equal(s, e)
	case opCase:
		return b.When(b.conditions(s, e), b.Either(b.values(s, e.args)...))
	case opCollate:
		if b.IsMySQL && !b.InView() { // it may convert the value, and fail on a character
			return b.Examine("COLLATE", b.value(s, e.args[0]))
		}
		return b.value(s, e.args[0])
	case opFunction:
		return b.function(s, e)
	default:
		return b.Call(e.name, b.values(s, e.args)...)
	}
}

func (b *binder) conditions(s *scope, e *expr) lineage.Value {
	return b.Examine("using it as a condition", b.values(s, e.conditions)...)
}

func (b *binder) equal(s *scope, e *expr) lineage.Value {
	left := b.row(s, e.args[0])
	var results []lineage.Value
	for _, arg := range e.args[1:] {
		right := b.row(s, arg)
		if len(right) != len(left) {
			b.Fail(errors.New("the two sides of a comparison differ in their number of columns"))
			break
		}
		for i := range left {
			results = append(results, b.Equal(left[i], right[i]))
		}
	}
	return b.Examine("a comparison", results...)
}

func (b *binder) function(s *scope, e *expr) lineage.Value {
	b.Fail(b.schema.CheckFunction(e.name))
	args := b.values(s, e.args)
	if e.isDistinct || len(e.keys) > 0 && b.IsMySQL { // MySQL's keys may be the arguments' numbers
		b.Sort(args...)
	}
	*s.later = append(*s.later, func() {
		for _, key := range e.keys {
			b.Sort(b.value(b.afterSelect(s), key))
		}
		if e.window != nil {
			b.window(s, e.window)
		}
	})
	return b.When(b.conditions(s, e), b.Call(e.name, args...))
}
