// Package sqltext splits SQL as each engine does, and refuses whatever is not
// one plain query. It is the first of several layers, and trusts no other.
package sqltext

import (
	"errors"
	"regexp"
	"strings"
)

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

var (
	number      = regexp.MustCompile(`^(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)`)
	dollarQuote = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

	errUnclosed = errors.New("a quote or comment is not closed")
)

func isWordByte(c byte) bool {
	return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '_' || c == '$' || c >= 0x80
}

type lexer struct {
	Dialect
	src    string
	tokens Tokens
	// escaping is set while the last token is an E'…' string, which the next may continue.
	escaping bool
}

// Lex refuses the spellings on which two readers might disagree.
func Lex(d Dialect, src string) (Tokens, error) {
	l := &lexer{Dialect: d, src: src}
	for at := 0; at < len(src); {
		n, err := l.space(src[at:])
		if n == 0 && err == nil {
			var t Token
			t.Kind, t.Text, n, err = l.token(at)
			t.Start, t.End = at, at+n
			l.tokens = append(l.tokens, t)
		}
		if err != nil {
			return nil, err
		}
		at += n
	}
	return l.tokens, nil
}

// space returns the length of the white space or comment that starts s.
func (l *lexer) space(s string) (int, error) {
	switch dashes := strings.HasPrefix(s, "--"); {
	case strings.IndexByte(" \t\n\r\f", s[0]) >= 0:
		return 1, nil
	case dashes && (l.Dialect != MySQL || len(s) == 2 || s[2] <= ' ' || s[2] == 0x7f), s[0] == '#' && l.Dialect == MySQL:
		ends := "\n"
		if l.Dialect == Postgres {
			ends = "\r\n"
		}
		if n := strings.IndexAny(s, ends); n >= 0 {
			return n, nil
		}
		return len(s), nil
	case !strings.HasPrefix(s, "/*"):
		return 0, nil
	case strings.HasPrefix(s[2:], "!"), strings.HasPrefix(s[2:], "+"), len(s) > 3 && s[3] == '!':
		return 0, errors.New("executable comments and hints are not allowed")
	}
	for at, depth := 2, 1; at+1 < len(s); at++ {
		if pair := s[at : at+2]; pair == "/*" && l.Dialect == Postgres {
			depth, at = depth+1, at+1
		} else if pair == "*/" {
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1, nil
			}
		}
	}
	return 0, errUnclosed
}

func (l *lexer) token(at int) (kind Kind, text string, n int, err error) {
	s, last := l.src[at:], l.tokens.At(len(l.tokens)-1)
	c, pg, escaping := s[0], l.Dialect == Postgres, l.escaping
	l.escaping = false
	switch {
	case c == '\'' && escaping:
		return 0, "", 0, errors.New("join strings with ||, not by putting them side by side")
	case pg && len(s) > 2 && c|0x20 == 'u' && s[1] == '&' && (s[2] == '"' || s[2] == '\''):
		return 0, "", 0, errors.New("escapes with U& are not allowed; write the characters themselves")
	case pg && c|0x20 == 'e' && strings.HasPrefix(s[1:], "'"):
		l.escaping = true
		text, n, err = quoted(s[1:], '\'', true)
		return String, text, n + 1, err
	case c == '\'', c == '"' && l.Dialect == MySQL:
		text, n, err = quoted(s, c, l.Dialect == MySQL)
		return String, text, n, err
	case c == '"', c == '`' && !pg:
		text, n, err = quoted(s, c, false)
		return Quoted, text, n, err
	case c == '[' && l.Dialect == SQLite:
		if n = strings.IndexByte(s, ']'); n < 0 {
			return 0, "", 0, errUnclosed
		}
		return Quoted, s[1:n], n + 1, nil
	case c == '$' && pg && dollarQuote.MatchString(s):
		tag := dollarQuote.FindString(s)
		body, _, closed := strings.Cut(s[len(tag):], tag)
		if !closed {
			return 0, "", 0, errUnclosed
		}
		return String, body, len(body) + 2*len(tag), nil
	case c == '$', !pg && strings.IndexByte("@?:#", c) >= 0:
		return 0, "", 0, errors.New("variables and parameters are not allowed; write the values in the statement, and a token in single quotes")
	case c-'0' < 10, c == '.' && len(s) > 1 && s[1]-'0' < 10 && (!last.IsName() || last.End != at):
		text = number.FindString(s)
		if n = len(text); n < len(s) && isWordByte(s[n]) {
			return 0, "", 0, errors.New("a number runs into a name; put a space between them, or quote the name")
		}
		return Number, text, n, nil
	case isWordByte(c):
		for n < len(s) && isWordByte(s[n]) {
			n++
		}
		return Word, s[:n], n, nil
	case c < ' ' || c == 0x7f || c == '\\' || c == '{' || c == '}':
		return 0, "", 0, errors.New("a control character, backslash or brace stands outside quotes")
	}
	return Symbol, s[:1], 1, nil
}

// quoted reads up to the quote that is not doubled. It does not decode backslashes.
func quoted(s string, quote byte, backslashes bool) (text string, n int, _ error) {
	for at := 1; at < len(s); at++ {
		switch {
		case s[at] == '\\' && backslashes, s[at] == quote && at+1 < len(s) && s[at+1] == quote:
			at++
		case s[at] == quote:
			return strings.ReplaceAll(s[1:at], s[:1]+s[:1], s[:1]), at + 1, nil
		}
	}
	return "", 0, errUnclosed
}
