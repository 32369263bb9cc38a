package find

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// hasRecords reports whether the result holds JSON that names its values, and
// none that broke off with more strings to come.
func (p *Pass) hasRecords() bool {
	found := p.sawHeader
	for _, d := range p.documents {
		if d.isFrame || d.key != jsontape.None || d.IsLoose(d.root) || d.isInRow() {
			continue
		}
		root := d.Node(d.root)
		hasObject := d.Holds(d.root, jsontape.Object)
		isEmpty := root.Next == d.root+1 && !d.IsScalar(d.root)
		switch {
		case hasObject && root.Cut && strings.Contains(d.Src[root.End:], `"`):
			return false
		case isEmpty:
			found = found || d.Pure // in prose, {} or [] is no answer
		case hasObject && !d.isWrapper():
			found = true
		}
	}
	return found
}

// isInRow reports whether a layer is a cell, whose broken JSON says nothing of the table around it.
func (l *layer) isInRow() bool {
	return l.parent != nil && (l.inData && l.parent.hasRows || l.parent.isInRow())
}

// wrapperKeys are those under which servers repeat a plain-text result.
var wrapperKeys = []string{"content", "result", "text", "output", "data"}

// isWrapper recognises an object such as {"result": "plain text"}.
func (d document) isWrapper() bool {
	key := d.root + 1
	value := d.root + 2
	if !d.Is(d.root, jsontape.Object) || d.Node(d.root).Next != value+1 {
		return false
	}
	return d.Is(value, jsontape.String) && d.leaves[value] != leafClaimed && slices.Contains(wrapperKeys, d.Text(key))
}
