package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

const maxInputBytes = 256 << 20

// An input is one thing to redact.
type input struct {
	text    string
	isJSON  bool
	layout  *envelope.Layout
	ledger  *ledger // if not nil, for [pass.markIfKnown]
	source  Source
	call    *callState // nil if it is no tool's result
	request *request   // nil if it is no request to a model
	failed  bool       // it is a tool's error
	again   bool       // it is the output of an earlier round, which applied the field rules
}

// A pass finds what to mask in one input. It touches no session: its marks
// become tokens later, under the session's lock.
type pass struct {
	input
	engine *engine
	mode   SourceMode
	search *scan.Search
	top    *layer
	err    error
	began  int64

	rootKey    keyInfo
	cachedKeys int
	folded     map[string]string
	scanned    map[keyedText][]scan.Hit
	documents  []document
	samples    []sample
	sawPayload bool
	sawHeader  bool
}

// find runs field rules, patterns, cues and the model over an input.
func (e *engine) find(ctx context.Context, in input) (*pass, error) {
	switch {
	case len(in.text) > maxInputBytes:
		return nil, fmt.Errorf("the input is larger than %d MiB", maxInputBytes>>20)
	case !utf8.ValidString(in.text):
		return nil, errors.New("the input is not UTF-8 text, so it cannot be inspected; convert it first")
	}
	p := &pass{input: in, engine: e, mode: e.sources[in.source], search: e.scanner.Begin(ctx), folded: map[string]string{}, scanned: map[keyedText][]scan.Hit{}}
	p.began = time.Now().Unix()
	defer p.search.End()
	p.top = &layer{node: jsontape.None}
	if in.isJSON {
		p.top.Tape, p.err = jsontape.Parse(in.text)
		if p.err == nil {
			p.readMessage()
		}
	} else {
		p.sawPayload = in.text != ""
		p.readText(p.top, in.text, nil)
	}
	if p.err == nil && in.source == ToolResults && !in.again {
		p.err = p.fields()
	}
	if p.err == nil {
		p.err = p.detect(ctx)
	}
	if failure, ok := errors.AsType[*scan.RuleError](p.err); ok {
		return nil, fmt.Errorf("rule %s: %w", e.policies[failure.Rule].rule, failure.Err)
	}
	return p, cmp.Or(p.err, ctx.Err())
}

func (p *pass) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// admits applies the source's filters to a rule.
func (p *pass) admits(by *policy) bool {
	return (p.mode.Mode != "selective" || by.inSystemPrompt) && p.admitsCategory(by.category)
}

func (p *pass) admitsCategory(category string) bool {
	return !slices.Contains(p.mode.ExcludeCategories, category) &&
		(len(p.mode.OnlyCategories) == 0 || slices.Contains(p.mode.OnlyCategories, category))
}

const (
	shortestMemo = 16
	maxMemos     = 128
)

type keyedText struct {
	key  *keyInfo
	text string
}

// scan reports what the text rules find, after the filters and the allow list.
func (p *pass) scan(text string, key *keyInfo, found func(start, end int, by *policy)) {
	// An MCP result has most of its values twice, and a table repeats its own.
	memo := keyedText{key, text}
	var hits []scan.Hit
	seen := false
	if len(text) >= shortestMemo && key != nil {
		hits, seen = p.scanned[memo]
	}
	if !seen {
		var err error
		hits, err = p.hits(text, key)
		if p.fail(err); len(text) >= shortestMemo && key != nil && len(p.scanned) < maxMemos {
			p.scanned[memo] = slices.Clone(hits)
		}
	}
	for _, h := range hits {
		if by := p.engine.policies[h.Rule]; p.admits(by) && !p.engine.allows(text[h.Start:h.End]) {
			found(h.Start, h.End, by)
		}
	}
}

// readText fills a layer from a text that may hold JSON anywhere.
func (p *pass) readText(l *layer, text string, key *keyInfo) {
	var err error
	if l.Tape, err = jsontape.Find(text); err != nil {
		p.fail(err)
		return
	}
	if len(l.Nodes) > 0 {
		if l.depth > jsontape.MaxLayers {
			p.fail(fmt.Errorf("JSON is wrapped in strings more than %d times", jsontape.MaxLayers))
			return
		}
		l.leaves = make([]leafState, len(l.Nodes))
		for root := range l.Roots() {
			if !l.Pure {
				l.roots = append(l.roots, root)
			}
			p.addDocument(document{layer: l, root: root, key: jsontape.None})
			p.readData(l, jsontape.None, root, key, false)
		}
	}
	if marks := len(l.marks); !l.Pure {
		p.scan(text, key, func(start, end int, by *policy) { l.markText(start, end, by, false) })
		p.addSample(sample{l, jsontape.None, key}, l.marks[marks:])
	}
}

func (p *pass) addDocument(d document) {
	if len(p.engine.paths)+len(p.engine.columns) > 0 || p.call != nil {
		p.documents = append(p.documents, d)
	}
}

// readLeaf scans one scalar or key.
func (p *pass) readLeaf(l *layer, node int32, key *keyInfo, inPerson, inData bool) {
	n := l.Nodes[node]
	if n.Kind == jsontape.Null || n.Start == n.End || p.err != nil {
		return
	}
	l.leaves[node] = leafOpen
	text, marks, plain := l.Text(node), len(l.marks), false
	switch first := text[0]; {
	case !n.Escaped && key != nil && p.markIfKnown(l, node):
		return
	case n.Escaped, first == '[', first == '{':
		inner := &layer{parent: l, node: node, depth: l.depth + 1, inData: inData}
		l.inner = append(l.inner, inner)
		p.readText(inner, text, key)
	case n.Kind == jsontape.Bool:
		return
	case n.Kind == jsontape.Bare: // a variable, or a word of prose, which is read with the text around it
		return
	default:
		p.scan(text, key, func(start, end int, by *policy) { l.markIn(node, start, end, by, false) })
		plain = n.Kind == jsontape.String
	}
	key.cues().Cue(text, inPerson, func(rule int) {
		if by := p.engine.policies[rule]; p.admits(by) && !p.engine.allows(text) {
			l.markLeaf(node, by)
		}
	})
	if plain {
		p.addSample(sample{l, node, key}, l.marks[marks:])
	}
}
