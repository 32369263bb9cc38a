// Package token spells and recognises <REDACT:CATEGORY:HASH>.
package token

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"math/bits"
	"regexp"
	"strings"
)

const (
	keyword     = "REDACT" // the one part that every spelling of a token shares
	marker      = keyword + ":"
	hashDigits  = 16
	maxCategory = 32
)

// A Token stands for one value.
type Token struct {
	Category string
	Hash     uint64
}

// String returns the token's plain spelling.
func (t Token) String() string {
	var raw [8]byte
	var digits [hashDigits]byte
	binary.BigEndian.PutUint64(raw[:], t.Hash)
	hex.Encode(digits[:], raw[:])
	return "<" + marker + t.Category + ":" + string(digits[:]) + ">"
}

// ValidCategory reports whether s is 1 to 32 of A-Z, 0-9 and _.
func ValidCategory(s string) bool { return s != "" && categoryLen(s) == len(s) }

// categoryLen returns the length of the category that starts s.
func categoryLen(s string) int {
	n := 0
	for n < len(s) && n < maxCategory && (s[n]-'A' < 26 || s[n]-'0' < 10 || s[n] == '_') {
		n++
	}
	return n
}

// Encoding is what was done to a token's angle brackets on its way back. The
// value that replaces it needs the same treatment.
type Encoding uint8

// The encodings that LLMs and their clients apply.
const (
	Plain Encoding = iota
	HTML
	Percent
)

// A Match is a token as it was found in a text.
type Match struct {
	Token
	Len      int // in bytes, as it was spelled
	Encoding Encoding
	// Layers is the depth of JSON escaping that \u003c and the like imply.
	Layers int
}

// Status is the outcome of [Read].
type Status uint8

// The outcomes, from the worst to the best.
const (
	Absent     Status = iota
	Unfinished        // the text ends where a token could still follow
	Found
)

// MayStart reports whether a token, in any spelling, can begin with c.
func MayStart(c byte) bool { return c == '<' || c == '&' || c == '\\' || c == '%' }

// MayHold reports whether text can hold a token, in any spelling. It is a quick test: false is certain, true is not.
func MayHold(text string) bool { return strings.Contains(text, keyword) }

// MayHoldBytes is [MayHold] for bytes, such as raw JSON.
func MayHoldBytes(text []byte) bool { return bytes.Contains(text, []byte(keyword)) }

// spellings are the ways in which a token's punctuation comes back from an LLM.
var spellings = [...]struct {
	open, colon, close string
	encoding           Encoding
	escaped            bool // open and close follow backslashes
}{
	{"<", ":", ">", Plain, false},
	{"&lt;", ":", "&gt;", HTML, false},
	{"%3c", "%3a", "%3e", Percent, false},
	{"%3c", ":", "%3e", Percent, false},
	{"u003c", ":", "u003e", Plain, true},
	{"u0026lt;", ":", "u0026gt;", HTML, true},
}

// maxBackslashes is what the deepest layer of JSON puts before u003c.
const maxBackslashes = 256

// Read recognises a token at the start of s.
func Read(s string) (Match, Status) {
	slashes := 0
	for slashes < len(s) && slashes <= maxBackslashes && s[slashes] == '\\' {
		slashes++
	}
	if slashes > maxBackslashes {
		return Match{}, Absent
	}
	best := Absent
	for _, sp := range spellings {
		if sp.escaped != (slashes > 0) {
			continue
		}
		r := reader{rest: s[slashes:], status: Found}
		r.expect(sp.open, true)
		r.expect(keyword, false)
		r.expect(sp.colon, true)
		category := r.category()
		r.expect(sp.colon, true)
		hash := r.hash()
		r.expect(s[:slashes], false)
		r.expect(sp.close, true)
		if r.status == Found {
			return Match{
				Token:    Token{Category: category, Hash: hash},
				Len:      len(s) - len(r.rest),
				Encoding: sp.encoding,
				Layers:   bits.Len(uint(slashes)), // each layer doubles the backslashes
			}, Found
		}
		best = max(best, r.status)
	}
	return Match{}, best
}

