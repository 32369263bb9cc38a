package dbconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/pgtree"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

// A survey follows a statement or a view down to its tables.
type survey struct {
	*postgres
	ctx   context.Context
	call  *call
	seen  map[int64][]pgtree.Origins
	calls []pgtree.Call
}

func (p *postgres) survey(ctx context.Context, c *call) *survey {
	return &survey{postgres: p, ctx: ctx, call: c, seen: map[int64][]pgtree.Origins{}}
}

var errSystemTable = errors.New("system tables are not readable, since some hold samples of other tables; use db_tables and describe_table")

// relation returns the origins of a relation's columns, by attribute number.
func (s *survey) relation(oid int64) (origins []pgtree.Origins, err error) {
	if origins, ok := s.seen[oid]; ok {
		return origins, nil
	}
	s.seen[oid] = nil
	i := slices.IndexFunc(s.call.all, func(t *Table) bool { return t.id == oid })
	if i < 0 {
		return nil, errSystemTable
	}
	t := s.call.all[i]
	if err := s.call.load(s.ctx, t); err != nil {
		return nil, err
	}
	tables := []string{t.QualifiedName}
	if t.Kind == "view" {
		origins, err = s.view(t)
	} else {
		tables, err = s.family(t)
	}
	for _, c := range t.Columns {
		for len(origins) < c.number {
			origins = append(origins, nil)
		}
		for _, table := range tables {
			origins[c.number-1] = append(slices.Clip(origins[c.number-1]), origin(table, c.Name))
		}
	}
	s.seen[oid] = origins
	return origins, err
}

// family lists a table with its parents and partitions, which share its rows.
func (s *survey) family(t *Table) (tables []string, err error) {
	parents := map[int64][]int64{}
	children := map[int64][]int64{}
	var child, parent int64
	err = s.each(s.ctx, `SELECT inhrelid::int8, inhparent::int8 FROM pg_catalog.pg_inherits`, 0, []any{&child, &parent}, func() {
		parents[child], children[parent] = append(parents[child], parent), append(children[parent], child)
	})
	family := map[int64]bool{}
	for _, next := range []map[int64][]int64{parents, children} {
		for queue := []int64{t.id}; len(queue) > 0; queue = append(queue[1:], next[queue[0]]...) {
			family[queue[0]] = true
		}
	}
	for _, other := range s.call.all {
		if family[other.id] {
			tables = append(tables, other.QualifiedName)
		}
	}
	return tables, err
}

// view trusts a view's conditions, which the operator wrote, and follows its values.
func (s *survey) view(t *Table) ([]pgtree.Origins, error) {
	var text string
	err := s.each(s.ctx, `SELECT ev_action::text FROM pg_catalog.pg_rewrite WHERE ev_class = $1 AND ev_type = '1'`, t.id, []any{&text}, func() {})
	if err != nil {
		return nil, err
	}
	tree, err := pgtree.Parse(text)
	if err != nil || len(tree.Items) != 1 {
		return nil, fmt.Errorf("the definition of the view %s cannot be read", t.Name)
	}
	trace, err := pgtree.Follow(tree.Items[0], s.relation)
	s.calls = append(s.calls, trace.Calls...)
	return trace.Outputs, err
}

// checkCalls goes by what each name resolved to. Unless strict, it refuses
// only functions that someone wrote, which could read any column unseen.
func (s *survey) checkCalls(strict bool) (refusal error) {
	if len(s.calls) == 0 {
		return nil
	}
	var oids []string
	for _, c := range s.calls {
		oids = append(oids, strconv.FormatInt(c.Function, 10))
	}
	var oid int64
	var schema, name string
	var native, volatile bool
	err := s.each(s.ctx, `SELECT p.oid::int8, nspname::text, proname::text, p.oid < 16384 OR lanname IN ('c', 'internal') AND prokind <> 'a', provolatile = 'v'
		FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = pronamespace JOIN pg_catalog.pg_language l ON l.oid = prolang
		WHERE p.oid IN (`+strings.Join(oids, ",")+`)`, 0, []any{&oid, &schema, &name, &native, &volatile}, func() {
		named := slices.Contains(s.calls, pgtree.Call{Function: oid})
		harmless := !strict || sqltext.Postgres.Pure(name) && (oid < 16384 || !volatile) || !named && !volatile
		if (!native || !harmless) && !s.source.allowsFunction(name, schema+"."+name) {
			refusal = cmp.Or(refusal, functionRefused(name))
		}
	})
	return cmp.Or(err, refusal)
}

func (p *postgres) lineage(ctx context.Context, c *call, t *Table) (origins [][]registry.Column, _ error) {
	s := p.survey(ctx, c)
	byNumber, err := s.relation(t.id)
	if err == nil {
		err = s.checkCalls(false)
	}
	if err != nil {
		return nil, err
	}
	for _, column := range t.Columns {
		origins = append(origins, slices.DeleteFunc(slices.Clone(byNumber[column.number-1]), func(o registry.Column) bool {
			return o == origin(t.QualifiedName, column.Name)
		}))
	}
	return origins, nil
}

// parse has the server analyse a statement without running it. The tree is from
// before rewriting, so it holds no row security policy.
func (p *postgres) parse(ctx context.Context, stmt sqltext.Statement) (*pgtree.Node, error) {
	if slices.ContainsFunc(stmt.Tokens, func(t sqltext.Token) bool { return t.Kind == sqltext.Quoted && !pgtree.Printable(t.Text) }) {
		return nil, errors.New("a quoted name is too long; shorten it")
	}
	conn := p.conn.PgConn()
	err := conn.Exec(ctx, "SET LOCAL client_min_messages = log; SET LOCAL debug_pretty_print = off; SET LOCAL debug_print_parse = on").Close()
	if err == nil {
		p.tree = ""
		_, err = conn.Prepare(ctx, "", stmt.Text, nil)
	}
	tree := p.tree
	if err == nil {
		err = conn.Exec(ctx, "SET LOCAL debug_print_parse = off").Close()
	}
	if err != nil {
		return nil, statementError(err)
	}
	return pgtree.Parse(tree)
}

func (p *postgres) vet(ctx context.Context, c *call, stmt sqltext.Statement) ([][]registry.Column, error) {
	tree, err := p.parse(ctx, stmt)
	if err != nil {
		return nil, err
	}
	s := p.survey(ctx, c)
	trace, err := pgtree.Follow(tree, s.relation)
	for i := 0; err == nil && i < len(trace.Relations); i++ {
		_, err = s.relation(trace.Relations[i])
	}
	if s.calls = append(s.calls, trace.Calls...); err == nil {
		err = s.checkCalls(true)
	}
	if err == nil && trace.Coerces {
		err = errors.New("a cast to a domain is not allowed; cast to its base type")
	}
	if err != nil {
		return nil, err
	}
	masked, err := c.onlyMasked(ctx, trace.Examined)
	if len(masked) > 0 {
		return nil, c.maskedRefusal(masked[0])
	}
	return trace.Outputs, err
}
