// Package logindex says where in a session's log a value is stored, so that a process need not read the whole log.
//
// An index is a list of segments, each for one run of the log's batches. A segment holds no values. It maps 32 bits
// of the hash of a token, a term or a part of a name to places in the log, with Bloom filters in front. Its pages
// are read when a lookup first needs them. A lookup never misses, and seldom returns a place that holds something
// else.
package logindex

import (
	"encoding/binary"
	"sort"

	"github.com/redactkit/redactkit/redact/internal/dict"
)

// An Index is not safe for concurrent use.
type Index struct {
	Seed
	// Now is the time, in Unix seconds, that decides what has expired. It must not go back.
	Now int64
	// Err is the first failure to read a page. While it is set, lookups return too little.
	Err error

	read     func(segment, page int) ([]byte, error)
	segments []openSegment
	starts   [2]byteSet
	// tested has keys that were tested against all the filters, with the answer in place of the lowest bit.
	// Most words of a text were in the one before, so a search costs the same for any number of segments.
	tested [1 << 14]Key
}

type openSegment struct {
	*Segment
	number int
	// filters and postings have, for each table, the pages that have been read.
	filters  [tables][][]byte
	postings [tables][][]posting
}

// Open returns the index of some segments, in the log's order. It calls read at most once for each page.
func Open(seed Seed, segments []*Segment, read func(segment, page int) ([]byte, error)) *Index {
	x := &Index{Seed: seed, read: read}
	for number, s := range segments {
		x.segments = append(x.segments, openSegment{Segment: s, number: number})
		for kind, set := range s.starts {
			for i, word := range set {
				x.starts[kind][i] |= word
			}
		}
	}
	return x
}

// MostValues returns a number that is at least that of the live values, and is over it only by those that expired
// or were renewed within the hour.
func (x *Index) MostValues() int {
	total := int64(0)
	for _, s := range x.segments {
		for _, c := range s.counts {
			if c.until > x.Now {
				total += c.values
			}
		}
	}
	return int(total)
}

// HasReplays reports whether there may be any [Replay].
func (x *Index) HasReplays() bool {
	for _, s := range x.segments {
		if s.hasReplays {
			return true
		}
	}
	return false
}

func (x *Index) readPage(s *openSegment, t table, number int) []byte {
	if x.Err != nil {
		return nil
	}
	page, err := x.read(s.number, s.firstPage(t)+number)
	x.Err = err
	return page
}

func (x *Index) isInFilter(s *openSegment, t table, key Key) bool {
	words := int(s.sizes[t])
	if words == 0 {
		return false
	}
	if s.filters[t] == nil {
		s.filters[t] = make([][]byte, s.pagesIn(t))
	}
	place := key.place(words)
	number := place / pageWords
	page := s.filters[t][number]
	if page == nil {
		page = x.readPage(s, t, number)
		if x.Err == nil && len(page) != 8*min(pageWords, words-number*pageWords) {
			x.Err = ErrDamaged
		}
		if x.Err != nil {
			return false
		}
		s.filters[t][number] = page
	}
	mask := key.filterBits()
	return binary.LittleEndian.Uint64(page[8*(place%pageWords):])&mask == mask
}

// isInAnyFilter tests a key against the segments that have anything live.
func (x *Index) isInAnyFilter(t table, key Key) bool {
	slot := &x.tested[key>>1%Key(len(x.tested))]
	if *slot^key <= 1 && *slot != 0 {
		return *slot&1 != 0
	}
	answer := Key(0)
	for i := range x.segments {
		if s := &x.segments[i]; s.Expires > x.Now && x.isInFilter(s, t, key) {
			answer = 1
			break
		}
	}
	if x.Err == nil {
		*slot = key&^1 | answer
	}
	return answer != 0
}

// postingsOf returns those of one segment that have a key's fingerprint.
func (x *Index) postingsOf(s *openSegment, kind Kind, key Key) []posting {
	filter, t := tablesOf(kind)
	if s.sizes[t] == 0 || !x.isInFilter(s, filter, key) {
		return nil
	}
	if s.postings[t] == nil {
		s.postings[t] = make([][]posting, s.sizes[t])
	}
	number := key.place(len(s.postings[t]))
	page := s.postings[t][number]
	if page == nil {
		data := x.readPage(s, t, number)
		if x.Err != nil {
			return nil
		}
		page, x.Err = s.parsePostings(data)
		s.postings[t][number] = page
	}
	first := sort.Search(len(page), func(i int) bool { return page[i].fingerprint >= key.fingerprint() })
	end := first
	for end < len(page) && page[end].fingerprint == key.fingerprint() {
		end++
	}
	return page[first:end]
}

func (s *Segment) ref(p posting) Ref {
	return Ref{Seq: s.First + int64(p.batch), Item: int(p.item), Expires: p.expires, Extra: p.extra}
}

// Live returns the places under a key that have not expired, in the log's order.
func (x *Index) Live(kind Kind, key Key) []Ref {
	if filter, _ := tablesOf(kind); !x.isInAnyFilter(filter, key) {
		return nil
	}
	var refs []Ref
	for i := range x.segments {
		s := &x.segments[i]
		if s.Expires <= x.Now {
			continue
		}
		for _, p := range x.postingsOf(s, kind, key) {
			if p.expires > x.Now {
				refs = append(refs, s.ref(p))
			}
		}
	}
	return refs
}

// Expired returns the places under a [Token]'s key that have expired, in the log's order.
func (x *Index) Expired(key Key) []Ref {
	var refs []Ref
	for i := range x.segments {
		s := &x.segments[i]
		for _, p := range x.postingsOf(s, Token, key) {
			if p.expires <= x.Now {
				refs = append(refs, s.ref(p))
			}
		}
	}
	return refs
}

// Search reports each range of a text that may be a [Term], or each that may be a [Spelling]. They include all
// that a [dict.Dict] of them would find. Its only error is [dict.ErrTooCostly].
func (x *Index) Search(kind Kind, text string, found func(start, end int, key Key)) error {
	starts := &x.starts[kind]
	if *starts == (byteSet{}) {
		return nil
	}
	budget := 1<<20 + 128*len(text)
	for start := 0; start < len(text) && x.Err == nil; {
		if !starts.has(text[start]) || start > 0 && isAlnum(text[start]) && isAlnum(text[start-1]) {
			start++
			continue
		}
		hash, next := roll(uint64(x.Seed), text, start)
		end := next
		for atoms := 1; !isCheckpoint(atoms) || x.isInAnyFilter(prefixFilter(atoms), finish(hash, kind+isPrefix)); atoms++ {
			if key := finish(hash, kind); x.isInAnyFilter(textFilter, key) {
				found(start, end, key)
			}
			if end == len(text) {
				break
			}
			hash, end = roll(hash, text, end)
		}
		budget -= end - start
		if budget < 0 {
			return dict.ErrTooCostly
		}
		start = next
	}
	return nil
}
