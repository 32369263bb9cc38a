// Package token spells and recognises <REDACT:CATEGORY:HASH>.
package token

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"iter"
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

func (t Token) String() string {
	var raw [8]byte
	var digits [hashDigits]byte
	binary.BigEndian.PutUint64(raw[:], t.Hash)
	hex.Encode(digits[:], raw[:])
	return "<" + marker + t.Category + ":" + string(digits[:]) + ">"
}

// ValidCategory reports whether s is 1 to 32 of A-Z, 0-9 and _.
func ValidCategory(s string) bool { return s != "" && categoryLen(s) == len(s) }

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

// The encodings that models and their clients apply.
const (
	Plain Encoding = iota
	HTML
	Percent
)

// A Match is a token as it was found in a text.
type Match struct {
	Token
	Len      int
	Encoding Encoding
	// Layers is the depth of JSON escaping that \u003c and the like imply.
	Layers int
}

// Status is the outcome of [Read].
type Status uint8

// Unfinished means that the text ends where a token could still follow.
const (
	Absent Status = iota
	Unfinished
	Found
)

// MayStart reports whether a token, in any spelling, can begin with c.
func MayStart(c byte) bool { return c == '<' || c == '&' || c == '\\' || c == '%' }

// MayHold reports whether text can hold a token, in any spelling. It is a quick test: false is certain, true is not.
func MayHold(text string) bool { return strings.Contains(text, keyword) }

// MayHoldBytes is [MayHold] for bytes, such as raw JSON.
func MayHoldBytes(text []byte) bool { return bytes.Contains(text, []byte(keyword)) }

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
		r.expect("REDACT", false)
		r.expect(sp.colon, true)
		category := r.category()
		r.expect(sp.colon, true)
		hash := r.hash()
		r.expect(s[:slashes], false)
		r.expect(sp.close, true)
		if r.status == Found {
			m := Match{Token: Token{category, hash}, Len: len(s) - len(r.rest), Encoding: sp.encoding}
			for ; slashes > 0; slashes /= 2 {
				m.Layers++
			}
			return m, Found
		}
		best = max(best, r.status)
	}
	return Match{}, best
}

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
	if r.rest = r.rest[len(category):]; category == "" && r.rest != "" {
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
			skip := strings.Index(s[done:], "REDACT")
			if skip < 0 {
				return
			}
			word := done + skip
			start, m, ok := around(s, done, word)
			done = word + len("REDACT")
			if ok {
				if done = start + m.Len; !yield(start, m) {
					return
				}
			}
		}
	}
}

// around finds the token whose word REDACT is at the given offset.
func around(s string, floor, word int) (int, Match, bool) {
	for start := word - 1; start >= floor; start-- {
		if start < word-len("u0026lt;") && s[start] != '\\' || start < word-maxBackslashes-len("u0026lt;") {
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

var damaged = regexp.MustCompile(`(?:<|&lt;|\\u003[cC]) ?REDACT ?: ?([A-Z0-9_]{1,32}) ?[:>]|(?i:REDACT ?: ?([A-Z0-9_]{1,32}) ?: ?[0-9a-f]{6}|<REDACT: ?[0-9a-f]{8})`)

// Damaged reports whether s holds the remains of a token that is no longer
// whole. The pattern that we describe tokens by does not count.
func Damaged(s string) (category string, found bool) {
	if !strings.Contains(s, "EDACT") && !strings.Contains(s, "edact") {
		return "", false
	}
	var rest strings.Builder
	done := 0
	for start, m := range All(s) {
		rest.WriteString(s[done:start] + "\x00")
		done = start + m.Len
	}
	rest.WriteString(s[done:])
	for _, m := range damaged.FindAllStringSubmatch(rest.String(), -1) {
		if category = strings.ToUpper(m[1] + m[2]); category != "CATEGORY" {
			return category, true
		}
	}
	return "", false
}
