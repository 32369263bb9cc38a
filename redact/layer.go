package redact

import (
	"slices"
	"sort"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A layer is one text with the JSON in it. A string that has escapes, or JSON
// or base64 inside, is decoded into a layer of its own.
type layer struct {
	jsontape.Tape
	parent *layer
	node   int32 // in the parent
	depth  int
	base64 bool
	// hasRows is set once field rules have found their records in it, below its root.
	hasRows bool
	inData  bool // it is a value in a record, not a tool's whole text

	roots  []int32     // only if the layer is not pure
	leaves []leafState // by node
	inner  []*layer    // in document order
	grids  []grid      // likewise
	marks  []mark
	fixed  []edit // notices and removals
}

type leafState uint8

const (
	leafSkipped leafState = iota // a container, a null, or a word of the protocol
	leafOpen
	leafKnown   // as a whole, to the session
	leafClaimed // by a field rule
	leafMasked  // at least in part, once edits are being made
)

// A mark is one rule's claim on a range of a layer's source. It never lies in
// a leaf that has a layer of its own, so the range needs no decoding.
type mark struct {
	start, end int32
	node       int32 // None in the text around the JSON
	known      bool  // found as a known value, not by the rule itself
	policy     *policy
}

func (l *layer) innerAt(node int32) *layer {
	if len(l.inner) == 0 {
		return nil
	}
	if i, ok := slices.BinarySearchFunc(l.inner, node, func(inner *layer, node int32) int { return int(inner.node - node) }); ok {
		return l.inner[i]
	}
	return nil
}

// markLeaf marks the whole of a scalar.
func (l *layer) markLeaf(node int32, by *policy) {
	if inner := l.innerAt(node); inner != nil {
		inner.marks = append(inner.marks, mark{0, int32(len(inner.Src)), jsontape.None, false, by})
	} else if n := l.Nodes[node]; n.End > n.Start {
		l.marks = append(l.marks, mark{n.Start, n.End, node, false, by})
	}
}

// markIn marks part of a leaf that has no layer. A number is masked whole.
func (l *layer) markIn(node int32, start, end int, by *policy, known bool) {
	n := l.Nodes[node]
	m := mark{n.Start, n.End, node, known, by}
	if n.Kind == jsontape.String || n.Kind == jsontape.Bare {
		m.start, m.end = n.Start+int32(start), n.Start+int32(end)
	}
	l.marks = append(l.marks, m)
}

// markText marks a range that was found by reading the layer as plain text.
// Where it runs over JSON it is cut to the values, so the structure survives.
func (l *layer) markText(from, to int, by *policy, known bool) {
	start, end := int32(from), int32(to)
	outside := func(start, end int32) {
		if start < end {
			l.marks = append(l.marks, mark{start, end, jsontape.None, known, by})
		}
	}
	if len(l.Nodes) == 0 {
		outside(start, end)
		return
	}
	first := sort.Search(len(l.roots), func(i int) bool { return l.Nodes[l.roots[i]].End > start })
	for _, root := range l.roots[first:] {
		island := l.Nodes[root]
		if island.Start >= end {
			break
		}
		if start <= island.Start && island.End <= end {
			continue // part of the value, as in pass["word"]
		}
		outside(start, island.Start)
		l.markLeaves(root, start, end, by, known)
		start = island.End
		// The byte that ended a broken string stays, or the token would seem to be inside it.
		if island.Cut && start < end && (l.Src[start] < ' ' || l.Src[start] == '\\') {
			start++
		}
	}
	outside(start, end)
}

func (l *layer) markLeaves(root, start, end int32, by *policy, known bool) {
	nodes := l.Nodes[:l.Nodes[root].Next]
	first := max(root, int32(sort.Search(len(nodes), func(i int) bool { return nodes[i].Start > start }))-1)
	for node := first; int(node) < len(nodes) && nodes[node].Start < end; node++ {
		n := nodes[node]
		switch within := n.Start <= start && end <= n.End; {
		case l.leaves[node] == leafSkipped || n.End <= start || n.End == n.Start:
		case l.innerAt(node) == nil:
			l.markIn(node, int(max(start, n.Start)-n.Start), int(min(end, n.End)-n.Start), by, known)
		case !within: // otherwise the decoded layer is the better reading
			l.markLeaf(node, by)
		}
	}
}

// each visits a layer and all those inside it.
func (l *layer) each(visit func(*layer)) {
	visit(l)
	for _, inner := range l.inner {
		inner.each(visit)
	}
}
