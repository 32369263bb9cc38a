package ledger

import (
	"github.com/redactkit/redactkit/redact/internal/logindex"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// The methods here, with those in replay.go, are package find's view of a session.

// Whole returns the policy of a value that propagates and is exactly this text,
// or nil. It answers only while every value is plainly the owner's, and it may
// be called before [Txn.Lock].
func (t *Txn) Whole(text string) *rules.Policy {
	if t.ownerHasStable {
		return nil
	}
	l := t.pinned.own
	by, isFinal := l.whole(text, t.now.Unix())
	if isFinal || t.err != nil {
		return by
	}
	if t.own.ledger == nil {
		if t.err = l.takeTurn(t.ctx); t.err != nil {
			return nil
		}
		defer l.endTurn()
	}
	t.fetch(l, func(x *indexed) { x.fetchText(text) })
	by, _ = l.whole(text, t.now.Unix())
	return by
}

// whole answers [Txn.Whole] from the holdings, and reports whether the index has nothing to add.
func (l *ledger) whole(text string, now int64) (by *rules.Policy, isFinal bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.hasRestricted {
		return nil, true
	}
	isFinal = l.indexed == nil || len(text) > l.indexed.longest
	for e := range l.byText.Near(slots.Hash(text)) {
		if e.text == text && e.isLive(now) && e.propagates() {
			return e.policy, isFinal || e.isSettled
		}
	}
	return nil, isFinal
}

// IsStored reports whether the session's values outlive its handle.
func (t *Txn) IsStored() bool { return t.session.IsStored() }

// HasKnown reports whether any of the session's values propagates.
func (t *Txn) HasKnown() bool {
	for _, l := range t.locked {
		if l.known.Len()+l.names.Len() > 0 || l.indexed != nil && l.indexed.hasKnown {
			return true
		}
	}
	return len(t.learnt) > 0 || t.lostValues() != nil
}

// EachKnown reports where in a normalised text the values that propagate stand.
func (t *Txn) EachKnown(text string, found func(start, end int, by *rules.Policy)) error {
	now := t.now.Unix()
	report := func(start, end int, e *entry) {
		if e.isLive(now) {
			found(start, end, e.policy)
		}
	}
	for _, l := range t.locked {
		if err := t.searchIndexed(l, text, findKnown, report); err != nil {
			return err
		}
		if l.indexed != nil {
			continue
		}
		if err := l.known.Each(text, report); err != nil {
			return err
		}
	}
	for _, finder := range t.lostValues() {
		if err := finder.each(text, found); err != nil {
			return err
		}
	}
	return t.eachLearnt(text, found)
}

// EachSpelling reports where in a normalised text the names that propagate stand, however they are spelled.
func (t *Txn) EachSpelling(text string, found func(start, end int, by *rules.Policy)) error {
	now := t.now.Unix()
	report := func(start, end int, e *entry) {
		if e.isLive(now) && !t.rules.Allow.Has(e.text) {
			found(start, end, e.policy)
		}
	}
	for _, l := range t.locked {
		if err := t.searchIndexed(l, text, findNames, report); err != nil {
			return err
		}
		if l.indexed != nil {
			continue
		}
		if err := l.names.Each(text, report); err != nil {
			return err
		}
	}
	return nil
}

// Covers reports whether [Txn.EachKnown] finds a term already, and masks it just
// as a rule would.
func (t *Txn) Covers(term string, by *rules.Policy) bool {
	if by.Action != rules.ActionToken {
		return false
	}
	for _, l := range t.locked {
		t.fetch(l, func(x *indexed) { x.fetchTerm(x.OfText(logindex.Term, term)) })
		for e := range l.known.Get(term) {
			if e.isLive(t.now.Unix()) && e.policy.Scope == by.Scope && (e.policy.Stable || !by.Stable) {
				return true
			}
		}
	}
	return false
}
