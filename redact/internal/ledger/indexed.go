package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/redactkit/redactkit/redact/internal/logindex"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// indexed is the start of a log, which a ledger has not loaded. Before a ledger's holdings are asked anything, the
// methods here fetch into them whatever could change the answer. They need the ledger's turn, and report a failure
// in Err.
type indexed struct {
	*logindex.Index
	chain chain
	// ledger and ctx are set by [ledger.index].
	ledger *ledger
	ctx    context.Context

	// batches are those that have been read, by number. One is nil if its values have been erased.
	batches map[int64]*batchView
	// fetched has the keys of the terms and replays that the holdings have in full.
	fetched map[logindex.Key]bool
	spelled map[logindex.Key][]*entry
	// entries counts those that were added to the holdings.
	entries int
	// calls counts the transactions that have used the ledger.
	calls int
	// longest is the length of the longest value.
	longest  int
	hasKnown bool
	// batchBytes and pageBytes are the sizes of what has been read. They need no lock.
	batchBytes, pageBytes atomic.Int64
}

func newIndexed(c chain, now int64) *indexed {
	x := &indexed{
		chain:   c,
		batches: map[int64]*batchView{},
		fetched: map[logindex.Key]bool{},
		spelled: map[logindex.Key][]*entry{},
	}
	x.Index = c.open(now, func(seg *segment, number int) ([]byte, error) {
		page, err := x.ledger.store.readIndexPage(x.ctx, x.ledger.keys(), seg, number)
		x.pageBytes.Add(int64(len(page)))
		return page, err
	})
	for _, seg := range c.segments {
		x.longest = max(x.longest, int(seg.Longest))
		x.hasKnown = x.hasKnown || seg.hasKnown
	}
	return x
}

// index returns the indexed part of the log, which must have one, ready for lookups. The caller has the turn.
func (l *ledger) index(ctx context.Context, now int64) *indexed {
	x := l.indexed
	x.ledger = l
	x.ctx = ctx
	x.Now = max(x.Now, now)
	x.Err = nil
	return x
}

// footprint is roughly the memory of what has been read, beside the entries.
func (x *indexed) footprint() int { return int(x.batchBytes.Load() + 2*x.pageBytes.Load()) }

// readBatch reports false if the log has no batch with that number.
func (x *indexed) readBatch(seq int64) (Batch, bool) {
	batches, err := x.ledger.store.readBatches(x.ctx, Position{Epoch: x.chain.epoch, Seq: seq}, seq)
	x.Err = err
	if len(batches) == 0 {
		return Batch{}, false
	}
	return batches[0].Batch, true
}

// batch returns the batch that a live Ref points into, or nil if its values have just been erased.
func (x *indexed) batch(ref logindex.Ref) *batchView {
	view, isRead := x.batches[ref.Seq]
	if isRead || x.Err != nil {
		return view
	}
	l := x.ledger
	batch, exists := x.readBatch(ref.Seq)
	if x.Err == nil && (!exists || orNever(batch.Expires) != ref.Expires) {
		x.Err = errStale
	}
	if x.Err != nil {
		return nil
	}
	if !isExpired(batch, x.Now) {
		l.store.keys.lookFor(x.ctx, []Batch{batch})
		var err error
		if view, err = l.keys().openValues(batch, l.intern); err != nil {
			x.Err = fmt.Errorf("reading the vault: %w", err)
			return nil
		}
		x.batchBytes.Add(int64(len(view.data)))
		l.change(func() { l.sweepBy(view.expires) })
	}
	x.batches[ref.Seq] = view
	return view
}

// stored returns the value at a Ref as its batch has it.
func (x *indexed) stored(ref logindex.Ref) (_ entry, ok bool) {
	view := x.batch(ref)
	if view == nil {
		return entry{}, false
	}
	if ref.Item >= len(view.offsets) {
		x.Err = errStale
		return entry{}, false
	}
	return view.entry(ref.Item), true
}

// isAsked reports whether the number that stands at a Ref is the one that was looked up. If the lookup could not
// have led to that number, the batch is not the one that was indexed.
func (x *indexed) isAsked(kind logindex.Kind, found, asked uint64) bool {
	if !x.OfNumber(kind, found).IsLike(x.OfNumber(kind, asked)) {
		x.Err = errStale
	}
	return found == asked
}

// settle fetches every copy of the values that have a hash. All entries come into the holdings this way, so that
// each has the category of its first copy and the expiry of its last.
func (x *indexed) settle(hash uint64) {
	l := x.ledger
	if held := l.withHash(hash); held != nil && held.isSettled {
		return
	}
	var copies []*entry
	for _, ref := range x.Live(logindex.Token, x.OfNumber(logindex.Token, hash)) {
		if e, ok := x.stored(ref); ok && x.isAsked(logindex.Token, e.hash, hash) {
			copies = append(copies, &e)
		}
	}
	if x.Err != nil || copies == nil && l.withHash(hash) == nil {
		return
	}
	l.change(func() {
		before := l.byHash.Len()
		for _, e := range slices.Backward(copies) {
			l.addEarlier(e)
		}
		x.entries += l.byHash.Len() - before
		l.withHash(hash).isSettled = true
	})
}

