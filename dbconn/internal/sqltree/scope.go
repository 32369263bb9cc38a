package sqltree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
)

// A Column is one of a relation's or of a result's.
type Column struct {
	// Name is empty for an expression with no alias, which the engine names as it likes.
	Name  string
	Value lineage.Value
	// IsHidden says that * leaves the column out.
	IsHidden bool

	// innerName is what an engine may call an expression such as x COLLATE NOCASE.
	innerName string
	// isUnplaced says that the column is from a * over USING or NATURAL, whose order we only expect.
	isUnplaced bool
}

// A Relation is a table or a view.
type Relation struct {
	Columns []Column
	IsTable bool
	// Unlisted, if set, gives a column by name, for a table whose columns the account cannot list.
	Unlisted func(name string) lineage.Value

	name string
}

// A scope is what names can stand for in one clause of one SELECT.
type scope struct {
	outer     *scope
	relations []*Relation
	// others are relations that the clause sees on some engines only.
	others []*Relation
	// items is the select list, and outputs its columns once they are known.
	items   []item
	outputs []Column
	// prefersOutputs says that an output may win over a column of the same name.
	prefersOutputs bool
	// isPorous says that the engine may look further out even if this scope has the name.
	isPorous bool
	// later collects the checks that need the select list.
	later *[]func()
	// windows are the named ones.
	windows []*window
}

// A match says how surely an engine takes two names for one.
type match uint8

const (
	never match = iota
	maybe
	surely
)

func compareNames(a, b string, ignoresCase bool) match {
	switch {
	case a == b, ignoresCase && sqltext.EqualASCIIFold(a, b):
		return surely
	case sqltext.LooseName(a) == sqltext.LooseName(b):
		return maybe
	}
	return never
}

func (c Column) matches(name string) match {
	if c.Name != "" {
		// SQLite calls the second of two equal names "name:1".
		stem, _, isNumbered := strings.Cut(name, ":")
		if isNumbered && c.Name != name && compareNames(c.Name, stem, true) != never {
			return maybe
		}
		return compareNames(c.Name, name, true)
	}
	loose := sqltext.LooseName(name)
	isMadeUp := strings.Contains(loose, "_exp_") || strings.HasPrefix(loose, "column")
	if isMadeUp || !sqltext.IsWord(name) || compareNames(c.innerName, name, true) != never {
		return maybe
	}
	return never
}

// candidates are the columns that a name may stand for.
type candidates struct {
	values []lineage.Value
	// isSure says that the engine has at least one of them under that name.
	isSure bool
}

func (c *candidates) add(columns []Column, name string, atMost match) {
	for _, column := range columns {
		m := min(column.matches(name), atMost)
		if m != never {
			c.values = append(c.values, column.Value)
		}
		c.isSure = c.isSure || m == surely
	}
}

// resolve returns every column that the engine could take a name for. Where engines or their
// versions differ, it returns all their choices, so that the policy holds for each.
func (b *binder) resolve(s *scope, e *expr) []lineage.Value {
	var found candidates
	for isPorous := false; s != nil && (!found.isSure || isPorous); s = s.outer {
		isPorous = isPorous || s.isPorous
		b.inRelations(&found, s.relations, e, surely)
		b.inRelations(&found, s.others, e, maybe)
		if e.table != "" || found.isSure && !s.prefersOutputs {
			continue
		}
		found.add(s.outputs, e.name, surely)
		isPorous = isPorous || b.IsMySQL && s.outputs != nil // its WHERE does not see them
		isAlias := func(i item) bool { return i.alias != "" && compareNames(i.alias, e.name, true) != never }
		if s.outputs == nil && !found.isSure && slices.ContainsFunc(s.items, isAlias) {
			b.Fail(fmt.Errorf("%s is an alias in the same select list; repeat its expression, or qualify the column", e.name))
		}
	}
	if found.isSure {
		return found.values
	}
	isWord := e.table == "" && len(found.values) == 0
	if isWord && (b.InView() || strings.EqualFold(e.name, "true") || strings.EqualFold(e.name, "false")) && !b.IsMySQL {
		return []lineage.Value{{}} // SQLite takes it for a string, or a boolean
	}
	b.Fail(fmt.Errorf("there is no column %s; describe_table lists a table's columns, and a string needs single quotes",
		strings.TrimPrefix(e.table+"."+e.name, ".")))
	return []lineage.Value{{}}
}

func (b *binder) inRelations(found *candidates, relations []*Relation, e *expr, atMost match) {
	for _, r := range relations {
		m := atMost
		if e.table != "" {
			m = min(m, compareNames(r.name, e.table, !b.IsMySQL))
		}
		if m == never {
			continue
		}
		found.add(r.Columns, e.name, m)
		if r.Unlisted != nil {
			found.add([]Column{{Name: e.name, Value: r.Unlisted(e.name)}}, e.name, m)
		}
	}
}
