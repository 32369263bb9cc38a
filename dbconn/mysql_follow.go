package dbconn

import (
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
)

func (m *mySQL) follow(c *call, stmt sqltext.Statement) []sqltree.Column {
	query, err := m.parse(c, stmt)
	if err != nil {
		c.analysis.Fail(err)
		return nil
	}
	return sqltree.Follow(c.analysis, parsedSchema{c}, query)
}

func (m *mySQL) parse(c *call, stmt sqltext.Statement) (*sqltree.Query, error) {
	if err := m.checkCalls(c, stmt.Tokens); err != nil {
		return nil, err
	}
	return sqltree.ParseMySQL(stmt.Text, stmt.ParameterOffsets())
}

// followView reads a view's definition, in which the server has qualified every name and spelt out each *.
func (m *mySQL) followView(c *call, t *Table) []lineage.Value {
	return c.followParsedView(t, func() (*sqltree.Query, error) {
		var text string
		err := m.each(c.ctx, `SELECT VIEW_DEFINITION FROM information_schema.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?`,
			[]any{m.schema, t.bare}, []any{&text}, func() {})
		if err != nil {
			return nil, err
		}
		if text == "" {
			return nil, errors.New("the account needs SHOW VIEW on it")
		}
		tokens, err := sqltext.Lex(sqltext.MySQL, text)
		if err != nil {
			return nil, err
		}
		return m.parse(c, sqltext.Statement{Text: text, Tokens: tokens})
	})
}

// checkCalls refuses any word before a bracket that is not an allowed function.
func (m *mySQL) checkCalls(c *call, tokens sqltext.Tokens) error {
	isAllowed := func(name string) bool { return c.allowsFunction(name, strings.TrimPrefix(name, m.schema+".")) }
	for _, name := range tokens.Calls() {
		if !sqltext.MySQL.Pure(name) && !isAllowed(name) {
			return functionRefused(name)
		}
	}
	if m.routines == nil {
		routines := []string{}
		var name string
		err := m.each(c.ctx, `SELECT ROUTINE_NAME FROM information_schema.ROUTINES
			WHERE ROUTINE_SCHEMA = ? AND ROUTINE_TYPE = 'FUNCTION'`,
			[]any{m.schema}, []any{&name}, func() { routines = append(routines, sqltext.LooseName(name)) })
		if err != nil {
			return err
		}
		m.routines = routines
	}
	for i, t := range tokens {
		if !t.IsName() || !tokens.At(i+1).Is("(") || isAllowed(t.Text) {
			continue
		}
		// A stored function can have a built-in's name, and is then called by a space before the bracket.
		if slices.Contains(m.routines, sqltext.LooseName(t.Text)) {
			return functionRefused(t.Text)
		}
	}
	return nil
}
