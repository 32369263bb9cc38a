package logindex

import (
	"math/bits"
	"unicode/utf8"
)

// A Key is the hash under which something is indexed. How keys are made is part of the stored format.
type Key uint64

// A Kind is one sort of key.
type Kind uint8

// The kinds of key.
const (
	// Term is the spelling in which a value is looked for.
	Term Kind = iota
	// Spelling is another spelling of a CJK name.
	Spelling
	// Part is one word of a name.
	Part
	// Replay is the fingerprint of a replay or a note.
	Replay
	// Token is the hash in a value's token.
	Token

	// isPrefix is added to Term or Spelling for the first atoms of one.
	isPrefix Kind = 8
)

// A Seed makes the keys of one log unlike those of another.
type Seed uint64

func finish(hash uint64, kind Kind) Key {
	hash += uint64(kind) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return Key(hash ^ hash>>31)
}

// OfNumber returns the key of a [Token] or a [Replay].
func (s Seed) OfNumber(kind Kind, number uint64) Key { return finish(uint64(s)^number, kind) }

// OfText returns the key of a [Term], a [Spelling] or a [Part].
func (s Seed) OfText(kind Kind, text string) Key {
	hash := uint64(s)
	for at := 0; at < len(text); {
		hash, at = roll(hash, text, at)
	}
	return finish(hash, kind)
}

// fingerprint is the part of a key that a posting keeps.
func (k Key) fingerprint() uint32 { return uint32(k) }

// IsLike reports whether a lookup of one key may also return the postings of another.
func (k Key) IsLike(other Key) bool { return k.fingerprint() == other.fingerprint() }

// place spreads keys evenly over some places, by the bits that the fingerprint leaves out.
func (k Key) place(places int) int { return int(uint64(k) >> 32 * uint64(places) >> 32) }

// filterBits returns the bits that stand for the key in its word of a Bloom filter.
func (k Key) filterBits() uint64 {
	return 1<<(k&63) | 1<<(k>>6&63) | 1<<(k>>12&63) | 1<<(k>>18&63) | 1<<(k>>24&63)
}

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// roll adds the atom at text[at] to a hash, and returns where the atom ends. As in package dict, an atom is a run
// of ASCII letters and digits, or any one other character.
func roll(hash uint64, text string, at int) (uint64, int) {
	const prime = 0x100000001b3 // FNV-1a's multiplier
	first := text[at]
	hash = (hash ^ uint64(first)) * prime
	at++
	switch {
	case first >= utf8.RuneSelf:
		for ; at < len(text) && !utf8.RuneStart(text[at]); at++ {
			hash = (hash ^ uint64(text[at])) * prime
		}
	case isAlnum(first):
		for ; at < len(text) && isAlnum(text[at]); at++ {
			hash = (hash ^ uint64(text[at])) * prime
		}
	}
	return bits.RotateLeft64(hash, 29), at
}

// isCheckpoint reports whether the filters hold the prefixes of that many atoms: 1, 2, 4, 8 and so on.
func isCheckpoint(atoms int) bool { return atoms&(atoms-1) == 0 }

// A byteSet has a bit for each value of a byte.
type byteSet [4]uint64

func (s *byteSet) add(c byte)      { s[c/64] |= 1 << (c % 64) }
func (s *byteSet) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }
