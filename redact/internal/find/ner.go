package find

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A passage is a text for the ner rules: a leaf, or with None a layer's whole text.
type passage struct {
	layer *layer
	node  int32
	key   *keyInfo
}

func (s passage) text() string {
	if s.node == jsontape.None {
		return s.layer.Src
	}
	return s.layer.Raw(s.node)
}

// isClaimed reports whether a field rule masks the passage, or a string that it is in.
func (s passage) isClaimed() bool {
	node := s.node
	for l := s.layer; l != nil; l = l.parent {
		if node != jsontape.None && l.leaves[node] == leafClaimed {
			return true
		}
		node = l.node
	}
	return false
}

// addPassage notes a text that was just scanned, unless one of the marks that it
// got masks all of it and no ner rule could change how.
func (p *Pass) addPassage(s passage, marks []mark) {
	if len(p.rules.NER)+len(p.rules.BuiltInNER) == 0 || p.isRemainder {
		return
	}
	for _, m := range marks {
		addsToMark := func(r *rules.NERRule) bool { return r.AddsTo(m.policy) }
		isWhole := int(m.end-m.start) == len(s.text())
		if isWhole && !slices.ContainsFunc(p.rules.NER, addsToMark) && !slices.ContainsFunc(p.rules.BuiltInNER, addsToMark) {
			return
		}
	}
	p.passages = append(p.passages, s)
}

// runDetectors runs the built-in recogniser and the host's detector over the passages.
func (p *Pass) runDetectors(ctx context.Context) error {
	if len(p.rules.NER)+len(p.rules.BuiltInNER) == 0 {
		return nil
	}
	if err := p.runRecogniser(ctx); err != nil {
		return err
	}
	p.top.each(dropYielding)
	return p.runNERRules(ctx)
}

// runNERRules sends the detector each distinct text that is not masked already, in one batch.
func (p *Pass) runNERRules(ctx context.Context) error {
	if !slices.ContainsFunc(p.rules.NER, p.mayAdmit) {
		return nil
	}
	return p.detect(ctx, detection{detector: p.finder.detector, policiesFor: p.nerPolicies, allow: &p.rules.Allow}, p.nerBatch())
}

// mayAdmit reports whether the source's filter lets a rule mask anything.
func (p *Pass) mayAdmit(r *rules.NERRule) bool {
	categories := r.Categories
	if categories == nil {
		categories = slices.AppendSeq(slices.Clone(p.Filter.Only), maps.Values(rules.LabelCategories))
	}
	return slices.ContainsFunc(categories, func(category string) bool {
		by := *r.Policy
		by.Category = category
		return p.Filter.Admits(&by)
	})
}

func (p *Pass) nerPolicies(category string) []rules.Policy {
	var policies []rules.Policy
	for _, r := range p.rules.NER {
		if r.Masks(category) {
			policies = append(policies, *r.Policy)
		}
	}
	return policies
}

// nerBatch has the passages for the host's detector, with the ner rules' settings.
func (p *Pass) nerBatch() *batch {
	var sample Sample
	for _, r := range p.rules.NER {
		if r.MinChars != 0 && (sample.MinChars == 0 || r.MinChars < sample.MinChars) {
			sample.MinChars = r.MinChars
		}
		sample.MaxChars = max(sample.MaxChars, r.MaxChars)
	}
	return p.passageBatch(sample, func(text string) bool { return strings.ContainsFunc(text, isLetterOrDigit) })
}

// unchanged maps the offsets of any text that needs no normalising.
var unchanged textnorm.View

// passageBatch has each passage that is worth reading as it is normalised, and again with its escapes decoded.
func (p *Pass) passageBatch(sample Sample, isWorthReading func(string) bool) *batch {
	b := &batch{}
	add := func(s passage, text string, view *textnorm.View) {
		if isWorthReading(text) {
			sample.Text = text
			b.add(sample, place{layer: s.layer, node: s.node, view: view})
		}
	}
	for _, s := range p.passages {
		if s.isClaimed() {
			continue
		}
		sample.Key = ""
		if s.key != nil {
			sample.Key = s.key.name
		}
		text := s.text()
		if textnorm.IsPlain(text) {
			add(s, text, &unchanged)
			continue
		}
		views := p.views.Of(text)
		add(s, views.Normal.Text, &views.Normal)
		for i := range views.Decoded {
			add(s, views.Decoded[i].Text, &views.Decoded[i])
		}
	}
	return b
}
