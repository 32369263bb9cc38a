package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
)

// Forget erases the session's values. A stored session's cross-session values
// belong to its owner, and stay.
func (s Session) Forget(ctx context.Context) error {
	ledgers, err := s.acquire()
	if err != nil {
		return err
	}
	defer s.release(ledgers)
	if !s.IsStored() {
		if err := ledgers.stable.erase(ctx); err != nil {
			return err
		}
		return ledgers.own.erase(ctx)
	}
	if s.isShared {
		if err := s.store.forgetLearnt(ctx, s.id.Owner); err != nil {
			return err
		}
	}
	if err := s.store.forget(ctx, s.id, func() error { return s.store.vault.Forget(ctx, s.id) }); err != nil {
		return err
	}
	return ledgers.own.erase(ctx)
}

// forget calls erase, and sees to it that the erased tokens are never given out again.
func (s *Store) forget(ctx context.Context, id LogID, erase func() error) error {
	saltErr := s.changeSalt(ctx, id)
	if err := erase(); err != nil {
		return vaultError(ctx, "erasing from the vault", err)
	}
	if saltErr != nil { // a vault that was full may have room now
		return s.changeSalt(ctx, id)
	}
	return nil
}

// ForgetOwner erases an owner's values in every session, stored or transient.
func (s *Store) ForgetOwner(ctx context.Context, owner string) error {
	if vaultlog.IsReserved(owner) {
		return fmt.Errorf("the owner's name %q is reserved", owner)
	}
	if err := s.forget(ctx, LogID{Owner: owner}, func() error { return s.vault.ForgetOwner(ctx, owner) }); err != nil {
		return err
	}
	for _, l := range s.open() {
		if l.id.Owner != owner {
			continue
		}
		if err := l.erase(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close indexes the logs that are due, and drops every value from memory once the calls under way have ended.
func (s *Store) Close() {
	s.indexer.close()
	for _, l := range s.open() {
		_ = l.erase(context.Background()) // only a context that ends makes it fail
	}
}

// Tidy drops idle ledgers, and erases from the others what has expired or was
// forgotten by another process, without waiting for their sessions' next calls.
func (s *Store) Tidy(ctx context.Context, now time.Time, afterExpiry time.Duration) {
	s.mu.Lock()
	s.dropIdle(now.Add(-idleLedgerLife))
	s.mu.Unlock()
	for _, l := range s.open() {
		if ctx.Err() == nil && l.traces == nil {
			l.tidy(ctx, now.Unix(), afterExpiry)
		}
	}
}

// tidy does what it can in time. What it leaves is done by the next round.
func (l *ledger) tidy(ctx context.Context, now int64, afterExpiry time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, backgroundTimeout)
	defer cancel()
	if l.refresh(ctx, now) != nil {
		// The vault may have erased them, so the values must not outlive it here.
		_ = l.erase(ctx)
	}
	_ = l.eraseExpired(ctx, now, afterExpiry)
	_ = l.lighten(ctx, now)
}

// Purge has the vault erase what has expired. It gives up after a while.
func (s *Store) Purge(ctx context.Context, now time.Time) (expired, removed int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 6*backgroundTimeout)
	defer cancel()
	expired, removed, err = s.vault.Purge(ctx, now)
	if err != nil {
		return 0, 0, vaultError(ctx, "purging the vault", err)
	}
	return expired, removed, nil
}
