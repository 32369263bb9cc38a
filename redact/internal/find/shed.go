package find

import (
	"cmp"
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A layer or a passage takes many times the memory of a short string. So a pass over a great many strings recognises
// its passages as it goes, and sheds the layers in which nothing was found. The search for known values, which comes
// later, decodes those again.

// mostPending is how many passages, or layers inside one layer, gather before that.
const mostPending = 1 << 14

// mayShed reports whether only the search for known values will read the layers again.
func (p *Pass) mayShed() bool {
	return !p.IsRequest && len(p.Claims)+len(p.Detectors)+len(p.rules.NER) == 0 && !p.mayApplyFieldRules()
}

// shed is called between two values of a layer.
func (p *Pass) shed(l *layer) {
	if !p.sheds || p.err != nil || len(p.passages) < mostPending && len(l.inner)-int(l.kept) < mostPending {
		return
	}
	if err := p.runRecogniser(p.ctx); err != nil {
		p.fail(err)
	}
	clear(p.passages)
	p.passages = p.passages[:0]
	pending := l.inner[l.kept:]
	if l.Pure { // or else the text around the JSON may yet mark a part of it
		pending = slices.DeleteFunc(pending, func(inner *layer) bool {
			if !inner.isAsDecoded() {
				return false
			}
			l.leaves[inner.node] = leafShed
			return true
		})
	}
	l.kept += int32(len(pending))
	l.inner = l.inner[:l.kept]
}

// isAsDecoded reports whether [layer.decodeAgain] would give the same layer.
func (l *layer) isAsDecoded() bool {
	if l.isBase64 || len(l.marks)+len(l.inner)+len(l.fixed) > 0 {
		return false
	}
	for node, state := range l.leaves {
		if state != l.stateWithoutFindings(int32(node)) {
			return false
		}
	}
	return true
}

func (l *layer) stateWithoutFindings(node int32) leafState {
	if n := l.Node(node); n.Kind < jsontape.String || n.Kind == jsontape.Null || n.Start == n.End {
		return leafSkipped
	}
	if l.needsLayer(node) {
		return leafShed
	}
	return leafOpen
}

// decodeAgain returns the layer of a leaf that was shed.
func (l *layer) decodeAgain(node int32) *layer {
	inner := &layer{parent: l, node: node, depth: l.depth + 1}
	inner.Tape, _ = jsontape.Find(l.Text(node)) // it has been read once
	inner.leaves = make([]leafState, inner.Len())
	for n := range inner.Len() {
		inner.leaves[n] = inner.stateWithoutFindings(n)
	}
	if !inner.Pure {
		inner.roots = slices.Collect(inner.Roots())
	}
	return inner
}

// takeBack puts layers that were shed among the others again.
func (l *layer) takeBack(layers []*layer) {
	if len(layers) > 0 {
		l.inner = append(l.inner, layers...)
		slices.SortFunc(l.inner, func(a, b *layer) int { return cmp.Compare(a.node, b.node) })
	}
}
