package ledger

import (
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A replay lists values that were restored into a reply or a tool's call and do
// not propagate. The reply may come back as history, in another request or to
// another process, and they must then be masked in it. Only the
// first release stored such replays; a [trace] does their job, and outlives the value.
type replay struct {
	fingerprint uint64
	values      []replayed
	expires     int64
}

type replayed struct {
	hash  uint64
	glued bool
}

// HasReplays reports whether [Txn.Replayed] or [Txn.Traced] can return anything.
func (t *Txn) HasReplays() bool {
	l := t.own.ledger
	return len(l.replays) > 0 || l.indexed != nil && l.indexed.HasReplays() || t.hasTracedReplies()
}

// Replayed returns the live values of the replay with a fingerprint.
func (t *Txn) Replayed(fingerprint uint64) []rules.Restored {
	t.fetchReplay(t.own.ledger, fingerprint)
	var values []rules.Restored
	for _, v := range t.own.ledger.replays[fingerprint].values {
		for _, l := range t.locked {
			t.fetchHash(l, v.hash)
			if e := l.withHash(v.hash); e != nil && e.isLive(t.now.Unix()) {
				values = append(values, rules.Restored{Value: e.value(), Glued: v.glued})
			}
		}
	}
	return values
}
