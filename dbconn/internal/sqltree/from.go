package sqltree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

// A named query is one entry of a WITH that is in force.
type named struct {
	name    string
	columns func() []Column
}

// with brings a WITH's queries into force, and follows each of them.
func (b *binder) with(list []*cte, outer *scope) {
	if !b.IsMySQL {
		// SQLite looks for outer columns where such a query is used, so none may be named.
		outer = nil
	}
	for _, c := range list {
		b.checkName(c.name)
		columns := b.follow(c, outer)
		b.named = append(b.named, named{c.name, func() []Column { return columns }})
	}
}

// checkName refuses a name for a WITH query that hides another, since engines differ on which one is meant where.
func (b *binder) checkName(name string) {
	hides := slices.ContainsFunc(b.named, func(n named) bool { return compareNames(n.name, name, true) != never })
	if hides || !b.InView() && b.schema.Has(name) {
		b.Fail(fmt.Errorf("%s is already the name of a table or of a WITH query; give this one another", name))
	}
}

func (b *binder) follow(c *cte, outer *scope) []Column {
	if !c.isRecursive || len(c.query.arms) == 0 {
		return b.renamed(b.query(c.query, outer), c.columns)
	}
	var columns []Column
	isUsed := false
	round := func(soFar []lineage.Value) []lineage.Value {
		if soFar != nil && !isUsed {
			return soFar
		}
		self := func() []Column {
			isUsed = true
			return b.ownColumns(c, soFar)
		}
		b.named = append(b.named, named{c.name, self})
		columns = b.renamed(b.query(c.query, outer), c.columns)
		b.named = b.named[:len(b.named)-1]
		return valuesOf(columns)
	}
	defer delete(b.firstArms, innermostSet(c.query))
	first := round(nil)
	if isUsed {
		b.Recursive(round)
		b.checkFirstArm(c, first)
	}
	return columns
}

// innermostSet returns the set operation under any brackets.
func innermostSet(q *Query) *Query {
	for len(q.arms) == 1 && len(q.arms[0].arms) > 0 {
		q = q.arms[0]
	}
	return q
}

// ownColumns returns what a recursive query finds when it refers to itself.
func (b *binder) ownColumns(c *cte, soFar []lineage.Value) []Column {
	first, ok := b.firstArms[innermostSet(c.query)]
	if !ok {
		b.Fail(fmt.Errorf("%s refers to itself in its first arm", c.name))
	}
	columns := b.renamed(first, c.columns)
	for i := range columns {
		columns[i].Value = lineage.Null()
		if i < len(soFar) {
			columns[i].Value = soFar[i]
		}
	}
	return columns
}

// checkFirstArm refuses masked values that MySQL might cut to the width of the first arm's column.
func (b *binder) checkFirstArm(c *cte, all []lineage.Value) {
	first := b.firstArms[innermostSet(c.query)]
	for i, v := range all {
		if b.IsMySQL && v.IsMasked() && (i >= len(first) || first[i].Value.Stored != v.Stored) {
			b.Examine("a recursive query whose first arm lacks it", v)
		}
	}
}

// renamed gives columns the names of a list, as in WITH t (a, b), if there is one.
func (b *binder) renamed(columns []Column, names []string) []Column {
	columns = slices.Clone(columns)
	if len(names) == 0 {
		return columns
	}
	b.needPlaces(columns)
	if len(names) != len(columns) {
		b.Fail(errors.New("a list of column names is not as long as its query's select list"))
		return columns
	}
	for i, name := range names {
		columns[i] = Column{Name: name, Value: columns[i].Value}
	}
	return columns
}

// needPlaces refuses to go by the places of columns whose order is only expected.
func (b *binder) needPlaces(columns []Column) {
	if slices.ContainsFunc(columns, func(c Column) bool { return c.isUnplaced }) {
		b.Examine("taking * over USING or NATURAL by position (list the columns)", valuesOf(columns)...)
	}
}

// from adds a source's relations to the scope, and returns the columns of its *.
func (b *binder) from(s *scope, src *source) []Column {
	if !b.Step() {
		return nil
	}
	if src.left == nil {
		r := b.relation(s, src)
		r.name = cmp.Or(src.alias, src.name)
		s.relations = append(s.relations, r)
		return r.visible()
	}
	first := len(s.relations)
	left := b.from(s, src.left)
	middle := len(s.relations)
	right := b.from(s, src.right)
	last := len(s.relations)
	if src.on != nil {
		*s.later = append(*s.later, func() {
			on := *s
			on.relations = s.relations[first:last]
			on.others = slices.Concat(s.relations[:first], s.relations[last:])
			on.isPorous = true
			b.condition(&on, src.on)
		})
	}
	if !src.isNatural && len(src.using) == 0 {
		return slices.Concat(left, right)
	}
	b.compareShared(src, s.relations[:middle], s.relations[middle:])
	return b.mergeShared(src, left, right)
}

