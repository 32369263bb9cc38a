package redact

import (
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// maxCachedKeys bounds the caches of one pass, for objects keyed by ids.
const maxCachedKeys = 1 << 14

// A keyInfo is a key at one place in a document's shape. Every row of a table
// shares the same ones, so each key is read once.
type keyInfo struct {
	key      *scan.Key
	name     string
	clean    bool // no rule matches the key itself
	children map[string]*keyInfo
}

func (k *keyInfo) cues() *scan.Key {
	if k == nil {
		return nil
	}
	return k.key
}

func (p *pass) childKey(parent *keyInfo, name string) *keyInfo {
	if parent == nil {
		parent = &p.rootKey
	}
	if child := parent.children[name]; child != nil {
		return child
	}
	key, err := p.search.Key(parent.key, name)
	if err != nil {
		p.fail(err)
		key = &scan.Key{}
	}
	child := &keyInfo{key: key, name: name}
	if p.cachedKeys++; p.cachedKeys < maxCachedKeys {
		if parent.children == nil {
			parent.children = map[string]*keyInfo{}
		}
		parent.children[name] = child
	}
	return child
}

// readData scans a value in which nothing is trusted, its keys included. The
// parent is the object that it is a member of, or None.
func (p *pass) readData(l *layer, parent, node int32, key *keyInfo, inPerson bool) {
	if p.err != nil {
		return
	}
	switch l.Nodes[node].Kind {
	case jsontape.Object:
		if p.layout == nil || !p.readBinary(l, node) {
			p.readRecord(l, node, key)
		}
	case jsontape.Array:
		if g, ok := findGrid(&l.Tape, parent, node); ok {
			p.readGrid(l, g, key)
			return
		}
		for child := range l.Children(node) {
			p.readData(l, jsontape.None, child, key, inPerson)
		}
	default:
		p.readLeaf(l, node, key, inPerson, parent != jsontape.None || key != nil)
	}
}

func (p *pass) readRecord(l *layer, node int32, key *keyInfo) {
	inPerson, asked := false, false
	last := node
	for name, value := range l.Members(node) {
		member := p.readKey(l, name, key)
		if member.key.NeedsPerson() && !asked {
			inPerson, asked = p.isPerson(l, node, key), true
		}
		if !p.readBlob(l, node, name) {
			p.readData(l, node, value, member, inPerson)
		}
		last = l.Nodes[value].Next - 1
	}
	if cutKey := last + 1; cutKey < l.Nodes[node].Next {
		p.readKey(l, cutKey, key)
	}
}

func (p *pass) readKey(l *layer, node int32, parent *keyInfo) *keyInfo {
	info := p.childKey(parent, l.Text(node))
	if info.clean {
		l.leaves[node] = leafOpen
		return info
	}
	marks, inner, samples := len(l.marks), len(l.inner), len(p.samples)
	p.readLeaf(l, node, nil, false, true)
	info.clean, p.samples = len(l.marks) == marks && len(l.inner) == inner, p.samples[:samples]
	return info
}

// isPerson reports whether a record is plainly a person's.
func (p *pass) isPerson(l *layer, record int32, key *keyInfo) bool {
	for name, value := range l.Members(record) {
		member := p.childKey(key, l.Text(name))
		if member.key.Evidence || member.key.NamesType && l.Is(value, jsontape.String) && p.childKey(nil, l.Text(value)).key.IsPersonType() {
			return true
		}
	}
	return false
}

func (p *pass) readGrid(l *layer, g grid, key *keyInfo) {
	l.grids = append(l.grids, g)
	columns := make([]*keyInfo, len(g.header))
	inPerson := false
	for i, name := range g.header {
		columns[i] = p.childKey(key, l.Text(name))
		inPerson = inPerson || columns[i].key.Evidence
	}
	for row := range l.Children(g.rows) {
		if !l.Is(row, jsontape.Array) || g.inFirstRow && row == g.rows+1 {
			p.readData(l, jsontape.None, row, key, false)
			continue
		}
		i := 0
		for cell := range l.Children(row) {
			// A list of pairs is not a table, so its own key still counts.
			column := key
			if i < len(columns) && (columns[i].key.Means() || !key.cues().Means()) {
				column = columns[i]
			}
			p.readData(l, jsontape.None, cell, column, inPerson)
			i++
		}
	}
}
