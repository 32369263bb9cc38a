package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
)

// A ledger is one process's opened copy of a log.
//
// It has two locks. The turn is held across vault and audit I/O, so a caller
// waits for it only as long as its context allows. The mutex is never held
// across I/O. Whoever changes the fields below it holds both, and either one is
// enough to read them.
type ledger struct {
	id    LogID
	store *Store
	vault Vault // nil for a transient session

	// derived are the log's keys under masters. Both are used only with the turn.
	derived *logKeys
	masters *masterKeys

	// These too are used only with the turn.
	// unindexed is the weight of the batches that the ledger has seen since its log was last due to be indexed.
	unindexed int
	// isLarge is set once the log has been large enough for an index.
	isLarge bool
	// keepsWhole is set if the ledger is not to use the index.
	keepsWhole bool

	// users, lastUsed and footprint are guarded by the Store's mutex.
	users     int
	lastUsed  time.Time
	footprint int

	turn chan struct{}
	mu   sync.RWMutex
	at   Position
	mark vaultlog.Mark // of the last batch that was read
	// generation changes when the holdings are dropped. No two ledgers have the same.
	generation uint64
	// behind is set while the vault is known to have more than this copy.
	behind bool
	holdings
	// traces is set for a log of traces, whose holdings stay empty.
	traces *traces
	// learnt is set for an owner's own log, once its learnt sets have been read. It needs neither lock.
	learnt atomic.Pointer[learntSets]
}

func (s *Store) newLedger(id LogID, vault Vault) *ledger {
	l := &ledger{
		id:         id,
		store:      s,
		vault:      vault,
		turn:       make(chan struct{}, 1),
		generation: s.generations.Add(1),
		holdings:   newHoldings(),
	}
	if id.Owner == vaultlog.TracesOwner {
		l.traces = &traces{}
	}
	return l
}

// keys returns the log's keys. The caller has the turn.
func (l *ledger) keys() *logKeys {
	if masters := l.store.keys.current.Load(); masters != l.masters {
		l.masters = masters
		l.derived = newLogKeys(masters.keys, l.id)
	}
	return l.derived
}

func (l *ledger) takeTurn(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case l.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for the session's other calls: %w", ctx.Err())
	}
}

func (l *ledger) endTurn() { <-l.turn }

// change runs a function that changes the ledger. The caller has the turn.
func (l *ledger) change(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// reset drops everything. The caller holds both locks.
func (l *ledger) reset() {
	l.holdings = newHoldings()
	l.unindexed = 0
	l.keepsWhole = false
	l.learnt.Store(nil)
	l.at = Position{}
	l.behind = true
	l.mark = vaultlog.Mark{}
	l.generation = l.store.generations.Add(1)
	if l.traces != nil {
		l.traces.restart()
	}
}

// erase drops the values from memory.
func (l *ledger) erase(ctx context.Context) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	l.change(l.reset)
	return nil
}

// isInUse reports whether the log may have any token in it.
func (l *ledger) isInUse() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.byHash.Len()+len(l.expired) > 0 || l.indexed != nil
}

func isExpired(batch Batch, now int64) bool {
	expires := unix(batch.Expires)
	return expires != 0 && (expires <= now || len(batch.Values) == 0)
}

func (l *ledger) loadBatch(batch Batch, now int64) error {
	if l.traces != nil {
		return l.loadTraces(batch)
	}
	if isExpired(batch, now) {
		return l.loadExpired(batch, now)
	}
	plain, err := l.keys().open(partValues, batch.Expires, batch.Values)
	if err != nil {
		return err
	}
	defer clear(plain)
	opened, err := decodeContents(plain, l.intern)
	if err != nil {
		return err
	}
	l.add(opened, unix(batch.Expires))
	return nil
}

// loadExpired notes the tokens of a batch whose values are gone.
func (l *ledger) loadExpired(batch Batch, now int64) error {
	hashes, err := l.keys().open(partTokens, batch.Expires, batch.Tokens)
	if errors.Is(err, errOtherKey) { // a retired key is not needed for values that are gone
		return nil
	}
	if err != nil {
		return err
	}
	t := tombstone{expired: unix(batch.Expires), purge: unix(batch.Purge)}
	for ; len(hashes) >= 8 && t.purge > now; hashes = hashes[8:] {
		l.addTombstone(binary.BigEndian.Uint64(hashes), t)
	}
	return nil
}

// eraseExpired drops from memory the values that had expired by a time.
func (l *ledger) eraseExpired(ctx context.Context, now int64, afterExpiry time.Duration) error {
	l.mu.RLock()
	isDue := l.needsSweep(now)
	l.mu.RUnlock()
	if !isDue {
		return nil
	}
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	if l.indexed == nil {
		l.change(func() { l.sweep(now, int64(afterExpiry.Seconds())) })
		return nil
	}
	err := l.reopen(ctx, now, false)
	if err != nil {
		l.change(l.reset)
	}
	return err
}