// A reader consumes the parts of a token in turn. Once its status is not Found, its methods do nothing.
type reader struct {
	rest   string
	status Status
}

func (r *reader) expect(word string, anyCase bool) {
	if r.status != Found {
		return
	}
	n := min(len(word), len(r.rest))
	switch {
	case r.rest[:n] != word[:n] && (!anyCase || !strings.EqualFold(r.rest[:n], word[:n])):
		r.status = Absent
	case n < len(word):
		r.status = Unfinished
	}
	r.rest = r.rest[n:]
}

func (r *reader) category() string {
	if r.status != Found {
		return ""
	}
	category := r.rest[:categoryLen(r.rest)]
	r.rest = r.rest[len(category):]
	if category == "" && r.rest != "" {
		r.status = Absent
	}
	return category
}

func (r *reader) hash() (hash uint64) {
	for i := 0; i < hashDigits && r.status == Found; i++ {
		switch {
		case r.rest == "":
			r.status = Unfinished
			return 0
		case r.rest[0]-'0' < 10:
			hash = hash<<4 | uint64(r.rest[0]-'0')
		case r.rest[0]-'a' < 6:
			hash = hash<<4 | uint64(r.rest[0]-'a'+10)
		default:
			r.status = Absent
		}
		r.rest = r.rest[1:]
	}
	return hash
}

// All yields each token in s with its offset.
func All(s string) iter.Seq2[int, Match] {
	return func(yield func(int, Match) bool) {
		for done := 0; ; {
			skip := strings.Index(s[done:], keyword)
			if skip < 0 {
				return
			}
			word := done + skip
			start, m, ok := around(s, done, word)
			if !ok {
				done = word + len(keyword)
				continue
			}
			if !yield(start, m) {
				return
			}
			done = start + m.Len
		}
	}
}

// around finds the token whose keyword is at the offset word, and which starts at floor or later.
func around(s string, floor, word int) (int, Match, bool) {
	// Further back than the longest opening bracket, only its backslashes can belong to the token.
	bracket := word - len("u0026lt;")
	floor = max(floor, bracket-maxBackslashes)
	for start := word - 1; start >= floor; start-- {
		if start < bracket && s[start] != '\\' {
			break
		}
		if MayStart(s[start]) {
			if m, status := Read(s[start:]); status == Found && start+m.Len > word {
				return start, m, true
			}
		}
	}
	return 0, Match{}, false
}

// damaged matches the remains of a token. Group 1 or 2 is its category, if that is left.
var damaged = regexp.MustCompile(
	`(?:<|&lt;|\\u003[cC]) ?REDACT ?: ?([A-Z0-9_]{1,32}) ?[:>]` + // a bracket and a category
		`|(?i:REDACT ?: ?([A-Z0-9_]{1,32}) ?: ?[0-9a-f]{6}` + // a category and part of a hash
		`|<REDACT: ?[0-9a-f]{8})`) // a bracket and part of a hash

// Damaged reports whether s holds the remains of a token that is no longer whole. The placeholder
// <REDACT:CATEGORY:HASH>, by which instructions to an LLM describe tokens, does not count.
func Damaged(s string) (category string, found bool) {
	if !strings.Contains(s, "EDACT") && !strings.Contains(s, "edact") {
		return "", false
	}
	var rest strings.Builder // s with a NUL for each whole token
	done := 0
	for start, m := range All(s) {
		rest.WriteString(s[done:start] + "\x00")
		done = start + m.Len
	}
	rest.WriteString(s[done:])
	for _, m := range damaged.FindAllStringSubmatch(rest.String(), -1) {
		if category := strings.ToUpper(m[1] + m[2]); category != "CATEGORY" {
			return category, true
		}
	}
	return "", false
}
