package jsontape

// A Cursor follows a stream a byte at a time and knows how many JSON strings
// enclose the current position. The zero value is at the start of a text.
type Cursor struct {
	layers       [MaxLayers + 2]layer
	depth        int
	atValueStart bool
	// Text, if set, receives each byte as the innermost layer reads it.
	Text func(byte)
}

// A layer is the state of the text at one depth. Layer 0 is the stream, layer 1 is the inside of a string in it,
// and so on.
type layer struct {
	grammar grammar
	inJSON  bool // inside JSON
	inBare  bool // inside an unquoted value
	escape  int  // how many bytes of an unfinished escape have been read
	code    int  // the digits so far of an unfinished \uXXXX
	loose   looseState
}

// looseState is how much of a loose member has been seen outside JSON.
type looseState uint8

const (
	noKey looseState = iota
	inKey
	afterKey
	afterColon
)

// StartDocument says that the stream is one JSON value, which may be a scalar.
func (c *Cursor) StartDocument() { c.layers[0].inJSON = true }

// Depth is the number of strings around the position.
func (c *Cursor) Depth() int { return c.depth }

// AtValueStart reports whether the last byte opened a string that is not a key.
func (c *Cursor) AtValueStart() bool { return c.atValueStart }

// Feed moves past one byte.
func (c *Cursor) Feed(b byte) {
	c.atValueStart = false
	for i := 0; i < c.depth; i++ {
		l := &c.layers[i]
		decoded, state := l.decode(b)
		switch state {
		case unfinished:
			return
		case closed:
			c.depth = i
			l.inJSON = len(l.grammar.open) > 0
			c.emit(b)
			return
		case broken:
			c.depth = i
			l.inJSON = false
		default:
			b = decoded
		}
	}
	c.emit(b)
	c.followSyntax(&c.layers[c.depth], b)
}

func (c *Cursor) emit(b byte) {
	if c.Text != nil {
		c.Text(b)
	}
}

// followSyntax moves the innermost layer, l, past a decoded byte.
func (c *Cursor) followSyntax(l *layer, b byte) {
	if !l.inJSON && l.loose == afterColon && startsLooseValue(b) {
		l.grammar = grammar{open: append(l.grammar.open[:0], '{')}
		l.inJSON = true
		l.inBare = false
	}
	if l.inJSON {
		l.loose = noKey
		wasBare := l.inBare
		l.inBare = isBare(b)
		if isSpace(b) || wasBare && l.inBare {
			return
		}
		isKey := l.grammar.atKey()
		if len(l.grammar.open) <= MaxDepth && l.grammar.accept(b) {
			l.inJSON = len(l.grammar.open) > 0
			if b == '"' && c.depth+1 < len(c.layers) {
				l.escape = 0
				c.depth++
				inner := &c.layers[c.depth]
				inner.inJSON = false
				inner.loose = noKey
				c.atValueStart = !isKey
			}
			return
		}
	}

	// The byte is prose, unless it starts JSON or continues a loose member.
	l.inJSON = b == '{' || b == '['
	if l.inJSON {
		l.grammar.reset()
		l.grammar.accept(b)
		l.inBare = false
	}
	switch {
	case b == '"' && l.loose != noKey:
		l.loose = afterKey
	case b == '"':
		l.loose = inKey
	case endsLooseKey(b):
		l.loose = noKey
	case b == ':' && l.loose == afterKey, b == ' ' && l.loose == afterColon:
		l.loose = afterColon
	case l.loose != noKey:
		l.loose = inKey
	}
}

type decodeState uint8

const (
	ready      decodeState = iota // a byte was decoded
	unfinished                    // an escape needs more bytes
	closed                        // the closing quote
	broken                        // no JSON string can hold the byte
)

// decode reads one byte of a string. Only ASCII matters to the layers inside,
// so any other escaped character stands as one high byte.
func (l *layer) decode(b byte) (byte, decodeState) {
	switch {
	case l.escape == 0 && b == '"':
		return 0, closed
	case l.escape == 0 && b == '\\', l.escape == 1 && b == 'u':
		l.escape++
		l.code = 0
		return 0, unfinished
	case l.escape == 0 && b >= ' ':
		return b, ready
	case l.escape == 1 && shortEscapes[b] != 0:
		l.escape = 0
		return shortEscapes[b], ready
	case l.escape < 2:
		return 0, broken
	case b-'0' < 10:
		l.code = l.code<<4 | int(b-'0')
	case (b|0x20)-'a' < 6:
		l.code = l.code<<4 | int((b|0x20)-'a'+10)
	default:
		return 0, broken
	}
	l.escape++
	if l.escape < len(`\uXXXX`) {
		return 0, unfinished
	}
	l.escape = 0
	return byte(min(l.code, 0x80)), ready
}
