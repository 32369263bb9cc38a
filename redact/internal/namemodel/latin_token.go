package namemodel

import (
	"unicode"
	"unicode/utf8"
)

// A wordEntry is what the English lexicon knows of a word. train/lexicon_english.py packs it.
type wordEntry uint32

// given and surname say how many people have the word as that name, from 0 (none listed) to 7.
func (e wordEntry) given() int   { return int(e & 7) }
func (e wordEntry) surname() int { return int(e >> 3 & 7) }

// frequency says how common the word is in lower case, from 0 to 7.
func (e wordEntry) frequency() int { return int(e >> 6 & 7) }

// capitalised says how often the word starts with a capital, from 0 (rarely) to 3 (nearly always).
func (e wordEntry) capitalised() int { return int(e >> 9 & 3) }

// personal says how much the word is used as people's names are, from 1 to 7. It is 0 if that is not known.
func (e wordEntry) personal() int { return int(e >> 11 & 7) }

// cluster numbers a group of words of like meaning. It is 0 if that is not known.
func (e wordEntry) cluster() int { return int(e >> 14) }

// A shape is a token's kind and casing.
type shape uint8

const (
	shapeEdge    shape = iota // the start or end of a line
	shapeLower                // harris
	shapeTitle                // Harris
	shapeUpper                // HARRIS
	shapeInitial              // H
	shapeMixed                // McDonald, readFile
	shapeCode                 // utf8, max_size
	shapeNumber
	shapeMark // punctuation and symbols
	shapeCJK
)

func (s shape) isWord() bool     { return s >= shapeLower && s <= shapeMixed }
func (s shape) hasCapital() bool { return s >= shapeTitle && s <= shapeMixed }

// A token is a word, a number, or one other character.
type token struct {
	start, end int
	hash       uint64
	entry      wordEntry
	shape      shape
}

// The classes of ASCII bytes.
const (
	classLower = 1 << iota
	classUpper
	classDigit
	classCode // punctuation that prose hardly uses
)

var byteClass = func() (classes [256]uint8) {
	for b := range byte(26) {
		classes['a'+b] = classLower
		classes['A'+b] = classUpper
	}
	for b := range byte(10) {
		classes['0'+b] = classDigit
	}
	for _, b := range []byte("{}[]=_`\\") {
		classes[b] = classCode
	}
	return classes
}()

func isAlphanumeric(b byte) bool { return byteClass[b]&(classLower|classUpper|classDigit) != 0 }

func isLetter(b byte) bool { return byteClass[b]&(classLower|classUpper) != 0 }

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// isCasedLetter reports whether a rune beyond ASCII is a Latin, Greek or Cyrillic letter.
func isCasedLetter(r rune) bool {
	return (r < 0x530 || r >= 0x1e00 && r < 0x2000) && unicode.IsLetter(r)
}

// readWord reads the letters and digits at start, with the underscores and the apostrophe of O'Brien among them.
// The token is empty if there are none, and its entry is not yet looked up.
func readWord(text string, start int) token {
	hash := uint64(emptyHash)
	var first, rest uint8 // the classes of the first character, and of the others
	i := start
	for i < len(text) {
		r := rune(text[i])
		size := 1
		class := byteClass[r]
		if class&(classLower|classUpper|classDigit) != 0 {
			r |= 0x20
		} else {
			r, size, class = readRareWordRune(text, start, i)
			if size == 0 {
				break
			}
		}
		hash = extendHash(hash, r)
		if i == start {
			first = class
		} else {
			rest |= class
		}
		i += size
	}
	return token{start: start, end: i, hash: hash, shape: shapeOf(first, rest)}
}

// readRareWordRune reads a character that is no ASCII letter or digit, in lower case. Its size is 0 if it ends the
// word that began at start.
func readRareWordRune(text string, start, i int) (r rune, size int, class uint8) {
	r = rune(text[i])
	size = 1
	if r >= utf8.RuneSelf {
		r, size = utf8.DecodeRuneInString(text[i:])
	}
	switch {
	case r == '_' && i > start && isAlphanumeric(byteAt(text, i+1)):
		return r, size, classCode
	case (r == '\'' || r == '’') && i == start+1 && isAlphanumeric(byteAt(text, i+size)) &&
		isAlphanumeric(byteAt(text, i+size+1)) && isAlphanumeric(byteAt(text, i+size+2)):
		return '\'', size, 0
	case r < utf8.RuneSelf || !isCasedLetter(r):
		return 0, 0, 0
	case unicode.IsUpper(r):
		return unicode.ToLower(r), size, classUpper
	}
	return r, size, classLower
}

func shapeOf(first, rest uint8) shape {
	switch all := first | rest; {
	case all == classLower:
		return shapeLower
	case all == classDigit:
		return shapeNumber
	case all&(classDigit|classCode) != 0:
		return shapeCode
	case rest == 0:
		return shapeInitial
	case all == classUpper:
		return shapeUpper
	case rest == classLower:
		return shapeTitle
	}
	return shapeMixed
}

// readToken reads the token at or after start. At the end of the text it returns an empty edge.
func readToken(text string, start int, lexicon Lexicon) token {
	for byteAt(text, start) == ' ' || byteAt(text, start) == '\r' {
		start++
	}
	if start >= len(text) {
		return token{start: start, end: start}
	}
	t := readWord(text, start)
	switch {
	case t.end == start:
		return readMark(text, start)
	case t.shape == shapeNumber:
		t.hash = uint64(min(t.end-t.start, 5))
	case t.shape.isWord():
		t.entry = wordEntry(lexicon.lookUp(t.hash))
	}
	return t
}

func readMark(text string, start int) token {
	r, size := utf8.DecodeRuneInString(text[start:])
	t := token{start: start, end: start + size, shape: shapeMark}
	switch {
	case r == '\n':
		return token{start: start, end: start + 1}
	case r == '’' || r == '‘':
		r = '\''
	case r == '“' || r == '”':
		r = '"'
	case r == '–' || r == '—':
		r = '-'
	case scriptOf(r).isCJK():
		t.shape = shapeCJK
	}
	t.hash = uint64(r)
	return t
}
