package logindex

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A Builder makes one segment. Things must be added in the log's order.
type Builder struct {
	seed    Seed
	segment Segment
	// keys has those of each filter. For a table of postings it has the key of each.
	keys     [tables][]Key
	postings [tables][]posting
	// recent keeps most repeated keys from being counted twice when a filter is sized.
	recent [1 << 14]Key
	counts map[int64]int64
}

// NewBuilder begins a segment whose first batch has a number.
func NewBuilder(seed Seed, first int64) *Builder {
	return &Builder{seed: seed, segment: Segment{First: first, earliest: Never}, counts: map[int64]int64{}}
}

func (b *Builder) addToFilter(filter table, key Key) {
	slot := &b.recent[key%Key(len(b.recent))]
	if *slot != key || key == 0 {
		*slot = key
		b.keys[filter] = append(b.keys[filter], key)
	}
}

func (b *Builder) add(kind Kind, key Key, ref Ref) {
	filter, postings := tablesOf(kind)
	b.addToFilter(filter, key)
	b.keys[postings] = append(b.keys[postings], key)
	b.postings[postings] = append(b.postings[postings], posting{
		fingerprint: key.fingerprint(),
		batch:       uint32(ref.Seq - b.segment.First),
		item:        uint32(ref.Item),
		extra:       ref.Extra,
		expires:     ref.Expires,
	})
	b.segment.earliest = min(b.segment.earliest, ref.Expires)
	b.segment.Expires = max(b.segment.Expires, ref.Expires)
}

// AddNumber adds a [Token] or a [Replay].
func (b *Builder) AddNumber(kind Kind, number uint64, ref Ref) {
	b.segment.hasReplays = b.segment.hasReplays || kind == Replay
	b.add(kind, b.seed.OfNumber(kind, number), ref)
}

// AddText adds a [Term] or a [Spelling]. [Index.Search] finds it only if isSearched is set.
func (b *Builder) AddText(kind Kind, text string, isSearched bool, ref Ref) {
	hash := uint64(b.seed)
	for at, atoms := 0, 1; at < len(text); atoms++ {
		hash, at = roll(hash, text, at)
		if isSearched && isCheckpoint(atoms) {
			b.addToFilter(prefixFilter(atoms), finish(hash, kind+isPrefix))
		}
	}
	if isSearched && text != "" {
		b.segment.starts[kind].add(text[0])
	}
	b.add(kind, finish(hash, kind), ref)
}

func prefixFilter(atoms int) table {
	if atoms == 1 {
		return headFilter
	}
	return textFilter
}

// AddPart adds a [Part], and returns the segment's PartLengths for the caller to note it in.
func (b *Builder) AddPart(word string, ref Ref) *[1 << 10]uint64 {
	b.add(Part, b.seed.OfText(Part, word), ref)
	if b.segment.PartLengths == nil {
		b.segment.PartLengths = new([1 << 10]uint64)
	}
	return b.segment.PartLengths
}

// countEvery is how finely, in seconds, the number of live values is followed.
const countEvery = 3600

// Count notes a value of some length. If the log had it already, earlier is when that copy expires, and else 0.
func (b *Builder) Count(length int, expires, earlier int64) {
	b.segment.Longest = max(b.segment.Longest, int64(length))
	b.counts[roundTime(expires, countEvery-1)]++
	if earlier != 0 {
		b.counts[roundTime(min(earlier, expires), 0)]--
	}
}

func roundTime(t, up int64) int64 {
	if t == Never {
		return Never
	}
	return (t + up) / countEvery * countEvery
}

// Build returns the header and the pages of the segment that ends with a batch.
func (b *Builder) Build(last int64) (*Segment, [][]byte) {
	s := b.segment
	s.Last = last
	for _, until := range slices.Sorted(maps.Keys(b.counts)) {
		s.counts = append(s.counts, count{until: until, values: b.counts[until]})
	}
	var pages [][]byte
	for t := range tables {
		if t == textPostings || t == tokenPostings {
			s.sizes[t] = int64(len(b.keys[t])+pagePostings-1) / pagePostings
			pages = append(pages, s.postingPages(t, b.keys[t], b.postings[t])...)
		} else {
			s.sizes[t] = int64(len(b.keys[t])+keysPerWord-1) / keysPerWord
			pages = append(pages, s.filterPages(t, b.keys[t])...)
		}
	}
	return &s, pages
}

func (s *Segment) filterPages(t table, keys []Key) [][]byte {
	words := int(s.sizes[t])
	filter := make([]byte, 8*words)
	for _, key := range keys {
		word := filter[8*key.place(words):]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|key.filterBits())
	}
	return slices.Collect(slices.Chunk(filter, 8*pageWords))
}

func (s *Segment) postingPages(t table, keys []Key, postings []posting) [][]byte {
	// Each number is a fingerprint and then an index into postings, so sorting keeps the log's order.
	orders := make([][]uint64, s.sizes[t])
	for i, key := range keys {
		page := key.place(len(orders))
		orders[page] = append(orders[page], uint64(key.fingerprint())<<32|uint64(i))
	}
	pages := make([][]byte, len(orders))
	for number, order := range orders {
		slices.Sort(order)
		page := make([]byte, 0, 12*len(order))
		before := uint32(0)
		for _, i := range order {
			p := postings[uint32(i)]
			page = s.appendPosting(page, p, before)
			before = p.fingerprint
		}
		pages[number] = page
	}
	return pages
}
