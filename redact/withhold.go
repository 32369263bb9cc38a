package redact

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// hasRecords reports whether the result holds JSON that names its values, and
// none that broke off with more strings to come.
func (p *pass) hasRecords() bool {
	found := p.sawHeader
	for _, d := range p.documents {
		if d.frame || d.key != jsontape.None || d.IsLoose(d.root) || d.isInRow() {
			continue
		}
		root := d.Nodes[d.root]
		subtree := d.Nodes[d.root:root.Next]
		keyed := slices.ContainsFunc(subtree, func(n jsontape.Node) bool { return n.Kind == jsontape.Object })
		if keyed && root.Cut && strings.Contains(d.Src[root.End:], `"`) {
			return false
		}
		empty := len(subtree) == 1 && !d.IsScalar(d.root)
		found = found || keyed && !p.isWrapper(d) && (len(subtree) > 1 || d.Pure) || empty && d.Pure
	}
	return found
}

// isInRow reports whether a layer is a cell, whose broken JSON says nothing of the table around it.
func (l *layer) isInRow() bool {
	return l.parent != nil && (l.inData && l.parent.hasRows || l.parent.isInRow())
}

// isWrapper recognises the object in which a server repeats a plain-text result.
func (p *pass) isWrapper(d document) bool {
	key := d.root + 1
	return d.Is(d.root, jsontape.Object) && d.Nodes[d.root].Next == key+2 && d.Is(key+1, jsontape.String) &&
		d.leaves[key+1] != leafClaimed && slices.Contains([]string{"content", "result", "text", "output", "data"}, d.Text(key))
}
