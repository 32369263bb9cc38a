package jsontape

// A Cursor follows a stream a byte at a time and knows how many JSON strings
// enclose the current position. The zero value is at the start of a text.
type Cursor struct {
	layers [MaxLayers + 2]layer
	depth  int
	opened bool
	// Text, if set, receives each byte as the innermost layer reads it.
	Text func(byte)
}

type layer struct {
	grammar grammar
	active  bool // inside JSON
	inBare  bool
	escape  int // bytes of an unfinished escape
	code    int
	loose   looseState
}

// looseState is how much of a member has been seen outside JSON.
type looseState uint8

const (
	noKey looseState = iota
	inKey
	afterKey
	afterColon
)

// StartDocument says that the stream is one JSON value, which may be a scalar.
func (c *Cursor) StartDocument() { c.layers[0].active = true }

// Depth is the number of strings around the position.
func (c *Cursor) Depth() int { return c.depth }

// AtValueStart reports whether the last byte opened a string that is not a key.
func (c *Cursor) AtValueStart() bool { return c.opened }

// Feed moves past one byte.
func (c *Cursor) Feed(b byte) {
	c.opened = false
	for i := 0; i < c.depth; i++ {
		l := &c.layers[i]
		decoded, state := l.decode(b)
		switch state {
		case unfinished:
			return
		case closed:
			c.depth, l.active = i, len(l.grammar.open) > 0
			c.emit(b)
			return
		case broken:
			c.depth, l.active = i, false
		default:
			b = decoded
		}
	}
	c.emit(b)
	c.structure(&c.layers[c.depth], b)
}

func (c *Cursor) emit(b byte) {
	if c.Text != nil {
		c.Text(b)
	}
}

func (c *Cursor) structure(l *layer, b byte) {
	if !l.active && l.loose == afterColon && startsLooseValue(b) {
		l.grammar = grammar{open: append(l.grammar.open[:0], '{')}
		l.active, l.inBare = true, false
	}
	if l.active {
		l.loose = noKey
		wasBare := l.inBare
		l.inBare = isBare(b)
		if isSpace(b) || wasBare && l.inBare {
			return
		}
		isKey := l.grammar.atKey()
		if len(l.grammar.open) <= MaxDepth && l.grammar.accept(b) {
			l.active = len(l.grammar.open) > 0
			if b == '"' && c.depth+1 < len(c.layers) {
				l.escape = 0
				c.depth++
				c.layers[c.depth].active, c.layers[c.depth].loose, c.opened = false, noKey, !isKey
			}
			return
		}
	}
	if l.active = b == '{' || b == '['; l.active {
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
	ready decodeState = iota
	unfinished
	closed
	broken
)

// decode reads one byte of a string. Only ASCII matters to the layers inside,
// so any other escaped character stands as one high byte.
func (l *layer) decode(b byte) (byte, decodeState) {
	switch {
	case l.escape == 0 && b == '"':
		return 0, closed
	case l.escape == 0 && b == '\\', l.escape == 1 && b == 'u':
		l.escape, l.code = l.escape+1, 0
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
	if l.escape++; l.escape < 6 {
		return 0, unfinished
	}
	l.escape = 0
	return byte(min(l.code, 0x80)), ready
}
