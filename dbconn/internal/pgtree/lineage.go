package pgtree

import (
	"errors"
	"slices"

	"github.com/redactkit/redactkit/registry"
)

// Origins is the columns that a value is made from.
type Origins = []registry.Column

// A Call is one use of a function.
type Call struct {
	Function int64
	// Implied is set for a cast or an operator, which has no name in the statement.
	Implied bool
}

// A Trace is what a query does with columns.
type Trace struct {
	// Outputs has the origins of each column of the result.
	Outputs []Origins
	// Examined is the columns that are not just passed on, grouped by or
	// counted: a condition, an expression or an ordering looks at their values.
	Examined  Origins
	Calls     []Call
	Relations []int64
	// Coerces is set if a value is cast to a domain, whose check can call anything.
	Coerces bool
}

// Columns returns the origins of each column of a relation, by attribute number less one.
type Columns func(relation int64) ([]Origins, error)

type tracer struct {
	Trace
	columns Columns
	err     error
}

// A scope is one level of query, with the outputs of its range table and its WITH.
type scope struct {
	query   *Node
	outer   *scope
	outputs map[*Node][]Origins
}

// Follow traces a query. A node that it does not know counts as examining all
// that is under it, so a newer server can only make it refuse more.
func Follow(query *Node, columns Columns) (Trace, error) {
	t := &tracer{columns: columns}
	t.Outputs = t.query(query, nil)
	return t.Trace, t.err
}

