package ledger

import (
	"slices"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A replay lists values that were restored into a reply or a tool's call and do
// not propagate. The reply may come back as history, in another request or to
// another process, and they must then be masked in it.
type replay struct {
	fingerprint uint64
	values      []replayed
	expires     int64
}

type replayed struct {
	hash  uint64
	glued bool
}

// Remember stores a reply's replay, with the values that being known is not enough to mask.
func (t *Txn) Remember(fingerprint uint64, values []rules.Restored) {
	stored := t.own.ledger.replays[fingerprint].values
	r := replay{fingerprint: fingerprint}
	for _, v := range values {
		one := replayed{hash: v.Hash, glued: v.Glued}
		isFoundAnyway := !v.Glued && v.Policy.Propagation == rules.PropagateAlways && !t.rules.Allow.Has(v.Text)
		if !isFoundAnyway && !slices.Contains(stored, one) {
			r.values = append(r.values, one)
		}
	}
	if r.values != nil {
		t.own.replays = append(t.own.replays, r)
	}
}

// HasReplays reports whether [Txn.Replayed] can return anything.
func (t *Txn) HasReplays() bool { return len(t.own.ledger.replays) > 0 }

// Replayed returns the live values that [Txn.Remember] stored under a fingerprint.
func (t *Txn) Replayed(fingerprint uint64) []rules.Restored {
	var values []rules.Restored
	for _, v := range t.own.ledger.replays[fingerprint].values {
		for _, l := range t.locked {
			if e := l.withHash(v.hash); e != nil && e.isLive(t.now.Unix()) {
				values = append(values, rules.Restored{Value: e.value(), Glued: v.glued})
			}
		}
	}
	return values
}
