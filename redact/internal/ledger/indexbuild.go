package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/logindex"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

const (
	// hashGrace is how long, in seconds, a segment keeps the hashes of a value that has expired. In a busy session
	// something expires every second, and the segment cannot be built again that often.
	hashGrace = 24 * 60 * 60
	// pageGrace keeps pages for the calls that began just before their values expired.
	pageGrace = 60
)

// updateIndex builds segments until little of a log is left unindexed. Other processes may be doing the same.
func (s *Store) updateIndex(ctx context.Context, id LogID, isDamaged bool) error {
	const mostConflicts = 3
	for conflicts := 0; conflicts < mostConflicts; {
		c, err := s.readChain(ctx, id)
		if err != nil || c.epoch == 0 {
			return err
		}
		fits, err := s.fitsLog(ctx, c)
		if err != nil {
			return err
		}
		if isDamaged || !fits {
			c.segments = nil
		}
		b, err := s.nextSegment(ctx, id, c)
		if err != nil || b == nil {
			return err
		}
		isPut, err := b.buildAndPut(ctx, c.stored)
		if err != nil && !isStale(err) {
			return err
		}
		// A page that cannot be read is damaged, unless another process has just replaced it.
		isDamaged = isDamaged && !isPut || isStale(err) && conflicts > 0
		if !isPut {
			conflicts++
		}
	}
	return nil
}

// fitsLog reports whether the log has the last batch that a chain indexes, and so was not turned back.
func (s *Store) fitsLog(ctx context.Context, c chain) (bool, error) {
	if len(c.segments) == 0 {
		return true, nil
	}
	last, err := s.readBatches(ctx, Position{Epoch: c.epoch, Seq: c.last()}, c.last())
	return len(last) == 1 && vaultlog.MarkOf(last[0].Tokens) == c.segments[len(c.segments)-1].mark, err
}

// eachBatch calls use for the batches from a position up to a number, until it reports false or fails.
func (s *Store) eachBatch(ctx context.Context, from Position, last int64, use func(vaultlog.NumberedBatch) (bool, error)) error {
	for {
		batches, err := s.readBatches(ctx, from, last)
		if err != nil || len(batches) == 0 {
			return err
		}
		for _, batch := range batches {
			if goesOn, err := use(batch); err != nil || !goesOn {
				return err
			}
			from.Seq = batch.Seq + 1
		}
	}
}

// nextSegment returns the builder of the segment that a chain needs next, or nil.
func (s *Store) nextSegment(ctx context.Context, id LogID, c chain) (*segmentBuilder, error) {
	now := time.Now().Unix()
	weight := 0
	var last int64
	var mark vaultlog.Mark
	err := s.eachBatch(ctx, Position{Epoch: c.epoch, Seq: c.last() + 1}, vaultlog.LastSeq, func(b vaultlog.NumberedBatch) (bool, error) {
		weight += weightOf(b.Batch)
		last = b.Seq
		mark = vaultlog.MarkOf(b.Tokens)
		return weight < s.sizes.mostSegment, nil
	})
	if err != nil {
		return nil, err
	}
	least := s.sizes.leastSegment
	if len(c.stored) > len(c.segments) { // what is of no use must be replaced
		least = 1
	} else if len(c.segments) == 0 {
		least = s.sizes.leastLog
	}
	if weight >= least {
		// Each segment is more than twice the next, so there are few, and a value is seldom indexed again.
		for _, seg := range slices.Backward(c.segments) {
			if seg.weight > 2*weight || seg.weight+weight > s.sizes.mostSegment {
				break
			}
			weight += seg.weight
			c.segments = c.segments[:len(c.segments)-1]
		}
		return s.newSegmentBuilder(ctx, id, c, last, mark, vaultlog.LastSeq, now), nil
	}
	for i, seg := range c.segments {
		if seg.rebuildAt <= now {
			c.segments = c.segments[:i]
			return s.newSegmentBuilder(ctx, id, c, seg.Last, seg.mark, seg.Last, now), nil
		}
	}
	return nil, nil
}

