// Package lineage decides what a query may do with masked columns, whatever the engine.
//
// A front end (package pgtree or sqltree) walks a statement and calls an [Analysis] for each thing
// that the statement does: read a column, compare, sort, call a function. Each call returns a
// [Value], which says where an expression's values come from. The Analysis refuses whatever
// could spell a masked value out, and every use that it has no rule for.
package lineage

import (
	"slices"
	"strings"
)

// A Type is as much of an SQL type as the policy needs.
type Type uint8

// The types. Other is also that of a value whose type is not known.
const (
	Other Type = iota
	Text
	Number
	JSON
)

// A Column is a stored column, or a place inside its JSON documents. A [Catalog] makes one
// Column for each, so pointers can be compared.
type Column struct {
	Table, Name string
	// Path has the keys that lead to the place. A path passes through arrays.
	Path   []string
	Type   Type
	Masked bool
	// Exempt says that the operator leaves the column in clear.
	Exempt bool
	Coarse Coarse
}

// String returns the name by which a rule calls the column, such as tickets.meta.first_name.
func (c *Column) String() string {
	parts := slices.Concat([]string{c.Table, c.Name}, c.Path)
	return strings.TrimLeft(strings.Join(parts, "."), ".")
}

// A Catalog answers the questions that take rules or data.
type Catalog interface {
	// Inside returns the place under a key of a document. A nil document is one that the query made.
	Inside(document *Column, key string) (*Column, error)
	// HidesMasked reports whether an unmasked column or place has masked places inside it.
	// With isJSON, the query reads it as JSON whatever its type.
	HidesMasked(document *Column, isJSON bool) (bool, error)
	// LacksAtSign reports whether some value of a column of mail addresses has no @.
	LacksAtSign(column *Column) (bool, error)
}

// A Value stands for all the values of one expression. The zero Value is computed from nothing masked.
type Value struct {
	// Masked lists the masked columns that the values are made from.
	Masked []*Column
	// Stored is the column that the values are unchanged copies of, if there is one.
	Stored *Column
	// IsFigure is set for a count, or a coarse view, of masked values.
	IsFigure bool

	kind    kind
	typ     Type
	literal string
	// token is the number of a bound token, from 1.
	token int
	// row is the same for two values that are surely read from one stored row, and 0 if unknown.
	row int

	// canSort says that the order of masked values shows nothing but their order.
	canSort bool
	// canMatch says that equality with a literal confirms no less than a whole masked value.
	canMatch bool
	// parts counts the masked values that were concatenated, and padding the literal bytes between them.
	parts, padding int
	// isMixed says that some rows may hold other text than a masked value.
	isMixed bool
	// atSign is set for the position of the @ in a masked mail address.
	atSign atSign
}

type kind uint8

const (
	computed kind = iota
	null
	literal
	token
)

// Null returns the literal NULL.
func Null() Value { return Value{kind: null} }

// Literal returns a string or a number that is written in the statement.
func Literal(typ Type, text string) Value { return Value{kind: literal, typ: typ, literal: text} }

// Token returns the parameter with a number, from 1, to which a token's value is bound.
func Token(number int) Value { return Value{kind: token, token: number} }

// Read returns the values of a stored column. Pass those of one table through [Analysis.Rows].
func Read(c *Column) Value {
	v := Value{Stored: c, typ: c.Type}
	if c.Masked {
		v.Masked = []*Column{c}
		v.canSort = true
		v.canMatch = true
		v.parts = 1
	}
	return v
}

// IsMasked reports whether the values must reach the LLM as tokens.
func (v Value) IsMasked() bool { return len(v.Masked) > 0 }

// IsCopy reports whether each row has that row's value of the Stored column.
func (v Value) IsCopy() bool { return v.Stored != nil && v.row != 0 }

// IsNull reports whether the value is the literal NULL.
func (v Value) IsNull() bool { return v.kind == null }

// Type returns the values' type, as far as it is known.
func (v Value) Type() Type { return v.typ }

// MaskedAs returns the value with one more column's rules on it, as when a rule names a view's column.
func (v Value) MaskedAs(c *Column) Value {
	if !v.IsMasked() {
		return Read(c)
	}
	v.Masked = union(v.Masked, []*Column{c})
	return v
}

// isWhole reports whether each value is masked values, whole, with at most punctuation between them.
func (v Value) isWhole() bool { return v.canSort && v.canMatch }

// isSingle reports whether each value is exactly one masked value.
func (v Value) isSingle() bool { return v.isWhole() && v.parts == 1 && v.padding == 0 && !v.isMixed }

// sameAs reports whether the policy would treat two values alike.
func (v Value) sameAs(other Value) bool {
	return len(union(v.Masked, other.Masked)) == len(v.Masked) && len(v.Masked) == len(other.Masked) &&
		v.Stored == other.Stored && v.kind == other.kind && v.typ == other.typ &&
		v.canSort == other.canSort && v.canMatch == other.canMatch &&
		v.parts == other.parts && v.padding == other.padding && v.isMixed == other.isMixed
}

// opaque returns a value that is masked if any of the given ones is, and can only be selected or counted.
func opaque(values ...Value) Value {
	var made Value
	for _, v := range values {
		made.Masked = union(made.Masked, v.Masked)
	}
	return made
}

func union(a, b []*Column) []*Column {
	for _, c := range b {
		if !slices.Contains(a, c) {
			a = append(slices.Clip(a), c)
		}
	}
	return a
}
