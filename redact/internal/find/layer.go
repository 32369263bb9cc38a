package find

import (
	"slices"
	"sort"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A layer is one text with the JSON in it. A string that has escapes, or JSON
// or base64 inside, is decoded into a layer of its own.
type layer struct {
	jsontape.Tape
	parent   *layer
	node     int32 // the string in the parent that it was decoded from
	kept     int32 // how many of the inner layers have been spared by [Pass.shed]
	depth    int
	records  [2]int32 // the object that is being read, and the one around it
	isBase64 bool
	// inData is set if it is a value in a record, not a tool's whole text.
	inData bool
	// hasRows is set once field rules have found their records in it, below its root.
	hasRows bool

	roots  []int32      // the pieces of JSON, if there is other text around them
	leaves []leafState  // by node
	inner  []*layer     // in document order
	grids  []field.Grid // in document order
	marks  []mark
	fixed  []Edit // notices and removals, which mask no value
}

type leafState uint8

const (
	leafSkipped leafState = iota // a container, a null, or a word of the protocol
	leafOpen                     // data, in which known values are looked for
	leafShed                     // the same, but it must be decoded again first
	leafKnown                    // known to the session as a whole
	leafClaimed                  // masked by a field rule
	leafMasked                   // masked at least in part; set while edits are made
)

// A mark is one rule's claim on a range of a layer's source. It never lies in
// a leaf that has a layer of its own, so the range needs no decoding.
type mark struct {
	start, end int32
	node       int32 // None in the text around the JSON
	basis      scan.Basis
	policy     *rules.Policy
}

// needsLayer reports whether a scalar that is not empty has escapes, or may be JSON.
func (l *layer) needsLayer(node int32) bool {
	n := l.Node(node)
	return n.Escaped || l.Src[n.Start] == '[' || l.Src[n.Start] == '{'
}

// innerAt returns the layer that a string was decoded into, or nil.
func (l *layer) innerAt(node int32) *layer {
	if len(l.inner) == 0 {
		return nil
	}
	i, ok := slices.BinarySearchFunc(l.inner, node, func(inner *layer, node int32) int { return int(inner.node - node) })
	if !ok {
		return nil
	}
	return l.inner[i]
}

// addMark doubles a full list. Append would grow a long one by a quarter, and so copy it five times over.
func (l *layer) addMark(m mark) {
	if len(l.marks) == cap(l.marks) {
		l.marks = slices.Grow(l.marks, len(l.marks))
	}
	l.marks = append(l.marks, m)
}

// markLeaf marks the whole of a scalar.
func (l *layer) markLeaf(node int32, by *rules.Policy, basis scan.Basis) {
	if inner := l.innerAt(node); inner != nil {
		inner.addMark(mark{end: int32(len(inner.Src)), node: jsontape.None, basis: basis, policy: by})
		return
	}
	if n := l.Node(node); n.End > n.Start {
		l.addMark(mark{start: n.Start, end: n.End, node: node, basis: basis, policy: by})
	}
}

// markIn marks part of a leaf that has no layer. A number is masked whole.
func (l *layer) markIn(node int32, start, end int, by *rules.Policy, basis scan.Basis) {
	n := l.Node(node)
	m := mark{start: n.Start, end: n.End, node: node, basis: basis, policy: by}
	if n.Kind == jsontape.String || n.Kind == jsontape.Bare {
		m.start = n.Start + int32(start)
		m.end = n.Start + int32(end)
	}
	l.addMark(m)
}

// markText marks a range that was found by reading the layer as plain text.
// Where it runs over JSON it is cut to the values, so the structure survives.
func (l *layer) markText(from, to int, by *rules.Policy, basis scan.Basis) {
	rest := mark{start: int32(from), end: int32(to), node: jsontape.None, basis: basis, policy: by}
	first := sort.Search(len(l.roots), func(i int) bool { return l.Node(l.roots[i]).End > rest.start })
	for _, root := range l.roots[first:] {
		json := l.Node(root)
		if json.Start >= rest.end {
			break
		}
		if rest.start <= json.Start && json.End <= rest.end {
			continue // it is part of the value, as in pass["word"]
		}
		l.markUpTo(rest, json.Start)
		l.markLeaves(root, rest)
		rest.start = json.End
		// The byte that ended a broken string stays, or the token would seem to be inside it.
		if json.Cut && rest.start < rest.end && (l.Src[rest.start] < ' ' || l.Src[rest.start] == '\\') {
			rest.start++
		}
	}
	l.markUpTo(rest, rest.end)
}

// markUpTo adds the part of a mark that lies before an offset.
func (l *layer) markUpTo(m mark, end int32) {
	if m.start < end {
		m.end = end
		l.addMark(m)
	}
}

// markLeaves marks the parts of a root's scalars that lie in a mark's range.
func (l *layer) markLeaves(root int32, m mark) {
	end := l.Node(root).Next
	firstAfter := sort.Search(int(end), func(i int) bool { return l.Node(int32(i)).Start > m.start })
	for node := max(root, int32(firstAfter)-1); node < end && l.Node(node).Start < m.end; node++ {
		n := l.Node(node)
		if l.leaves[node] == leafSkipped || n.End <= m.start || n.End == n.Start {
			continue
		}
		switch {
		case l.innerAt(node) == nil:
			l.markIn(node, int(max(m.start, n.Start)-n.Start), int(min(m.end, n.End)-n.Start), m.policy, m.basis)
		case m.start < n.Start || n.End < m.end: // within the string, its decoded layer is the better reading
			l.markLeaf(node, m.policy, m.basis)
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