// A segmentBuilder indexes one run of a log's batches.
type segmentBuilder struct {
	store *Store
	id    LogID
	now   int64
	// first and last bound the run. The segment replaces those that start from first up to replacesUpTo.
	first              Position
	last, replacesUpTo int64

	header segment
	index  *logindex.Builder
	// purge is when the vault removes the last of the batches.
	purge int64
	// earlier is the index of the batches before the run, and expiries has the run's own values by their hashes.
	earlier  *logindex.Index
	expiries map[uint64]int64

	masters *masterKeys
	derived *logKeys
}

// newSegmentBuilder returns a builder for the batches that follow a chain, up to the one with a number and a mark.
func (s *Store) newSegmentBuilder(
	ctx context.Context, id LogID, before chain, last int64, mark vaultlog.Mark, replacesUpTo, now int64,
) *segmentBuilder {
	b := &segmentBuilder{
		store:        s,
		id:           id,
		now:          now,
		first:        Position{Epoch: before.epoch, Seq: before.last() + 1},
		last:         last,
		replacesUpTo: replacesUpTo,
		header:       segment{id: rand.Uint64(), epoch: before.epoch, mark: mark, rebuildAt: logindex.Never},
		index:        logindex.NewBuilder(logindex.Seed(before.epoch), before.last()+1),
		purge:        now,
		expiries:     map[uint64]int64{},
	}
	b.earlier = before.open(now, func(seg *segment, number int) ([]byte, error) { return s.readIndexPage(ctx, b.keys(), seg, number) })
	return b
}

func (b *segmentBuilder) keys() *logKeys {
	if masters := b.store.keys.current.Load(); masters != b.masters {
		b.masters = masters
		b.derived = newLogKeys(masters.keys, b.id)
	}
	return b.derived
}

// orNever gives a time in Unix seconds as package logindex has it.
func orNever(t time.Time) int64 {
	if t.IsZero() {
		return logindex.Never
	}
	return t.Unix()
}

// timeAfter is the reverse of [orNever], some seconds later.
func timeAfter(t, seconds int64) time.Time {
	if t == logindex.Never {
		return time.Time{}
	}
	return time.Unix(t+seconds, 0)
}

// buildAndPut stores the segment, unless the vault no longer has the headers that the caller has seen.
func (b *segmentBuilder) buildAndPut(ctx context.Context, seen [][]byte) (isPut bool, _ error) {
	err := b.store.eachBatch(ctx, b.first, b.last, func(batch vaultlog.NumberedBatch) (bool, error) {
		b.store.keys.lookFor(ctx, []Batch{batch.Batch})
		return true, b.addBatch(batch)
	})
	if err != nil {
		return false, err
	}
	sealed := b.seal()
	err = b.store.vault.WithIndexes(ctx, func(ctx context.Context, store vaultlog.IndexStore) (err error) {
		isPut, err = store.PutSegment(ctx, sealed, seen)
		return err
	})
	if err != nil {
		return false, vaultError(ctx, "writing the vault", err)
	}
	return isPut, nil
}

func (b *segmentBuilder) seal() vaultlog.Segment {
	var pages [][]byte
	b.header.Segment, pages = b.index.Build(b.last)
	keys := b.keys()
	sealed := vaultlog.Segment{First: b.first, ReplacesUpTo: b.replacesUpTo}
	sealed.Header = vaultlog.Page{Sealed: keys.seal(partIndex, time.Time{}, b.header.encode()), Purge: timeAfter(b.purge, 0)}
	for number, page := range pages {
		purge := sealed.Header.Purge
		if expires := b.header.Expires; !b.header.IsNeededAfterExpiry(number) && expires < b.purge-pageGrace {
			purge = timeAfter(expires, pageGrace)
		}
		plain := append(b.header.pagePrefix(number), page...)
		sealed.Pages = append(sealed.Pages, vaultlog.Page{Sealed: keys.seal(partIndex, time.Time{}, plain), Purge: purge})
	}
	return sealed
}

