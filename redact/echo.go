package redact

import (
	"slices"

	"github.com/redactkit/redactkit/redact/internal/dict"
)

// A restoredValue is one that was given out. It must be masked when it comes
// back, even if it is too short to be masked everywhere.
type restoredValue struct {
	hash   uint64
	value  string
	policy *policy
	// glued is set if a letter or digit touched its token, so that it will not
	// come back as a whole word.
	glued bool
}

// An echo looks for restored values.
type echo struct{ words, parts dict.Dict[*policy] }

func newEcho(values []restoredValue) *echo {
	e := &echo{parts: dict.Dict[*policy]{Substrings: true}}
	for _, v := range values {
		if v.glued {
			e.parts.Add(term(v.value), v.policy)
		} else {
			e.words.Add(term(v.value), v.policy)
		}
	}
	return e
}

// A replay remembers which such values went into a reply, which may come back
// as history, in another request or another process.
type replay struct {
	fingerprint uint64
	values      []replayed
	expires     int64
}

type replayed struct {
	hash  uint64
	glued bool
}

// fingerprint sums a text's letters and digits, so that it survives a client
// that trims the text, or reorders and respaces JSON. The sum is a stored format.
func fingerprint(text string) (sum uint64) {
	for _, c := range []byte(text) {
		if c >= 0x80 || isAlnum(c) {
			x := (uint64(c) + 1) * 0x9e3779b97f4a7c15
			x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
			sum += x ^ x>>27
		}
	}
	return sum
}

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// remember stores a reply's replay, if being known is not enough to mask its values.
func (t *txn) remember(print uint64, values []restoredValue) {
	r := replay{fingerprint: print}
	for _, v := range values {
		one := replayed{v.hash, v.glued}
		elusive := v.glued || v.policy.spread != spreadAlways || t.engine.allows(v.value)
		if elusive && !slices.Contains(t.own.replies[print].values, one) {
			r.values = append(r.values, one)
		}
	}
	if r.values != nil {
		t.own.replays = append(t.own.replays, r)
	}
}

// withReplay adds the values that were restored into a text, if it is a reply of ours.
func (r *recall) withReplay(echoes []*echo, text string) []*echo {
	if len(r.ledgers) == 0 || len(r.ledgers[0].replies) == 0 {
		return echoes
	}
	var values []restoredValue
	for _, v := range r.ledgers[0].replies[fingerprint(text)].values {
		for _, l := range r.ledgers {
			if e := l.withHash(v.hash); e != nil && e.live(r.now) {
				values = append(values, restoredValue{e.hash, e.value, e.policy, v.glued})
			}
		}
	}
	if values == nil {
		return echoes
	}
	return append(slices.Clip(echoes), newEcho(values))
}
