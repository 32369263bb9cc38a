package sqltext

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxBytes is the longest statement.
const MaxBytes = 64 << 10

// A Statement is one query, without a closing semicolon.
type Statement struct {
	Text string
	Tokens
}

// Guard accepts one SELECT or WITH that neither writes nor locks.
func Guard(d Dialect, src string) (Statement, error) {
	if len(src) > MaxBytes || !utf8.ValidString(src) || strings.ContainsRune(src, 0) {
		return Statement{}, fmt.Errorf("a statement is at most %d KiB of UTF-8, with no NUL", MaxBytes>>10)
	}
	ts, err := Lex(d, src)
	if err != nil {
		return Statement{}, err
	}
	for ts.At(len(ts) - 1).Is(";") {
		ts = ts[:len(ts)-1]
	}
	if first := slices.IndexFunc(ts, func(t Token) bool { return !t.Is("(") }); !ts.At(first).Is("select", "with") {
		return Statement{}, errors.New("only SELECT and WITH statements are allowed")
	}
	if ts[len(ts)-1].Is("-") { // cut off after "--", MySQL would see a comment
		return Statement{}, errors.New("the statement is incomplete")
	}
	for i, t := range ts {
		switch {
		case t.Is(";"):
			return Statement{}, errors.New("only one statement is allowed in a call")
		case ts.writesAt(i, d), ts.locksAt(i):
			return Statement{}, fmt.Errorf("%s is not allowed: the source is read-only", strings.ToUpper(t.Text))
		}
	}
	return Statement{src[:ts[len(ts)-1].End], ts}, nil
}

// writesAt reports whether a token is the keyword of a write. Some of those words can also be
// a column, an alias or a function, such as t.update, AS delete or insert(a, 1, 2, b).
func (ts Tokens) writesAt(i int, d Dialect) bool {
	t := ts[i]
	after := ts.At(i + 1)
	mayBeName := ts.At(i-1).Is(".", "as")
	switch {
	case t.Is("into", "procedure") && d == MySQL, t.Is("delete") && after.Is("from"):
		return true
	case t.Is("into"):
		return !mayBeName
	case t.Is("update", "delete", "insert", "merge"):
		return !mayBeName && !after.Is("(", ",", "from")
	}
	return false
}

// locksAt finds FOR SHARE, FOR KEY SHARE, FOR NO KEY UPDATE and LOCK IN SHARE MODE. FOR UPDATE counts as a write.
func (ts Tokens) locksAt(i int) bool {
	return ts.At(i-1).Is("for") && ts[i].Is("share", "key", "no") || ts[i].Is("lock") && ts.At(i+1).Is("in")
}

// Closing returns the index of the bracket that closes the one at open, or len(ts).
func (ts Tokens) Closing(open int) int {
	depth := 0
	for i := open; i < len(ts); i++ {
		switch {
		case ts[i].Is("("):
			depth++
		case ts[i].Is(")"):
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(ts)
}
