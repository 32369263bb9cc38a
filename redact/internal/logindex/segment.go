package logindex

import (
	"encoding/binary"
	"errors"
	"math"
)

// Never is the expiry of what does not expire.
const Never = math.MaxInt64

// ErrDamaged is the error for a header or a page that does not parse.
var ErrDamaged = errors.New("the index of a session is damaged")

// A Ref says where in a log something is stored.
type Ref struct {
	// Seq is the batch's number, and Item the number of the value or replay in it.
	Seq  int64
	Item int
	// Expires is the batch's expiry, in Unix seconds, or [Never].
	Expires int64
	// Extra is what the caller needs to know without reading the batch.
	Extra uint32
}

// A table is a run of a segment's pages. Those of tokens come last, since they are needed for longer.
type table int

const (
	// headFilter has the keys that nearly every word of a text is tested for: first atoms, and parts of names.
	headFilter table = iota
	textFilter
	textPostings
	tokenFilter
	tokenPostings
	tables
)

const (
	// pageWords is the size of a filter's page, in 64-bit words.
	pageWords = 4096
	// keysPerWord makes about one test in 200 a false positive.
	keysPerWord = 4
	// pagePostings is how many postings a page has on average.
	pagePostings = 512
)

// tablesOf returns where the keys of a kind are.
func tablesOf(kind Kind) (filter, postings table) {
	switch kind {
	case Token:
		return tokenFilter, tokenPostings
	case Part:
		return headFilter, textPostings
	}
	return textFilter, textPostings
}

// A Segment indexes the batches of a log from First to Last. It is the header of its pages.
type Segment struct {
	First, Last int64
	// Expires is when the last of the batches does.
	Expires int64
	// Longest is the length of the longest value.
	Longest int64
	// PartLengths is what package spelling needs to pass over most words, or nil if there is no [Part].
	PartLengths *[1 << 10]uint64

	// sizes has the number of words in each filter, and of pages in each table of postings.
	sizes [tables]int64
	// starts has the first bytes of the Terms that can be searched for, and of the Spellings.
	starts     [2]byteSet
	hasReplays bool
	// earliest is what the postings' expiries are counted from.
	earliest int64
	counts   []count
}

// A count is a number of values that the segment adds to the log's total until a time. It is negative for
// those that are stored twice.
type count struct{ until, values int64 }

func (s *Segment) pagesIn(t table) int {
	if t == textPostings || t == tokenPostings {
		return int(s.sizes[t])
	}
	return int(s.sizes[t]+pageWords-1) / pageWords
}

func (s *Segment) firstPage(t table) int {
	number := 0
	for earlier := range t {
		number += s.pagesIn(earlier)
	}
	return number
}

// IsNeededAfterExpiry reports whether a page is still read once all the values have expired.
func (s *Segment) IsNeededAfterExpiry(page int) bool { return page >= s.firstPage(tokenFilter) }

// numbers lists the fields that are stored first, as varints.
func (s *Segment) numbers() []*int64 {
	numbers := []*int64{&s.First, &s.Last, &s.Expires, &s.Longest, &s.earliest}
	for t := range s.sizes {
		numbers = append(numbers, &s.sizes[t])
	}
	return numbers
}

// Append appends the stored form of the header, in which everything is an unsigned varint:
//
//	numbers; starts; hasReplays; count, then until and values of each; 0, or 1 and PartLengths
func (s *Segment) Append(b []byte) []byte {
	for _, number := range s.numbers() {
		b = binary.AppendUvarint(b, uint64(*number))
	}
	for _, set := range s.starts {
		b = appendWords(b, set[:])
	}
	b = appendFlag(b, s.hasReplays)
	b = binary.AppendUvarint(b, uint64(len(s.counts)))
	for _, c := range s.counts {
		b = appendWords(b, []uint64{uint64(c.until), uint64(c.values)})
	}
	b = appendFlag(b, s.PartLengths != nil)
	if s.PartLengths != nil {
		b = appendWords(b, s.PartLengths[:])
	}
	return b
}

func appendWords(b []byte, words []uint64) []byte {
	for _, word := range words {
		b = binary.AppendUvarint(b, word)
	}
	return b
}

func appendFlag(b []byte, isSet bool) []byte {
	if isSet {
		return append(b, 1)
	}
	return append(b, 0)
}

// ParseSegment reads what [Segment.Append] wrote.
func ParseSegment(data []byte) (*Segment, error) {
	r := &reader{data: data}
	s := &Segment{}
	for _, number := range s.numbers() {
		*number = int64(r.next())
	}
	for i := range s.starts {
		r.fill(s.starts[i][:])
	}
	s.hasReplays = r.next() != 0
	for range min(r.next(), uint64(len(r.data))) {
		s.counts = append(s.counts, count{until: int64(r.next()), values: int64(r.next())})
	}
	if r.next() != 0 {
		s.PartLengths = new([1 << 10]uint64)
		r.fill(s.PartLengths[:])
	}
	for _, size := range s.sizes {
		if size < 0 || size > 1<<24 {
			return nil, ErrDamaged
		}
	}
	if r.ranShort || len(r.data) > 0 {
		return nil, ErrDamaged
	}
	return s, nil
}

// A reader reads varints, and gives zeros once its data runs short.
type reader struct {
	data     []byte
	ranShort bool
}

func (r *reader) next() uint64 {
	number, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.ranShort = true
		return 0
	}
	r.data = r.data[size:]
	return number
}

func (r *reader) fill(words []uint64) {
	for i := range words {
		words[i] = r.next()
	}
}

// A posting is a Ref under the fingerprint of its key. A page has them by fingerprint, and then in the log's order.
type posting struct {
	fingerprint uint32
	// batch is counted from the segment's First.
	batch, item, extra uint32
	expires            int64
}

// appendPosting appends, as varints: the step from the fingerprint before, batch, item, extra, and 0 for
// never or else the expiry counted from just before the earliest.
func (s *Segment) appendPosting(page []byte, p posting, before uint32) []byte {
	expires := uint64(0)
	if p.expires != Never {
		expires = uint64(p.expires-s.earliest) + 1
	}
	return appendWords(page, []uint64{uint64(p.fingerprint - before), uint64(p.batch), uint64(p.item), uint64(p.extra), expires})
}

func (s *Segment) parsePostings(page []byte) ([]posting, error) {
	const fields = 5
	numbers := 0
	for _, c := range page {
		numbers += int(^c >> 7) // the last byte of a varint
	}
	postings := make([]posting, numbers/fields)
	r := &reader{data: page}
	fingerprint := uint32(0)
	for i := range postings {
		fingerprint += uint32(r.next())
		p := posting{fingerprint: fingerprint, batch: uint32(r.next()), item: uint32(r.next()), extra: uint32(r.next())}
		p.expires = Never
		if expires := r.next(); expires != 0 {
			p.expires = s.earliest + int64(expires-1)
		}
		postings[i] = p
	}
	if r.ranShort || len(r.data) > 0 {
		return nil, ErrDamaged
	}
	return postings, nil
}
