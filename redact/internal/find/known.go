package find

import (
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

// Known is what a pass may ask of a session. Package ledger's Txn documents the methods.
type Known interface {
	Whole(text string) *rules.Policy
	HasKnown() bool
	EachKnown(text string, found func(start, end int, by *rules.Policy)) error
	EachSpelling(text string, found func(start, end int, by *rules.Policy)) error
	Covers(term string, by *rules.Policy) bool
	HasReplays() bool
	Replayed(fingerprint uint64) []rules.Restored
	Traced(fingerprint uint64) func(text string, found func(start, end int, by *rules.Policy)) error
	IsStored() bool
}

var (
	byKnownValue = scan.Basis{Reason: scan.ByKnownValue}
	bySpelling   = scan.Basis{Reason: scan.BySpelling}
)

// markIfWhollyKnown spares a value from being scanned if the session has a token
// for all of it. Where every rule and value is plainly the owner's, nothing that
// a rule could find in it would change that token. BenchmarkKnownRows shows the gain.
func (p *Pass) markIfWhollyKnown(l *layer, node int32) bool {
	if p.rules.HasCustomPolicy {
		return false
	}
	value := l.Raw(node)
	by := p.known.Whole(value)
	if by == nil || !p.masksKnown(by, value) {
		return false
	}
	l.leaves[node] = leafKnown
	l.markIn(node, 0, len(value), by, byKnownValue)
	return true
}

// masksKnown applies the source's categories and the allow list to a known value.
func (p *Pass) masksKnown(by *rules.Policy, value string) bool {
	return p.Filter.AdmitsCategory(by.Category) && !p.rules.Allow.Has(value)
}

// A knownValueSearch marks, everywhere in an input, the values that are masked
// anywhere: in the session so far, or in this input itself.
type knownValueSearch struct {
	*Pass
	// learnt has the input's own values that propagate.
	learnt dict.Dict[*rules.Policy]
	// names has those of them that are names.
	names spelling.Index[*rules.Policy]
	// local has those that do not propagate, if [knownValueSearch.lacksReplays].
	local []rules.Restored
	// clean has some texts that were searched in vain.
	clean map[string]bool

	// at is what is being searched. The callbacks read it, so that they are made once and not for each value.
	at struct {
		layer *layer
		node  int32
		text  string
		view  *textnorm.View
		basis scan.Basis
		found markFunc
	}
	onKnown foundFunc
	onLeaf  markFunc
	// normal is the normalised view of the text that is being searched.
	normal textnorm.View
}

// MarkKnown marks the values that propagate, and those that were restored into
// the input. The caller must hold the session's lock.
func (p *Pass) MarkKnown() error {
	p.spareSource(p.top, false)
	s := &knownValueSearch{Pass: p}
	s.onKnown = s.markKnown
	s.onLeaf = s.markInLeaf
	p.top.each(s.learn)
	var restored []*restoredMatcher
	if p.Call != nil && len(p.Call.Restored) > 0 {
		restored = append(restored, newRestoredMatcher(p.Call.Restored))
	}
	if s.learnt.Len()+s.names.Len()+p.rules.People.Len()+len(s.local)+len(restored) > 0 || p.known.HasKnown() || p.known.HasReplays() {
		s.clean = map[string]bool{}
		s.searchLayer(p.top, restored)
		p.top.each(dropYielding)
	}
	return p.err
}

// learn notes the values that the rules marked in a layer.
func (s *knownValueSearch) learn(l *layer) {
	for _, m := range l.marks {
		if m.basis.IsKnown() {
			continue
		}
		value := l.Src[m.start:m.end]
		reach := m.policy.Decide(value, m.basis)
		if reach != rules.PropagateAlways && s.lacksReplays() {
			s.local = append(s.local, rules.Restored{Value: rules.Value{Text: value, Policy: m.policy}})
		}
		if reach == rules.PropagateNever {
			continue
		}
		term := rules.Term(value)
		if s.known.Covers(term, m.policy) || strings.Contains(term, textnorm.Hole) {
			continue
		}
		if reach == rules.PropagateAlways {
			s.learnt.Add(term, m.policy)
		}
		if m.policy.IsName() && !s.rules.Allow.Has(value) {
			s.names.Add(term, m.policy)
		}
	}
}

func (s *knownValueSearch) searchLayer(l *layer, restored []*restoredMatcher) {
	restored = s.withReplay(restored, l.Src)
	if !l.Pure {
		s.searchText(l.Src, restored, l.markText)
	}
	var turns *turnWalk
	if l == s.top && s.IsRequest {
		turns = s.newTurnWalk(restored)
	}
	inner := l.inner
	var takenBack []*layer
	for i, state := range l.leaves {
		node := int32(i)
		if turns != nil {
			restored = turns.restoredAt(node)
		}
		var decoded *layer
		if len(inner) > 0 && inner[0].node == node {
			decoded = inner[0]
			inner = inner[1:]
		}
		switch {
		case state == leafShed:
			decoded = l.decodeAgain(node)
			s.searchLayer(decoded, restored)
			if len(decoded.marks)+len(decoded.inner) > 0 {
				takenBack = append(takenBack, decoded)
			}
		case state != leafOpen || l.Node(node).Kind == jsontape.Bool && restored == nil:
		case decoded != nil:
			s.searchLayer(decoded, restored)
		default:
			s.searchLeaf(l, node, restored)
		}
	}
	l.takeBack(takenBack)
}

func (s *knownValueSearch) searchLeaf(l *layer, node int32, restored []*restoredMatcher) {
	text := l.Raw(node)
	isCacheable := len(text) >= shortestCached && len(restored) == 0
	if isCacheable && s.clean[text] {
		return
	}
	marksBefore := len(l.marks)
	s.at.layer = l
	s.at.node = node
	s.searchText(text, s.withReplay(restored, text), s.onLeaf)
	if isCacheable && len(l.marks) == marksBefore && len(s.clean) < maxCachedTexts {
		s.clean[text] = true
	}
}

func (s *knownValueSearch) markInLeaf(start, end int, by *rules.Policy, basis scan.Basis) {
	s.at.layer.markIn(s.at.node, start, end, by, basis)
}

// markKnown marks a range of the view that is being searched.
func (s *knownValueSearch) markKnown(start, end int, by *rules.Policy) {
	start, end = s.at.view.Span(start, end)
	if s.masksKnown(by, s.at.text[start:end]) {
		s.at.found(start, end, by, s.at.basis)
	}
}

// A foundFunc is told of a range of a text, and of the rule that masks it.
type foundFunc = func(start, end int, by *rules.Policy)

// A markFunc is a [foundFunc] that is also told why the range was found.
type markFunc = func(start, end int, by *rules.Policy, basis scan.Basis)

// searchText searches a text as it is normalised, and again with its escapes decoded.
func (s *knownValueSearch) searchText(text string, restored []*restoredMatcher, found markFunc) {
	if textnorm.IsPlain(text) {
		s.normal = textnorm.View{Text: text}
		s.searchView(&s.normal, text, restored, found)
		return
	}
	views := s.views.Of(text)
	s.normal = views.Normal
	s.searchView(&s.normal, text, restored, found)
	for i := range views.Decoded {
		s.searchView(&views.Decoded[i], text, restored, found)
	}
}

func (s *knownValueSearch) searchView(view *textnorm.View, text string, restored []*restoredMatcher, found markFunc) {
	s.at.view = view
	s.at.text = text
	s.at.found = found
	s.at.basis = byKnownValue
	s.check(s.known.EachKnown(view.Text, s.onKnown))
	s.check(s.learnt.Each(view.Text, s.onKnown))
	s.at.basis = bySpelling
	s.check(s.known.EachSpelling(view.Text, s.onKnown))
	s.check(s.names.Each(view.Text, s.onKnown))
	if s.rules.People.Len() > 0 {
		s.check(s.rules.People.Each(view.Text, func(start, end int, by *rules.Policy) {
			if s.Filter.Admits(by) {
				s.markKnown(start, end, by)
			}
		}))
	}
	for _, matcher := range restored {
		// No filter or allow list applies: the LLM has never seen these.
		s.check(matcher.each(view.Text, func(start, end int, by *rules.Policy) {
			start, end = view.Span(start, end)
			found(start, end, by, byKnownValue)
		}))
	}
}

// check notes a search that gave up, which only [dict.ErrTooCostly] makes it do.
func (s *knownValueSearch) check(err error) {
	if err != nil {
		s.fail(safeerr.Newf(fault.ErrTooLarge, "%v", err))
	}
}
