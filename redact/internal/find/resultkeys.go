package find

import (
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// isDeclaredRow reports whether the records under a key are rows whose keys the tool has declared.
// A document inside such a row cannot pass for one.
func (p *Pass) isDeclaredRow(key *keyInfo) bool {
	return key != nil && !key.isInCell && key.name == "rows" && p.Call != nil && p.Call.Keys != nil
}

// readRow reads a row of a database. What the tool declared of each key decides how it is read,
// and the keys beside it do not.
func (p *Pass) readRow(l *layer, row int32, key *keyInfo) {
	p.cellKey.isInCell = true
	for name, value := range l.Members(row) {
		text := p.readKey(l, name, key).name
		declared, ok := p.Call.Keys[text]
		if !ok {
			declared.CueName = text
		}
		switch n := l.Node(value); {
		case declared.Exempt:
		case declared.IsMasked && !p.rules.HasCustomPolicy && n.Kind == jsontape.String && !n.Escaped && n.Start < n.End:
			// Nothing that a rule could find in the value would change its token.
			l.leaves[value] = leafOpen
		default:
			p.readMember(l, row, value, key, p.childKey(&p.cellKey, declared.CueName), false)
		}
	}
}

// applyPlaces masks the places that the tool declared inside the cells of a document's rows.
func (p *Pass) applyPlaces(d document) {
	rows := d.Member(d.root, "rows")
	if d.key != jsontape.None && d.Text(d.key) == "rows" {
		rows = d.root
	}
	if !d.Is(rows, jsontape.Array) {
		return
	}
	for row := range d.Children(rows) {
		for name, cell := range d.Members(row) {
			for _, place := range p.Call.Keys[d.Text(name)].Places {
				p.claimPlace(d.layer, cell, place.Path, place.Policies)
			}
		}
	}
}

func (p *Pass) claimPlace(l *layer, n int32, path []string, policies []*rules.Policy) {
	switch {
	case len(path) == 0:
		for _, by := range policies {
			p.claim(l, n, claim{by: by})
		}
	case l.Is(n, jsontape.Array):
		for child := range l.Children(n) {
			p.claimPlace(l, child, path, policies)
		}
	default:
		for key, value := range l.Members(n) {
			if l.Text(key) == path[0] {
				p.claimPlace(l, value, path[1:], policies)
			}
		}
	}
}