// rebuildAfter has the segment built again, once the grace after a time has passed.
func (b *segmentBuilder) rebuildAfter(t int64) {
	if t != logindex.Never {
		b.header.rebuildAt = min(b.header.rebuildAt, max(t, b.now)+hashGrace)
	}
}

func (b *segmentBuilder) addBatch(batch vaultlog.NumberedBatch) error {
	b.header.weight += weightOf(batch.Batch)
	b.purge = max(b.purge, orNever(batch.Purge))
	if isExpired(batch.Batch, b.now) {
		return b.addExpired(batch)
	}
	view, err := b.keys().openValues(batch.Batch, func(p rules.Policy) *rules.Policy { return &p })
	if err != nil {
		return fmt.Errorf("reading the vault: %w", err)
	}
	defer clear(view.data)
	ref := logindex.Ref{Seq: batch.Seq, Expires: orNever(batch.Expires)}
	b.rebuildAfter(ref.Expires)
	for ref.Item = range view.offsets {
		e := view.entry(ref.Item)
		b.addEntry(&e, ref)
	}
	for ref.Item = range view.replays {
		b.index.AddNumber(logindex.Replay, view.replays[ref.Item].fingerprint, ref)
	}
	return b.earlier.Err
}

// addExpired indexes the tokens of a batch whose values are gone, so that they can be told from unknown ones.
func (b *segmentBuilder) addExpired(batch vaultlog.NumberedBatch) error {
	hashes, err := b.keys().open(partTokens, batch.Expires, batch.Tokens)
	if errors.Is(err, errOtherKey) || batch.Purge.Unix() <= b.now { // a retired key is not needed for values that are gone
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the vault: %w", err)
	}
	b.rebuildAfter(batch.Purge.Unix())
	ref := logindex.Ref{Seq: batch.Seq, Expires: min(batch.Expires.Unix(), b.now)}
	for ref.Item = range len(hashes) / 8 {
		b.index.AddNumber(logindex.Token, binary.BigEndian.Uint64(hashes[8*ref.Item:]), ref)
	}
	return nil
}

// tokenPropagates is the Extra of the token of a value that is masked wherever it turns up.
const tokenPropagates = 1

// addEntry indexes all the ways in which [holdings] find an entry.
func (b *segmentBuilder) addEntry(e *entry, ref logindex.Ref) {
	b.count(e, ref.Expires)
	token := ref
	token.Extra = uint32(bitIf(e.propagates(), tokenPropagates))
	b.index.AddNumber(logindex.Token, e.hash, token)
	term := rules.Term(e.text)
	b.index.AddText(logindex.Term, term, e.propagates(), ref)
	if e.policy.Propagation == rules.PropagateNever {
		return
	}
	b.header.hasKnown = true
	if !e.policy.IsName() {
		return
	}
	addPart := func(word string, initials uint32) {
		part := ref
		part.Extra = initials
		spelling.NoteLength(b.index.AddPart(word, part), word)
	}
	spelling.Analyse(term, addPart, func(term string) { b.index.AddText(logindex.Spelling, term, true, ref) })
}

// count adds an entry to the totals that the limits on a session need.
func (b *segmentBuilder) count(e *entry, expires int64) {
	earlier := b.expiries[e.hash]
	for _, ref := range b.earlier.Live(logindex.Token, b.earlier.OfNumber(logindex.Token, e.hash)) {
		earlier = max(earlier, ref.Expires)
	}
	b.expiries[e.hash] = max(earlier, expires)
	b.index.Count(len(e.text), expires, earlier)
	b.header.bytes += len(e.text)
	if e.policy.Scope != rules.OwnerOnly {
		b.header.hasRestricted = true
	}
}
