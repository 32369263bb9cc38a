package namemodel

import "math/bits"

// A Lexicon maps the hash of a word to [EntryBits] bits of facts about it. It holds no words.
//
// It is an xor table: a word's entry and a check of its hash are the exclusive or of three 32-bit cells. So it is
// read where it lies in the binary, with nothing to parse. One unlisted word in 4,096 gets a random entry.
type Lexicon string

// EntryBits is the size of a lexicon's entry. The other bits of a cell are the check.
const EntryBits = 20

// Cells returns the three cells of a word in a lexicon of count cells, and the check that they must yield.
func Cells(hash uint64, count int) (a, b, c int, check uint32) {
	hash = scramble(hash)
	third := uint64(count / 3)
	a = int(uint64(uint32(hash)) * third >> 32)
	b = int(third + uint64(uint32(bits.RotateLeft64(hash, 21)))*third>>32)
	c = int(2*third + uint64(uint32(bits.RotateLeft64(hash, 42)))*third>>32)
	check = uint32(hash*goldenRatio>>32) >> EntryBits
	return a, b, c, check
}

// lookUp returns a word's entry, or 0.
func (l Lexicon) lookUp(hash uint64) uint32 {
	a, b, c, check := Cells(hash, len(l)/4)
	entry := l.cell(a) ^ l.cell(b) ^ l.cell(c)
	if entry>>EntryBits != check {
		return 0
	}
	return entry & (1<<EntryBits - 1)
}

func (l Lexicon) cell(i int) uint32 {
	cell := l[4*i : 4*i+4]
	return uint32(cell[0]) | uint32(cell[1])<<8 | uint32(cell[2])<<16 | uint32(cell[3])<<24
}

const (
	emptyHash   = 0xcbf29ce484222325
	goldenRatio = 0x9e3779b97f4a7c15
)

// Hash returns the hash under which a lexicon lists a word. A Latin word is listed in lower case.
func Hash(word string) uint64 {
	hash := uint64(emptyHash)
	for _, r := range word {
		hash = extendHash(hash, r)
	}
	return hash
}

// extendHash is a step of FNV-1a, by the rune.
func extendHash(hash uint64, r rune) uint64 { return (hash ^ uint64(r)) * 0x100000001b3 }

func scramble(hash uint64) uint64 {
	high, low := bits.Mul64(hash^hash>>32, goldenRatio)
	return high ^ low
}
