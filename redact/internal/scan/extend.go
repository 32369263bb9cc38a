package scan

import "context"

// With returns a Scanner that has the patterns and keywords of extra too, whose
// rules must have numbers of their own. It shares the automata of s, so that it
// costs only what extra does.
func (s *Scanner) With(extra *Scanner) *Scanner { return &Scanner{base: s, extra: extra} }

func (s *Scanner) beginExtended(ctx context.Context) *Search {
	search := s.base.Begin(ctx)
	search.extra = s.extra
	if len(s.extra.roles)+len(s.extra.slow) > 0 {
		search.extraSearch = s.extra.Begin(ctx)
	}
	return search
}

func (s *Search) endExtra() {
	if s.extraSearch != nil {
		s.extraSearch.End()
	}
	s.extra = nil
	s.extraSearch = nil
}

// appendExtra appends the hits that the extra rules have in one view.
func (s *Search) appendExtra(hits []Hit, text string, key *Key) ([]Hit, error) {
	if s.extraSearch == nil {
		return s.extra.keywords.appendHits(hits, text)
	}
	if key != nil { // what a key says of context words holds for one Scanner only
		var err error
		if key, err = s.extraSearch.Key(nil, key.words); err != nil {
			return nil, err
		}
	}
	return s.extraSearch.appendView(hits, View{Text: text}, key, nil)
}
