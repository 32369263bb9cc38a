package token

import (
	"math/bits"
	"strconv"
	"strings"
)

// Status is the outcome of [Read].
type Status uint8

// The outcomes, from the worst to the best.
const (
	Absent     Status = iota
	Unfinished        // the text ends where a token could still follow
	Found
)

var starts = [256]bool{'<': true, '&': true, '\\': true, '%': true, 'R': true, 'r': true, 'M': true, 'm': true}

// MayStart reports whether a token, in any spelling, can begin with c.
func MayStart(c byte) bool { return starts[c] }

// MayStartAfter is [MayStart] given the byte before. A stream need not hold back the end of "from".
func MayStartAfter(previous, c byte) bool {
	return starts[c] && (c != 'r' && c != 'm' || !isLetter(previous))
}

// Read recognises a token at the start of s, which is the rest of a whole text. It forgives what
// an LLM does to a token's case, spaces and brackets, but never guesses at a hash.
func Read(s string) (Match, Status) { return read(s, false) }

// ReadPartial is [Read] for a text that may go on. It finds a token only once its end is certain.
func ReadPartial(s string) (Match, Status) { return read(s, true) }

// maxBackslashes is what the deepest layer of JSON puts before u003c.
const maxBackslashes = 256

func read(s string, mayGoOn bool) (Match, Status) {
	if s == "" {
		return Match{}, Unfinished
	}
	r := reader{rest: s, status: Found, mayGoOn: mayGoOn}
	if s[0]|0x20 == 'm' {
		r.compact()
	} else {
		r.tag()
	}
	if r.status != Found {
		return Match{}, r.status
	}
	r.match.Len = len(s) - len(r.rest)
	return r.match, Found
}

// A reader consumes the parts of a token in turn. Once its status is not Found, its methods do nothing.
type reader struct {
	rest    string
	status  Status
	mayGoOn bool
	match   Match
}

// A bracket is one way in which a tag's angle brackets come back.
type bracket struct {
	open, close string
	encoding    Encoding
	// isUnicode is set if both follow backslashes, as JSON's escapes.
	isUnicode bool
}

var brackets = [...]bracket{
	{"<", ">", Plain, false},
	{"&lt;", "&gt;", HTML, false},
	{"%3c", "%3e", Percent, false},
	{"u003c", "u003e", Plain, true},
	{"u0026lt;", "u0026gt;", HTML, true},
}

func (r *reader) tag() {
	backslashes := r.backslashes()
	opening, isOpened := r.openingBracket(backslashes)
	if isOpened {
		r.spaces()
	}
	r.keyword(tagKeyword, "Redact", "redact")
	r.colon()
	r.tagCategory()
	r.colon()
	r.hexHash()
	if r.status != Found {
		return
	}
	if opening.isUnicode {
		r.match.Layers = bits.Len(uint(len(backslashes))) // each layer doubles the backslashes
	}
	r.match.Encoding = opening.encoding
	// Backslashes before < are Markdown's only if > has them too. Otherwise they are a path's.
	isMarkdown := backslashes != "" && !opening.isUnicode
	isClosed := r.closingBracket(backslashes+opening.close, isOpened)
	r.match.Altered = r.match.Altered || isMarkdown || !isOpened || !isClosed
	switch {
	case isClosed, r.status != Found:
	case isMarkdown, r.rest != "" && (isLetter(r.rest[0]) || isDigit(r.rest[0])): // the hash may be longer
		r.status = Absent
	}
}

func (r *reader) backslashes() string {
	n := 0
	for n < len(r.rest) && n <= maxBackslashes && r.rest[n] == '\\' {
		n++
	}
	if n > maxBackslashes {
		r.status = Absent
	}
	run := r.rest[:n]
	r.rest = r.rest[n:]
	return run
}

// openingBracket returns the plain bracket if there is none.
func (r *reader) openingBracket(backslashes string) (_ bracket, found bool) {
	if r.status != Found {
		return brackets[0], false
	}
	best := Absent
	for i, b := range brackets {
		if b.isUnicode && backslashes == "" || !b.isUnicode && backslashes != "" && i > 0 {
			continue
		}
		status := prefixStatus(r.rest, b.open)
		if status == Found {
			r.rest = r.rest[len(b.open):]
			return b, true
		}
		best = max(best, status)
	}
	if backslashes != "" || best == Unfinished {
		r.status = best
	}
	return brackets[0], false
}

func (r *reader) closingBracket(closing string, maySkipSpaces bool) (found bool) {
	rest := r.rest
	if maySkipSpaces {
		rest = skipSpaces(rest)
	}
	switch prefixStatus(rest, closing) {
	case Found:
		r.match.Altered = r.match.Altered || len(rest) < len(r.rest)
		r.rest = rest[len(closing):]
		return true
	case Unfinished:
		if r.mayGoOn {
			r.status = Unfinished
		}
	}
	return false
}

// prefixStatus reports whether s starts with a word, in any case.
func prefixStatus(s, word string) Status {
	n := min(len(word), len(s))
	switch {
	case s[:n] != word[:n] && !strings.EqualFold(s[:n], word[:n]):
		return Absent
	case n < len(word):
		return Unfinished
	}
	return Found
}

