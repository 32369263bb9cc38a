package tokenizer

import (
	"container/heap"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// bpe starts from a word's bytes, and joins neighbours in the order that it learnt to.
type bpe struct {
	alphabet [256]rune // how the vocabulary spells each byte
	byteIDs  [256]int32
	merges   map[[2]int32]merge
	whole    map[string]int32 // words that are taken as they are, under ignore_merges
}

type merge struct{ rank, id int32 }

func newBPE(file modelFile) (wordModel, error) {
	var vocabulary map[string]int32
	if err := json.Unmarshal(file.Vocab, &vocabulary); err != nil {
		return nil, err
	}
	var pairs [][2]string
	if json.Unmarshal(file.Merges, &pairs) != nil {
		var lines []string // the older form
		if err := json.Unmarshal(file.Merges, &lines); err != nil {
			return nil, err
		}
		pairs = make([][2]string, len(lines))
		for i, line := range lines {
			pairs[i][0], pairs[i][1], _ = strings.Cut(line, " ")
		}
	}
	m := &bpe{merges: make(map[[2]int32]merge, len(pairs))}
	var err error
	id := func(piece string) int32 {
		id, ok := vocabulary[piece]
		if !ok {
			err = errors.New("a merge names a piece that the vocabulary lacks")
		}
		return id
	}
	for rank, pair := range pairs {
		m.merges[[2]int32{id(pair[0]), id(pair[1])}] = merge{int32(rank), id(pair[0] + pair[1])}
	}
	spare := rune(256)
	for b := range rune(256) {
		m.alphabet[b] = b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			m.alphabet[b] = spare
			spare++
		}
		var ok bool
		if m.byteIDs[b], ok = vocabulary[string(m.alphabet[b])]; !ok {
			m.byteIDs[b] = -1 // some leave out the bytes that UTF-8 never has
		}
	}
	if file.IgnoreMerges {
		m.whole = vocabulary
	}
	return m, err
}

// A symbol is a token in the making, linked to its neighbours.
type symbol struct {
	Token
	previous, next int32
}

func (m *bpe) encode(out []Token, word chars) []Token {
	symbols := make([]symbol, 0, 32)
	spelling := make([]byte, 0, 64)
	for _, c := range word {
		var buffer [utf8.UTFMax]byte
		for _, b := range utf8.AppendRune(buffer[:0], c.r) {
			if m.byteIDs[b] >= 0 {
				at := int32(len(symbols))
				symbols = append(symbols, symbol{Token{m.byteIDs[b], c.start, c.end}, at - 1, at + 1})
			}
			spelling = utf8.AppendRune(spelling, m.alphabet[b])
		}
	}
	if id, ok := m.whole[string(spelling)]; ok {
		return append(out, word.token(id))
	}
	end := int32(len(symbols))
	mergeAt := func(at int32) (merge, bool) {
		if at < 0 || symbols[at].next == end {
			return merge{}, false
		}
		found, ok := m.merges[[2]int32{symbols[at].ID, symbols[symbols[at].next].ID}]
		return found, ok
	}
	// With a heap, one very long word takes no quadratic time.
	var waiting queue
	offer := func(at int32) {
		if found, ok := mergeAt(at); ok {
			heap.Push(&waiting, [2]int32{found.rank, at})
		}
	}
	for at := range end {
		offer(at)
	}
	for len(waiting) > 0 {
		rank := waiting[0][0]
		at := waiting[0][1]
		heap.Pop(&waiting)
		found, ok := mergeAt(at)
		if !ok || found.rank != rank {
			continue // one of the pair has been merged since
		}
		left := &symbols[at]
		right := &symbols[left.next]
		left.ID = found.id
		left.End = right.End
		left.next = right.next
		right.ID = -1
		if left.next < end {
			symbols[left.next].previous = at
		}
		offer(left.previous)
		offer(at)
	}
	for at := int32(0); at < end; at = symbols[at].next {
		out = append(out, symbols[at].Token)
	}
	return out
}

// A queue holds merges, by rank and then by place.
type queue [][2]int32

func (q queue) Len() int { return len(q) }
func (q queue) Less(i, j int) bool {
	return q[i][0] < q[j][0] || q[i][0] == q[j][0] && q[i][1] < q[j][1]
}
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)   { *q = append(*q, x.([2]int32)) }

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
