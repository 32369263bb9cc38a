package redact

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/dict"
)

// A ledger is one process's copy of a log, opened.
type ledger struct {
	id    LogID
	vault Vault // nil for a transient session
	keys  *logKeys

	users    int // both guarded by the manager's lock
	lastUsed time.Time

	mu sync.RWMutex
	at Position
	// behind is set while the vault is known to have more than this copy.
	behind bool
	holdings
}

type holdings struct {
	index
	known dict.Dict[*entry]
	// aliases are tokens that another process made for a value at the same
	// moment, under another category.
	aliases  map[token.Token]bool
	expired  map[uint64]tombstone
	replies  map[uint64]replay
	policies map[policy]*policy
	bytes    int
	// scoped is set once any value needs more than being the owner.
	scoped bool
	// nextSweep is the earliest time at which something must be erased, or 0.
	nextSweep int64
}

type tombstone struct{ expired, purge int64 }

func newHoldings() holdings {
	return holdings{
		aliases: map[token.Token]bool{},
		expired: map[uint64]tombstone{}, replies: map[uint64]replay{}, policies: map[policy]*policy{},
	}
}

func (l *ledger) reset() { l.holdings, l.at, l.behind = newHoldings(), Position{}, true }

func (l *ledger) intern(p policy) *policy {
	shared := l.policies[p]
	if shared == nil {
		shared = new(p)
		l.policies[p] = shared
	}
	return shared
}

// catchUp reads what other processes have added or erased.
func (l *ledger) catchUp(ctx context.Context, now int64) error {
	for more := l.vault != nil; more; {
		page, err := l.vault.Read(ctx, l.id, l.at)
		if err != nil {
			return err
		}
		if page.End.Epoch != l.at.Epoch {
			l.reset()
		}
		for _, batch := range page.Batches {
			if err := l.load(batch, now); err != nil {
				l.reset()
				return err
			}
		}
		l.at, more = page.End, page.More
	}
	l.behind = false
	return nil
}

func (l *ledger) load(batch Batch, now int64) error {
	expires, purge := unix(batch.Expires), unix(batch.Purge)
	if expires != 0 && (expires <= now || len(batch.Values) == 0) {
		hashes, err := l.keys.open(partTokens, batch.Expires, batch.Tokens)
		if errors.Is(err, errOtherKey) { // a retired key is not needed for values that are gone
			return nil
		}
		for ; len(hashes) >= 8 && purge > now; hashes = hashes[8:] {
			l.bury(binary.BigEndian.Uint64(hashes), tombstone{expires, purge})
		}
		return err
	}
	plain, err := l.keys.open(partValues, batch.Expires, batch.Values)
	if err != nil {
		return err
	}
	defer clear(plain)
	c, err := decodeContents(plain, l.intern)
	l.add(c, expires)
	return err
}

func (l *ledger) bury(hash uint64, t tombstone) {
	l.expired[hash] = t
	l.sweepBy(t.purge)
}

func (l *ledger) sweepBy(when int64) {
	if outlasts(l.nextSweep, when) {
		l.nextSweep = when
	}
}

// add takes in a batch that the vault has. Adding one twice changes nothing.
func (l *ledger) add(c contents, expires int64) {
	for _, e := range c.entries {
		e.expires = expires
		l.addEntry(e)
	}
	for _, r := range c.replays {
		r.expires = expires
		r.values = slices.Concat(r.values, l.replies[r.fingerprint].values)
		l.replies[r.fingerprint] = r
	}
	l.sweepBy(expires)
}

func (l *ledger) addEntry(e *entry) {
	old := l.withHash(e.hash)
	if old != nil && old.identity() == e.identity() {
		if old.policy.category != e.policy.category {
			l.aliases[e.token()] = true
		}
		if outlasts(e.expires, old.expires) {
			old.expires = e.expires
		}
		if e.policy.spread == spreadAlways && old.policy.spread != spreadAlways {
			spreading := *old.policy
			spreading.spread = spreadAlways
			old.policy = l.intern(spreading)
			l.known.Add(term(old.value), old)
		}
		return
	}
	if old != nil {
		old.collided, e.collided = true, true
	}
	l.file(e)
	l.bytes, l.scoped = l.bytes+len(e.value), l.scoped || e.policy.scope != scope{owner: true}
	if e.policy.spread == spreadAlways {
		l.known.Add(term(e.value), e)
	}
}

// lookup returns the entry that a token names, live or not. The category is
// not hashed, so it is checked here: changing it must not open another egress.
func (l *ledger) lookup(t token.Token) *entry {
	if e := l.withHash(t.Hash); e != nil && !e.collided && (e.policy.category == t.Category || l.aliases[t]) {
		return e
	}
	return nil
}

// sweep erases what has expired. It rebuilds the dictionary, which cannot drop a term.
func (l *ledger) sweep(now, afterExpiry int64) {
	if l.nextSweep == 0 || l.nextSweep > now {
		return
	}
	old := l.holdings
	l.holdings = newHoldings()
	l.policies, l.aliases = old.policies, old.aliases
	for hash, t := range old.expired {
		if t.purge > now {
			l.bury(hash, t)
		}
	}
	for e := range old.byValue.All() {
		if e.live(now) {
			l.addEntry(e)
			l.sweepBy(e.expires)
		} else if e.expires+afterExpiry > now {
			l.bury(e.hash, tombstone{e.expires, e.expires + afterExpiry})
		}
	}
	maps.DeleteFunc(old.replies, func(_ uint64, r replay) bool { return r.expires != 0 && r.expires <= now })
	l.replies = old.replies
}
