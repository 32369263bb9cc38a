package jsontape

import "strings"

// A store holds a tape's nodes: as they are, or packed where they would take more memory than a long text itself.
type store struct {
	plain  []Node
	packed *packedNodes // nil for most texts
}

// shortestPacked is the length of text below which speed matters more than memory.
var shortestPacked = 1 << 20

// newStore returns a store that has room for the nodes of a text that is all JSON.
func newStore(src string) store {
	const nodeBytes = 16
	separators := strings.Count(src, ",") + strings.Count(src, ":")
	count := min(separators+strings.Count(src, "{")+strings.Count(src, "[")+2, len(src)/2+2)
	if len(src) >= shortestPacked && count*nodeBytes > len(src) {
		return store{packed: &packedNodes{words: make([]uint32, 0, count)}}
	}
	return store{plain: make([]Node, 0, count)}
}

// newSparseStore returns a store for a text that may hold little JSON.
func newSparseStore(src string) store {
	if len(src) >= shortestPacked {
		return store{packed: &packedNodes{}}
	}
	return store{}
}

// Len returns the number of nodes.
func (s *store) Len() int32 {
	if s.packed != nil {
		return int32(len(s.packed.words))
	}
	return int32(len(s.plain))
}

// Node returns the node at an index.
func (s *store) Node(n int32) Node {
	if s.packed == nil {
		return s.plain[n]
	}
	return s.packed.get(n)
}

func (s *store) add(node Node) {
	if s.packed == nil {
		s.plain = append(s.plain, node)
		return
	}
	s.packed.add(node)
}

func (s *store) set(n int32, node Node) {
	if s.packed == nil {
		s.plain[n] = node
		return
	}
	s.packed.set(n, node)
}

// emptied returns an empty store, to which s's own nodes can be added in order while they are read.
func (s *store) emptied() store {
	if s.packed != nil {
		return store{packed: &packedNodes{}}
	}
	return store{plain: s.plain[:0]}
}

// packedNodes keeps a short node in four bytes. From its lowest bit, a word has the node's kind, whether it is escaped,
// its length, the number of nodes inside it, and its start within its block. A node that does not fit spans much text,
// so there are few: its word has the kind isWide, and its index in wide.
type packedNodes struct {
	words       []uint32
	blockStarts []int32
	wide        []Node
}

const (
	blockNodes = 32

	kindBits   = 3
	lengthBits = 9
	insideBits = 7
	startBits  = 12

	escapedShift = kindBits
	lengthShift  = escapedShift + 1
	insideShift  = lengthShift + lengthBits
	startShift   = insideShift + insideBits

	isWide = 1<<kindBits - 1
)

// get is kept out of line so that [store.Node] is small enough to be inlined.
//
//go:noinline
func (p *packedNodes) get(n int32) Node {
	word := p.words[n]
	if word&isWide == isWide {
		return p.wide[word>>kindBits]
	}
	start := p.blockStarts[n/blockNodes] + int32(word>>startShift)
	return Node{
		Start:   start,
		End:     start + int32(word>>lengthShift&(1<<lengthBits-1)),
		Next:    n + 1 + int32(word>>insideShift&(1<<insideBits-1)),
		Kind:    Kind(word & isWide),
		Escaped: word>>escapedShift&1 != 0,
	}
}

func (p *packedNodes) add(node Node) {
	n := int32(len(p.words))
	if n%blockNodes == 0 {
		p.blockStarts = append(p.blockStarts, node.Start)
	}
	p.words = append(p.words, 0)
	p.set(n, node)
}

func (p *packedNodes) set(n int32, node Node) {
	start := uint32(node.Start - p.blockStarts[n/blockNodes])
	length := uint32(node.End - node.Start)
	inside := uint32(node.Next - n - 1)
	switch {
	case p.words[n]&isWide == isWide:
		p.wide[p.words[n]>>kindBits] = node
	case node.Cut || start>>startBits|length>>lengthBits|inside>>insideBits != 0:
		p.words[n] = uint32(len(p.wide))<<kindBits | isWide
		p.wide = append(p.wide, node)
	default:
		p.words[n] = uint32(node.Kind) | length<<lengthShift | inside<<insideShift | start<<startShift
		if node.Escaped {
			p.words[n] |= 1 << escapedShift
		}
	}
}
