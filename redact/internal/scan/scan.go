// Package scan matches rules against one value: patterns, keywords and checksums against its text, and
// cues against the key that it stands under. It knows no notation; package field reads those.
package scan

import (
	"context"
	"runtime"
	"sync"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dfa"
)

// A RuleError says which rule a search failed in. It never holds the text.
type RuleError struct {
	Rule int
	Err  error
}

func (e *RuleError) Error() string { return e.Err.Error() }

// A Scanner is an immutable set of rules, made by a [Builder].
type Scanner struct {
	texts    *dfa.Set
	roles    []role // by pattern in texts
	keys     *dfa.Set
	keyRoles []keyRole // by pattern in keys
	slow     []*form
	keywords keywords

	// base and extra are all that a Scanner from [Scanner.With] has.
	base, extra *Scanner

	mu   sync.Mutex
	idle []*Search
}

// A Search scans texts for one goroutine.
type Search struct {
	// Views, if not nil, keeps the normalised texts for the caller.
	Views *textnorm.Cache

	scanner    *Scanner
	ctx        context.Context
	matcher    *dfa.Matcher
	keyMatcher *dfa.Matcher
	slow       slowSearch
	keys       keyCache

	// extra is nil but for [Scanner.With], and extraSearch unless extra has patterns.
	extra       *Scanner
	extraSearch *Search
}

// Begin returns a Search, which must be ended. Searches are reused, since their
// automata grow with use; a sync.Pool would drop them at each collection.
func (s *Scanner) Begin(ctx context.Context) *Search {
	if s.base != nil {
		return s.beginExtended(ctx)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		search := s.idle[last]
		s.idle = s.idle[:last]
		search.ctx = ctx
		return search
	}
	return &Search{scanner: s, ctx: ctx, matcher: s.texts.NewMatcher(), keyMatcher: s.keys.NewMatcher()}
}

// End gives the Search back. It keeps nothing of the texts it saw.
func (s *Search) End() {
	s.endExtra()
	s.matcher.Release()
	s.keyMatcher.Release()
	s.keys.clear()
	s.ctx = nil
	s.Views = nil
	s.slow.credit = 0
	s.scanner.mu.Lock()
	defer s.scanner.mu.Unlock()
	if len(s.scanner.idle) < runtime.GOMAXPROCS(0) {
		s.scanner.idle = append(s.scanner.idle, s)
	}
}

// A View is one normalised reading of a text.
type View struct {
	Text string
	// IsDecoded is set for a line with its escapes decoded, or for the text inside base64.
	IsDecoded bool
	// Signals has a bit for each signal that the view may hold; see [Builder.AddSignal].
	Signals uint32
}

// A ViewFunc appends further hits in a view, as ranges of that view.
type ViewFunc func(hits []Hit, view View) ([]Hit, error)

// Text returns the hits of patterns and keywords in a text, in no order; they may overlap. The key, if
// not nil, is what the text stood under.
func (s *Search) Text(text string, key *Key) ([]Hit, error) {
	return s.Append(nil, text, key, nil)
}

// Append appends what [Search.Text] returns. It matches the normalised text, and then each line that has
// escapes with those decoded. If also is not nil, it is given each of these views too.
func (s *Search) Append(hits []Hit, text string, key *Key, also ViewFunc) ([]Hit, error) {
	if textnorm.IsPlain(text) {
		return s.appendView(hits, View{Text: text}, key, also)
	}
	first := len(hits)
	views := s.Views.Of(text)
	view := views.Normal
	hits, err := s.appendView(hits, View{Text: view.Text}, key, also)
	if err != nil {
		return nil, err
	}
	undecoded := len(hits)
	var byEnd map[int][]int
	for _, decoded := range views.Decoded {
		from := len(hits)
		hits, err = s.appendView(hits, View{Text: decoded.Text, IsDecoded: true}, key, also)
		if err != nil {
			return nil, err
		}
		for i := from; i < len(hits); i++ {
			hit := &hits[i]
			hit.Start, hit.End = decoded.SpanIn(&view, hit.Start, hit.End)
			if byEnd == nil {
				byEnd = indexByEnd(hits, first, undecoded)
			}
			// In "hi%20amy@x.com" the undecoded view took "20" for part of the address.
			for _, j := range byEnd[hit.End] {
				if rival := &hits[j]; rival.Start < hit.Start && decoded.Splits(&view, rival.Start) {
					rival.Start = hit.Start
				}
			}
		}
	}
	for i := first; i < len(hits); i++ {
		hits[i].Start, hits[i].End = view.Span(hits[i].Start, hits[i].End)
	}
	return hits, nil
}

func indexByEnd(hits []Hit, from, to int) map[int][]int {
	index := map[int][]int{}
	for i := from; i < to; i++ {
		index[hits[i].End] = append(index[hits[i].End], i)
	}
	return index
}

// appendView appends the hits in one view.
func (s *Search) appendView(hits []Hit, view View, key *Key, also ViewFunc) ([]Hit, error) {
	candidates, err := s.matcher.Scan(s.ctx, view.Text)
	if err != nil {
		return nil, err
	}
	for _, id := range candidates {
		r := &s.scanner.roles[id]
		view.Signals |= r.signal
		if r.form == nil {
			continue
		}
		hits, err = s.appendMatches(hits, r.form, id, view.Text, key)
		if err != nil {
			return nil, &RuleError{r.form.rule, err}
		}
	}
	for i, f := range s.scanner.slow {
		hits, err = s.appendBacktracked(hits, f, i, view.Text, key)
		if err != nil {
			return nil, &RuleError{f.rule, err}
		}
	}
	hits, err = s.scanner.keywords.appendHits(hits, view.Text)
	if err == nil && s.extra != nil {
		hits, err = s.appendExtra(hits, view.Text, key)
	}
	if err != nil || also == nil {
		return hits, err
	}
	return also(hits, view)
}
