package sqltree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/marino/ast"
	"github.com/sqlc-dev/marino/opcode"
	"github.com/sqlc-dev/marino/parser"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// ParseMySQL reads a query of MySQL or MariaDB. The offsets are those of its parameters, in order.
func ParseMySQL(sql string, parameterOffsets []int) (*Query, error) {
	p := parser.New()
	p.SetMariaDB(true)
	stmt, err := p.ParseOneStmt(sql, "", "")
	if err != nil {
		return nil, errors.New("the statement cannot be read: " + strings.TrimSpace(err.Error()))
	}
	c := mysqlConverter{parameterOffsets: parameterOffsets}
	query := c.query(stmt)
	return query, c.err
}

type mysqlConverter struct {
	converter
	parameterOffsets []int
}

func original(name ast.CIStr) string { return name.O }

func (c *mysqlConverter) query(node ast.Node) *Query {
	switch n := node.(type) {
	case *ast.SubqueryExpr:
		return c.query(n.Query)
	case *ast.SelectStmt:
		return c.clauses(c.selection(n), n.With, n.OrderBy, n.Limit)
	case *ast.SetOprStmt:
		return c.clauses(&Query{arms: []*Query{c.query(n.SelectList)}}, n.With, n.OrderBy, n.Limit)
	case *ast.SetOprSelectList:
		q := &Query{arms: convertAll(n.Selects, c.query)}
		q.isDistinct = slices.ContainsFunc(n.Selects, followsDistinctOperator)
		return c.clauses(q, n.With, n.OrderBy, n.Limit)
	}
	c.err = errNotAQuery
	return &Query{}
}

func followsDistinctOperator(arm ast.Node) bool {
	var operation *ast.SetOprType
	switch n := arm.(type) {
	case *ast.SelectStmt:
		operation = n.AfterSetOperator
	case *ast.SetOprSelectList:
		operation = n.AfterSetOperator
	}
	return operation != nil && *operation != ast.UnionAll
}

// clauses adds the clauses that every kind of query can have.
func (c *mysqlConverter) clauses(q *Query, with *ast.WithClause, order *ast.OrderByClause, limit *ast.Limit) *Query {
	if with != nil {
		for _, n := range with.CTEs {
			q.with = append(q.with, &cte{
				name: n.Name.O, columns: convertAll(n.ColNameList, original),
				query: c.query(n.Query), isRecursive: with.IsRecursive,
			})
		}
	}
	q.keys = append(q.keys, c.order(order)...)
	if limit != nil {
		q.limits = c.exprs(limit.Count, limit.Offset)
	}
	return q
}

func (c *mysqlConverter) order(n *ast.OrderByClause) []*expr {
	if n == nil {
		return nil
	}
	return convertAll(n.Items, c.key)
}

func (c *mysqlConverter) key(n *ast.ByItem) *expr { return c.expr(n.Expr) }

func (c *mysqlConverter) selection(n *ast.SelectStmt) *Query {
	q := &Query{isDistinct: n.Distinct || n.SelectStmtOpts != nil && n.SelectStmtOpts.Distinct}
	if n.SelectIntoOpt != nil || n.LockInfo != nil && n.LockInfo.LockType != ast.SelectLockNone {
		c.unsupported("INTO or a lock")
	}
	for _, row := range n.Lists {
		q.arms = append(q.arms, valuesRow(c.exprs(row.Values...), "column_%d", 0))
	}
	if n.Kind == ast.SelectStmtKindValues {
		return q
	}
	q.items = []item{{}} // TABLE t has no select list
	if n.Fields != nil {
		q.items = convertAll(n.Fields.Fields, c.item)
	}
	if n.From != nil {
		q.from = c.source(n.From.TableRefs)
	}
	q.where = c.expr(n.Where)
	if n.Having != nil {
		q.having = c.expr(n.Having.Expr)
	}
	if n.GroupBy != nil {
		q.keys = convertAll(n.GroupBy.Items, c.key)
	}
	q.windows = convertAll(n.WindowSpecs, c.window)
	return q
}

func (c *mysqlConverter) item(n *ast.SelectField) item {
	if n.WildCard != nil {
		return item{table: n.WildCard.Table.O}
	}
	return item{expr: c.expr(n.Expr), alias: n.AsName.O}
}

