package redact

import (
	"errors"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/textnorm"
)

// findMore offers every text of a request to its Finder.
func (p *pass) findMore() error {
	type place struct {
		*layer
		node int32
		view textnorm.View
	}
	var places []place
	var passages []envelope.Passage
	add := func(l *layer, node int32, text, keys string, isKey bool) {
		view := textnorm.Of(text)
		places, passages = append(places, place{l, node, view}), append(passages, envelope.Passage{Text: view.Text, Keys: keys, IsKey: isKey})
	}
	var visitLayer func(l *layer, keys string, isKey bool)
	var visit func(l *layer, node int32, keys string, isKey bool)
	visit = func(l *layer, node int32, keys string, isKey bool) {
		switch inner := l.innerAt(node); {
		case l.Is(node, jsontape.Object):
			for name, value := range l.Members(node) {
				visit(l, name, "", true)
				under := keys
				if l.leaves[name] != leafSkipped { // not a word of the protocol
					under = keys[max(len(keys)-1024, 0):] + "\n" + textnorm.String(l.Text(name))
				}
				visit(l, value, under, false)
			}
		case l.Is(node, jsontape.Array):
			for child := range l.Children(node) {
				visit(l, child, keys, false)
			}
		case inner != nil:
			visitLayer(inner, keys, isKey)
		case l.leaves[node] != leafSkipped && !l.Is(node, jsontape.Bool):
			add(l, node, l.Raw(node), keys, isKey)
		}
	}
	visitLayer = func(l *layer, keys string, isKey bool) {
		if !l.Pure && strings.TrimSpace(l.Src) != "" {
			add(l, jsontape.None, l.Src, keys, isKey)
		}
		for root := range l.Roots() {
			visit(l, root, keys, false)
		}
	}
	visit(p.top, 0, "", false)
	found, err := p.request.Find(p.request.ctx, passages, textnorm.String)
	if err != nil {
		return err
	}
	if len(found) != len(places) {
		return errors.New("the finder did not answer for every text")
	}
	// It outranks the rules, since what it finds is mostly a clause around their values.
	by := &policy{rule: strings.ToLower(p.request.Category), category: p.request.Category, priority: 1000, scope: scope{owner: true}}
	for i, spans := range found {
		at := &places[i]
		for _, span := range spans {
			if start, end := at.view.Span(span[0], span[1]); at.node == jsontape.None {
				at.markText(start, end, by, false)
			} else {
				at.markIn(at.node, start, end, by, false)
			}
		}
	}
	return nil
}
