package sqltree

import (
	"errors"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// ParseSQLite reads a query, or the CREATE VIEW statement that holds one.
func ParseSQLite(sql string) (*Query, error) {
	stmt, err := parser.ParseStatement(sql)
	if err != nil {
		return nil, errors.New("the statement cannot be read: " + err.Error())
	}
	if view, ok := stmt.(*ast.CreateViewStmt); ok {
		stmt = view.Select
	}
	selection, ok := stmt.(*ast.SelectStmt)
	if !ok {
		return nil, errNotAQuery
	}
	var c sqliteConverter
	query := c.query(selection)
	return query, c.err
}

type sqliteConverter struct{ converter }

func identName(id *ast.Ident) string {
	if id == nil {
		return ""
	}
	return id.Name
}

func (c *sqliteConverter) query(n *ast.SelectStmt) *Query {
	q := c.core(n.Cores[0])
	if len(n.Cores) > 1 {
		q = &Query{arms: append([]*Query{q}, convertAll(n.Cores[1:], c.core)...)}
		// The parser hangs the ORDER BY of the whole on the last arm.
		last := q.arms[len(q.arms)-1]
		if selection, ok := n.Cores[len(n.Cores)-1].(*ast.SelectQuery); ok {
			q.keys = last.keys[len(selection.GroupBy):]
			last.keys = last.keys[:len(selection.GroupBy)]
		}
	}
	for _, operation := range n.Ops {
		q.isDistinct = q.isDistinct || !operation.All
	}
	if n.With != nil {
		for _, with := range n.With.CTEs {
			// SQLite lets any of them refer to itself, with or without RECURSIVE.
			q.with = append(q.with, &cte{
				name: with.Name.Name, columns: convertAll(with.Columns, identName),
				query: c.query(with.Select), isRecursive: true,
			})
		}
	}
	return q
}

func (c *sqliteConverter) core(core ast.SelectCore) *Query {
	q := &Query{}
	switch n := core.(type) {
	case *ast.ValuesClause:
		for _, row := range n.Rows {
			q.arms = append(q.arms, valuesRow(c.exprs(row...), "column%d", 1))
		}
	case *ast.SelectQuery:
		q.isDistinct = n.Distinct == ast.DistinctDistinct
		q.items = convertAll(n.Columns, c.item)
		q.from = c.from(n.From)
		q.where = c.expr(n.Where)
		q.having = c.expr(n.Having)
		q.keys = append(c.exprs(n.GroupBy...), convertAll(n.OrderBy, c.key)...)
		q.windows = convertAll(n.Windows, c.window)
		if n.Limit != nil {
			q.limits = c.exprs(n.Limit.Count, n.Limit.Offset)
		}
	default:
		c.unsupported("this kind of SELECT")
	}
	return q
}

func (c *sqliteConverter) item(n *ast.ResultColumn) item {
	if star, ok := n.Expr.(*ast.Star); ok {
		return item{table: identName(star.Table)}
	}
	if n.Alias != nil && n.Alias.Name == "" {
		c.unsupported("an empty alias")
	}
	return item{expr: c.expr(n.Expr), alias: identName(n.Alias)}
}

func (c *sqliteConverter) key(n *ast.OrderingTerm) *expr { return c.expr(n.Expr) }

func (c *sqliteConverter) from(list []*ast.TableRef) *source {
	var joined *source
	for _, n := range list {
		next := c.source(n)
		if joined == nil {
			joined = next
			continue
		}
		joined = &source{left: joined, right: next, on: c.expr(n.On), using: convertAll(n.Using, identName)}
		joined.isNatural = n.Join != nil && n.Join.Type&ast.JoinNatural != 0
	}
	return joined
}

func (c *sqliteConverter) source(n *ast.TableRef) *source {
	s := &source{alias: identName(n.Alias)}
	switch {
	case n.Select != nil:
		s.query = c.query(n.Select)
	case n.Name == nil:
		if n.Alias != nil || len(n.List) == 0 {
			c.unsupported("an alias for a join in brackets")
			return s
		}
		return c.from(n.List)
	default:
		s.schema = identName(n.Name.Schema)
		s.name = n.Name.Name.Name
		if n.HasArgs {
			s.function = &expr{op: opFunction, name: strings.ToLower(s.name), args: c.exprs(n.Args...)}
			s.columns = []string{"key", "value", "type", "atom", "id", "parent", "fullkey", "path"}
			if s.function.name != "json_each" && s.function.name != "json_tree" {
				c.unsupported("the table function " + s.name)
			}
		}
	}
	return s
}

func (c *sqliteConverter) window(n *ast.WindowDef) *window {
	if n == nil {
		return nil
	}
	w := &window{name: identName(n.Name), base: identName(n.Base)}
	w.keys = append(c.exprs(n.Partition...), convertAll(n.OrderBy, c.key)...)
	for _, bound := range []*ast.FrameBound{n.StartBound, n.EndBound} {
		if bound != nil {
			w.offsets = append(w.offsets, c.exprs(bound.Expr)...)
		}
	}
	w.hasRange = n.Frame == ast.FrameRange && len(w.offsets) > 0
	return w
}

// exprs converts those of the expressions that are there.
func (c *sqliteConverter) exprs(list ...ast.Expr) []*expr {
	var converted []*expr
	for _, n := range list {
		if n != nil {
			converted = append(converted, c.expr(n))
		}
	}
	return converted
}

func (c *sqliteConverter) expr(node ast.Expr) *expr {
	switch n := node.(type) {
	case nil:
		return nil
	case *ast.Literal:
		return sqliteLiteral(n)
	case *ast.BindParam:
		return constant(lineage.Token(n.Number))
	case *ast.Ident:
		return &expr{op: opColumn, name: n.Name}
	case *ast.QualifiedRef:
		parts := append([]string{""}, convertAll(n.Parts, identName)...)
		parts = parts[len(parts)-3:]
		return &expr{op: opColumn, schema: parts[0], table: parts[1], name: parts[2]}
	case *ast.ParenExpr:
		inner := c.expr(n.X)
		inner.isBracketed = true
		return inner
	case *ast.VectorExpr:
		return &expr{op: opRow, args: c.exprs(n.List...)}
	case *ast.SubqueryExpr:
		return &expr{op: opSubquery, query: c.query(n.Select)}
	case *ast.ExistsExpr:
		return &expr{op: opExists, query: c.query(n.Select)}
	case *ast.CaseExpr:
		return c.caseExpr(n)
	case *ast.FuncCall:
		return &expr{
			op: opFunction, name: strings.ToLower(n.Name.Name), args: c.exprs(n.Args...), isDistinct: n.Distinct,
			conditions: c.exprs(n.Filter), keys: convertAll(n.OrderBy, c.key), window: c.window(n.Over),
		}
	case *ast.CastExpr:
		return logic("a cast", c.expr(n.X))
	case *ast.CollateExpr:
		return operator(opCollate, n.Name.Name, c.expr(n.X))
	}
	return c.operator(node)
}

func (c *sqliteConverter) operator(node ast.Expr) *expr {
	switch n := node.(type) {
	case *ast.UnaryExpr:
		if n.Op == ast.OpNot {
			return logic("not", c.expr(n.X))
		}
		return signed(n.Op.String(), c.expr(n.X))
	case *ast.BinaryExpr:
		args := c.exprs(n.X, n.Y)
		switch n.Op {
		case ast.OpAnd, ast.OpOr:
			return logic(strings.ToLower(n.Op.String()), args...)
		case ast.OpEq, ast.OpNe:
			return operator(opEqual, "", args...)
		default:
			return operator(opOperator, n.Op.String(), args...)
		}
	case *ast.IsExpr:
		return operator(opEqual, "", c.exprs(n.X, n.Y)...)
	case *ast.NullCheckExpr:
		return operator(opOperator, "isnull", c.expr(n.X))
	case *ast.LikeExpr:
		return operator(opOperator, strings.ToLower(n.Op.Name), c.exprs(n.X, n.Y, n.Escape)...)
	case *ast.BetweenExpr:
		return operator(opOperator, "between", c.exprs(n.X, n.Lo, n.Hi)...)
	case *ast.InExpr:
		return c.in(n)
	}
	return c.unsupported("this kind of expression")
}

func sqliteLiteral(n *ast.Literal) *expr {
	switch n.Kind {
	case ast.LitNull:
		return constant(lineage.Null())
	case ast.LitString:
		return literal(lineage.Text, n.Value)
	case ast.LitInteger, ast.LitFloat:
		return literal(lineage.Number, n.Value)
	default:
		return constant(lineage.Value{})
	}
}

func (c *sqliteConverter) in(n *ast.InExpr) *expr {
	e := operator(opEqual, "", c.expr(n.X))
	e.args = append(e.args, c.exprs(n.List...)...)
	switch {
	case n.HasArgs:
		c.unsupported("IN with a table function")
	case n.Select != nil:
		e.args = append(e.args, &expr{op: opSubquery, query: c.query(n.Select)})
	case n.Table != nil:
		table := &source{schema: identName(n.Table.Schema), name: n.Table.Name.Name}
		e.args = append(e.args, &expr{op: opSubquery, query: &Query{items: []item{{}}, from: table}})
	}
	return e
}

func (c *sqliteConverter) caseExpr(n *ast.CaseExpr) *expr {
	e := &expr{op: opCase, args: c.exprs(n.Else)}
	operand := c.expr(n.Operand)
	for _, when := range n.Whens {
		e.addBranch(operand, c.expr(when.When), c.expr(when.Then))
	}
	return e
}