func (t *tracer) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func union(sets ...Origins) (all Origins) {
	for _, set := range sets {
		for _, c := range set {
			if !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

func (t *tracer) examine(o Origins) Origins {
	t.Examined = union(t.Examined, o)
	return o
}

func (t *tracer) query(q *Node, outer *scope) (outputs []Origins) {
	if !q.Is("QUERY") || q.Int("commandType") != 1 || q.Get("utilityStmt") != nil || q.Get("rowMarks") != nil {
		t.fail(errors.New("the statement writes or locks, and the source is read-only"))
		return nil
	}
	s := &scope{q, outer, map[*Node][]Origins{}}
	for _, cte := range q.List("cteList") {
		t.cte(s, cte)
	}
	for _, entry := range q.List("rtable") {
		if entry.Int("rtekind") == kindRelation {
			t.Relations = append(t.Relations, entry.Int("relid"))
			t.examine(t.reads(s, entry))
		} else {
			t.entry(s, entry)
		}
	}
	for name, field := range q.Fields {
		if name != "cteList" && name != "rtable" && name != "targetList" {
			t.examine(t.reads(s, field))
		}
	}
	ordered := q.List("sortClause")
	for _, window := range q.List("windowClause") {
		ordered = slices.Concat(ordered, window.List("partitionClause"), window.List("orderClause"))
	}
	for i, target := range q.List("targetList") {
		origins := t.passed(s, target.Get("expr"))
		if q.Get("setOperations") != nil {
			// Beside a literal from another arm, a token would say what it equals.
			for _, arm := range q.List("rtable") {
				if arm.Int("rtekind") == kindSubquery {
					origins = t.examine(union(origins, pick(t.entry(s, arm), int64(i+1))))
				}
			}
		}
		if slices.ContainsFunc(ordered, func(by *Node) bool { return by.Int("tleSortGroupRef") == target.Int("ressortgroupref") }) {
			t.examine(origins)
		}
		if target.Text("resjunk") != "true" {
			outputs = append(outputs, origins)
		}
	}
	return outputs
}

// passed returns an expression's origins, and examines them unless it is one plain column.
func (t *tracer) passed(s *scope, expr *Node) Origins {
	if isColumn(expr) {
		return t.reads(s, expr)
	}
	return t.examine(t.reads(s, expr))
}

func isColumn(expr *Node) bool {
	for expr.Is("RELABELTYPE") {
		expr = expr.Get("arg")
	}
	return expr.Is("VAR") && expr.Int("varattno") != 0
}

// pick returns one column's origins, or all for a whole row or a column that is not there.
func pick(columns []Origins, number int64) Origins {
	switch {
	case number < 0: // a system column
		return nil
	case number == 0 || number > int64(len(columns)):
		return union(columns...)
	}
	return columns[number-1]
}

// The server's RTEKind, and the function count(any).
const (
	kindRelation = 0
	kindSubquery = 1
	kindJoin     = 2
	kindCTE      = 6
	kindGroup    = 9
	countOID     = 2147
)

func (s *scope) up(levels int64) *scope {
	for ; s != nil && levels > 0; levels-- {
		s = s.outer
	}
	return s
}

// entry returns the origins of the columns of something in FROM.
func (t *tracer) entry(s *scope, e *Node) (outputs []Origins) {
	outputs, done := s.outputs[e]
	if done {
		return outputs
	}
	s.outputs[e] = nil
	switch e.Int("rtekind") {
	case kindRelation:
		var err error
		outputs, err = t.columns(e.Int("relid"))
		t.fail(err)
	case kindSubquery:
		outputs = t.query(e.Get("subquery"), s)
	case kindJoin, kindGroup:
		for _, expr := range slices.Concat(e.List("joinaliasvars"), e.List("groupexprs")) {
			outputs = append(outputs, t.passed(s, expr))
		}
	case kindCTE:
		home := s.up(e.Int("ctelevelsup"))
		if home == nil {
			t.fail(errTree)
			return nil
		}
		// Names that differ only in their white space read alike, and are refused.
		var found [][]Origins
		for _, cte := range home.query.List("cteList") {
			if cte.Text("ctename") == e.Text("ctename") {
				found = append(found, t.cte(home, cte))
			}
		}
		if len(found) != 1 {
			t.fail(errTree)
			return nil
		}
		outputs = found[0]
	default: // a function or VALUES
		outputs = []Origins{t.examine(t.reads(s, e))}
	}
	s.outputs[e] = outputs
	return outputs
}

func (t *tracer) cte(s *scope, cte *Node) []Origins {
	outputs, done := s.outputs[cte]
	if done {
		return outputs
	}
	s.outputs[cte] = nil
	outputs = t.query(cte.Get("ctequery"), s)
	t.reads(s, cte.Get("cycle_clause"))
	if cte.Text("cterecursive") == "true" { // each round can move a value to another column
		outputs = slices.Repeat([]Origins{union(outputs...)}, len(outputs))
	}
	s.outputs[cte] = outputs
	return outputs
}

// reads returns the origins of every column under a node, and notes its calls.
func (t *tracer) reads(s *scope, n *Node) (origins Origins) {
	if n == nil || t.err != nil {
		return nil
	}
	for _, field := range []string{"funcid", "opfuncid", "aggfnoid", "winfnoid"} {
		if n.Get(field) != nil {
			format := n.Int("funcformat")
			t.Calls = append(t.Calls, Call{n.Int(field), field == "opfuncid" || format == 1 || format == 2})
		}
	}
	switch args := n.List("args"); {
	case n.Is("VAR"):
		home, i := s.up(n.Int("varlevelsup")), int(n.Int("varno"))-1
		if home == nil || i < 0 || i >= len(home.query.List("rtable")) {
			t.fail(errTree)
			return nil
		}
		return pick(t.entry(home, home.query.List("rtable")[i]), n.Int("varattno"))
	case n.Is("QUERY"):
		return union(t.query(n, s)...)
	case n.Is("SUBLINK") && n.Text("subLinkType") == "0": // EXISTS
		t.query(n.Get("subselect"), s)
		return nil
	case n.Is("NULLTEST") && isColumn(n.Get("arg")): // a null is never masked
		return nil
	case n.Is("AGGREF") && n.Int("aggfnoid") == countOID && len(args) == 1 && isColumn(args[0].Get("expr")):
		return t.reads(s, n.Get("aggfilter"))
	case n.Is("COERCETODOMAIN"):
		t.Coerces = true
	}
	for _, child := range n.Items {
		origins = union(origins, t.reads(s, child))
	}
	return origins
}
