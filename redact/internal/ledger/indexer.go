package ledger

import (
	"context"
	"maps"
	"math/rand/v2"
	"sync"
	"time"
)

// indexSizes decide when a log is indexed. They are weights, so roughly numbers of values.
type indexSizes struct {
	// leastLog is the smallest log that gets an index, and leastSegment how much must follow it to be added.
	leastLog, leastSegment int
	// mostSegment bounds the time and memory that building one segment takes.
	mostSegment int
	// mostHeld is how many values a ledger may hold before it goes back to reading them on demand.
	mostHeld int
	// batchBytes is about how much of a call's values goes into each batch, so that one can be read cheaply.
	batchBytes int
}

var defaultIndexSizes = indexSizes{
	leastLog: 8192, leastSegment: 2048, mostSegment: 1 << 18, mostHeld: 1 << 16, batchBytes: 16 << 10,
}

// weightOf is what loading a batch costs, in values.
func weightOf(batch Batch) int { return 4 + len(batch.Tokens)/8 + len(batch.Values)/256 }

// An indexer brings indexes up to date in the background, one at a time.
type indexer struct {
	store *Store
	// closing ends the pause before the work, and cancel the work itself.
	closing chan struct{}
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// due has the logs that are waiting. It is true for those whose index is damaged.
	due                 map[LogID]bool
	isRunning, isClosed bool
}

func newIndexer(s *Store) *indexer {
	x := &indexer{store: s, closing: make(chan struct{}), due: map[LogID]bool{}}
	x.ctx, x.cancel = context.WithCancel(context.Background())
	return x
}

// add has a log's index brought up to date soon, or built again if it is damaged.
func (x *indexer) add(id LogID, isDamaged bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.isClosed {
		return
	}
	x.due[id] = x.due[id] || isDamaged
	if !x.isRunning {
		x.isRunning = true
		x.working.Go(x.run)
	}
}

func (x *indexer) run() {
	for isLast := false; !isLast; {
		// The pause lets a burst of calls be indexed together, and by only one of the processes that saw it.
		select {
		case <-time.After(2*time.Second + rand.N(2*time.Second)):
		case <-x.closing:
		}
		x.indexDue()
		x.mu.Lock()
		isLast = len(x.due) == 0
		x.isRunning = !isLast
		x.mu.Unlock()
	}
}

func (x *indexer) indexDue() {
	x.mu.Lock()
	due := maps.Clone(x.due)
	clear(x.due)
	x.mu.Unlock()
	for id, isDamaged := range due {
		if err := x.store.updateIndex(x.ctx, id, isDamaged); err != nil && x.ctx.Err() == nil {
			x.store.warn("a large session could not be indexed, so a process reads more of it at its start: " + err.Error())
		}
	}
}

// close does the work that is due, since a short-lived process would else never index what it stored.
// What takes too long is left to the next process.
func (x *indexer) close() {
	x.mu.Lock()
	if !x.isClosed {
		x.isClosed = true
		close(x.closing)
	}
	x.mu.Unlock()
	defer x.cancel()
	defer time.AfterFunc(backgroundTimeout, x.cancel).Stop()
	x.working.Wait()
}

// indexIfDue has the log indexed once the ledger has seen enough batches that are not. The caller has the turn.
func (l *ledger) indexIfDue(ctx context.Context) {
	least := l.store.sizes.leastLog
	if l.isLarge {
		least = l.store.sizes.leastSegment
	}
	if l.unindexed < least || l.traces != nil {
		return
	}
	l.unindexed = 0
	l.isLarge = true
	if l.store.keepsIndexes(ctx) {
		l.store.indexer.add(l.id, false)
	}
}