// keyword takes our own spelling first.
func (r *reader) keyword(spellings ...string) {
	if r.status != Found {
		return
	}
	r.status = Absent
	for i, word := range spellings {
		if rest, ok := strings.CutPrefix(r.rest, word); ok {
			r.rest = rest
			r.status = Found
			r.match.Altered = r.match.Altered || i > 0
			return
		}
		if strings.HasPrefix(word, r.rest) {
			r.status = Unfinished
		}
	}
}

func skipSpaces(s string) string { return strings.TrimPrefix(strings.TrimPrefix(s, " "), " ") }

func (r *reader) spaces() {
	if rest := skipSpaces(r.rest); r.status == Found && len(rest) < len(r.rest) {
		r.rest = rest
		r.match.Altered = true
	}
}

func (r *reader) colon() {
	r.spaces()
	if r.status != Found {
		return
	}
	if rest, ok := strings.CutPrefix(r.rest, ":"); ok {
		r.rest = rest
	} else if r.status = prefixStatus(r.rest, "%3a"); r.status == Found {
		r.rest = r.rest[len("%3a"):]
	}
	r.spaces()
}

// maxEscapes is how many backslashes Markdown's \_ has inside two layers of JSON.
const maxEscapes = 4

// categoryByte reads one byte of a category, in upper case. It returns 0 at anything else.
func (r *reader) categoryByte() byte {
	escapes := 0
	for escapes < min(len(r.rest), maxEscapes) && r.rest[escapes] == '\\' {
		escapes++
	}
	if escapes == len(r.rest) {
		r.status = Unfinished
		return 0
	}
	c := r.rest[escapes]
	if c != '_' && (escapes > 0 || !isLetter(c) && !isDigit(c)) {
		return 0
	}
	r.rest = r.rest[escapes+1:]
	if isLower := isLetter(c) && !isUpper(c); isLower || escapes > 0 {
		r.match.Altered = true
		if isLower {
			return c &^ 0x20
		}
	}
	return c
}

func (r *reader) tagCategory() {
	if r.status != Found {
		return
	}
	if n := categoryLen(r.rest); n > 0 && strings.HasPrefix(r.rest[n:], ":") {
		r.match.Category = r.rest[:n]
		r.rest = r.rest[n:]
		return
	}
	var category []byte
	for r.status == Found && len(category) < maxCategory {
		c := r.categoryByte()
		if c == 0 && len(category) > 0 && len(r.rest) > 1 && r.rest[0] == ' ' && isLetter(r.rest[1]) {
			c = '_' // as in CREDIT CARD
			r.rest = r.rest[1:]
			r.match.Altered = true
		}
		if c == 0 {
			break
		}
		category = append(category, c)
	}
	if len(category) == 0 && r.status == Found {
		r.status = Absent
	}
	r.match.Category = string(category)
}

// The flags beside a digit's value in hexValues.
const (
	isHex      = 0x10
	isUpperHex = 0x20
)

var hexValues = func() (values [256]byte) {
	for value := range byte(16) {
		values["0123456789ABCDEF"[value]] = value | isHex | isUpperHex
		values["0123456789abcdef"[value]] = value | isHex
	}
	return values
}()

func (r *reader) hexHash() {
	if r.status != Found {
		return
	}
	digits := r.rest[:min(len(r.rest), hexDigits)]
	var hash uint64
	var seen byte
	for _, c := range []byte(digits) {
		value := hexValues[c]
		if value == 0 {
			r.status = Absent
			return
		}
		hash = hash<<4 | uint64(value&15)
		seen |= value
	}
	if len(digits) < hexDigits {
		r.status = Unfinished
	}
	r.match.Hash = hash
	r.match.Altered = r.match.Altered || seen&isUpperHex != 0
	r.rest = r.rest[len(digits):]
}

func (r *reader) compact() {
	r.match.Style = Compact
	r.keyword(compactKeyword, "Mask", "mask")
	if r.status != Found {
		return
	}
	// In lower case, "mask" and a space start too many sentences.
	if !r.match.Altered && strings.HasPrefix(r.rest, " ") {
		r.spaces()
	} else if r.categoryByte() != '_' {
		r.giveUp()
	}
	var buffer [maxCategory + 1]byte // with the separator
	category := buffer[:0]
	for r.status == Found && (len(category) == 0 || isDigit(category[len(category)-1]) || !r.decimalHash()) {
		c := r.categoryByte()
		if c == 0 || len(category) == len(buffer) {
			r.giveUp()
			return
		}
		category = append(category, c)
	}
	name, hasSeparator := strings.CutSuffix(string(category), "_")
	if !ValidCategory(name) {
		r.giveUp()
		return
	}
	r.match.Category = name
	r.match.Altered = r.match.Altered || hasSeparator == isUpper(name[len(name)-1])
}

// giveUp is for a part that is not there, unless the text has ended before it.
func (r *reader) giveUp() {
	if r.status == Found {
		r.status = Absent
	}
}

// decimalHash reports whether the search for the hash is over, for better or worse.
func (r *reader) decimalHash() bool {
	rest := skipSpaces(r.rest)
	n := 0
	for n < min(len(rest), decimalDigits) && isDigit(rest[n]) {
		n++
	}
	if n < decimalDigits {
		if n == len(rest) {
			r.status = Unfinished
		}
		return n == len(rest)
	}
	var err error
	if r.match.Hash, err = strconv.ParseUint(rest[:n], 10, 64); err != nil {
		r.status = Absent
	}
	r.match.Altered = r.match.Altered || len(rest) < len(r.rest)
	r.rest = rest[n:]
	return true
}
