package redact

import (
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// A valueKind is the JSON type that a value had, and will have again.
type valueKind uint8

const (
	kindString valueKind = iota
	kindNumber
	kindBool
)

// An identity is what a token's hash is taken over, within one log.
type identity struct {
	value string
	kind  valueKind
	scope scope
}

// An entry is one value with its token.
type entry struct {
	hash    uint64
	value   string
	policy  *policy // its spread is always or never
	expires int64   // or 0
	kind    valueKind
	// collided is set if two processes gave different values this hash. It
	// then restores neither.
	collided bool
}

func (e *entry) token() token.Token  { return token.Token{Category: e.policy.category, Hash: e.hash} }
func (e *entry) identity() identity  { return identity{e.value, e.kind, e.policy.scope} }
func (e *entry) live(now int64) bool { return e.expires == 0 || e.expires > now }
func outlasts(a, b int64) bool       { return b != 0 && (a == 0 || a > b) }

// An index finds entries by their hash and by their value.
type index struct{ byHash, byValue slots.Table[*entry] }

// file adds an entry. Of several with one hash, only the first is found by it.
func (x *index) file(e *entry) {
	if x.withHash(e.hash) == nil {
		x.byHash.Add(e, func(e *entry) uint64 { return e.hash })
	}
	x.byValue.Add(e, func(e *entry) uint64 { return slots.Hash(e.value) })
}

func (x *index) withHash(hash uint64) *entry {
	for e := range x.byHash.Near(hash) {
		if e.hash == hash {
			return e
		}
	}
	return nil
}

func (x *index) find(id identity) *entry {
	for e := range x.byValue.Near(slots.Hash(id.value)) {
		if e.identity() == id && !e.collided {
			return e
		}
	}
	return nil
}
