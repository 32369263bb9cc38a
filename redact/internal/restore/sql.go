package restore

import (
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
)

// A Place is where a token stands in a tool's arguments, as far as SQL is concerned.
type Place uint8

// The places. A token that stands in several has the bits of each.
const (
	outsideSQL Place = 1 << iota
	inCode
	inSingleQuotes
	inDoubleQuotes
	// elsewhereInSQL is a comment, another kind of quotes, or a place on which the dialects differ.
	elsewhereInSQL
)

var (
	sqlKey = regexp.MustCompile(`(?i)sql|^(?:\w+_)?(?:query|queries|statements?|stmt)$`)
	// sqlStart tells a statement from a search, which is also called a query.
	sqlStart = regexp.MustCompile(`(?is)^(?:[\s(;]|--[^\n]*\n|/\*.*?\*/)*(?:select\s.*(?:\bfrom\s|['"=])|with\s.*\bas\s*\(|` +
		`(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into\s|update\s.*\bset\s|delete\s+from\s|call\s+[\w.]+\s*\(|` +
		`(?:explain|begin|start\s+transaction|create|alter)\b.*\b(?:select|insert|update|delete|table|user)\b)`)
)

// SQLPlaces returns the places of the tokens in a tool's arguments, or nil if no token stands in SQL.
func SQLPlaces(tape *jsontape.Tape) map[token.Token]Place {
	isSQL := make([]bool, tape.Len())
	hasSQL := false
	for object := range tape.Len() {
		for key, value := range tape.Members(object) {
			name := tape.Text(key)
			if !sqlKey.MatchString(name) {
				continue
			}
			for n := value; n < tape.Node(value).Next; n++ {
				isSQL[n] = tape.Is(n, jsontape.String) &&
					(n == value && strings.EqualFold(name, "sql") || sqlStart.MatchString(tape.Text(n)))
				hasSQL = hasSQL || isSQL[n]
			}
		}
	}
	if !hasSQL {
		return nil
	}
	places := map[token.Token]Place{}
	for n := range tape.Len() {
		if tape.Is(n, jsontape.String) {
			addPlaces(places, tape.Text(n), isSQL[n])
		}
	}
	return places
}

func addPlaces(places map[token.Token]Place, text string, isSQL bool) {
	readers := []sqlReader{
		{nestsComments: true, hasDollarQuotes: true},
		{hasBackslashes: true, hasHashComments: true},
		{hasBrackets: true},
	}
	for start, match := range token.All(text) {
		if !isSQL {
			places[match.Token] |= outsideSQL
			continue
		}
		for i := range readers {
			places[match.Token] |= readers[i].placeOf(text, start)
		}
	}
}

// An sqlReader follows a statement's quotes and comments as one dialect does. Which dialect the tool speaks is not known.
type sqlReader struct {
	nestsComments, hasDollarQuotes, hasBackslashes, hasHashComments, hasBrackets bool

	at int
	// closer ends the quote or comment that the reader is in. It is empty in code.
	closer string
	// isLost is set after a spelling whose meaning depends on a setting or a version.
	isLost bool
}

var dollarQuote = regexp.MustCompile(`^\$\w*\$`)

// placeOf reads on to an offset, and returns the place there.
func (r *sqlReader) placeOf(text string, offset int) Place {
	for r.at < offset {
		r.at += r.step(text[r.at:])
	}
	switch {
	case r.isLost || r.at > offset:
		return elsewhereInSQL
	case r.closer == "":
		return inCode
	case r.closer == "'":
		return inSingleQuotes
	case r.closer == `"`:
		return inDoubleQuotes
	}
	return elsewhereInSQL
}

// step returns how many bytes it has read.
func (r *sqlReader) step(rest string) int {
	isInQuotes := r.closer == "'" || r.closer == `"`
	switch {
	case isInQuotes && rest[0] == '\\' && r.hasBackslashes:
		return 2
	case r.closer == "*/" && r.nestsComments && strings.HasPrefix(rest, "/*"), r.closer == "\n" && rest[0] == '\r' && !strings.HasPrefix(rest, "\r\n"):
		r.isLost = true
	case r.closer != "" && strings.HasPrefix(rest, r.closer): // a doubled quote closes and opens again
		length := len(r.closer)
		r.closer = ""
		return length
	case r.closer != "":
	case rest[0] == '\'' || rest[0] == '"' || rest[0] == '`':
		r.closer = rest[:1]
	case strings.HasPrefix(rest, "--"), rest[0] == '#' && r.hasHashComments:
		r.closer = "\n"
	case strings.HasPrefix(rest, "/*"):
		r.closer = "*/"
		return 2
	case rest[0] == '[' && r.hasBrackets:
		r.closer = "]"
	case rest[0] == '$' && r.hasDollarQuotes && dollarQuote.MatchString(rest):
		r.closer = dollarQuote.FindString(rest)
		return len(r.closer)
	}
	return 1
}

var (
	number = regexp.MustCompile(`^\d+(?:\.\d+)?$`)
	// inert matches a value that can end no quote or comment.
	inert = regexp.MustCompile(`^[\pL\pM\pN @._,+()-]+$`)
)

// Quote spells a value so that it stays one value at all of a token's places, in any dialect.
// It reports false if there is no such spelling.
func (p Place) Quote(value string, isNumber bool) (string, bool) {
	switch {
	case p&^outsideSQL == 0, isNumber && number.MatchString(value):
		return value, true
	case strings.ContainsAny(value, "\\\x00"):
		return "", false
	case p == inCode:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'", true
	case p == inSingleQuotes:
		return strings.ReplaceAll(value, "'", "''"), true
	case p == inDoubleQuotes:
		return strings.ReplaceAll(value, `"`, `""`), true
	}
	return value, p&inCode == 0 && inert.MatchString(value)
}
