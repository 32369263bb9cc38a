package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"
)

// A ledger is one process's opened copy of a log.
//
// It has two locks. The turn is held across vault and audit I/O, so a caller
// waits for it only as long as its context allows. The mutex is never held
// across I/O. Whoever changes the fields below it holds both, and either one is
// enough to read them.
type ledger struct {
	id    LogID
	vault Vault           // nil for a transient session
	keys  func() *logKeys // used only with the turn

	// users and lastUsed are guarded by the Store's mutex.
	users    int
	lastUsed time.Time

	turn chan struct{}
	mu   sync.RWMutex
	at   Position
	// resets counts the times that the holdings were dropped.
	resets int
	// behind is set while the vault is known to have more than this copy.
	behind bool
	holdings
}

func newLedger(masters [][]byte, id LogID, vault Vault) *ledger {
	return &ledger{
		id:       id,
		vault:    vault,
		keys:     sync.OnceValue(func() *logKeys { return newLogKeys(masters, id) }),
		turn:     make(chan struct{}, 1),
		holdings: newHoldings(),
	}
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
	l.at = Position{}
	l.behind = true
	l.resets++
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

// isInUse reports whether the ledger has any token in it.
func (l *ledger) isInUse() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.byHash.Len()+len(l.expired) > 0
}

// refresh brings the ledger up to date. Nearly always the vault has nothing new,
// and then calls do not wait for each other.
func (l *ledger) refresh(ctx context.Context, now int64) error {
	if l.vault == nil {
		return nil
	}
	l.mu.RLock()
	at := l.at
	resets := l.resets
	l.mu.RUnlock()
	page, err := l.vault.Read(ctx, l.id, at)
	if err != nil {
		return vaultError(ctx, "reading the vault", err)
	}
	if page.End == at && len(page.Batches) == 0 && !page.More {
		return nil
	}
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	if l.at == at && l.resets == resets {
		if err := l.loadPage(page, now); err != nil || !page.More {
			return err
		}
	}
	return l.catchUp(ctx, now)
}

// catchUp reads what other processes have added or erased. The caller has the turn.
func (l *ledger) catchUp(ctx context.Context, now int64) error {
	for more := l.vault != nil; more; {
		page, err := l.vault.Read(ctx, l.id, l.at)
		if err != nil {
			return vaultError(ctx, "reading the vault", err)
		}
		if err := l.loadPage(page, now); err != nil {
			return err
		}
		more = page.More
	}
	return nil
}

// loadPage opens the page that follows the ledger's position. The caller has the turn.
func (l *ledger) loadPage(page Page, now int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if page.End.Epoch != l.at.Epoch {
		l.reset()
	}
	for _, batch := range page.Batches {
		if err := l.loadBatch(batch, now); err != nil {
			l.reset()
			return fmt.Errorf("reading the vault: %w", err)
		}
	}
	l.at = page.End
	l.behind = page.More
	return nil
}

func (l *ledger) loadBatch(batch Batch, now int64) error {
	expires := unix(batch.Expires)
	if expires != 0 && (expires <= now || len(batch.Values) == 0) {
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
	l.add(opened, expires)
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
	l.change(func() { l.sweep(now, int64(afterExpiry.Seconds())) })
	return nil
}
