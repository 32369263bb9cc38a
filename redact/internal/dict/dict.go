// Package dict finds any of a growing set of terms in a text, at a cost that
// does not depend on how many there are.
//
// A text is read as atoms: a run of ASCII letters and digits, or any one other
// character. From each atom a hash is rolled forward for as long as a Bloom
// filter knows the prefix. Matches are therefore whole words at ASCII edges,
// and substrings elsewhere.
package dict

import (
	"errors"
	"iter"
	"math/bits"
	"math/rand/v2"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/slots"
)

// A Dict maps terms to values. Lookups may run together, but not with Add.
type Dict[V comparable] struct {
	// Substrings makes every character an atom. Set it before the first Add.
	Substrings bool

	chunks     [][]item[V]         // the items, in chunks so that growing copies nothing
	byTerm     slots.Table[uint32] // each item's index, by the hash of its term
	filter     []uint64            // a Bloom filter of the terms and of their prefixes at checkpoints
	filterLen  int                 // how many hashes the filter holds
	seed       uint64              // the rolling hash's initial value
	starts     *bytePairs          // the first two bytes of each term
	heads      *bytePairs          // each pair among the first headBytes of each term
	headPairs  int                 // how many pairs heads has
	minTermLen int                 // the length of the shortest term
}

// bytePairs is a set of two-byte strings, with a bit for each.
type bytePairs [1 << 16 / 64]uint64

func (p *bytePairs) add(first, second byte) {
	pair := uint(first)<<8 | uint(second)
	p[pair/64] |= 1 << (pair % 64)
}

func (p *bytePairs) has(first, second byte) bool {
	pair := uint(first)<<8 | uint(second)
	return p[pair/64]>>(pair%64)&1 != 0
}

// A search steps over most of a text while the terms are few and none is short: if some pair of the text is not
// among the first headBytes of any term, no term starts in the bytes before it. Past mostHeadPairs, few pairs would be.
const (
	headBytes     = 12
	mostHeadPairs = 512
)

// addStartOf adds every pair with which an occurrence of term can begin.
func (p *bytePairs) addStartOf(term string) {
	if len(term) > 1 {
		p.add(term[0], term[1])
		return
	}
	for second := range 256 {
		p.add(term[0], byte(second))
	}
}

// ErrTooCostly stops a search that would take more than linear time, which
// takes a long and repetitive term in a text that keeps nearly matching it.
var ErrTooCostly = errors.New("the text repeats part of a long known value or keyword too often")

const (
	// The salts keep a prefix and a whole term apart in the filter.
	prefixSalt = 0
	termSalt   = 0x9e3779b97f4a7c15

	prime = 0x100000001b3 // FNV-1a's multiplier
)

type item[V any] struct {
	term  string
	value V
}

const chunkItems = 1024

func (d *Dict[V]) at(index uint32) *item[V] { return &d.chunks[index/chunkItems][index%chunkItems] }

// Len is the number of values.
func (d *Dict[V]) Len() int { return d.byTerm.Len() }

// Get yields the values added under a term.
func (d *Dict[V]) Get(term string) iter.Seq[V] {
	return func(yield func(V) bool) {
		for index := range d.byTerm.Near(slots.Hash(term)) {
			if it := d.at(index); it.term == term && !yield(it.value) {
				return
			}
		}
	}
}

// Add adds a value under a term. It does nothing if the term is empty or already has that value.
func (d *Dict[V]) Add(term string, value V) {
	if term == "" {
		return
	}
	for old := range d.Get(term) {
		if old == value {
			return
		}
	}
	if d.chunks == nil {
		d.filter = make([]uint64, 64)
		d.seed = rand.Uint64()
		d.minTermLen = len(term)
		d.starts = new(bytePairs)
		d.heads = new(bytePairs)
	}
	index := d.Len()
	if index%chunkItems == 0 {
		d.chunks = append(d.chunks, make([]item[V], 0, min(max(index, 4), chunkItems)))
	}
	d.chunks[index/chunkItems] = append(d.chunks[index/chunkItems], item[V]{term, value})
	d.byTerm.Add(uint32(index), func(index uint32) uint64 { return slots.Hash(d.at(index).term) })
	d.starts.addStartOf(term)
	for at := 1; at < min(len(term), headBytes) && d.headPairs < mostHeadPairs; at++ {
		if !d.heads.has(term[at-1], term[at]) {
			d.heads.add(term[at-1], term[at])
			d.headPairs++
		}
	}
	d.minTermLen = min(d.minTermLen, len(term))
	d.addToFilter(term)
	// At up to four hashes a word, about one probe in a hundred is a false positive.
	if d.filterLen > 4*len(d.filter) {
		d.growFilter()
	}
}

