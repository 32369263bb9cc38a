// Package dbmask is what the database tools ask of redaction beyond [registry.Masking]: whether a
// column is masked is decided from its table, and not from the result that it turns up in.
package dbmask

import (
	"context"

	"github.com/redactkit/redactkit/registry"
)

// A Column is a stored column, or a place inside its JSON documents.
type Column struct {
	Table, Name string
	// Path has the keys that lead to the place. A path passes through arrays.
	Path []string
	// OfPeople says that the column's rows are people, so that a name such as "name" is a cue.
	OfPeople bool
	// NoCues leaves only field rules. Exempt leaves only those that name the column.
	NoCues, Exempt bool
}

// A Rule is one that masks a column.
type Rule struct {
	ID, Category string
	// IsCue says that the rule goes by what the column's name means, and does not list it.
	IsCue bool
}

// A Field is one entry of a field rule that can apply to a database.
type Field struct {
	Rule string
	// Names are the entry's parts, folded: a table and a column, or the keys of a JSON path.
	Names      []string
	IsJSONPath bool
}

// A Key says what one key of a result's rows holds.
type Key struct {
	Name string
	// CueName is the name that cues read in place of the key's own. It may be empty.
	CueName string
	// Exempt says that no rule is to read the key's values.
	Exempt bool
	Masks  []Mask
}

// A Mask puts the rules of some columns on a key's values, or on a place inside them.
type Mask struct {
	Path    []string
	Columns []Column
}

// Masking is implemented by the [registry.Masking] of package redact.
type Masking interface {
	registry.Masking
	// HoldsPeople reports whether the name of a table or of an object, or its columns' names, say that it holds people.
	HoldsPeople(ctx context.Context, table string, columns []string) (bool, error)
	// ColumnRules returns the rules that mask a column.
	ColumnRules(ctx context.Context, column Column) ([]Rule, error)
	// Fields lists the field rules' entries.
	Fields() []Field
	// DeclareKey is [registry.Masking.Origin] with all that is known of the key.
	DeclareKey(ctx context.Context, key Key) error
}

// Extend returns a Masking as it is if it can, and else as far as its three methods go.
func Extend(m registry.Masking) Masking {
	if extended, ok := m.(Masking); ok || m == nil {
		return extended
	}
	return basic{m}
}

// basic judges a place inside a document as a column of its key's name.
type basic struct{ registry.Masking }

func (c Column) basic() registry.Column {
	name := c.Name
	if len(c.Path) > 0 {
		name = c.Path[len(c.Path)-1]
	}
	return registry.Column{Source: registry.DB, Table: c.Table, Name: name}
}

func (basic) HoldsPeople(context.Context, string, []string) (bool, error) { return false, nil }

func (basic) Fields() []Field { return nil }

func (m basic) ColumnRules(ctx context.Context, column Column) ([]Rule, error) {
	masked, err := m.Masked(ctx, column.basic())
	if !masked {
		return nil, err
	}
	return []Rule{{}}, err
}

func (m basic) DeclareKey(ctx context.Context, key Key) error {
	for _, mask := range key.Masks {
		for _, column := range mask.Columns {
			if err := m.Origin(ctx, key.Name, column.basic()); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Learner is a [Masking] that can make a database's values known to all of its owner's sessions.
type Learner interface {
	Learn() Lesson
}

// A Lesson gathers the values of one database.
type Lesson interface {
	// Table returns a function that takes the rows of some masked columns, with "" for NULL. Each
	// column has its name as CueName, and one mask.
	Table(ctx context.Context, columns []Key) (add func(row []string), err error)
	// Store replaces what was stored under a name, and returns how many spellings it holds.
	Store(ctx context.Context, name string) (int, error)
}
