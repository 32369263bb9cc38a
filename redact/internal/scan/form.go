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
	// A match up to this long that is turned down may hide another that starts at one of its later words.
	retryLength = 64
)

type form struct {
	rule     int
	pattern  *dfa.Pattern
	slow     string
	checksum checksum
	context  int // a pattern's number, or -1
	refiners []refiner
	// worthwhile, if set, is false for a match that the refiners would turn down.
	worthwhile func(match string) bool
}

// A judge decides on one form's matches in one text, from left to right.
type judge struct {
	*form
	text    string
	words   []dfa.Range // where its context words end
	keyed   bool        // the text's key is one of them
	listEnd int
}

func (s *Search) judge(f *form, text string, key *Key) (j judge, hopeless bool) {
	j = judge{form: f, text: text, listEnd: -listGap - 1}
	if f.context < 0 {
		return j, false
	}
	j.words, j.keyed = s.matcher.Ends(f.context), key.hasContext(f.context)
	return j, len(j.words) == 0 && !j.keyed && !f.checksum.strong
}

func (s *Search) fast(f *form, id int, text string, key *Key) error {
	j, hopeless := s.judge(f, text, key)
	if hopeless {
		return nil
	}
	return s.matcher.Each(s.ctx, id, func(start, end int) int {
		if f.worthwhile != nil && !f.worthwhile(text[start:end]) {
			return end
		}
		from, to := f.pattern.Value(text, start, end)
		if hit, ok := j.decide(from, to); ok {
			s.hits = append(s.hits, hit)
			if len(f.refiners) > 0 {
				return max(hit.End, end-retryLength)
			}
		} else if end-start <= retryLength {
			for start < end && isAlnum(text[start]) {
				start++
			}
			return start
		}
		return end
	})
}

func (j *judge) decide(start, end int) (Hit, bool) {
	for _, refine := range j.refiners {
		if start < end {
			start, end = refine(j.text, start, end)
		}
	}
	hit := Hit{j.rule, start, end}
	switch {
	case start >= end:
		return hit, false
	case j.context < 0:
		return hit, j.checksum.valid == nil || j.checksum.valid(j.text[start:end])
	case j.keyed || start-j.listEnd <= listGap || j.isNear(start, end):
		j.listEnd = end
		return hit, true
	}
	return hit, j.checksum.strong && j.checksum.valid(j.text[start:end])
}

// isNear looks for a context word before the value, on its line or the one
// above, or shortly after it. Context does not pass a token: the token is
// shorter than what it hid, and a second redaction must find nothing new.
func (j *judge) isNear(start, end int) bool {
	next := sort.Search(len(j.words), func(i int) bool { return int(j.words[i].First) > end })
	if next > 0 {
		gap := j.text[min(int(j.words[next-1].Last), start):start]
		if len(gap) <= reachBefore && !strings.Contains(gap, textnorm.Hole) {
			sameLine, _, wraps := strings.Cut(gap, "\n")
			if !wraps || len(sameLine) <= 12 && strings.Count(gap, "\n") == 1 {
				return true
			}
		}
	}
	if next == len(j.words) {
		return false
	}
	gap := j.text[end:j.words[next].First]
	return len(gap) <= reachAfter && !strings.ContainsAny(gap, "\n,;、。"+textnorm.Hole)
}
