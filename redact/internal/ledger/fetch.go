package ledger

import (
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// The methods here fetch from an indexed log what a Txn is about to ask of its ledger, whose turn the Txn has.
// For a ledger that is loaded whole they do nothing.

// Err returns why a part of the session could not be read, or nil. After such an error the Txn's answers are
// incomplete, and nothing that rests on them may leave. [Txn.Commit] returns it too.
func (t *Txn) Err() error { return t.err }

// fetch runs a lookup until the index has served it, or the ledger has been loaded whole.
func (t *Txn) fetch(l *ledger, lookUp func(*indexed)) {
	// A page is gone whenever another process has merged its segment, so only repeated failures mean damage.
	const mostReopenings = 2
	for failures := 0; l != nil && l.indexed != nil && t.err == nil; failures++ {
		x := l.index(t.ctx, t.now.Unix())
		lookUp(x)
		if !isStale(x.Err) {
			t.err = x.Err
			return
		}
		isDamaged := failures == mostReopenings
		if isDamaged {
			l.store.indexer.add(l.id, true)
		}
		t.reopen(l, isDamaged)
	}
}

// reopen reads a ledger's log again. Values may have been erased meanwhile, and then the salt has changed too.
func (t *Txn) reopen(l *ledger, whole bool) {
	now := t.now.Unix()
	t.err = l.reopen(t.ctx, now, whole)
	for _, traces := range []*ledger{t.pinned.traces, t.pinned.ownerTraces} {
		switch {
		case t.err != nil || traces == nil:
		case traces == t.traces.ledger || traces == t.ownerTraces.ledger:
			t.err = traces.catchUp(t.ctx, now)
		default:
			t.err = traces.refresh(t.ctx, now)
		}
	}
}

// fetchAll loads a ledger whole, and keeps it so.
func (t *Txn) fetchAll(l *ledger) {
	if l.indexed != nil && t.err == nil {
		t.reopen(l, true)
		l.keepsWhole = t.err == nil
	}
}

func (t *Txn) fetchHash(l *ledger, hash uint64) {
	t.fetch(l, func(x *indexed) { x.settle(hash) })
}

func (t *Txn) fetchReplay(l *ledger, fingerprint uint64) {
	t.fetch(l, func(x *indexed) { x.fetchReplay(fingerprint) })
}

// withKey returns a ledger's entry for a value, live or not.
func (t *Txn) withKey(l *ledger, key rules.ValueKey) *entry {
	e := l.withKey(key)
	if l.indexed == nil || e != nil && e.isSettled {
		return e
	}
	t.fetch(l, func(x *indexed) {
		x.fetchText(key.Text)
		if e := l.withKey(key); e != nil {
			x.settle(e.hash)
		}
	})
	return l.withKey(key)
}

// A hit is an entry where it stands in a text.
type hit struct {
	start, end int
	*entry
}

// findKnown appends the hits of the values that propagate.
func findKnown(x *indexed, text string, hits []hit) ([]hit, error) {
	if err := x.fetchKnown(text); err != nil {
		return hits, err
	}
	err := x.ledger.known.Each(text, func(start, end int, e *entry) { hits = append(hits, hit{start, end, e}) })
	return hits, err
}

// findNames appends the hits of the spellings of names.
func findNames(x *indexed, text string, hits []hit) ([]hit, error) {
	err := x.ledger.names.Each(text, func(start, end int, e *entry) { hits = append(hits, hit{start, end, e}) })
	return hits, err
}

// searchIndexed reports the hits that find appends. It reports none if the ledger is loaded whole when it returns.
func (t *Txn) searchIndexed(
	l *ledger, text string, find func(*indexed, string, []hit) ([]hit, error), found func(start, end int, e *entry),
) error {
	if l.indexed == nil {
		return nil
	}
	var err error
	t.fetch(l, func(x *indexed) {
		t.hits, err = find(x, text, t.hits[:0])
		for _, h := range t.hits { // settling changes the holdings, so it waits until the search has ended
			if !h.isSettled {
				x.settle(h.hash)
			}
		}
	})
	if t.err != nil || l.indexed == nil {
		return t.err
	}
	for _, h := range t.hits {
		found(h.start, h.end, h.entry)
	}
	return err
}
