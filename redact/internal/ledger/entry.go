package ledger

import (
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// An entry is one value with its token. A session can hold millions, so it is kept small.
type entry struct {
	hash    uint64
	text    string
	policy  *rules.Policy // its Propagation is decided
	expires int64         // in Unix seconds, or 0 for never
	kind    rules.Kind
	// collided is set if two processes gave different values this hash. The
	// token then restores neither.
	collided bool
	// isSettled is set, in an indexed log, once every earlier copy of the value has been fetched.
	isSettled bool
}

func (e *entry) token() token.Token { return token.Token{Category: e.policy.Category, Hash: e.hash} }

func (e *entry) key() rules.ValueKey {
	return rules.ValueKey{Text: e.text, Kind: e.kind, Scope: e.policy.Scope}
}

func (e *entry) value() rules.Value {
	return rules.Value{Hash: e.hash, Text: e.text, Kind: e.kind, Policy: e.policy}
}

func (e *entry) isLive(now int64) bool { return e.expires == 0 || e.expires > now }
func (e *entry) propagates() bool      { return e.policy.Propagation == rules.PropagateAlways }

// isLater reports whether time a comes after time b, where 0 is never.
func isLater(a, b int64) bool { return b != 0 && (a == 0 || a > b) }

// An index finds entries by their hash and by their text.
type index struct{ byHash, byText slots.Table[*entry] }

// insert adds an entry. Of several with one hash, only the first is found by it.
func (x *index) insert(e *entry) {
	if x.withHash(e.hash) == nil {
		x.byHash.Add(e, func(e *entry) uint64 { return e.hash })
	}
	x.byText.Add(e, func(e *entry) uint64 { return slots.Hash(e.text) })
}

func (x *index) withHash(hash uint64) *entry {
	for e := range x.byHash.Near(hash) {
		if e.hash == hash {
			return e
		}
	}
	return nil
}

// like returns the entry with the same hash and value as another, or nil.
func (x *index) like(other *entry) *entry {
	for e := range x.byText.Near(slots.Hash(other.text)) {
		if e.hash == other.hash && e.key() == other.key() {
			return e
		}
	}
	return nil
}

func (x *index) withKey(key rules.ValueKey) *entry {
	for e := range x.byText.Near(slots.Hash(key.Text)) {
		if e.key() == key && !e.collided {
			return e
		}
	}
	return nil
}
