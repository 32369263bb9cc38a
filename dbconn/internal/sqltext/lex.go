package sqltext

import (
	"errors"
	"regexp"
	"strings"
)

var (
	number      = regexp.MustCompile(`^(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)`)
	dollarQuote = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

	errUnclosed = errors.New("a quote or comment is not closed")
	errVariable = errors.New(
		"variables and parameters are not allowed; write the values in the statement, and a token in single quotes")
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isWordByte(c byte) bool { return isDigit(c) || isLetter(c) || c == '_' || c == '$' || c >= 0x80 }

type lexer struct {
	dialect Dialect
	src     string
	tokens  Tokens
	// afterEscapeString is set while the last token is an E'…' string. PostgreSQL would read a string
	// that follows it with escapes too.
	afterEscapeString bool
}

// Lex splits a statement into tokens. It refuses the spellings on which two readers might disagree.
func Lex(d Dialect, src string) (Tokens, error) {
	l := &lexer{dialect: d, src: src}
	for at := 0; at < len(src); {
		skipped, err := l.spaceLength(src[at:])
		if err != nil {
			return nil, err
		}
		if skipped > 0 {
			at += skipped
			continue
		}
		next, err := l.lexemeAt(at)
		if err != nil {
			return nil, err
		}
		l.tokens = append(l.tokens, Token{Kind: next.kind, Text: next.text, Start: at, End: at + next.length})
		at += next.length
	}
	return l.tokens, nil
}

// spaceLength returns the length of the white space or comment that starts s, or 0.
func (l *lexer) spaceLength(s string) (int, error) {
	switch {
	case strings.IndexByte(" \t\n\r\f", s[0]) >= 0:
		return 1, nil
	case l.startsLineComment(s):
		ends := "\n"
		if l.dialect == Postgres {
			ends = "\r\n"
		}
		if n := strings.IndexAny(s, ends); n >= 0 {
			return n, nil
		}
		return len(s), nil
	case strings.HasPrefix(s, "/*"):
		return l.blockCommentLength(s)
	}
	return 0, nil
}

func (l *lexer) startsLineComment(s string) bool {
	rest, hasDashes := strings.CutPrefix(s, "--")
	if l.dialect != MySQL {
		return hasDashes
	}
	// In MySQL 1--2 is a subtraction: the dashes need a space or a control character after them.
	return s[0] == '#' || hasDashes && (rest == "" || rest[0] <= ' ' || rest[0] == 0x7f)
}

// blockCommentLength returns the length of the /* comment that starts s. Only PostgreSQL's nest.
func (l *lexer) blockCommentLength(s string) (int, error) {
	isMariaDBCode := len(s) > 3 && s[3] == '!' // as in /*M!
	if strings.HasPrefix(s, "/*!") || strings.HasPrefix(s, "/*+") || isMariaDBCode {
		return 0, errors.New("executable comments and hints are not allowed")
	}
	depth := 1
	for at := 2; at < len(s); {
		switch {
		case strings.HasPrefix(s[at:], "/*") && l.dialect == Postgres:
			depth++
			at += 2
		case strings.HasPrefix(s[at:], "*/"):
			depth--
			at += 2
		default:
			at++
		}
		if depth == 0 {
			return at, nil
		}
	}
	return 0, errUnclosed
}

// A lexeme is a token without its place. Its length counts the quotes that its text lacks.
type lexeme struct {
	kind   Kind
	text   string
	length int
}

func (l *lexer) lexemeAt(at int) (lexeme, error) {
	s := l.src[at:]
	c := s[0]
	isPostgres := l.dialect == Postgres
	followsEscapeString := l.afterEscapeString
	l.afterEscapeString = false
	switch {
	case c == '\'' && followsEscapeString:
		return lexeme{}, errors.New("join strings with ||, not by putting them side by side")
	case isPostgres && (hasPrefixFold(s, `u&"`) || hasPrefixFold(s, "u&'")):
		return lexeme{}, errors.New("escapes with U& are not allowed; write the characters themselves")
	case isPostgres && hasPrefixFold(s, "e'"):
		l.afterEscapeString = true
		literal, err := quoted(String, s[1:], true)
		literal.length++
		return literal, err
	case c == '\'', c == '"' && l.dialect == MySQL:
		return quoted(String, s, l.dialect == MySQL)
	case c == '"', c == '`' && !isPostgres:
		return quoted(Quoted, s, false)
	case c == '[' && l.dialect == SQLite:
		return enclosed(Quoted, s, "[", "]")
	case c == '$' && isPostgres && dollarQuote.MatchString(s):
		tag := dollarQuote.FindString(s)
		return enclosed(String, s, tag, tag)
	case c == '$', !isPostgres && strings.IndexByte("@?:#", c) >= 0:
		return lexeme{}, errVariable
	case l.startsNumber(at):
		text := number.FindString(s)
		if len(text) < len(s) && isWordByte(s[len(text)]) {
			return lexeme{}, errors.New("a number runs into a name; put a space between them, or quote the name")
		}
		return lexeme{Number, text, len(text)}, nil
	case isWordByte(c):
		n := 1
		for n < len(s) && isWordByte(s[n]) {
			n++
		}
		return lexeme{Word, s[:n], n}, nil
	case c < ' ' || c == 0x7f || c == '\\' || c == '{' || c == '}':
		return lexeme{}, errors.New("a control character, backslash or brace stands outside quotes")
	}
	return lexeme{Symbol, s[:1], 1}, nil
}

// startsNumber is true at a digit, and at the point of .5 but not of t.5.
func (l *lexer) startsNumber(at int) bool {
	s := l.src[at:]
	if s[0] != '.' {
		return isDigit(s[0])
	}
	last := l.tokens.At(len(l.tokens) - 1)
	followsName := last.IsName() && last.End == at
	return len(s) > 1 && isDigit(s[1]) && !followsName
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && EqualASCIIFold(s[:len(prefix)], prefix)
}

// quoted reads from the quote that starts s to the next that is not doubled. If backslashes
// escape, they are skipped with what follows them, and stay in the text.
func quoted(kind Kind, s string, backslashesEscape bool) (lexeme, error) {
	quote := s[:1]
	doubled := quote + quote
	for at := 1; at < len(s); at++ {
		switch {
		case s[at] == '\\' && backslashesEscape, strings.HasPrefix(s[at:], doubled):
			at++
		case s[at] == s[0]:
			return lexeme{kind, strings.ReplaceAll(s[1:at], doubled, quote), at + 1}, nil
		}
	}
	return lexeme{}, errUnclosed
}

// enclosed reads from the opening that starts s to the first closing, with no escapes.
func enclosed(kind Kind, s, opening, closing string) (lexeme, error) {
	text, _, isClosed := strings.Cut(s[len(opening):], closing)
	if !isClosed {
		return lexeme{}, errUnclosed
	}
	return lexeme{kind, text, len(opening) + len(text) + len(closing)}, nil
}