func (r *Relation) visible() []Column {
	return slices.DeleteFunc(slices.Clone(r.Columns), func(c Column) bool { return c.IsHidden })
}

func (b *binder) relation(s *scope, src *source) *Relation {
	r := &Relation{}
	switch with := b.findNamed(src); {
	case src.function != nil:
		return b.tableFunction(s, src)
	case src.query != nil && src.isLateral:
		r.Columns = b.renamed(b.query(src.query, s), src.columns)
	case src.query != nil:
		r.Columns = b.renamed(b.query(src.query, s.outer), src.columns)
	case with != nil:
		r.Columns = with.columns()
	default:
		stored, err := b.schema.Relation(src.schema, src.name)
		b.Fail(err)
		r = &stored
	}
	r.Columns = slices.Clone(r.Columns)
	for i, v := range b.Rows(valuesOf(r.Columns), r.IsTable) {
		r.Columns[i].Value = v
	}
	return r
}

func (b *binder) findNamed(src *source) *named {
	if src.schema != "" || src.name == "" {
		return nil
	}
	for i, n := range b.named {
		if compareNames(n.name, src.name, true) == surely {
			return &b.named[i]
		}
	}
	return nil
}

// tableFunction returns the columns of json_each or JSON_TABLE, which are masked only in a view.
func (b *binder) tableFunction(s *scope, src *source) *Relation {
	var made lineage.Value
	if b.InView() {
		made = b.value(s, src.function)
	} else {
		*s.later = append(*s.later, func() {
			args := *s
			args.isPorous = true
			b.condition(&args, src.function)
		})
	}
	r := &Relation{}
	for _, name := range src.columns {
		r.Columns = append(r.Columns, Column{Name: name, Value: made})
	}
	if !b.IsMySQL {
		for name := range strings.FieldsSeq("json root rowid oid _rowid_") {
			r.Columns = append(r.Columns, Column{Name: name, Value: made, IsHidden: true})
		}
	}
	return r
}

// shares reports how surely a USING or NATURAL join compares two columns.
func (src *source) shares(left, right Column) match {
	if src.isNatural {
		if left.IsHidden && right.IsHidden {
			return never
		}
		if left.IsHidden || right.IsHidden {
			return min(maybe, left.matches(right.Name))
		}
		if left.Name == "" && right.Name == "" {
			return maybe
		}
		if right.Name == "" {
			return right.matches(left.Name)
		}
		return left.matches(right.Name)
	}
	best := never
	for _, name := range src.using {
		best = max(best, min(left.matches(name), right.matches(name)))
	}
	return best
}

// compareShared checks the comparisons of USING or NATURAL, against all that stands to the left.
func (b *binder) compareShared(src *source, left, right []*Relation) {
	columnsOf := func(relations []*Relation) []Column {
		var all []Column
		for _, r := range relations {
			all = append(all, r.Columns...)
		}
		return all
	}
	rightColumns := columnsOf(right)
	for _, l := range columnsOf(left) {
		for _, r := range rightColumns {
			if b.Step() && src.shares(l, r) != never {
				b.Equal(l.Value, r.Value)
			}
		}
	}
}

// mergeShared returns the * of a USING or NATURAL join. MySQL moves the shared columns to the front.
func (b *binder) mergeShared(src *source, left, right []Column) []Column {
	var front, rest []Column
	right = slices.Clone(right)
	for _, l := range left {
		i := slices.IndexFunc(right, func(r Column) bool { return src.shares(l, r) == surely })
		if i >= 0 {
			l.Value = b.OneOf(l.Name, []lineage.Value{l.Value, right[i].Value})
			right = slices.Delete(right, i, i+1)
		}
		if i >= 0 && b.IsMySQL {
			front = append(front, l)
		} else {
			rest = append(rest, l)
		}
	}
	merged := slices.Concat(front, rest, right)
	for i := range merged {
		merged[i].isUnplaced = true
	}
	return merged
}
