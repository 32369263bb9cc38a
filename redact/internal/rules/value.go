package rules

import (
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/internal/token"
)

// A Kind is the JSON type that a value had, and has again when it is restored.
type Kind uint8

// The kinds. Their numbers are stored.
const (
	KindString Kind = iota
	KindNumber
	KindBool
)

// A ValueKey is what a token's hash is taken over. Within a session, equal keys
// get equal tokens.
type ValueKey struct {
	Text  string
	Kind  Kind
	Scope Scope
}

// A Value is what a token stands for.
type Value struct {
	Hash   uint64
	Text   string
	Kind   Kind
	Policy *Policy
}

// Token returns the value's token.
func (v Value) Token() token.Token { return token.Token{Category: v.Policy.Category, Hash: v.Hash} }

// A Restored value is one that was given to a tool or a person. It must be
// masked when it comes back, even if it is too short to propagate.
type Restored struct {
	Value
	// Glued is set if a letter or digit touched its token, so that it will not
	// come back as a whole word.
	Glued bool
}

// Term returns the spelling in which a known value is looked for. A credential
// is masked with its scheme, and is just as secret without it.
func Term(value string) string {
	return strings.TrimPrefix(strings.TrimSpace(textnorm.String(value)), "Bearer ")
}

// Fingerprint identifies a reply into which values were restored, when it comes
// back as history. It sums the text's letters and digits, so that it survives a
// client that trims the text, or reorders and respaces JSON, and so that a
// stream's pieces add up. The sum is a stored format.
func Fingerprint(text string) uint64 {
	var sum uint64
	for _, c := range []byte(text) {
		if c >= 0x80 || IsAlnum(c) {
			x := (uint64(c) + 1) * 0x9e3779b97f4a7c15
			x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
			sum += x ^ x>>27
		}
	}
	return sum
}

// CallFingerprint identifies a tool call into which values were restored, by the
// id that the LLM gave it. No UTF-8 text has the byte that it adds.
func CallFingerprint(id string) uint64 { return Fingerprint("\xff" + id) }

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }
