package ledger

import (
	"maps"
	"slices"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

// holdings are the opened contents of a log.
type holdings struct {
	index
	// indexed, if not nil, is the start of the log, of which the holdings have only what has been fetched.
	indexed *indexed
	// known finds the values that propagate in a text.
	known dict.Dict[*entry]
	// names finds those that are names in their other spellings.
	names spelling.Index[*entry]
	// aliases are tokens that another process made for a value at the same
	// moment, under another category.
	aliases  map[token.Token]bool
	expired  map[uint64]tombstone // by the token's hash
	replays  map[uint64]replay    // by fingerprint
	policies map[rules.Policy]*rules.Policy
	bytes    int
	// hasRestricted is set once any value needs more than being the owner.
	hasRestricted bool
	// nextSweep is the earliest time at which something must be erased, or 0.
	nextSweep int64
}

// A tombstone lets an expired token be told from an unknown one, until its purge time.
type tombstone struct{ expired, purge int64 }

func newHoldings() holdings {
	return holdings{
		aliases:  map[token.Token]bool{},
		expired:  map[uint64]tombstone{},
		replays:  map[uint64]replay{},
		policies: map[rules.Policy]*rules.Policy{},
	}
}

// setIndexed puts an indexed part of the log before empty holdings.
func (h *holdings) setIndexed(x *indexed) {
	h.indexed = x
	h.names.SetEarlier(x)
	for _, seg := range x.chain.segments {
		h.hasRestricted = h.hasRestricted || seg.hasRestricted
		if seg.PartLengths != nil {
			h.names.AddLengths(seg.PartLengths)
		}
	}
}

// mostStored returns the number of values and their length. For an indexed log they may be too high.
func (h *holdings) mostStored() (values, bytes int) {
	x := h.indexed
	if x == nil {
		return h.byHash.Len(), h.bytes
	}
	bytes = h.bytes
	for _, seg := range x.chain.segments {
		bytes += seg.bytes
	}
	return x.MostValues() + h.byHash.Len() - x.entries, bytes
}

// intern returns the one copy of a policy that all its entries share.
func (h *holdings) intern(p rules.Policy) *rules.Policy {
	shared := h.policies[p]
	if shared == nil {
		shared = new(p)
		h.policies[p] = shared
	}
	return shared
}

// propagating returns a policy like p whose values propagate as given.
func (h *holdings) propagating(p *rules.Policy, reach rules.Propagation) *rules.Policy {
	changed := *p
	changed.Propagation = reach
	return h.intern(changed)
}

// add takes in a batch that the vault has. Adding one twice changes nothing.
func (h *holdings) add(c contents, expires int64) {
	for _, e := range c.entries {
		e.expires = expires
		h.addEntry(e)
	}
	for _, r := range c.replays {
		r.expires = expires
		r.values = slices.Concat(r.values, h.replays[r.fingerprint].values)
		h.replays[r.fingerprint] = r
	}
	h.sweepBy(expires)
}

func (h *holdings) addEntry(e *entry) {
	old := h.withHash(e.hash)
	if old != nil && old.key() == e.key() {
		h.merge(old, e)
		return
	}
	if old != nil {
		old.collided = true
		e.collided = true
	}
	h.insert(e)
	h.bytes += len(e.text)
	if e.policy.Scope != rules.OwnerOnly {
		h.hasRestricted = true
	}
	h.makeKnown(e)
}

// makeKnown lets an entry be found in other texts, as far as it propagates.
func (h *holdings) makeKnown(e *entry) {
	if e.policy.Propagation == rules.PropagateNever {
		return
	}
	term := rules.Term(e.text)
	if e.propagates() {
		h.known.Add(term, e)
	}
	if e.policy.IsName() {
		h.names.Add(term, e)
	}
}

// merge takes in a value that was stored again: to renew it, to make it
// propagate, or by another process at the same moment.
func (h *holdings) merge(old, again *entry) {
	if old.policy.Category != again.policy.Category {
		h.aliases[again.token()] = true
	}
	if isLater(again.expires, old.expires) {
		old.expires = again.expires
	}
	if reach := again.policy.Propagation; reach > old.policy.Propagation {
		old.policy = h.propagating(old.policy, reach)
		h.makeKnown(old)
	} else if h.indexed != nil { // the index stops giving a name's spellings when its own copy expires
		h.makeKnown(old)
	}
}

// addEarlier takes in a copy of a value that was stored before any that the holdings have, with the result that
// [holdings.addEntry] would have had in the log's order. The spellings of names are left to the index.
func (h *holdings) addEarlier(earlier *entry) {
	e := h.like(earlier)
	if e == nil {
		e = earlier
		if other := h.withHash(e.hash); other != nil {
			other.collided = true
			e.collided = true
		}
		h.insert(e)
		h.bytes += len(e.text)
	} else {
		if e.policy.Category != earlier.policy.Category {
			h.aliases[e.token()] = true
		}
		if isLater(earlier.expires, e.expires) {
			e.expires = earlier.expires
		}
		e.policy = h.propagating(earlier.policy, max(earlier.policy.Propagation, e.policy.Propagation))
	}
	if e.propagates() {
		h.known.Add(rules.Term(e.text), e)
	}
}

// addEarlierReplay does for a replay what [holdings.addEarlier] does for a value.
func (h *holdings) addEarlierReplay(r replay) {
	if later, isHeld := h.replays[r.fingerprint]; isHeld {
		r.values = slices.Concat(later.values, r.values)
		r.expires = later.expires
	}
	h.replays[r.fingerprint] = r
}

func (h *holdings) addTombstone(hash uint64, t tombstone) {
	h.expired[hash] = t
	h.sweepBy(t.purge)
}

// sweepBy makes sure that a sweep at the given time does its work.
func (h *holdings) sweepBy(when int64) {
	if isLater(h.nextSweep, when) {
		h.nextSweep = when
	}
}

// withToken returns the entry that a token names, live or not. The category is
// not hashed, so it is checked here: changing it must not open another egress.
func (h *holdings) withToken(t token.Token) *entry {
	e := h.withHash(t.Hash)
	if e == nil || e.collided || e.policy.Category != t.Category && !h.aliases[t] {
		return nil
	}
	return e
}

func (h *holdings) needsSweep(now int64) bool { return h.nextSweep != 0 && h.nextSweep <= now }

// sweep erases what has expired from holdings that are not indexed. It rebuilds the dictionary, which cannot drop a term.
func (h *holdings) sweep(now, afterExpiry int64) {
	old := *h
	*h = newHoldings()
	h.policies = old.policies
	h.aliases = old.aliases
	for hash, t := range old.expired {
		if t.purge > now {
			h.addTombstone(hash, t)
		}
	}
	for e := range old.byText.All() {
		switch {
		case e.isLive(now):
			h.addEntry(e)
			h.sweepBy(e.expires)
		case e.expires+afterExpiry > now:
			h.addTombstone(e.hash, tombstone{expired: e.expires, purge: e.expires + afterExpiry})
		}
	}
	maps.DeleteFunc(old.replays, func(_ uint64, r replay) bool { return r.expires != 0 && r.expires <= now })
	h.replays = old.replays
}
