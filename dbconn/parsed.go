package dbconn

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
	"github.com/redactkit/redactkit/internal/dbmask"
)

// parsedSchema is the [sqltree.Schema] of a call on MySQL or SQLite.
type parsedSchema struct{ *call }

// followParsedView follows a view's definition, which it parses once.
func (c *call) followParsedView(t *Table, parse func() (*sqltree.Query, error)) []lineage.Value {
	if t.query == nil {
		query, err := parse()
		if err != nil {
			c.analysis.Fail(unreadableView(t, err.Error()))
			return nil
		}
		t.query = query
	}
	columns := sqltree.Follow(c.analysis, parsedSchema{c}, t.query)
	values := make([]lineage.Value, len(columns))
	for i, column := range columns {
		values[i] = column.Value
	}
	return values
}

func (s parsedSchema) Has(name string) bool {
	loose := sqltext.LooseName(name)
	return slices.ContainsFunc(s.all, func(t *Table) bool { return sqltext.LooseName(t.bare) == loose })
}

// CheckFunction leaves MySQL's functions to [mySQL.checkCalls], which goes by the statement's own words.
func (s parsedSchema) CheckFunction(name string) error {
	if s.dialect == sqltext.SQLite && s.isFreeSQL && !s.dialect.Pure(name) && !s.allowsFunction(name) {
		return functionRefused(name)
	}
	return nil
}

// lookUp returns the relation that the engine would take a name for, or nil.
func (s parsedSchema) lookUp(schema, name string) *Table {
	var found []*Table
	for _, t := range s.all {
		inSchema := schema == "" || schema == t.schema || s.dialect == sqltext.SQLite && strings.EqualFold(schema, t.schema)
		if inSchema && t.bare == name {
			return t
		}
		if inSchema && sqltext.EqualASCIIFold(t.bare, name) {
			found = append(found, t)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (s parsedSchema) Relation(schema, name string) (sqltree.Relation, error) {
	t := s.lookUp(schema, name)
	isSchemaTable := strings.EqualFold(name, "sqlite_master") || strings.EqualFold(name, "sqlite_schema")
	switch {
	case t == nil && s.dialect == sqltext.MySQL && s.analysis.InView():
		return s.unlisted(name), nil
	case t == nil && s.dialect == sqltext.SQLite && isSchemaTable && s.allowsAll():
		return sqltree.Relation{Columns: []sqltree.Column{
			{Name: "type"}, {Name: "name"}, {Name: "tbl_name"}, {Name: "rootpage"}, {Name: "sql"},
		}}, nil
	}
	if err := s.admit(t, strings.TrimPrefix(schema+"."+name, ".")); err != nil {
		return sqltree.Relation{}, err
	}
	r := sqltree.Relation{IsTable: t.Kind == "table"}
	values := s.values(t)
	for i, v := range values {
		r.Columns = append(r.Columns, sqltree.Column{Name: t.Columns[i].Name, Value: v, IsHidden: t.Columns[i].isHidden})
	}
	r.Columns = append(r.Columns, s.implicitColumns(t, values)...)
	return r, nil
}

// implicitColumns returns those that a table has without listing them: the other names of its
// integer key, and those by which a full-text table is searched.
func (s parsedSchema) implicitColumns(t *Table, values []lineage.Value) []sqltree.Column {
	var key, whole lineage.Value
	for i, v := range values {
		whole.Masked = append(whole.Masked, v.Masked...)
		if strings.Contains(strings.ToLower(t.Columns[i].Type), "int") {
			key.Masked = append(key.Masked, v.Masked...)
		}
	}
	implicit := map[string]lineage.Value{"_rowid": key}
	if s.dialect == sqltext.SQLite {
		implicit = map[string]lineage.Value{"rowid": key, "oid": key, "_rowid_": key}
	}
	if t.isVirtual() {
		implicit[t.bare] = whole
		implicit["rank"] = whole
		implicit["docid"] = key
	}
	var columns []sqltree.Column
	for name, v := range implicit {
		if !slices.ContainsFunc(t.Columns, func(c Column) bool { return sqltext.EqualASCIIFold(c.Name, name) }) {
			columns = append(columns, sqltree.Column{Name: name, Value: v, IsHidden: true})
		}
	}
	return columns
}

// unlisted stands for a table that a MySQL view reads and the account cannot see. Its columns are
// judged by their names, as those of a table of people.
func (s parsedSchema) unlisted(table string) sqltree.Relation {
	return sqltree.Relation{Unlisted: func(name string) lineage.Value {
		p := &place{Column: lineage.Column{Table: table, Name: name, Type: lineage.Text}}
		s.analysis.Fail(s.decide(p, dbmask.Column{Table: table, Name: name, OfPeople: true}))
		return lineage.Read(&p.Column)
	}}
}
