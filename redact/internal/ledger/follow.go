package ledger

import (
	"context"
	"fmt"

	"github.com/redactkit/redactkit/internal/vaultlog"
)

// This file keeps a ledger in step with its log. A position is not enough for that: a vault that was restored
// from a backup, or failed over to a replica that was behind, gives old positions to new batches. So a ledger
// also remembers the mark of its last batch, and starts again if the vault has another batch there.

// A cursor is how far a ledger has read.
type cursor struct {
	vaultlog.Tail
	generation uint64
}

func (l *ledger) cursor() cursor {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return cursor{vaultlog.Tail{End: l.at, Mark: l.mark}, l.generation}
}

func (c cursor) isAt(tail vaultlog.Tail) bool {
	return c.End == tail.End && (c.Mark == tail.Mark || tail.Mark == vaultlog.Mark{})
}

// refresh brings ledgers up to date. Nearly always the vault has nothing new, and then calls do not wait for
// each other.
func (s *Store) refresh(ctx context.Context, ledgers []*ledger, now int64) error {
	stored := make([]*ledger, 0, vaultlog.MaxTails)
	ids := make([]LogID, 0, vaultlog.MaxTails)
	before := make([]cursor, 0, vaultlog.MaxTails)
	for _, l := range ledgers {
		if l.vault != nil {
			stored = append(stored, l)
			ids = append(ids, l.id)
			before = append(before, l.cursor())
		}
	}
	if len(stored) == 0 {
		return nil
	}
	tails, err := s.vault.Tails(ctx, ids)
	if err != nil {
		return vaultError(ctx, "reading the vault", err)
	}
	for i, l := range stored {
		if tails != nil && (before[i].isAt(tails[i]) || l.cursor().isAt(tails[i])) {
			continue
		}
		if err := l.refresh(ctx, now); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) refresh(ctx context.Context, now int64) error {
	if l.vault == nil {
		return nil
	}
	from := l.cursor()
	if from.End == (Position{}) && l.traces == nil {
		c, err := l.store.readChain(ctx, l.id)
		if err != nil {
			return err
		}
		if len(c.segments) > 0 {
			return l.waitAndCatchUp(ctx, now)
		}
	}
	page, err := l.readAfter(ctx, from)
	if err != nil {
		return err
	}
	if !page.isRestart && page.End == from.End && len(page.Batches) == 0 && !page.More {
		return nil
	}
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	if l.cursor() != from {
		return l.catchUp(ctx, now)
	}
	return l.loadFrom(ctx, page, now)
}

func (l *ledger) waitAndCatchUp(ctx context.Context, now int64) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	return l.catchUp(ctx, now)
}

// A nextPage is what a ledger must load next.
type nextPage struct {
	Page
	// isRestart is set if the page is the log's first, and what the ledger holds is void.
	isRestart bool
}

// readAfter reads from one batch before a cursor, to see that the vault still has that batch.
func (l *ledger) readAfter(ctx context.Context, from cursor) (nextPage, error) {
	page, err := l.read(ctx, Position{Epoch: from.End.Epoch, Seq: max(from.End.Seq-1, 0)})
	switch {
	case err != nil:
		return nextPage{}, err
	case page.End.Epoch != from.End.Epoch:
		return nextPage{Page: page, isRestart: true}, nil
	case len(page.Batches) == 0 && page.End == from.End: // there is no log, or its last batch was purged
		return nextPage{Page: page}, nil
	case len(page.Batches) > 0 && vaultlog.MarkOf(page.Batches[0].Tokens) == from.Mark:
		page.Batches = page.Batches[1:]
		return nextPage{Page: page}, nil
	}
	if int64(len(page.Batches)) > page.End.Seq-from.End.Seq { // so no purge explains it
		l.store.warnOfRollback()
	}
	page, err = l.read(ctx, Position{})
	return nextPage{Page: page, isRestart: true}, err
}

func (l *ledger) read(ctx context.Context, after Position) (Page, error) {
	page, err := l.vault.Read(ctx, l.id, after)
	if err != nil {
		return Page{}, vaultError(ctx, "reading the vault", err)
	}
	return page, nil
}

// catchUp reads what other processes have added or erased. The caller has the turn.
func (l *ledger) catchUp(ctx context.Context, now int64) error {
	if l.vault == nil {
		return nil
	}
	if err := l.openIndex(ctx, now); err != nil {
		return err
	}
	page, err := l.readAfter(ctx, l.cursor())
	if err != nil {
		return err
	}
	return l.loadFrom(ctx, page, now)
}

// loadFrom loads a page, and those that follow it. The caller has the turn.
func (l *ledger) loadFrom(ctx context.Context, page nextPage, now int64) error {
	for {
		l.store.keys.lookFor(ctx, page.Batches)
		if err := l.loadPage(page, now); err != nil {
			return err
		}
		if !page.More {
			l.indexIfDue(ctx)
			return nil
		}
		next, err := l.read(ctx, l.at)
		if err != nil {
			return err
		}
		page = nextPage{Page: next, isRestart: next.End.Epoch != l.at.Epoch}
	}
}

func (l *ledger) loadPage(page nextPage, now int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if page.isRestart {
		l.reset()
	}
	for _, batch := range page.Batches {
		if err := l.loadBatch(batch, now); err != nil {
			l.reset()
			return fmt.Errorf("reading the vault: %w", err)
		}
		l.mark = vaultlog.MarkOf(batch.Tokens)
		l.unindexed += weightOf(batch)
	}
	l.at = page.End
	l.behind = page.More
	return nil
}

// largestTail is the size past which a batch is followed by an empty one, since every call looks at a log's last batch.
const largestTail = 32 << 10

// commit appends sealed batches to the log in one step, and calls apply to add their contents to the ledger. There
// may be several only if the vault keeps indexes. The caller has the turn.
func (l *ledger) commit(ctx context.Context, apply func(), batches ...Batch) error {
	last := batches[len(batches)-1]
	var at Position
	var err error
	if len(batches) == 1 {
		at, err = l.vault.Commit(ctx, l.id, last)
	} else {
		at, err = l.vault.CommitAll(ctx, l.id, batches)
	}
	if err != nil {
		return vaultError(ctx, "writing the vault", err)
	}
	l.change(func() {
		isNext := at.Seq == l.at.Seq+int64(len(batches)) && (at.Epoch == l.at.Epoch || l.at == Position{})
		if !isNext {
			// After anyone else's batch, ours is read back in its order, so that
			// every process settles on the same category for a value.
			l.behind = true
			return
		}
		l.at = at
		l.mark = vaultlog.MarkOf(last.Tokens)
		apply()
	})
	for _, batch := range batches {
		l.unindexed += weightOf(batch)
	}
	l.indexIfDue(ctx)
	if len(last.Values)+len(last.Tokens) > largestTail {
		_ = l.commit(ctx, func() {}, l.emptyBatch(last)) // it only saves time
	}
	return nil
}

// emptyBatch returns a batch that adds nothing, and lasts as long as another.
func (l *ledger) emptyBatch(like Batch) Batch {
	if l.traces != nil {
		return l.keys().sealBatch(traceRecord{}.encode(), nil, like)
	}
	values, tokens := contents{}.encode()
	return l.keys().sealBatch(values, tokens, like)
}
