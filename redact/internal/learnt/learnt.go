// Package learnt finds the values of a whole database in a text, without holding them.
//
// A value is read as words, so that letter case, accents and the punctuation between them do not
// matter, and only a hash of those words is kept. The hashes are spread over shards, which a
// search asks for one by one. So a process starts at no cost, and reads only the shards that its texts need.
package learnt

import (
	"encoding/binary"
	"math/bits"
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Shard is a sorted list of big-endian 64-bit entries. An entry's upper 48 bits are a hash. For
// a term, the rest is its rule's number and needsCapital. For a term's first word, the rest has a
// bit for each length, in words, of the terms that start with it. All this is a stored format.
type Shard []byte

const (
	entryBytes   = 8
	payloadBits  = 16
	payloadMask  = 1<<payloadBits - 1
	needsCapital = 1 << 15

	// maxWords is the length of the longest term. Terms of longWords or more share one bit.
	maxWords  = 48
	longWords = payloadBits
	// maxGapBytes is the most punctuation and space between two words of a term.
	maxGapBytes = 4
)

func (s Shard) len() int { return len(s) / entryBytes }

func (s Shard) at(i int) uint64 { return binary.BigEndian.Uint64(s[i*entryBytes:]) }

// find returns the place of the first entry with a key, or -1.
func (s Shard) find(key uint64) int {
	i := sort.Search(s.len(), func(i int) bool { return s.at(i) >= key })
	if i == s.len() || s.at(i)&^payloadMask != key {
		return -1
	}
	return i
}

// A Layout is what is needed to find a hash's shard.
type Layout struct {
	Seed uint64
	// ShardBits is the logarithm of the number of shards.
	ShardBits uint8
}

// Shards is how many there are.
func (l Layout) Shards() int { return 1 << l.ShardBits }

func (l Layout) shardOf(key uint64) int { return int(key >> (64 - l.ShardBits)) }

// A word is a run of letters and digits, or one CJK character.
type word struct {
	hash       uint64
	start, end int
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^b^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

// The keys of a first word and of a whole term differ, even for a term of one word.
func headKey(first word) uint64  { return mix(first.hash, 1) &^ payloadMask }
func termKey(hash uint64) uint64 { return mix(hash, 2) &^ payloadMask }

func (l Layout) keyOf(words []word) uint64 {
	hash := l.Seed
	for _, w := range words {
		hash = mix(hash, w.hash)
	}
	return termKey(hash)
}

func lengthBit(words int) uint64 { return 1 << (min(words, longWords) - 1) }

// firstCJK is below every Han, kana and Hangul character.
const firstCJK = 0x2e80

// fold returns a letter or digit in lower case and without its accent, and any other character as 0.
func fold(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		return r
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case r < utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return 0
	case r < firstCJK:
		var spelt [utf8.UTFMax]byte
		if parts := norm.NFD.Properties(utf8.AppendRune(spelt[:0], r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return unicode.ToLower(r)
}

// appendWords appends the words of a normalised text.
func (l Layout) appendWords(words []word, text string) []word {
	isOpen := false
	for at, r := range text {
		folded := fold(r)
		if folded == 0 {
			isOpen = false
			continue
		}
		if !isOpen || r >= firstCJK {
			words = append(words, word{hash: l.Seed, start: at})
		}
		last := &words[len(words)-1]
		last.hash = mix(last.hash, uint64(folded))
		last.end = at + utf8.RuneLen(r)
		isOpen = r < firstCJK
	}
	return words
}

// An Index is one set of learnt values.
type Index struct {
	Layout
	// Shard returns the one with a number.
	Shard func(number int) (Shard, error)
}

// payload returns what is stored under a key.
func (x Index) payload(key uint64) (payload uint64, ok bool, err error) {
	shard, err := x.Shard(x.shardOf(key))
	if err != nil {
		return 0, false, err
	}
	i := shard.find(key)
	if i < 0 {
		return 0, false, nil
	}
	return shard.at(i) & payloadMask, true, nil
}

// Each reports where in a normalised text the terms stand, with the number of each one's rule.
func (x Index) Each(text string, found func(start, end, rule int)) error {
	var buffer [32]word
	words := x.appendWords(buffer[:0], text)
	for i := range words {
		if err := x.eachAt(text, words[i:min(len(words), i+maxWords)], found); err != nil {
			return err
		}
	}
	return nil
}

// eachAt reports the terms that start with the first of some words.
func (x Index) eachAt(text string, words []word, found func(start, end, rule int)) error {
	lengths, _, err := x.payload(headKey(words[0]))
	start := words[0].start
	hash := x.Seed
	for i := 0; err == nil && i < len(words) && lengths >= lengthBit(i+1); i++ {
		if i > 0 && words[i].start-words[i-1].end > maxGapBytes {
			break
		}
		hash = mix(hash, words[i].hash)
		if lengths&lengthBit(i+1) == 0 {
			continue
		}
		var term uint64
		var ok bool
		term, ok, err = x.payload(termKey(hash))
		if ok && (term&needsCapital == 0 || !isLower(text[start:]) && !isLower(text[words[i].start:])) {
			found(start, words[i].end, int(term&^needsCapital))
		}
	}
	return err
}

func isLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}
