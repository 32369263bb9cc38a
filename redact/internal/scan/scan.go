// Package scan finds sensitive values in one text. It is the only part of the
// engine that knows about patterns, keywords, checksums and cues.
package scan

import (
	"context"
	"runtime"
	"sync"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dfa"
)

// A Hit is a byte range of the original text, found by the rule with that number.
type Hit struct{ Rule, Start, End int }

// A RuleError says which rule a search failed in. It never holds the text.
type RuleError struct {
	Rule int
	Err  error
}

func (e *RuleError) Error() string { return e.Err.Error() }

// A Scanner is an immutable set of rules, made by a [Builder].
type Scanner struct {
	set      *dfa.Set
	roles    []role // by pattern in set
	slow     []*form
	keywords keywords

	mu   sync.Mutex
	idle []*Search
}

// A Search scans texts for one goroutine.
type Search struct {
	scanner *Scanner
	ctx     context.Context
	matcher *dfa.Matcher
	slow    slowSearch
	hits    []Hit
}

// Begin returns a Search, which must be ended. Searches are reused, since their
// automata grow with use; a sync.Pool would drop them at each collection.
func (s *Scanner) Begin(ctx context.Context) *Search {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		search := s.idle[last]
		s.idle, search.ctx = s.idle[:last], ctx
		return search
	}
	return &Search{scanner: s, ctx: ctx, matcher: s.set.NewMatcher()}
}

// End gives the Search back. It keeps nothing of the texts it saw.
func (s *Search) End() {
	s.matcher.Release()
	s.ctx, s.hits, s.slow.credit = nil, nil, 0
	s.scanner.mu.Lock()
	defer s.scanner.mu.Unlock()
	if len(s.scanner.idle) < runtime.GOMAXPROCS(0) {
		s.scanner.idle = append(s.scanner.idle, s)
	}
}

// Text returns the hits in a text, in no order; they may overlap. The key, if
// not nil, is what the text stood under. The slice is valid until the next call.
func (s *Search) Text(text string, key *Key) ([]Hit, error) {
	s.hits = s.hits[:0]
	if err := s.readings(text, 0, key); err != nil {
		return nil, err
	}
	err := s.tables(text)
	return s.hits, err
}

// readings scans a text as it stands and with its escapes decoded.
func (s *Search) readings(text string, offset int, key *Key) error {
	if offset == 0 && textnorm.IsPlain(text) {
		return s.view(text, key)
	}
	first := len(s.hits)
	view := textnorm.Of(text)
	if err := s.view(view.Text, key); err != nil {
		return err
	}
	second := len(s.hits)
	var byEnd map[int][]int
	for _, other := range view.Unescaped() {
		from := len(s.hits)
		if err := s.view(other.Text, key); err != nil {
			return err
		}
		for i := from; i < len(s.hits); i++ {
			h := &s.hits[i]
			h.Start, h.End = other.FirstSpan(h.Start, h.End)
			if byEnd == nil {
				byEnd = indexByEnd(s.hits, first, second)
			}
			// In "hi%20amy@x.com" the first reading took "20" for part of the address.
			for _, j := range byEnd[h.End] {
				if rival := &s.hits[j]; rival.Start < h.Start && other.Splits(rival.Start) {
					rival.Start = h.Start
				}
			}
		}
	}
	for i := first; i < len(s.hits); i++ {
		h := &s.hits[i]
		h.Start, h.End = view.Span(h.Start, h.End)
		h.Start, h.End = h.Start+offset, h.End+offset
	}
	return nil
}

func indexByEnd(hits []Hit, from, to int) map[int][]int {
	index := map[int][]int{}
	for i := from; i < to; i++ {
		index[hits[i].End] = append(index[hits[i].End], i)
	}
	return index
}

// view adds the hits in one normalised text.
func (s *Search) view(text string, key *Key) error {
	candidates, err := s.matcher.Scan(s.ctx, text)
	if err != nil {
		return err
	}
	for _, id := range candidates {
		if f := s.scanner.roles[id].form; f != nil {
			if err := s.fast(f, id, text, key); err != nil {
				return &RuleError{f.rule, err}
			}
		}
	}
	for i, f := range s.scanner.slow {
		if err := s.backtrack(i, f, text, key); err != nil {
			return &RuleError{f.rule, err}
		}
	}
	return s.scanner.keywords.each(text, func(h Hit) { s.hits = append(s.hits, h) })
}