// growFilter rebuilds the filter at twice its size.
func (d *Dict[V]) growFilter() {
	d.filter = make([]uint64, 2*len(d.filter))
	d.filterLen = 0
	for index := range uint32(d.Len()) {
		d.addToFilter(d.at(index).term)
	}
}

// addToFilter adds the hashes of a term and of its prefixes.
func (d *Dict[V]) addToFilter(term string) {
	hash := d.seed
	for at, atoms := 0, 1; at < len(term); atoms++ {
		hash, at = d.roll(hash, term, at)
		if isCheckpoint(atoms) {
			d.set(hash + prefixSalt)
		}
	}
	d.set(hash + termSalt)
}

// isCheckpoint reports whether the filter holds the prefixes of that many atoms: 1 to 4, 8, 16, 32 and so on. A long
// term thus costs the filter only the logarithm of its length.
func isCheckpoint(atoms int) bool { return atoms <= 4 || atoms&(atoms-1) == 0 }

// filterBits returns the word of the filter that a hash belongs to, and a mask of its three bits there.
func (d *Dict[V]) filterBits(hash uint64) (*uint64, uint64) {
	hi, lo := bits.Mul64(hash, 0xd6e8feb86659fd93)
	h := hi ^ lo
	return &d.filter[h&uint64(len(d.filter)-1)], 1<<(h>>58) | 1<<(h>>52&63) | 1<<(h>>46&63)
}

func (d *Dict[V]) set(hash uint64) {
	if word, mask := d.filterBits(hash); *word&mask != mask {
		*word |= mask
		d.filterLen++
	}
}

func (d *Dict[V]) has(hash uint64) bool {
	word, mask := d.filterBits(hash)
	return *word&mask == mask
}

// alnum marks the ASCII letters and digits.
var alnum = func() (table [256]bool) {
	for c := range table {
		table[c] = byte(c)-'0' < 10 || (byte(c)|0x20)-'a' < 26
	}
	return table
}()

// roll adds the atom at s[at] to the hash, and returns where the atom ends.
func (d *Dict[V]) roll(hash uint64, s string, at int) (uint64, int) {
	c := s[at]
	hash = (hash ^ uint64(c)) * prime
	at++
	if c >= utf8.RuneSelf {
		for ; at < len(s) && !utf8.RuneStart(s[at]); at++ {
			hash = (hash ^ uint64(s[at])) * prime
		}
	} else if alnum[c] && !d.Substrings {
		for ; at < len(s) && alnum[s[at]]; at++ {
			hash = (hash ^ uint64(s[at])) * prime
		}
	}
	return bits.RotateLeft64(hash, 29), at
}

// skip returns the next offset at which a term could start, or the last byte's.
func (d *Dict[V]) skip(s string, at int) int {
	reach := min(d.minTermLen, headBytes) - 1
	if reach < 3 || d.headPairs >= mostHeadPairs {
		reach = 0
	}
	for at+1 < len(s) {
		end := len(s) - 1
		if reach > 0 && at+reach < len(s) {
			if !d.heads.has(s[at+reach-1], s[at+reach]) {
				at += reach
				continue
			}
			end = at + reach
		}
		for starts := d.starts; at < end; at++ {
			if starts.has(s[at], s[at+1]) {
				return at
			}
		}
	}
	return at
}

// Each reports every occurrence of every term, overlapping ones too.
func (d *Dict[V]) Each(s string, found func(start, end int, value V)) error {
	if d.Len() == 0 {
		return nil
	}
	budget := 1<<20 + 64*len(s)
	for start := d.skip(s, 0); start+d.minTermLen <= len(s); start = d.skip(s, start) {
		if start > 0 && alnum[s[start]] && alnum[s[start-1]] && !d.Substrings {
			start++ // no term starts inside a word
			continue
		}
		hash, next := d.roll(d.seed, s, start)
		end := next
		for atoms := 1; !isCheckpoint(atoms) || d.has(hash+prefixSalt); atoms++ {
			if d.has(hash + termSalt) {
				for value := range d.Get(s[start:end]) {
					found(start, end, value)
				}
				budget -= (end - start) / 16
			}
			if end == len(s) {
				break
			}
			hash, end = d.roll(hash, s, end)
		}
		budget -= end - start
		if budget < 0 {
			return ErrTooCostly
		}
		start = next
	}
	return nil
}
