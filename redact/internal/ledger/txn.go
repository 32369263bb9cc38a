package ledger

import (
	"context"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

const maxSessionBytes = 1 << 30

// A Txn is one call's use of a session. It gathers what the call adds; nothing
// is added, and no token may leave, until [Txn.Commit].
//
//	txn, err := session.Begin(ctx, set)
//	defer txn.End()
//	// Slow work goes here, and may ask only txn.Whole.
//	err = txn.Lock(ctx)
//	// Every other method may be used.
//	err = txn.Commit(ctx, writeAudit)
type Txn struct {
	// ctx is that of Begin, for what a lookup turns out to need from the vault.
	ctx     context.Context
	session Session
	rules   *rules.Set
	now     time.Time
	pinned  use
	// ownerHasStable is set if the owner had cross-session values at Begin.
	ownerHasStable bool
	learnt         []*learntSet
	// err is why such a lookup failed.
	err error
	// hits is a buffer for searches.
	hits []hit

	// locked are the ledgers whose turn the Txn has: the session's own, and the
	// owner's if it matters.
	locked      []*ledger
	own, stable pending
	// stored is locked only to be read.
	stored pending

	// traces are the session's own, and ownerTraces those of the stored ledger.
	traces, ownerTraces pendingTraces
}

// pending is what a Txn adds to one ledger.
type pending struct {
	ledger *ledger // nil if it is not locked
	contents
	added index
	// count and size are of the new values, not the renewed ones.
	count, size int
}

// Begin brings a session's ledgers up to date. The Txn must be ended.
func (s Session) Begin(ctx context.Context, set *rules.Set) (*Txn, error) {
	pinned, err := s.acquire()
	if err != nil {
		return nil, err
	}
	t := &Txn{ctx: ctx, session: s, rules: set, now: time.Now(), pinned: pinned}
	ledgers := pinned.all()
	if err := s.store.refresh(ctx, ledgers, t.now.Unix()); err != nil {
		t.End()
		return nil, err
	}
	if err := t.findLearnt(false); err != nil {
		t.End()
		return nil, err
	}
	for _, l := range ledgers {
		if l != pinned.own && l.isInUse() {
			t.ownerHasStable = true
		}
	}
	return t, nil
}

// Lock waits for the session's other calls, until the context ends.
func (t *Txn) Lock(ctx context.Context) error {
	if t.err != nil {
		return t.err
	}
	if err := t.lockValues(ctx); err != nil {
		return err
	}
	return t.lockTraces(ctx)
}

func (t *Txn) lockValues(ctx context.Context) error {
	if err := t.lock(ctx, &t.own, t.pinned.own); err != nil {
		return err
	}
	// All of an owner's sessions share this one, so it is held only if it matters.
	if t.pinned.stable == nil || !t.rules.HasStable && !t.ownerHasStable {
		return nil
	}
	if err := t.lock(ctx, &t.stable, t.pinned.stable); err != nil || t.pinned.stored == nil {
		return err
	}
	return t.lock(ctx, &t.stored, t.pinned.stored)
}

func (t *Txn) lock(ctx context.Context, p *pending, l *ledger) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	t.locked = append(t.locked, l)
	p.ledger = l
	if l.indexed != nil {
		l.indexed.calls++
	}
	if l.behind { // another call committed out of order meanwhile, or the session was erased
		return l.catchUp(ctx, t.now.Unix())
	}
	return nil
}

// End gives the ledgers back, and drops whatever was not committed.
func (t *Txn) End() {
	t.unlockFrom(0)
	t.traces.unlock()
	t.ownerTraces.unlock()
	t.session.release(t.pinned)
}

// unlockFrom gives back the locked ledgers from the one at an index on.
func (t *Txn) unlockFrom(first int) {
	for _, l := range t.locked[first:] {
		l.endTurn()
	}
	t.locked = t.locked[:first]
}

// Now is the time at which the Txn began. It decides what has expired.
func (t *Txn) Now() time.Time { return t.now }

// Lookup returns the value of a live token. Otherwise the value's Policy is nil,
// and expired says when the token expired, or is zero if it is unknown.
// [Txn.Commit] stores a trace of each value that was looked up.
func (t *Txn) Lookup(tok token.Token) (value rules.Value, expired time.Time) {
	now := t.now.Unix()
	for _, l := range t.locked {
		t.fetch(l, func(x *indexed) {
			x.settle(tok.Hash)
			if l.withToken(tok) == nil {
				x.fetchTombstone(tok.Hash)
			}
		})
		e := l.withToken(tok)
		switch {
		case e != nil && e.isLive(now):
			t.trace(l, e)
			return e.value(), time.Time{}
		case e != nil && e.expires+int64(t.rules.Limits.AfterExpiry.Seconds()) > now:
			expired = time.Unix(e.expires, 0)
		case l.expired[tok.Hash].purge > now:
			expired = time.Unix(l.expired[tok.Hash].expired, 0)
		}
	}
	return rules.Value{}, expired
}

