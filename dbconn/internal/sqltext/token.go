// Package sqltext splits SQL as each engine does, and refuses whatever is not
// one plain query. It is the first of several layers, and trusts no other.
package sqltext

import "strings"

// A Dialect is one engine's quoting and comments. Connections are set up to
// match: standard_conforming_strings on, and no ANSI_QUOTES or NO_BACKSLASH_ESCAPES.
type Dialect uint8

// MySQL stands for MariaDB too.
const (
	Postgres Dialect = iota
	MySQL
	SQLite
)

// Quote spells an identifier.
func (d Dialect) Quote(name string) string {
	q := "`" // in SQLite an unknown name in double quotes would be taken for a string
	if d == Postgres {
		q = `"`
	}
	return q + strings.ReplaceAll(name, q, q+q) + q
}

// A Kind is a class of token.
type Kind uint8

// A Symbol is one byte of punctuation or of an operator.
const (
	Word Kind = iota + 1
	Quoted
	String
	Number
	Symbol
	Parameter // only [Statement.WithParameters] makes one
)

// A Token's Text is without quotes, and Start and End are in the statement.
type Token struct {
	Kind       Kind
	Text       string
	Start, End int
}

// Is reports whether the token is one of some lower-case keywords or symbols.
func (t Token) Is(words ...string) bool {
	for _, word := range words {
		if (t.Kind == Word || t.Kind == Symbol) && len(t.Text) == len(word) && strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// IsName reports whether the token could be an identifier.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

// Tokens is a statement without its comments.
type Tokens []Token

// At returns the zero Token beyond either end.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}
