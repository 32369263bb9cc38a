package redact

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/textnorm"
)

// A sample is a leaf, or with None a layer's whole text.
type sample struct {
	*layer
	node int32
	key  *keyInfo
}

func (s sample) text() string {
	if s.node == jsontape.None {
		return s.Src
	}
	return s.Raw(s.node)
}

// claimed reports whether a field rule masks the sample, or a string that it is in.
func (s sample) claimed() bool {
	for l, node := s.layer, s.node; l != nil; l, node = l.parent, l.node {
		if node != jsontape.None && l.leaves[node] == leafClaimed {
			return true
		}
	}
	return false
}

// usesModel is false in a later round, which has nothing that the model has not seen.
func (p *pass) usesModel() bool { return len(p.engine.models) > 0 && !p.again }

// addSample notes a text that was just scanned, unless one of the marks that it
// got masks all of it and the model could not change how.
func (p *pass) addSample(s sample, marks []mark) {
	if !p.usesModel() {
		return
	}
	for _, m := range marks {
		if int(m.end-m.start) == len(s.text()) && !slices.ContainsFunc(p.engine.models, func(r *modelRule) bool { return r.addsTo(m.policy) }) {
			return
		}
	}
	p.samples = append(p.samples, s)
}

func (r *modelRule) addsTo(other *policy) bool {
	by := r.policy
	return by.priority > other.priority || by.action != actionToken || by.stable || by.spread == spreadAlways || by.scope != other.scope
}

// sampleKeys notes the keys that are no identifiers, as in totals by customer.
func (p *pass) sampleKeys(l *layer) {
	for object := range int32(len(l.Nodes)) {
		if !l.Is(object, jsontape.Object) {
			continue
		}
		for name := range l.Members(object) {
			if l.leaves[name] != leafOpen || !strings.ContainsFunc(l.Text(name), func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf }) {
				continue
			}
			if decoded := l.innerAt(name); decoded != nil {
				p.addSample(sample{decoded, jsontape.None, nil}, nil)
			} else {
				p.addSample(sample{l, name, nil}, nil)
			}
		}
	}
}

// A reading is one spelling of a sample, as the model gets it.
type reading struct {
	sample
	view *textnorm.View
}

func (p *pass) readings() (batch []Sample, places [][]reading) {
	index := map[Sample]int{}
	add := func(r reading) {
		if !strings.ContainsFunc(r.view.Text, isLetterOrDigit) {
			return
		}
		request := p.engine.sample(r.view.Text, r.key)
		i, seen := index[request]
		if !seen {
			i, index[request] = len(batch), len(batch)
			batch, places = append(batch, request), append(places, nil)
		}
		places[i] = append(places[i], r)
	}
	for _, s := range p.samples {
		if s.claimed() {
			continue
		}
		view := textnorm.Of(s.text())
		add(reading{s, &view})
		for _, decoded := range view.Unescaped() {
			add(reading{s, &decoded})
		}
	}
	return batch, places
}

func (e *engine) sample(text string, key *keyInfo) Sample {
	s := Sample{Text: text}
	if key != nil {
		s.Key = key.name
	}
	for _, r := range e.models {
		s.MinChars, s.MaxChars = min(cmp.Or(s.MinChars, r.minChars), cmp.Or(r.minChars, s.MinChars)), max(s.MaxChars, r.maxChars)
	}
	return s
}
