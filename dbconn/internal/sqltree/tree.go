// Package sqltree follows statements of MySQL and SQLite, neither of which can say what a statement
// reads. A parser for each turns SQL into one small tree, and [Follow] resolves that tree's names
// and reports what it does to a [lineage.Analysis].
package sqltree

import (
	"errors"
	"fmt"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// A Query is a parsed SELECT, VALUES or set operation.
type Query struct {
	with []*cte
	// arms are the operands of a set operation, or the rows of VALUES. Otherwise it is a SELECT.
	arms       []*Query
	isDistinct bool

	items   []item
	from    *source
	where   *expr
	having  *expr
	keys    []*expr // of GROUP BY and ORDER BY
	windows []*window
	limits  []*expr
}

type cte struct {
	name        string
	columns     []string
	query       *Query
	isRecursive bool
}

// An item is one entry of a select list.
type item struct {
	expr  *expr // nil for a star
	table string
	alias string
}

// A source is an entry in FROM: a table, a subquery, a table function, or a join of two sources.
type source struct {
	schema, name string
	alias        string
	columns      []string
	query        *Query
	isLateral    bool
	function     *expr

	left, right *source
	on          *expr
	using       []string
	isNatural   bool
}

type window struct {
	name, base string
	keys       []*expr
	offsets    []*expr
	// hasRange is set for RANGE with an offset, which does arithmetic on the sort key.
	hasRange bool
}

type op uint8

const (
	opConstant op = iota
	opColumn
	opOperator // name is as lineage.Analysis.Call takes it
	opFunction
	opEqual // the first argument against each of the others
	opRow
	opSubquery
	opExists
	opCase    // the arguments are the results
	opCollate // a collation under which only letter case is ignored, if anything
)

type expr struct {
	op    op
	value lineage.Value
	// name is that of a column, an operator or a function. For a constant it is its text.
	name          string
	schema, table string
	args          []*expr
	conditions    []*expr // of CASE or FILTER
	query         *Query
	isDistinct    bool
	keys          []*expr // an aggregate's ORDER BY
	window        *window
	// isBracketed says that the expression stands in brackets of its own.
	isBracketed bool
}

func constant(value lineage.Value) *expr { return &expr{value: value} }

func literal(typ lineage.Type, text string) *expr {
	return &expr{value: lineage.Literal(typ, text), name: text}
}

// operator makes an operator's node. Parsers and servers may differ on how a chain such as
// a < b IN (c) groups, so a bare test inside one is taken to look into its operands.
func operator(kind op, name string, args ...*expr) *expr {
	for i, arg := range args {
		isTest := arg.op == opEqual || arg.op == opOperator && (arg.name == "isnull" || arg.name == "like")
		if isTest && !arg.isBracketed {
			args[i] = &expr{op: opOperator, name: "a chain of comparisons without brackets", args: arg.args}
		}
	}
	return &expr{op: kind, name: name, args: args}
}

// logic makes a node for AND, OR or NOT, which every engine binds more loosely than a test.
func logic(name string, args ...*expr) *expr { return &expr{op: opOperator, name: name, args: args} }

// signed makes a node for a prefix operator, or a negative number.
func signed(name string, operand *expr) *expr {
	if name == "-" && operand.op == opConstant && operand.value.Type() == lineage.Number {
		return literal(lineage.Number, "-"+operand.name)
	}
	return operator(opOperator, name, operand)
}

// addBranch adds WHEN and THEN to a CASE, whose operand may be nil.
func (e *expr) addBranch(operand, when, then *expr) {
	if operand != nil {
		when = &expr{op: opEqual, args: []*expr{operand, when}}
	}
	e.conditions = append(e.conditions, when)
	e.args = append(e.args, then)
}

// A converter turns a parser's tree into ours, and keeps the first thing that it cannot.
type converter struct {
	err error
}

func (c *converter) unsupported(what string) *expr {
	if c.err == nil {
		c.err = fmt.Errorf("%s cannot be checked for masked columns, so it is refused; write the query without it", what)
	}
	return constant(lineage.Value{})
}

var errNotAQuery = errors.New("only SELECT and WITH statements are allowed")

func convertAll[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, node := range list {
		converted[i] = convert(node)
	}
	return converted
}

// valuesRow makes a row of VALUES, whose columns are named by a pattern and a first number.
func valuesRow(cells []*expr, pattern string, first int) *Query {
	row := &Query{}
	for i, cell := range cells {
		row.items = append(row.items, item{expr: cell, alias: fmt.Sprintf(pattern, first+i)})
	}
	return row
}