func (c *mysqlConverter) source(node ast.ResultSetNode) *source {
	switch n := node.(type) {
	case *ast.Join:
		return c.join(n)
	case *ast.TableSource:
		s := c.source(n.Source)
		if s.left != nil && n.AsName.O != "" {
			c.unsupported("an alias for a join in brackets")
		}
		s.alias = n.AsName.O
		s.isLateral = n.Lateral
		if len(n.ColumnNames) > 0 {
			s.columns = convertAll(n.ColumnNames, original)
		}
		return s
	case *ast.TableName:
		if n.AsOf != nil || n.TableSample != nil || len(n.PartitionNames) > 0 {
			c.unsupported("AS OF, TABLESAMPLE or PARTITION")
		}
		return &source{schema: n.Schema.O, name: n.Name.O}
	case *ast.JSONTableExpr:
		call := &expr{op: opFunction, name: "json_table", args: c.exprs(n.Doc, n.Path)}
		return &source{function: call, columns: jsonTableColumns(n.Columns)}
	}
	return &source{query: c.query(node)}
}

func jsonTableColumns(columns []*ast.JSONTableColumn) []string {
	var names []string
	for _, column := range columns {
		if column.Nested {
			names = append(names, jsonTableColumns(column.NestedColumns)...)
		} else {
			names = append(names, column.Name.O)
		}
	}
	return names
}

func (c *mysqlConverter) join(n *ast.Join) *source {
	if n.Right == nil {
		return c.source(n.Left)
	}
	s := &source{left: c.source(n.Left), right: c.source(n.Right), isNatural: n.NaturalJoin}
	if n.On != nil {
		s.on = c.expr(n.On.Expr)
	}
	for _, column := range n.Using {
		s.using = append(s.using, column.Name.O)
	}
	if n.Tp == ast.RightJoin && (s.isNatural || s.using != nil) { // its * starts with the right table
		s.left, s.right = s.right, s.left
	}
	return s
}

func (c *mysqlConverter) window(n ast.WindowSpec) *window {
	w := &window{name: n.Name.O, base: n.Ref.O, keys: c.order(n.OrderBy)}
	if n.PartitionBy != nil {
		w.keys = append(w.keys, convertAll(n.PartitionBy.Items, c.key)...)
	}
	if n.Frame != nil {
		for _, bound := range []ast.FrameBound{n.Frame.Extent.Start, n.Frame.Extent.End} {
			if !bound.UnBounded {
				w.offsets = append(w.offsets, c.exprs(bound.Expr)...)
			}
		}
		w.hasRange = n.Frame.Type == ast.Ranges && len(w.offsets) > 0
	}
	return w
}

// exprs converts those of the expressions that are there.
func (c *mysqlConverter) exprs(list ...ast.ExprNode) []*expr {
	var converted []*expr
	for _, n := range list {
		if n != nil {
			converted = append(converted, c.expr(n))
		}
	}
	return converted
}

func (c *mysqlConverter) expr(node ast.ExprNode) *expr {
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.ParamMarkerExprBase:
		number := slices.Index(c.parameterOffsets, n.Offset) + 1
		if number == 0 {
			return c.unsupported("a parameter")
		}
		return constant(lineage.Token(number))
	case *ast.ValueExprBase:
		return mysqlLiteral(n)
	case *ast.PositionExpr:
		if n.P != nil {
			return c.expr(n.P)
		}
		return literal(lineage.Number, strconv.Itoa(n.N))
	case *ast.TimeUnitExpr:
		return literal(lineage.Text, n.Unit.String())
	case *ast.TrimDirectionExpr, *ast.GetFormatSelectorExpr:
		return constant(lineage.Value{})
	case *ast.ColumnNameExpr:
		return &expr{op: opColumn, schema: n.Name.Schema.O, table: n.Name.Table.O, name: n.Name.Name.O}
	case *ast.ParenthesesExpr:
		inner := c.expr(n.Expr)
		inner.isBracketed = true
		return inner
	case *ast.RowExpr:
		return &expr{op: opRow, args: c.exprs(n.Values...)}
	case *ast.SubqueryExpr:
		return &expr{op: opSubquery, query: c.query(n)}
	case *ast.ExistsSubqueryExpr:
		return &expr{op: opExists, query: c.query(n.Sel)}
	case *ast.CaseExpr:
		e := &expr{op: opCase, args: c.exprs(n.ElseClause)}
		operand := c.expr(n.Value)
		for _, when := range n.WhenClauses {
			e.addBranch(operand, c.expr(when.Expr), c.expr(when.Result))
		}
		return e
	}
	return c.call(node)
}

