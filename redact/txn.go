package redact

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/token"
)

const maxSessionBytes = 1 << 30

// A txn holds a session's ledgers, up to date and locked, and gathers what one
// call adds to them. Nothing is added, and no token may leave, until commit.
type txn struct {
	session *Session
	engine  *engine
	now     time.Time
	own     pending
	stable  pending // its ledger is nil while the owner has no use for one
	audit   []auditLine
	minted  []minted
	input   *input // that the minted tokens are from
}

type pending struct {
	*ledger
	contents
	added index
	count int // of new values, not renewed ones
	size  int
}

// with runs work in a transaction, and commits if it returns nil. The function
// prepare, if not nil, runs first, with the ledgers up to date but not locked.
func (s *Session) with(ctx context.Context, e *engine, prepare func(own *ledger) error, work func(*txn) error) error {
	t := &txn{session: s, engine: e, now: time.Now()}
	own, stable, release, err := s.ledgers()
	if err != nil {
		return err
	}
	defer release()
	_, err = own.refresh(ctx, t.now, e)
	hasStable, stableErr := stable.refresh(ctx, t.now, e)
	if err = cmp.Or(err, stableErr); err != nil {
		return fmt.Errorf("reading the vault: %w", err)
	}
	if prepare != nil {
		shortcut := own
		if hasStable {
			shortcut = nil
		}
		if err := prepare(shortcut); err != nil {
			return err
		}
	}
	own.mu.Lock()
	defer own.mu.Unlock()
	t.own.ledger = own
	// All of an owner's sessions share this one, so it is held only if it matters.
	if e.stable || hasStable {
		stable.mu.Lock()
		defer stable.mu.Unlock()
		t.stable.ledger = stable
	}
	// Another call may have committed out of turn meanwhile, or the session was erased.
	for _, l := range t.ledgers() {
		if l.behind {
			if err := l.catchUp(ctx, t.now.Unix()); err != nil {
				return fmt.Errorf("reading the vault: %w", err)
			}
		}
	}
	if err := work(t); err != nil {
		return err
	}
	return t.commit(ctx)
}

// refresh brings a ledger up to date, and reports whether it has anything in it.
func (l *ledger) refresh(ctx context.Context, now time.Time, e *engine) (inUse bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.vault == nil {
		// Nothing tidies a transient session. A minute's lag keeps the sweeps rare.
		l.sweep(now.Unix()-60, int64(e.afterExpiry.Seconds()))
	}
	err := l.catchUp(ctx, now.Unix())
	return l.byHash.Len()+len(l.expired) > 0, err
}

func (t *txn) ledgers() []*ledger {
	if t.stable.ledger == nil {
		return []*ledger{t.own.ledger}
	}
	return []*ledger{t.own.ledger, t.stable.ledger}
}

// lookup returns a token's entry, or else when it expired, or neither.
func (t *txn) lookup(tok token.Token) (e *entry, expired int64) {
	for _, l := range t.ledgers() {
		e := l.lookup(tok)
		switch {
		case e != nil && e.live(t.now.Unix()):
			return e, 0
		case e != nil && e.expires+int64(t.engine.afterExpiry.Seconds()) > t.now.Unix():
			expired = e.expires
		case l.expired[tok.Hash].purge > t.now.Unix():
			expired = l.expired[tok.Hash].expired
		}
	}
	return nil, expired
}

// tokenFor returns a value's entry, and whether its token is new. The first
// category that a value is given stays, so that equal values look equal.
func (t *txn) tokenFor(id identity, by policy, spreads bool) (*entry, bool) {
	p := &t.own
	if by.stable && t.stable.ledger != nil {
		p = &t.stable
	}
	stored := policy{rule: by.rule, category: by.category, priority: by.priority, scope: id.scope, stable: p == &t.stable, field: by.field, spread: spreadNever}
	e := p.added.find(id)
	isNew := false
	if e == nil {
		old := p.find(id)
		if old != nil && !t.needsRenewal(old) && (!spreads || old.policy.spread == spreadAlways) {
			return old, false
		}
		if old != nil {
			e, isNew = &entry{hash: old.hash, value: old.value, policy: old.policy, kind: id.kind}, !old.live(t.now.Unix())
		} else {
			id.value = strings.Clone(id.value)
			e, isNew = &entry{hash: t.freeHash(p, id), value: id.value, policy: p.intern(stored), kind: id.kind}, true
			p.count, p.size = p.count+1, p.size+len(id.value)
		}
		p.added.file(e)
		p.entries = append(p.entries, e)
	}
	if spreads && e.policy.spread != spreadAlways {
		stored = *e.policy
		stored.spread = spreadAlways
		e.policy = p.intern(stored)
	}
	return e, isNew
}

// needsRenewal keeps a token that leaves now restorable for at least half the TTL.
func (t *txn) needsRenewal(e *entry) bool {
	return e.expires != 0 && (t.engine.ttl == 0 || e.expires <= t.now.Add(t.engine.ttl/2).Unix())
}

func (t *txn) freeHash(p *pending, id identity) uint64 {
	for attempt := 0; ; attempt++ {
		hash := p.keys.hash(id, attempt) & t.session.manager.hashMask
		taken := func(p *pending) bool {
			return p.ledger != nil && (p.withHash(hash) != nil || p.added.withHash(hash) != nil)
		}
		if !taken(&t.own) && !taken(&t.stable) {
			return hash
		}
	}
}

func (t *txn) commit(ctx context.Context) error {
	parts := []*pending{&t.own, &t.stable}
	for _, p := range parts {
		if p.count > 0 && (p.byHash.Len()+p.count > t.engine.maxValues || p.bytes+p.size > maxSessionBytes) {
			return fmt.Errorf("the session would hold more than %d values or %d MiB; start another, or forget this one",
				t.engine.maxValues, maxSessionBytes>>20)
		}
	}
	// The audit log comes first. The other way round, a retry after its failure
	// would find the values known and release their tokens with no line.
	if err := t.writeAudit(); err != nil {
		return err
	}
	for _, p := range parts {
		if len(p.entries)+len(p.replays) > 0 {
			if err := t.store(ctx, p); err != nil {
				return fmt.Errorf("writing the vault: %w", err)
			}
		}
	}
	return nil
}

func (t *txn) store(ctx context.Context, p *pending) error {
	var batch Batch
	if t.engine.ttl > 0 {
		batch.Expires = t.now.Add(t.engine.ttl).Truncate(time.Second)
		batch.Purge = batch.Expires.Add(t.engine.afterExpiry)
	}
	if p.vault != nil {
		values, tokens := p.encode()
		batch.Values, batch.Tokens = p.keys.seal(partValues, batch.Expires, values), p.keys.seal(partTokens, batch.Expires, tokens)
		at, err := p.vault.Commit(ctx, p.id, batch)
		if err != nil {
			return err
		}
		// After anyone else's batch, ours is read back in its turn, so that every
		// process settles on the same category for a value.
		if at.Seq != p.at.Seq+1 || at.Epoch != p.at.Epoch && p.at != (Position{}) {
			p.behind = true
			return nil
		}
		p.at = at
	}
	p.add(p.contents, unix(batch.Expires))
	return nil
}
