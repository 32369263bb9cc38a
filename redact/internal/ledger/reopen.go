package ledger

import (
	"context"
	"slices"
)

// openIndex lets a ledger that has read nothing start where its log's index ends. The next read checks that the log
// still has the last batch that was indexed, and else starts again without the index. The caller has the turn.
func (l *ledger) openIndex(ctx context.Context, now int64) error {
	if l.at != (Position{}) || l.traces != nil || l.keepsWhole {
		return nil
	}
	c, err := l.store.readChain(ctx, l.id)
	if err != nil || len(c.segments) == 0 {
		return err
	}
	l.change(func() {
		l.reset()
		l.setIndexed(newIndexed(c, now))
		l.at = Position{Epoch: c.epoch, Seq: c.last()}
		l.mark = c.segments[len(c.segments)-1].mark
	})
	l.isLarge = true
	l.rebuildIfDue(c, now)
	return nil
}

// rebuildIfDue has the hashes of long-expired values taken out of an index.
func (l *ledger) rebuildIfDue(c chain, now int64) {
	if slices.ContainsFunc(c.segments, func(seg *segment) bool { return seg.rebuildAt <= now }) {
		l.store.indexer.add(l.id, false)
	}
}

// reopen reads the log again as a new process would, or whole. Until that has succeeded the ledger stays as it
// was, so no call finds it empty. The caller has the turn.
func (l *ledger) reopen(ctx context.Context, now int64, whole bool) error {
	fresh := l.store.newLedger(l.id, l.vault)
	fresh.keepsWhole = whole
	if err := fresh.catchUp(ctx, now); err != nil {
		return err
	}
	l.change(func() {
		l.holdings = fresh.holdings
		l.at = fresh.at
		l.mark = fresh.mark
		l.generation = fresh.generation
		l.behind = false
	})
	l.unindexed = fresh.unindexed
	return nil
}

// lighten drops a large ledger's values from memory, if the index can find them. It also has the index of a log
// that nobody writes to built again when that is due.
func (l *ledger) lighten(ctx context.Context, now int64) error {
	const bytesPerValue = 768
	most := l.store.sizes.mostHeld
	l.mu.RLock()
	isLarge := l.vault != nil && l.byText.Len()+len(l.expired)+len(l.replays) > most
	x := l.indexed
	l.mu.RUnlock()
	if x == nil && !isLarge {
		return nil
	}
	c, err := l.store.readChain(ctx, l.id)
	if err != nil || len(c.segments) == 0 {
		return err
	}
	l.rebuildIfDue(c, now)
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	isWorthIt := isLarge && !l.keepsWhole
	if x != nil {
		hasReadMuch := x.entries > most || x.footprint() > most*bytesPerValue
		isWorthIt = hasReadMuch || isLarge && c.last() > x.chain.last()
	}
	if !isWorthIt || x != l.indexed {
		return nil
	}
	if err := l.reopen(ctx, now, false); err != nil {
		return err
	}
	l.keepsWhole = l.indexed == nil // the index does not fit, so trying again would only cost time
	return nil
}
