// Package token spells and recognises tokens. A token has two spellings:
// <REDACT:EMAIL:00ab54a98ceb1f0a> and the compact MASK_EMAIL00048225308970196746.
package token

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
)

const (
	tagKeyword     = "REDACT"
	compactKeyword = "MASK"
	hexDigits      = 16
	decimalDigits  = 20
	maxCategory    = 32
)

// MinLen is the length of the shortest token.
const MinLen = len(compactKeyword+"_X") + decimalDigits

// A Token stands for one value.
type Token struct {
	Category string
	Hash     uint64
}

// A Style is one of a token's spellings.
type Style uint8

const (
	// Tag is the default.
	Tag Style = iota
	// Compact has only letters, digits and _, which no format escapes. Its hash is
	// decimal, since an LLM's tokenizer takes three digits at a time.
	Compact
)

// String returns the token's spelling as a [Tag].
func (t Token) String() string {
	var raw [8]byte
	var digits [hexDigits]byte
	binary.BigEndian.PutUint64(raw[:], t.Hash)
	hex.Encode(digits[:], raw[:])
	return "<" + tagKeyword + ":" + t.Category + ":" + string(digits[:]) + ">"
}

// Spell returns the token's spelling in a style.
func (t Token) Spell(style Style) string {
	if style == Tag {
		return t.String()
	}
	// A separator costs the LLM a token of its own, so there is one only where the hash's start would be in doubt.
	separator := ""
	if !isUpper(t.Category[len(t.Category)-1]) {
		separator = "_"
	}
	digits := strconv.FormatUint(t.Hash, 10)
	return compactKeyword + "_" + t.Category + separator + strings.Repeat("0", decimalDigits-len(digits)) + digits
}

// Explain returns instructions to an LLM, which describe a [Tag], for this style.
func (s Style) Explain(instructions string) string {
	if s == Tag {
		return instructions
	}
	return strings.Replace(instructions, "<REDACT:CATEGORY:HASH>", "MASK_CATEGORY and 20 digits", 1)
}

// ValidCategory reports whether s is 1 to 32 of A-Z, 0-9 and _.
func ValidCategory(s string) bool { return s != "" && categoryLen(s) == len(s) }

// categoryLen returns the length of the category that starts s.
func categoryLen(s string) int {
	n := 0
	for n < len(s) && n < maxCategory && (isUpper(s[n]) || isDigit(s[n]) || s[n] == '_') {
		n++
	}
	return n
}

func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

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
	Style    Style
	Encoding Encoding
	// Layers is the depth of JSON escaping that \u003c and the like imply.
	Layers int
	// Altered is set if an LLM has changed more than the encoding: the case, the spaces or the brackets.
	Altered bool
}

// keywords are the ways in which a token's first word comes back from an LLM.
var keywords = [...]string{tagKeyword, compactKeyword, "Redact", "redact", "Mask", "mask"}

// exactKeywords is how many of those are our own.
const exactKeywords = 2

// MayHold reports whether text can hold a token, in any spelling. It is a quick test: false is certain, true is not.
func MayHold(text string) bool {
	for _, keyword := range keywords {
		if strings.Contains(text, keyword) {
			return true
		}
	}
	return false
}

// MayHoldBytes is [MayHold] for bytes, such as raw JSON.
func MayHoldBytes(text []byte) bool {
	for _, keyword := range keywords {
		if bytes.Contains(text, []byte(keyword)) {
			return true
		}
	}
	return false
}

// MayHoldExact is [MayHold] for the tokens that [Exact] yields.
func MayHoldExact(text string) bool {
	return strings.Contains(text, tagKeyword) || strings.Contains(text, compactKeyword+"_")
}
