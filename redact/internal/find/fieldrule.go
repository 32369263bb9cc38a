package find

import (
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A document is a node that field rules start from.
type document struct {
	*layer
	root int32
	// key is set for a member of a protocol's frame, whose name may be a column's.
	key int32
	// isFrame is set for the protocol's message itself.
	isFrame bool
}

// mayApplyFieldRules is false if neither the config, the tool nor a file in its arguments gives a field a rule.
func (p *Pass) mayApplyFieldRules() bool {
	if len(p.rules.Paths)+len(p.rules.Bindings) > 0 {
		return true
	}
	return p.Call != nil && (len(p.Call.Origins) > 0 || p.Call.Keys != nil || len(p.Call.NamedFiles()) > 0)
}

func (p *Pass) addDocument(d document) {
	if !p.sheds && (len(p.rules.Paths)+len(p.rules.Bindings) > 0 || p.Call != nil) {
		p.documents = append(p.documents, d)
	}
}

// foldedKey returns a key's text in the form in which names are compared.
func (p *Pass) foldedKey(l *layer, key int32) string {
	text := l.Text(key)
	if folded, ok := p.foldedKeys[text]; ok {
		return folded
	}
	folded := names.Fold(text)
	if len(p.foldedKeys) < maxCachedKeys {
		p.foldedKeys[text] = folded
	}
	return folded
}

func (p *Pass) selectPath(d document, path jsonpath.Path, from int32) []int32 {
	return path.Select(&d.Tape, from, func(key int32) string { return p.foldedKey(d.layer, key) })
}

// applyFieldRules applies the json_path and db_field rules to every document
// found. It withholds a result that they cover but cannot read.
func (p *Pass) applyFieldRules() error {
	selected := p.rules.FieldRulesFor(p.Call, &p.Filter, p.tablesInResult)
	for _, rule := range selected.Paths {
		for _, d := range p.documents {
			p.applyPathRule(rule, d)
		}
	}
	if p.Call != nil && p.Call.HasPlaces() {
		for _, d := range p.documents {
			p.applyPlaces(d)
		}
	}
	p.applyFileRules()
	isReadable := true
	for i := range selected.Bindings {
		for _, d := range p.documents {
			if !d.isFrame && !p.applyColumns(&selected.Bindings[i], d) {
				isReadable = false
			}
		}
	}
	if selected.Covers() && !p.Failed && p.sawPayload && (!isReadable || !p.hasRecords()) {
		return fault.ErrWithheld
	}
	return nil
}

// tablesInResult reads a binding's table_result. It returns nil if the table cannot be told.
func (p *Pass) tablesInResult(b *rules.Binding) []string {
	var tables []string
	for _, d := range p.documents {
		n := d.Pointer(d.root, b.TableResult)
		if !d.Is(n, jsontape.String) {
			continue
		}
		table, ok := b.TableName(d.Text(n))
		if !ok {
			return nil
		}
		tables = append(tables, table)
	}
	return tables
}

func (p *Pass) applyPathRule(rule *rules.PathRule, d document) {
	roots := []int32{d.root}
	// Servers wrap structured content that is not an object in {"result": …}.
	if inner := d.Member(d.root, "result"); inner != jsontape.None && !d.isFrame {
		roots = append(roots, inner)
	}
	for _, root := range roots {
		if !meetsResult(rule, d, root) {
			continue
		}
		for _, path := range rule.Paths {
			if !d.isFrame || len(path) > 0 {
				p.applyPath(rule, path, d, root)
			}
		}
	}
}

// meetsResult checks a rule's match_result.
func meetsResult(rule *rules.PathRule, d document, root int32) bool {
	for pointer, want := range rule.Result {
		n := d.Pointer(root, pointer)
		if !d.IsScalar(n) || !rules.GateMatches(pointer[1:], d.Text(n), want) {
			return false
		}
	}
	return true
}

func (p *Pass) applyPath(rule *rules.PathRule, path jsonpath.Path, d document, root int32) {
	claimedUpTo := int32(0)
	for _, n := range p.selectPath(d, path, root) {
		if n < claimedUpTo && len(rule.Exclude) == 0 {
			continue // it is inside the last one
		}
		p.claim(d.layer, n, claim{by: rule.Policy, exclude: rule.Exclude})
		claimedUpTo = d.Node(n).Next
		if !d.isFrame && n != root {
			d.hasRows = true
		}
	}
}

// A claim is a field rule's demand on a part of a document.
type claim struct {
	by *rules.Policy
	// exclude has the folded keys whose values stay.
	exclude     []string
	onlyStrings bool
}

// claim masks every value under a node, and keeps its keys and shape.
func (p *Pass) claim(l *layer, n int32, c claim) {
	switch l.Node(n).Kind {
	case jsontape.Object:
		for key, value := range l.Members(n) {
			if len(c.exclude) == 0 || !slices.Contains(c.exclude, p.foldedKey(l, key)) {
				p.claim(l, value, c)
			}
		}
	case jsontape.Array:
		for child := range l.Children(n) {
			p.claim(l, child, c)
		}
	default:
		if l.leaves[n] != leafSkipped && (!c.onlyStrings || l.Is(n, jsontape.String)) {
			l.leaves[n] = leafClaimed
			l.markLeaf(n, c.by, scan.Basis{Reason: scan.ByFieldRule})
		}
	}
}
