package ledger

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/logindex"
)

// A large log has an index, which lets a process start by reading only the log's last batches. The index is
// derived: it holds no values, what it points to is read from the log itself, and without it the log is read whole.

// indexFormat starts each header. Its first byte must change with anything that decides what is indexed, such as
// [rules.Term] or [spelling.Analyse]. An index of another format is built again.
var indexFormat = appendString([]byte{1}, unicode.Version+" "+norm.Version)

// errStale means that an index does not fit its log, or no longer does.
var errStale = errors.New("the session's index is out of date")

// A segment is the header of one part of an index. It is stored as:
//
//	header:  indexFormat, id, epoch, mark, weight, bytes, rebuildAt, flags, the logindex header
//	page:    id, page number in 8 bytes, the logindex page
type segment struct {
	*logindex.Segment
	// id is random. It tells the segment's pages from those of one that has replaced it.
	id    uint64
	epoch int64
	// mark is that of the last batch.
	mark vaultlog.Mark
	// weight is the sum of the batches', and bytes the length of all their values.
	weight, bytes int
	// rebuildAt is when the segment will have kept the hashes of expired values for long enough.
	rebuildAt     int64
	hasRestricted bool
	hasKnown      bool
}

// The flags of a segment.
const (
	flagHasRestricted = 1 << iota
	flagHasKnown
)

func (s *segment) encode() []byte {
	b := bytes.Clone(indexFormat)
	b = binary.BigEndian.AppendUint64(b, s.id)
	b = binary.BigEndian.AppendUint64(b, uint64(s.epoch))
	b = append(b, s.mark[:]...)
	b = binary.AppendUvarint(b, uint64(s.weight))
	b = binary.AppendUvarint(b, uint64(s.bytes))
	b = binary.AppendUvarint(b, uint64(s.rebuildAt))
	b = append(b, bitIf(s.hasRestricted, flagHasRestricted)|bitIf(s.hasKnown, flagHasKnown))
	return s.Append(b)
}

func decodeSegment(data []byte) (_ *segment, err error) {
	data, isOurs := bytes.CutPrefix(data, indexFormat)
	if !isOurs {
		return nil, errStale
	}
	r := &byteReader{data: data}
	s := &segment{id: r.hash(), epoch: int64(r.hash())}
	s.mark = vaultlog.Mark(r.take(len(s.mark)))
	s.weight = int(r.uvarint())
	s.bytes = int(r.uvarint())
	s.rebuildAt = int64(r.uvarint())
	flags := r.byte()
	s.hasRestricted = flags&flagHasRestricted != 0
	s.hasKnown = flags&flagHasKnown != 0
	s.Segment, err = logindex.ParseSegment(r.data)
	return s, err
}

func (s *segment) pagePrefix(number int) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, s.id), uint64(number))
}

// withIndexes returns a result of the vault's store of indexes. Its error may be [errors.ErrUnsupported].
func withIndexes[T any](ctx context.Context, vault Vault, use func(context.Context, vaultlog.IndexStore) (T, error)) (T, error) {
	var result T
	err := vault.WithIndexes(ctx, func(ctx context.Context, store vaultlog.IndexStore) (err error) {
		result, err = use(ctx, store)
		return err
	})
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		err = vaultError(ctx, "reading the vault", err)
	}
	return result, err
}

// keepsIndexes reports whether the vault can.
func (s *Store) keepsIndexes(ctx context.Context) bool {
	return s.vault.WithIndexes(ctx, func(context.Context, vaultlog.IndexStore) error { return nil }) == nil
}

// readBatches returns some of the batches from a position up to a number, and none only if there are none.
func (s *Store) readBatches(ctx context.Context, first Position, last int64) ([]vaultlog.NumberedBatch, error) {
	return withIndexes(ctx, s.vault, func(ctx context.Context, store vaultlog.IndexStore) ([]vaultlog.NumberedBatch, error) {
		return store.Batches(ctx, first, last)
	})
}

func (s *Store) readIndexPage(ctx context.Context, keys *logKeys, seg *segment, number int) ([]byte, error) {
	sealed, err := withIndexes(ctx, s.vault, func(ctx context.Context, store vaultlog.IndexStore) ([]byte, error) {
		return store.Page(ctx, Position{Epoch: seg.epoch, Seq: seg.First}, number)
	})
	if err != nil {
		return nil, err
	}
	plain, err := keys.open(partIndex, time.Time{}, sealed)
	page, isOurs := bytes.CutPrefix(plain, seg.pagePrefix(number))
	if err != nil || !isOurs {
		return nil, errStale
	}
	return page, nil
}

// isStale reports whether an error comes of the index, so that the log itself may still be read.
func isStale(err error) bool {
	return errors.Is(err, errStale) || errors.Is(err, logindex.ErrDamaged) || errors.Is(err, errors.ErrUnsupported)
}

// A chain is the segments that index a log from its start, with no batch left out.
type chain struct {
	epoch    int64
	segments []*segment
	// stored has every header that the vault has. There are more than segments if one is of no use.
	stored [][]byte
}

// last is the number of the last batch that is indexed, or 0.
func (c chain) last() int64 {
	if len(c.segments) == 0 {
		return 0
	}
	return c.segments[len(c.segments)-1].Last
}

// open returns the index, which calls read for its pages.
func (c chain) open(now int64, read func(seg *segment, number int) ([]byte, error)) *logindex.Index {
	headers := make([]*logindex.Segment, len(c.segments))
	for i, seg := range c.segments {
		headers[i] = seg.Segment
	}
	index := logindex.Open(logindex.Seed(c.epoch), headers, func(i, number int) ([]byte, error) { return read(c.segments[i], number) })
	index.Now = now
	return index
}

// readChain returns an empty chain for a log that has no index. It does not check that the log still has the
// batches that were indexed.
func (s *Store) readChain(ctx context.Context, id LogID) (chain, error) {
	c, err := withIndexes(ctx, s.vault, func(ctx context.Context, store vaultlog.IndexStore) (c chain, err error) {
		c.epoch, c.stored, err = store.Headers(ctx, id)
		return c, err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return chain{}, nil
	}
	if err != nil || len(c.stored) == 0 {
		return c, err
	}
	keys := newLogKeys(s.keys.current.Load().keys, id)
	for _, sealed := range c.stored {
		seg := openSegment(keys, sealed)
		if seg == nil || seg.epoch != c.epoch || seg.First <= c.last() {
			break
		}
		if seg.First > c.last()+1 { // which is right if the batches between have been purged
			missed, err := s.readBatches(ctx, Position{Epoch: c.epoch, Seq: c.last() + 1}, seg.First-1)
			if err != nil || len(missed) > 0 {
				return c, err
			}
		}
		c.segments = append(c.segments, seg)
	}
	return c, nil
}

// openSegment returns nil for a header that is damaged, of another format, or under a key that is gone.
func openSegment(keys *logKeys, sealed []byte) *segment {
	plain, err := keys.open(partIndex, time.Time{}, sealed)
	if err != nil {
		return nil
	}
	seg, err := decodeSegment(plain)
	if err != nil {
		return nil
	}
	return seg
}