func mysqlLiteral(n *ast.ValueExprBase) *expr {
	switch n.Kind() {
	case ast.KindNull:
		return constant(lineage.Null())
	case ast.KindString:
		return literal(lineage.Text, n.GetString())
	case ast.KindInt64, ast.KindUint64, ast.KindFloat64, ast.KindMysqlDecimal:
		return literal(lineage.Number, fmt.Sprint(n.GetValue()))
	}
	return constant(lineage.Value{})
}

func (c *mysqlConverter) call(node ast.ExprNode) *expr {
	switch n := node.(type) {
	case *ast.FuncCallExpr:
		e := &expr{op: opFunction, name: n.FnName.L, args: c.exprs(n.Args...)}
		switch {
		case n.Schema.O != "":
			e.name = n.Schema.L + "." + e.name
		case e.name == "convert" && len(e.args) == 2 && e.args[1].name == "utf8mb4": // the server puts it in views
			return e.args[0]
		case e.name == ast.DateLiteral || e.name == ast.TimestampLiteral:
			return e.args[0]
		case e.name == ast.NextVal || e.name == ast.LastVal || e.name == ast.SetVal:
			return c.unsupported("a sequence")
		}
		return e
	case *ast.AggregateFuncExpr:
		return &expr{
			op: opFunction, name: strings.ToLower(n.F), args: c.exprs(n.Args...),
			isDistinct: n.Distinct, keys: c.order(n.Order),
		}
	case *ast.WindowFuncExpr:
		w := c.window(n.Spec)
		if n.Spec.OnlyAlias {
			w.base = w.name
		}
		return &expr{op: opFunction, name: strings.ToLower(n.Name), args: c.exprs(n.Args...), isDistinct: n.Distinct, window: w}
	case *ast.JSONValueExpr:
		value := &expr{op: opFunction, name: "json_value", args: c.exprs(n.Doc, n.Path)}
		if n.Returning != nil || n.OnEmpty != nil || n.OnError != nil {
			return logic("a cast or a default", value)
		}
		return value
	case *ast.FuncCastExpr:
		return logic("a cast", c.expr(n.Expr))
	case *ast.SetCollationExpr:
		return operator(opCollate, n.Collate, c.expr(n.Expr))
	case *ast.MatchAgainst:
		e := logic("match", c.expr(n.Against))
		for _, column := range n.ColumnNames {
			e.args = append(e.args, c.expr(&ast.ColumnNameExpr{Name: column}))
		}
		return e
	}
	return c.operator(node)
}

func (c *mysqlConverter) operator(node ast.ExprNode) *expr {
	switch n := node.(type) {
	case *ast.UnaryOperationExpr:
		if n.Op == opcode.Not {
			return logic("not", c.expr(n.V))
		}
		return signed(spell(n.Op), c.expr(n.V))
	case *ast.BinaryOperationExpr:
		return binary(n.Op, c.exprs(n.L, n.R))
	case *ast.CompareSubqueryExpr:
		return binary(n.Op, c.exprs(n.L, n.R))
	case *ast.PatternInExpr:
		e := operator(opEqual, "", c.expr(n.Expr))
		e.args = slices.Concat(e.args, c.exprs(n.List...), c.exprs(n.Sel))
		return e
	case *ast.IsNullExpr:
		return operator(opOperator, "isnull", c.expr(n.Expr))
	case *ast.IsTruthExpr:
		return operator(opOperator, "is true", c.expr(n.Expr))
	case *ast.BetweenExpr:
		return operator(opOperator, "between", c.exprs(n.Expr, n.Left, n.Right)...)
	case *ast.PatternLikeOrIlikeExpr:
		args := c.exprs(n.Expr, n.Pattern)
		if n.Escape != '\\' {
			args = append(args, constant(lineage.Value{}))
		}
		return operator(opOperator, "like", args...)
	case *ast.PatternRegexpExpr:
		return operator(opOperator, "regexp", c.exprs(n.Expr, n.Pattern)...)
	}
	return c.unsupported("this kind of expression")
}

func binary(code opcode.Op, args []*expr) *expr {
	switch code {
	case opcode.LogicOr:
		return logic("or, which is what || means in MySQL (use CONCAT),", args...)
	case opcode.LogicAnd, opcode.LogicXor:
		return logic(spell(code), args...)
	case opcode.EQ, opcode.NE, opcode.NullEQ:
		return operator(opEqual, "", args...)
	default:
		return operator(opOperator, spell(code), args...)
	}
}

func spell(code opcode.Op) string {
	var text strings.Builder
	code.Format(&text)
	return strings.ToLower(strings.TrimSpace(text.String()))
}
