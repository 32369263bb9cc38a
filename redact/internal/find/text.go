package find

import (
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An MCP result has most of its values twice, and a table repeats its own, so a
// pass caches what it found in some of its longer values.
const (
	shortestCached = 16
	maxCachedTexts = 128
)

type keyedText struct {
	key  *keyInfo
	text string
}

// readText fills a layer from a text that may hold JSON anywhere. The key, if
// not nil, is what the text stood under.
func (p *Pass) readText(l *layer, text string, key *keyInfo) {
	tape, err := jsontape.Find(text)
	if err != nil {
		p.fail(JSONError(err))
		return
	}
	l.Tape = tape
	if l.Len() > 0 {
		p.readRoots(l, key)
	}
	if l.Pure {
		return
	}
	marksBefore := len(l.marks)
	p.scanText(text, key, l.markText)
	p.addPassage(passage{layer: l, node: jsontape.None, key: key}, l.marks[marksBefore:])
}

// readRoots reads each piece of JSON in a layer.
func (p *Pass) readRoots(l *layer, key *keyInfo) {
	if l.depth > jsontape.MaxLayers {
		p.fail(safeerr.Newf(fault.ErrTooLarge, "JSON is wrapped in strings more than %d times", jsontape.MaxLayers))
		return
	}
	l.leaves = make([]leafState, l.Len())
	for root := range l.Roots() {
		if !l.Pure {
			l.roots = append(l.roots, root)
		}
		p.addDocument(document{layer: l, root: root, key: jsontape.None})
		p.readData(l, jsontape.None, root, key, false)
	}
}

// readLeaf scans one scalar or key. It is inPerson if its record is plainly a
// person's, and inData if it is a value in a record rather than a tool's whole text.
func (p *Pass) readLeaf(l *layer, node int32, key *keyInfo, inPerson, inData bool) {
	n := l.Node(node)
	if n.Kind == jsontape.Null || n.Start == n.End || p.err != nil {
		return
	}
	l.leaves[node] = leafOpen
	if !n.Escaped && key != nil && p.markIfWhollyKnown(l, node) {
		return
	}
	text := l.Text(node)
	if n.Escaped && p.withholdIfBinary(l, node, text) {
		return
	}
	p.noteWholeText(l, node, key, inData)
	marksBefore := len(l.marks)
	hasLayer := l.needsLayer(node)
	switch {
	case hasLayer:
		inner := &layer{parent: l, node: node, depth: l.depth + 1, inData: inData}
		l.inner = append(l.inner, inner)
		p.readText(inner, text, key)
	case n.Kind == jsontape.Bool:
		return
	case n.Kind == jsontape.Bare: // a variable, or a word of prose, which is read with the text around it
		return
	default:
		p.scanText(text, key, func(start, end int, by *rules.Policy, basis scan.Basis) {
			l.markIn(node, start, end, by, basis)
		})
	}
	key.cues().Match(scan.Value{Text: text, InPerson: inPerson}, func(hit scan.Hit) {
		if by := p.rules.Policies[hit.Rule]; !by.IsField && p.masks(by, text) {
			l.markLeaf(node, by, hit.Basis)
		}
	})
	if !hasLayer && n.Kind == jsontape.String {
		p.addPassage(passage{layer: l, node: node, key: key}, l.marks[marksBefore:])
	}
}

// masks applies the source's filter and the allow list to what a rule found.
func (p *Pass) masks(by *rules.Policy, value string) bool {
	return p.Filter.Admits(by) && !p.rules.Allow.Has(value)
}

// scanText reports what the patterns, keywords and cues mask in a text.
func (p *Pass) scanText(text string, key *keyInfo, found markFunc) {
	hits, err := p.cachedHits(text, key)
	if err != nil {
		p.fail(err)
		return
	}
	for _, hit := range hits {
		switch by := p.rules.Policies[hit.Rule]; {
		case !by.IsField && p.masks(by, text[hit.Start:hit.End]):
			found(hit.Start, hit.End, by, hit.Basis)
		case by.IsField && p.appliesPathRule(by):
			found(hit.Start, hit.End, by, scan.Basis{Tier: hit.Tier, Reason: scan.ByFieldRule})
		}
	}
}

// appliesPathRule reports whether a json_path rule is for the text that is being read.
func (p *Pass) appliesPathRule(by *rules.Policy) bool {
	isToolResult := p.UsesFieldRules && !p.IsRequest || p.IsRequest && p.Call != nil
	return isToolResult && p.Filter.Admits(by) && p.rules.PathRuleApplies(by, p.Call)
}

func (p *Pass) cachedHits(text string, key *keyInfo) ([]scan.Hit, error) {
	if key == nil || len(text) < shortestCached {
		return p.hits(text, key)
	}
	if hits, ok := p.scanCache[keyedText{key, text}]; ok {
		return hits, nil
	}
	hits, err := p.hits(text, key)
	if err == nil && len(p.scanCache) < maxCachedTexts {
		p.scanCache[keyedText{key, text}] = slices.Clone(hits)
	}
	return hits, err
}