// TokenFor returns a value's token, and whether it is new. The first category
// that a value is given stays, so that equal values look equal.
func (t *Txn) TokenFor(key rules.ValueKey, by *rules.Policy, reach rules.Propagation) (tok token.Token, isNew bool) {
	p := &t.own
	owners := t.ownersEntry(key)
	if (by.Stable || owners != nil) && t.stable.ledger != nil {
		p = &t.stable
	}
	e := p.added.withKey(key)
	if e == nil {
		old := owners
		if old == nil {
			old = t.withKey(p.ledger, key)
		}
		switch {
		case old == nil:
			e = t.newEntry(p, key, by)
			isNew = true
		case t.needsRenewal(old) || reach > old.policy.Propagation:
			e = &entry{hash: old.hash, text: old.text, policy: old.policy, kind: old.kind}
			isNew = !old.isLive(t.now.Unix())
		default:
			return old.token(), false
		}
		p.added.insert(e)
		p.entries = append(p.entries, e)
	}
	if reach > e.policy.Propagation {
		e.policy = p.ledger.propagating(e.policy, reach)
	}
	return e.token(), isNew
}

// ownersEntry returns a value's live entry among the owner's cross-session values, or nil.
func (t *Txn) ownersEntry(key rules.ValueKey) *entry {
	if !t.ownerHasStable {
		return nil
	}
	for _, l := range t.locked[1:] {
		if e := t.withKey(l, key); e != nil && e.isLive(t.now.Unix()) {
			return e
		}
	}
	return nil
}

func (t *Txn) newEntry(p *pending, key rules.ValueKey, by *rules.Policy) *entry {
	p.count++
	p.size += len(key.Text)
	stored := rules.Policy{
		Rule: by.Rule, Category: by.Category, Priority: by.Priority, Scope: key.Scope,
		Stable: p.ledger.id.Session == "", IsField: by.IsField, Propagation: rules.PropagateNever,
	}
	// The text is cloned, since it is part of the caller's buffer.
	return &entry{hash: t.freeHash(p, key), text: strings.Clone(key.Text), policy: p.ledger.intern(stored), kind: key.Kind}
}

// needsRenewal keeps a token that leaves now restorable for at least half the TTL.
func (t *Txn) needsRenewal(e *entry) bool {
	ttl := t.ttl()
	return e.expires != 0 && (ttl == 0 || e.expires <= t.now.Add(ttl/2).Unix())
}

// ttl is how long what the Txn stores stays restorable, or 0 for ever.
func (t *Txn) ttl() time.Duration {
	if t.session.isShared {
		return 0
	}
	return t.rules.Limits.TTL
}

// freeHash hashes a value, again with a counter if another value has that hash.
func (t *Txn) freeHash(p *pending, key rules.ValueKey) uint64 {
	for attempt := t.salt(p); ; attempt++ {
		hash := p.ledger.keys().hash(key, attempt) & t.session.store.hashMask
		if !t.hasHash(&t.own, hash) && !t.hasHash(&t.stable, hash) && !t.hasHash(&t.stored, hash) {
			return hash
		}
	}
}

func (t *Txn) hasHash(p *pending, hash uint64) bool {
	t.fetchHash(p.ledger, hash)
	return p.ledger != nil && (p.ledger.withHash(hash) != nil || p.added.withHash(hash) != nil)
}

// Commit stores what the Txn added. Once it is known to fit, and before anything
// is stored, writeAudit is called. The other way round, a retry after the audit
// log's failure would find the values known and release their tokens with no line.
func (t *Txn) Commit(ctx context.Context, writeAudit func() error) error {
	parts := []*pending{&t.own, &t.stable}
	for _, p := range parts {
		if t.overflows(p) {
			t.fetchAll(p.ledger) // an index counts too many
		}
		if t.err != nil {
			return t.err
		}
		if t.overflows(p) {
			return safeerr.Newf(fault.ErrSessionFull,
				"the session would hold more than %d values (redaction.max_session_values) or %d MiB; "+
					"raise that limit, or go on in another session: this one's tokens still restore",
				t.rules.Limits.MaxValues, maxSessionBytes>>20)
		}
	}
	if len(t.stable.entries) == 0 { // the owner's other sessions need not wait for this one's writes
		t.unlockFrom(1)
	}
	if t.ownerTraces.added == nil {
		t.ownerTraces.unlock()
	}
	if err := writeAudit(); err != nil {
		return err
	}
	for _, p := range []*pendingTraces{&t.traces, &t.ownerTraces} {
		if err := p.store(ctx); err != nil {
			return err
		}
	}
	for _, p := range parts {
		if len(p.entries)+len(p.replays) == 0 {
			continue
		}
		if err := t.store(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) overflows(p *pending) bool {
	if p.count == 0 {
		return false
	}
	values, bytes := p.ledger.mostStored()
	return values+p.count > t.rules.Limits.MaxValues || bytes+p.size > maxSessionBytes
}

func (t *Txn) store(ctx context.Context, p *pending) error {
	var batch Batch
	if ttl := t.ttl(); ttl > 0 {
		batch.Expires = t.now.Add(ttl).Truncate(time.Second)
		batch.Purge = batch.Expires.Add(t.rules.Limits.AfterExpiry)
	}
	l := p.ledger
	add := func() { l.add(p.contents, unix(batch.Expires)) }
	if l.vault == nil {
		l.change(add)
		return nil
	}
	parts := p.split(l.store.sizes.batchBytes)
	if len(parts) > 1 && !l.store.keepsIndexes(ctx) {
		parts = []contents{p.contents}
	}
	batches := make([]Batch, len(parts))
	for i, part := range parts {
		values, tokens := part.encode()
		batches[i] = l.keys().sealBatch(values, tokens, batch)
	}
	return l.commit(ctx, add, batches...)
}
