package redact

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// A ledger that is dropped is read from the vault again when it is next needed.
const (
	maxCachedLedgers = 1024
	idleLedgerLife   = 15 * time.Minute
)

// A ledgerCache shares each log's ledger among the sessions that use it.
type ledgerCache struct {
	vault Vault
	keys  [][]byte // the current one first

	mu      sync.Mutex
	ledgers map[LogID]*ledger
}

func newLedger(masters [][]byte, id LogID, vault Vault) *ledger {
	keys := newLogKeys(masters[0], id)
	for _, master := range masters[1:] {
		keys.previous = append(keys.previous, newLogKeys(master, id))
	}
	return &ledger{id: id, vault: vault, keys: keys, holdings: newHoldings()}
}

func (c *ledgerCache) acquire(id LogID) *ledger {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.ledgers[id]
	if l == nil {
		if len(c.ledgers) >= maxCachedLedgers {
			byAge := slices.SortedFunc(maps.Values(c.ledgers), func(a, b *ledger) int { return a.lastUsed.Compare(b.lastUsed) })
			c.dropIdle(byAge[len(byAge)/4].lastUsed)
		}
		l = newLedger(c.keys, id, c.vault)
		c.ledgers[id] = l
	}
	l.users++
	return l
}

func (c *ledgerCache) release(ledgers ...*ledger) {
	now := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range ledgers {
		l.users, l.lastUsed = l.users-1, now
	}
}

func (c *ledgerCache) dropIdle(since time.Time) {
	maps.DeleteFunc(c.ledgers, func(_ LogID, l *ledger) bool { return l.users == 0 && !l.lastUsed.After(since) })
}

func (c *ledgerCache) snapshot() []*ledger {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.ledgers))
}

func (c *ledgerCache) erase(matches func(LogID) bool) {
	for _, l := range c.snapshot() {
		if matches(l.id) {
			l.erase()
		}
	}
}

func (l *ledger) erase() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reset()
}

// tidy erases from memory what has expired, or was forgotten by another
// process, without waiting for the session's next call.
func (c *ledgerCache) tidy(ctx context.Context, now time.Time, afterExpiry time.Duration) {
	c.mu.Lock()
	c.dropIdle(now.Add(-idleLedgerLife))
	c.mu.Unlock()
	for _, l := range c.snapshot() {
		l.mu.Lock()
		if l.catchUp(ctx, now.Unix()) != nil {
			l.reset()
		}
		l.sweep(now.Unix(), int64(afterExpiry.Seconds()))
		l.mu.Unlock()
	}
}
