package dbconn

import (
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/pgtree"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
)

func (p *postgres) follow(c *call, stmt sqltext.Statement) []sqltree.Column {
	tree, err := p.parse(c, stmt)
	if err != nil {
		c.analysis.Fail(err)
		return nil
	}
	var columns []sqltree.Column
	for _, v := range pgtree.Follow(c.analysis, postgresSchema{p, c}, tree) {
		columns = append(columns, sqltree.Column{Value: v})
	}
	return columns
}

// parse has the server analyse a statement without running it. The tree is from
// before rewriting, so it holds no row security policy.
func (p *postgres) parse(c *call, stmt sqltext.Statement) (*pgtree.Node, error) {
	isTooLong := func(t sqltext.Token) bool { return t.Kind == sqltext.Quoted && !pgtree.Printable(t.Text) }
	if slices.ContainsFunc(stmt.Tokens, isTooLong) {
		return nil, errors.New("a quoted name is too long; shorten it")
	}
	conn := p.conn.PgConn()
	const sendTrees = "SET LOCAL client_min_messages = log; SET LOCAL debug_pretty_print = off; SET LOCAL debug_print_parse = on"
	if err := conn.Exec(c.ctx, sendTrees).Close(); err != nil {
		return nil, statementError(err)
	}
	p.tree = ""
	if _, err := conn.Prepare(c.ctx, "", stmt.Text, nil); err != nil {
		return nil, parseError(c, err)
	}
	tree := p.tree
	if err := conn.Exec(c.ctx, "SET LOCAL debug_print_parse = off").Close(); err != nil {
		return nil, statementError(err)
	}
	return pgtree.Parse(tree)
}

// parseError keeps the server from telling of tables that are not allowed.
func parseError(c *call, err error) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if ok && !c.allowsAll() {
		refusal.Hint = ""
		if parts := strings.Split(refusal.Message, `"`); refusal.Code == undefinedTable && len(parts) == 3 {
			return noTable(parts[1])
		}
	}
	return statementError(err)
}

func (p *postgres) followView(c *call, t *Table) []lineage.Value {
	if t.tree == nil {
		var text string
		const query = `SELECT ev_action::text FROM pg_catalog.pg_rewrite WHERE ev_class = $1 AND ev_type = '1'`
		c.analysis.Fail(p.each(c.ctx, query, t.id, []any{&text}, func() {}))
		actions, err := pgtree.Parse(text)
		if err != nil || len(actions.Items) != 1 {
			c.analysis.Fail(unreadableView(t, "its definition cannot be read"))
			return nil
		}
		t.tree = actions.Items[0]
	}
	return pgtree.Follow(c.analysis, postgresSchema{p, c}, t.tree)
}

// postgresSchema is the [pgtree.Schema] of a call.
type postgresSchema struct {
	server *postgres
	*call
}

func (s postgresSchema) Relation(oid int64) (columns []lineage.Value, isTable bool, err error) {
	i := slices.IndexFunc(s.all, func(t *Table) bool { return t.id == oid })
	if i < 0 {
		return nil, false, errSystemTable
	}
	t := s.all[i]
	if err := s.admit(t, t.Name); err != nil {
		return nil, false, err
	}
	for i, v := range s.values(t) {
		dropped := t.Columns[i].number - 1 - len(columns)
		columns = append(columns, make([]lineage.Value, dropped)...)
		columns = append(columns, v)
	}
	return columns, t.Kind == "table", nil
}

// firstUserOID is above those of all that PostgreSQL comes with.
const firstUserOID = 16384

type function struct {
	schema, name string
	// isNative says that it is PostgreSQL's own, or an extension's in C.
	isNative, isVolatile bool
}

// Function goes by what a name resolved to. In a statement that we wrote, it refuses only
// functions that someone wrote, which could read any column unseen.
func (s postgresSchema) Function(oid int64, isImplied bool) (string, error) {
	f, isKnown := s.server.functions[oid]
	if !isKnown {
		err := s.server.each(s.ctx, `SELECT nspname::text, proname::text,
				p.oid < 16384 OR lanname IN ('c', 'internal') AND prokind <> 'a', provolatile = 'v'
			FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = pronamespace
				JOIN pg_catalog.pg_language l ON l.oid = prolang WHERE p.oid = $1`,
			oid, []any{&f.schema, &f.name, &f.isNative, &f.isVolatile}, func() {})
		if err != nil {
			return "", err
		}
		s.server.functions[oid] = f
	}
	isListed := sqltext.Postgres.Pure(f.name) && (oid < firstUserOID || !f.isVolatile)
	isHarmless := !s.isFreeSQL || isListed || isImplied && !f.isVolatile
	switch {
	case f.isNative && isHarmless:
		return f.name, nil
	case s.allowsFunction(f.name, f.schema+"."+f.name):
		return "", nil
	}
	return "", functionRefused(f.name)
}

func (s postgresSchema) Operator(oid int64) (string, error) {
	symbol, isKnown := s.server.operators[oid]
	if isKnown {
		return symbol, nil
	}
	err := s.server.each(s.ctx, `SELECT oprname::text FROM pg_catalog.pg_operator WHERE oid = $1`, oid, []any{&symbol}, func() {
		s.server.operators[oid] = symbol
	})
	return symbol, err
}