// entryAt returns the holdings' entry for the value at a live Ref, or nil.
func (x *indexed) entryAt(ref logindex.Ref) *entry {
	stored, ok := x.stored(ref)
	if !ok {
		return nil
	}
	x.settle(stored.hash)
	e := x.ledger.like(&stored)
	if e == nil && x.Err == nil {
		x.Err = errStale
	}
	return e
}

// fetchTerm fetches the values whose [rules.Term] has a key.
func (x *indexed) fetchTerm(key logindex.Key) {
	if x.fetched[key] {
		return
	}
	refs := x.Live(logindex.Term, key)
	for _, ref := range refs {
		x.entryAt(ref)
	}
	if refs != nil && x.Err == nil {
		x.fetched[key] = true
	}
}

// fetchText fetches the values that are a text.
func (x *indexed) fetchText(text string) {
	if len(text) <= x.longest {
		x.fetchTerm(x.OfText(logindex.Term, rules.Term(text)))
	}
}

// fetchKnown fetches the values that propagate and stand in a normalised text.
func (x *indexed) fetchKnown(text string) error {
	return x.Search(logindex.Term, text, func(_, _ int, key logindex.Key) { x.fetchTerm(key) })
}

// fetchTombstone fetches when the token with a hash expired, if it did.
func (x *indexed) fetchTombstone(hash uint64) {
	l := x.ledger
	if _, isHeld := l.expired[hash]; isHeld {
		return
	}
	for _, ref := range slices.Backward(x.Expired(x.OfNumber(logindex.Token, hash))) {
		if x.Err != nil {
			return
		}
		batch, exists := x.readBatch(ref.Seq)
		if !exists || unix(batch.Purge) <= x.Now {
			continue
		}
		hashes, err := l.keys().open(partTokens, batch.Expires, batch.Tokens)
		if err != nil && !errors.Is(err, errOtherKey) {
			x.Err = fmt.Errorf("reading the vault: %w", err)
		}
		if len(hashes) >= 8*ref.Item+8 && binary.BigEndian.Uint64(hashes[8*ref.Item:]) == hash {
			l.change(func() { l.addTombstone(hash, tombstone{expired: unix(batch.Expires), purge: unix(batch.Purge)}) })
			return
		}
	}
}

// fetchReplay fetches the replays and notes with a fingerprint.
func (x *indexed) fetchReplay(fingerprint uint64) {
	key := x.OfNumber(logindex.Replay, fingerprint)
	if x.fetched[key] {
		return
	}
	var copies []replay
	for _, ref := range x.Live(logindex.Replay, key) {
		view := x.batch(ref)
		switch {
		case view == nil:
		case ref.Item >= len(view.replays):
			x.Err = errStale
		case x.isAsked(logindex.Replay, view.replays[ref.Item].fingerprint, fingerprint):
			copies = append(copies, view.replays[ref.Item])
		}
	}
	if x.Err != nil || copies == nil {
		return
	}
	x.fetched[key] = true
	x.ledger.change(func() {
		for _, r := range slices.Backward(copies) {
			x.ledger.addEarlierReplay(r)
		}
	})
}

// propagatesUntil returns when the value with a hash stops being masked wherever it turns up, as an entry has its
// expiry. It reads no batch, and reports false if the index has no such value or cannot be read.
func (x *indexed) propagatesUntil(hash uint64) (expires int64, ok bool) {
	for _, ref := range x.Live(logindex.Token, x.OfNumber(logindex.Token, hash)) {
		if ref.Extra == tokenPropagates {
			expires = max(expires, ref.Expires)
		}
	}
	return unix(timeAfter(expires, 0)), expires != 0
}

// firstNames returns the first different names at some Refs, at most limit.
func (x *indexed) firstNames(refs []logindex.Ref, limit int) []*entry {
	var names []*entry
	for _, ref := range refs {
		if len(names) == limit {
			break
		}
		if e := x.entryAt(ref); e != nil && !slices.Contains(names, e) {
			names = append(names, e)
		}
	}
	return names
}

// Part, Spelled and Spellings make the index the [spelling.Source] of the holdings' names.
func (x *indexed) Part(word []byte, limit int) (names []*entry, initials uint32, ok bool) {
	refs := x.Live(logindex.Part, x.OfText(logindex.Part, string(word)))
	for _, ref := range refs {
		initials |= ref.Extra
	}
	names = x.firstNames(refs, limit)
	return names, initials, x.Err == nil
}

func (x *indexed) Spelled(term string, limit int) []*entry {
	key := x.OfText(logindex.Spelling, term)
	names := x.spelled[key]
	if names != nil {
		return names
	}
	names = x.firstNames(x.Live(logindex.Spelling, key), limit)
	if names != nil && x.Err == nil {
		x.spelled[key] = names
	}
	return names
}

func (x *indexed) Spellings(text string) (ranges [][2]int, err error) {
	err = x.Search(logindex.Spelling, text, func(start, end int, _ logindex.Key) { ranges = append(ranges, [2]int{start, end}) })
	return ranges, err
}
