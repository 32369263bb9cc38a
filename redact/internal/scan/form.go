package scan

import (
	"sort"
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dfa"
)

// How far, in bytes, the end of a context word may be from a value. The reach
// before is 20 CJK characters.
const (
	reachBefore = 60
	reachAfter  = 24
	// A value this close to the one before it is the next in a list, and shares its context.
	listGap = 5
	// A match up to this long that is rejected may hide another that starts at one of its later words.
	retryLength = 64
)

const noContext = -1

// A form is a compiled [Form].
type form struct {
	rule      int
	tier      Tier
	pattern   *dfa.Pattern
	slow      string // the pattern for the backtracking engine, if the automaton cannot run it
	checksum  checksum
	context   int // the id of the pattern of its context words, or noContext
	exception int // likewise, of the words that a key must not have
	refiners  []refiner
	// prefilter, if set, is a cheap test that is false for a match that the refiners would reject.
	prefilter func(match string) bool
}

// A matchFilter accepts or rejects one form's matches in one text, from left to right.
type matchFilter struct {
	*form
	text           string
	contextEnds    []dfa.Range // where the form's context words end
	keyIsContext   bool        // the text's key is one of those words
	keyIsException bool        // the text's key switches the form off
	listEnd        int         // where the last match that had context ended
}

func (s *Search) newFilter(f *form, text string, key *Key) matchFilter {
	filter := matchFilter{form: f, text: text, listEnd: -listGap - 1, keyIsException: key.hasException(f.exception)}
	if f.context != noContext {
		filter.contextEnds = s.matcher.Ends(f.context)
		filter.keyIsContext = key.hasContext(f.context)
	}
	return filter
}

// rejectsAll reports whether the key switches the form off, or it needs a context word that the text does not have.
func (m *matchFilter) rejectsAll() bool {
	return m.keyIsException || m.context != noContext && len(m.contextEnds) == 0 && !m.keyIsContext && !m.checksum.strong
}

// appendMatches appends the hits of a form that the automaton has under the given id.
func (s *Search) appendMatches(hits []Hit, f *form, id int, text string, key *Key) ([]Hit, error) {
	filter := s.newFilter(f, text, key)
	if filter.rejectsAll() {
		return hits, nil
	}
	err := s.matcher.Each(s.ctx, id, func(start, end int) (resumeAt int) {
		if f.prefilter != nil && !f.prefilter(text[start:end]) {
			return end
		}
		hit, ok := filter.accept(f.pattern.Value(text, start, end))
		switch {
		case ok:
			hits = append(hits, hit)
			if len(f.refiners) > 0 {
				return max(hit.End, end-retryLength)
			}
		case end-start <= retryLength:
			for start < end && isAlnum(text[start]) {
				start++
			}
			return start
		}
		return end
	})
	return hits, err
}

// accept refines a match, and reports whether what is left has the checksum or context that it needs.
func (m *matchFilter) accept(start, end int) (Hit, bool) {
	for _, refine := range m.refiners {
		if start < end {
			start, end = refine(m.text, start, end)
		}
	}
	hit := Hit{Rule: m.rule, Start: start, End: end, Basis: Basis{Tier: m.tier}}
	switch {
	case start >= end || isInsideBinary(m.text, start, end):
		return hit, false
	case m.context == noContext && m.checksum.valid == nil:
		return hit, true
	case m.context == noContext:
	case m.keyIsContext || start-m.listEnd <= listGap || m.isNear(start, end):
		m.listEnd = end
		hit.Reason = ByContext
		return hit, true
	case !m.checksum.strong:
		return hit, false
	}
	hit.Reason = ByChecksum
	return hit, m.checksum.valid(m.text[start:end])
}

// isNear looks for a context word before the value, on its line or the one
// above, or shortly after it. Context does not pass a token: the token is
// shorter than what it hid, and a second redaction must find nothing new.
func (m *matchFilter) isNear(start, end int) bool {
	next := sort.Search(len(m.contextEnds), func(i int) bool { return int(m.contextEnds[i].First) > end })
	if next > 0 {
		gap := m.text[min(int(m.contextEnds[next-1].Last), start):start]
		if len(gap) <= reachBefore && !strings.Contains(gap, textnorm.Hole) {
			sameLine, _, wraps := strings.Cut(gap, "\n")
			if !wraps || len(sameLine) <= 12 && strings.Count(gap, "\n") == 1 {
				return true
			}
		}
	}
	if next == len(m.contextEnds) {
		return false
	}
	gap := m.text[end:m.contextEnds[next].First]
	return len(gap) <= reachAfter && !strings.ContainsAny(gap, "\n,;、。"+textnorm.Hole)
}
