package jsontape

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// shortEscapes maps the letter after a backslash to the byte that it stands for, or to 0.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// stringEnd returns the offset of the closing quote, or of the first byte that
// no JSON string could hold.
func stringEnd(s string, at int) (end int, escaped, closed bool) {
	for at = skipPlain(s, at); at < len(s); at = skipPlain(s, at) {
		switch c := s[at]; {
		case c == '"':
			return at, escaped, true
		case c != '\\':
			return at, escaped, false
		default:
			_, size := DecodeEscape(s[at:])
			if size == 0 {
				return at, escaped, false
			}
			at += size
			escaped = true
		}
	}
	return at, escaped, false
}

// skipPlain returns the offset of the next quote, backslash or control byte, or else len(s).
// It tests eight bytes at a time: subtracting sets the high bit of a byte that was below the amount.
func skipPlain(s string, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(s); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[at : at+8]))
		special := (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)
		if special &= highBits &^ word; special != 0 {
			return at + bits.TrailingZeros64(special)/8
		}
	}
	for at < len(s) && s[at] >= ' ' && s[at] != '"' && s[at] != '\\' {
		at++
	}
	return at
}

// DecodeEscape reads the backslash escape that starts s. A surrogate pair is
// one escape. The size is 0 if there is no valid one.
func DecodeEscape(s string) (r rune, size int) {
	if len(s) >= 2 && shortEscapes[s[1]] != 0 {
		return rune(shortEscapes[s[1]]), 2
	}
	r, ok := codeUnit(s)
	switch {
	case !ok:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	if low, ok := codeUnit(s[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

// codeUnit reads the \uXXXX that starts s.
func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// Unescape decodes the inside of a string that the parser has accepted.
func Unescape(raw string) string {
	var out strings.Builder
	out.Grow(len(raw))
	for {
		at := strings.IndexByte(raw, '\\')
		if at < 0 {
			out.WriteString(raw)
			return out.String()
		}
		r, size := DecodeEscape(raw[at:])
		out.WriteString(raw[:at])
		out.WriteRune(r)
		raw = raw[at+size:]
	}
}

// Escape spells s for the inside of a JSON string, as many layers deep as given.
func Escape(s string, layers int) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return s
	}
	for range layers {
		out := make([]byte, 0, len(s)+8)
		for _, c := range []byte(s) {
			if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
				out = append(out, '\\', `"\bfnrt`[short])
			} else if c < ' ' {
				out = append(out, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
			} else {
				out = append(out, c)
			}
		}
		s = string(out)
	}
	return s
}

// Offsets turns rising offsets in a decoded string into offsets in its raw spelling.
type Offsets struct {
	Raw          string
	raw, decoded int // the last position, in each spelling
}

// At returns the raw offset. An offset must not be lower than the one before.
func (o *Offsets) At(decoded int) int {
	for o.decoded < decoded {
		want := decoded - o.decoded
		plain := strings.IndexByte(o.Raw[o.raw:o.raw+want], '\\')
		if plain < 0 {
			o.raw += want
			o.decoded = decoded
			break
		}
		r, size := DecodeEscape(o.Raw[o.raw+plain:])
		o.raw += plain + size
		o.decoded += plain + utf8.RuneLen(r)
	}
	return o.raw
}
