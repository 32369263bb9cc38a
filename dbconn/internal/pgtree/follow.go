package pgtree

import (
	"errors"
	"slices"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// A Schema is the database that a query is followed in.
type Schema interface {
	// Relation returns the columns of a table or a view, by attribute number less one.
	Relation(oid int64) (columns []lineage.Value, isTable bool, err error)
	// Function refuses a function that may not be called. It returns its name, or "" if someone
	// wrote it, so that the name says nothing. An implied function is that of an operator or a cast.
	Function(oid int64, isImplied bool) (name string, err error)
	// Operator returns an operator's symbol.
	Operator(oid int64) (string, error)
}

// Follow reports all that a query does to the analysis, and returns the columns of its result.
// A node that it does not know counts as looking into all that is under it, so a newer server
// can only make it refuse more.
func Follow(a *lineage.Analysis, schema Schema, query *Node) []lineage.Value {
	f := &follower{Analysis: a, schema: schema}
	return f.query(query, nil)
}

type follower struct {
	*lineage.Analysis
	schema Schema
}

// A scope is one level of query.
type scope struct {
	query *Node
	outer *scope
	// columns has those of each entry of the range table and of WITH, once they are known.
	columns map[*Node][]lineage.Value
	// subquery has the columns that the test of IN (SELECT …) refers to, and operand that of a CASE.
	subquery []lineage.Value
	operand  lineage.Value
}

func (s *scope) up(levels int64) *scope {
	for ; s != nil && levels > 0; levels-- {
		s = s.outer
	}
	return s
}

// The server's RTEKind.
const (
	kindRelation = 0
	kindSubquery = 1
	kindJoin     = 2
	kindCTE      = 6
	kindGroup    = 9
)

// ownClauses are the fields of a query that [follower.query] reads one by one.
var ownClauses = []string{"cteList", "rtable", "targetList"}

func (f *follower) query(q *Node, outer *scope) []lineage.Value {
	if !q.Is("QUERY") || q.Int("commandType") != 1 || q.Get("utilityStmt") != nil || q.Get("rowMarks") != nil {
		f.Fail(errors.New("the statement writes or locks, and the source is read-only"))
	}
	if !f.Step() {
		return nil
	}
	s := &scope{query: q, outer: outer, columns: map[*Node][]lineage.Value{}}
	for _, cte := range q.List("cteList") {
		f.cte(s, cte)
	}
	for _, entry := range q.List("rtable") {
		// Before version 16, a view's tree lists the view itself, outside FROM.
		if entry.Int("rtekind") != kindRelation || !f.InView() || entry.Text("inFromCl") == "true" {
			f.entry(s, entry)
		}
	}
	for name, clause := range q.Fields {
		if !slices.Contains(ownClauses, name) {
			f.Examine("using it as a condition", f.value(s, clause))
		}
	}
	return f.targets(s)
}

func (f *follower) targets(s *scope) []lineage.Value {
	q := s.query
	var outputs []lineage.Value
	for i, target := range q.List("targetList") {
		v := f.Select(f.value(s, target.Get("expr")))
		if operation := q.Get("setOperations"); operation != nil && target.Text("resjunk") != "true" {
			v = f.setColumn(s, operation, i)
		}
		// The number ties a target to ORDER BY, GROUP BY, DISTINCT or a window.
		if reference := target.Int("ressortgroupref"); reference != 0 {
			f.Sort(v)
			f.checkFrames(q, reference, v)
		}
		if target.Text("resjunk") != "true" {
			outputs = append(outputs, v)
		}
	}
	return outputs
}

// rangeFrame is the server's FRAMEOPTION_RANGE.
const rangeFrame = 0x2

// checkFrames refuses RANGE with an offset, which does arithmetic on the sort key.
func (f *follower) checkFrames(q *Node, reference int64, key lineage.Value) {
	isKey := func(by *Node) bool { return by.Int("tleSortGroupRef") == reference }
	for _, window := range q.List("windowClause") {
		hasOffset := window.Get("startOffset") != nil || window.Get("endOffset") != nil
		if hasOffset && window.Int("frameOptions")&rangeFrame != 0 && slices.ContainsFunc(window.List("orderClause"), isKey) {
			f.Examine("a RANGE frame with an offset", key)
		}
	}
}

// setUnion is the server's SETOP_UNION.
const setUnion = 1

// setColumn returns one column of a set operation, or of one of its arms.
func (f *follower) setColumn(s *scope, n *Node, column int) lineage.Value {
	if n.Is("RANGETBLREF") {
		return f.column(s, n.Int("rtindex"), int64(column+1))
	}
	if n == nil || !f.Step() {
		f.Fail(errTree)
		return lineage.Value{}
	}
	v := f.Union(f.setColumn(s, n.Get("larg"), column), f.setColumn(s, n.Get("rarg"), column))
	if n.Text("all") != "true" || n.Int("op") != setUnion {
		f.Sort(v)
	}
	return v
}

// column returns a column of an entry of the range table. Both are numbered from 1.
func (f *follower) column(s *scope, entry, number int64) lineage.Value {
	if s == nil || entry < 1 || entry > int64(len(s.query.List("rtable"))) {
		f.Fail(errTree)
		return lineage.Value{}
	}
	e := s.query.List("rtable")[entry-1]
	columns := f.entry(s, e)
	switch {
	case number < 0: // a system column
		return lineage.Value{}
	case columns == nil && e.Int("rtekind") == kindCTE: // the first round of a recursive query
		return lineage.Null()
	case number == 0 || number > int64(len(columns)):
		return f.Examine("using its whole row", columns...)
	}
	return columns[number-1]
}

// entry returns the columns of something in FROM.
func (f *follower) entry(s *scope, e *Node) []lineage.Value {
	columns, isKnown := s.columns[e]
	if isKnown {
		return columns
	}
	s.columns[e] = nil
	switch e.Int("rtekind") {
	case kindRelation:
		stored, isTable, err := f.schema.Relation(e.Int("relid"))
		f.Fail(err)
		columns = f.Rows(stored, isTable)
		s.columns[e] = columns
		f.Examine("sampling", f.value(s, e.Get("tablesample")))
	case kindSubquery:
		columns = f.Rows(f.query(e.Get("subquery"), s), false)
	case kindJoin, kindGroup:
		columns = f.values(s, slices.Concat(e.List("joinaliasvars"), e.List("groupexprs")))
	case kindCTE:
		columns = f.Rows(f.namedQuery(s, e), false)
	default: // a function or VALUES, whose columns are all alike
		columns = []lineage.Value{f.Examine("passing it to a table function or VALUES", f.value(s, e))}
	}
	s.columns[e] = columns
	return columns
}

func (f *follower) namedQuery(s *scope, e *Node) []lineage.Value {
	home := s.up(e.Int("ctelevelsup"))
	if home == nil {
		f.Fail(errTree)
		return nil
	}
	isOther := func(cte *Node) bool { return cte.Text("ctename") != e.Text("ctename") }
	found := slices.DeleteFunc(slices.Clone(home.query.List("cteList")), isOther)
	if len(found) != 1 { // names that differ only in their white space read alike
		f.Fail(errTree)
		return nil
	}
	return f.cte(home, found[0])
}

func (f *follower) cte(s *scope, cte *Node) []lineage.Value {
	columns, isKnown := s.columns[cte]
	if isKnown {
		return columns
	}
	follow := func(soFar []lineage.Value) []lineage.Value {
		s.columns[cte] = soFar
		return f.query(cte.Get("ctequery"), s)
	}
	if cte.Text("cterecursive") == "true" {
		columns = f.Recursive(follow)
	} else {
		columns = follow(nil)
	}
	if cte.Get("search_clause") != nil || cte.Get("cycle_clause") != nil { // these add columns made of rows
		f.value(s, cte.Get("cycle_clause"))
		f.Examine("SEARCH or CYCLE", columns...)
	}
	s.columns[cte] = columns
	return columns
}
