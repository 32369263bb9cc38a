// Package jsontape finds JSON wherever it stands: as a whole document, after
// prose, a line at a time, or cut off part-way. It reports byte offsets and
// builds no values, so that callers can splice the original.
//
// Whether a byte is inside JSON depends only on the bytes before it. That lets
// [Find], which redacts whole texts, and [Cursor], which restores streams,
// agree on how a value at any position must be escaped.
package jsontape

// MaxDepth is the deepest nesting of objects and arrays that is read.
const MaxDepth = 512

// MaxLayers is how many times JSON may be wrapped in a JSON string.
const MaxLayers = 8

// An expectation is what may come next in JSON.
type expectation uint8

const (
	wantValue expectation = iota
	wantValueOrClose
	wantKey
	wantKeyOrClose
	wantColon
	wantCommaOrClose
)

// grammar checks the order of JSON's punctuation and values.
type grammar struct {
	open []byte // the unclosed brackets, outermost first
	want expectation
}

func (g *grammar) reset() {
	g.open = g.open[:0]
	g.want = wantValue
}

func (g *grammar) atKey() bool { return g.want == wantKey || g.want == wantKeyOrClose }

// accept takes the first byte of a lexeme and reports whether it may come next.
func (g *grammar) accept(c byte) bool {
	atValue := g.want <= wantValueOrClose
	switch c {
	case '{', '[':
		if !atValue {
			return false
		}
		g.open = append(g.open, c)
		g.want = wantValueOrClose
		if c == '{' {
			g.want = wantKeyOrClose
		}
	case '}', ']':
		last := len(g.open) - 1
		mayClose := g.want == wantValueOrClose || g.want == wantKeyOrClose || g.want == wantCommaOrClose
		if last < 0 || g.open[last]+2 != c || !mayClose { // in ASCII, each closing bracket is its opening one plus 2
			return false
		}
		g.open = g.open[:last]
		g.want = wantCommaOrClose
	case ',':
		if g.want != wantCommaOrClose || len(g.open) == 0 {
			return false
		}
		g.want = wantValue
		if g.open[len(g.open)-1] == '{' {
			g.want = wantKey
		}
	case ':':
		if g.want != wantColon {
			return false
		}
		g.want = wantValue
	default:
		switch {
		case c == '"' && g.atKey():
			g.want = wantColon
		case atValue && (c == '"' || isBare(c)):
			g.want = wantCommaOrClose
		default:
			return false
		}
	}
	return true
}

// isBare reports whether c can be part of an unquoted value. It admits more than JSON does, so that NaN or None does
// not hide the members that follow it.
func isBare(c byte) bool {
	return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '-' || c == '+' || c == '.'
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// A loose member is a member with no brace before it, as in a line of a diff: a quoted key without escapes, a colon,
// and a string or a number.

// endsLooseKey reports whether c cannot be in a loose member's key.
func endsLooseKey(c byte) bool { return c < ' ' || c == '\\' }

// startsLooseValue reports whether a loose member's value can begin with c.
func startsLooseValue(c byte) bool { return c == '"' || c-'0' < 10 }
