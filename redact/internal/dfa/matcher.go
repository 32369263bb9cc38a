package dfa

import (
	"context"
	"errors"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A Set is patterns compiled to run together. It is safe for concurrent use.
type Set struct {
	patterns []*Pattern
	all      *nfa
	alphabet *alphabet
}

// NewSet compiles the patterns. Each is known from then on by its index.
func NewSet(patterns []*Pattern) (*Set, error) {
	progs := make([]*syntax.Prog, len(patterns))
	for i, p := range patterns {
		progs[i] = p.loose
	}
	a, err := newAlphabet(patterns)
	if err != nil {
		return nil, err
	}
	return &Set{patterns: patterns, all: link(progs...), alphabet: a}, nil
}

// The caches are emptied when they pass these sizes: the shared automaton's,
// and those of all the exact ones together.
const (
	sharedCacheBytes = 32 << 20
	exactCacheBytes  = 16 << 20
)

// ErrTooCostly stops a search that would take more than linear time, as
// a.*b|a does on a long line of a's.
var ErrTooCostly = errors.New("the pattern rereads the text too often")

// A Range is the offsets from First to Last, both included.
type Range struct{ First, Last int32 }

// A Matcher searches one text at a time. It grows faster with use, so keep it.
type Matcher struct {
	set               *Set
	shared            *automaton   // runs every pattern's loose program at once
	forward, backward []*automaton // the exact automata, by pattern; nil until needed
	exactBytes        int          // the size of the exact automata's caches

	// The results for the scanned text.
	text       string
	ends       [][]Range // by pattern
	candidates []int     // the patterns that have ends
	starts     []Range   // of the pattern that Each is working on, last first
	lanes      [laneCount]lane
}

// NewMatcher returns a Matcher for one goroutine.
func (s *Set) NewMatcher() *Matcher {
	n := len(s.patterns)
	return &Matcher{
		set:      s,
		shared:   newAutomaton(s.all, everywhere, s.alphabet),
		forward:  make([]*automaton, n),
		backward: make([]*automaton, n),
		ends:     make([][]Range, n),
	}
}

// Release drops the Matcher's reference to the scanned text, and its results.
func (m *Matcher) Release() {
	for _, id := range m.candidates {
		m.ends[id] = m.ends[id][:0]
		if cap(m.ends[id]) > 1<<16 { // too large to keep for reuse
			m.ends[id] = nil
		}
	}
	m.text = ""
	m.candidates = m.candidates[:0]
}

// Scan reads a text once and returns, in order, the patterns that may match it.
func (m *Matcher) Scan(ctx context.Context, text string) ([]int, error) {
	m.Release()
	m.text = text
	d := m.shared
	state := d.start(endOfText)
	for at := 0; at < len(text); {
		end := runeStartFrom(text, at+blockBytes)
		if end-at >= leastLaneBlock {
			state = m.scanLanes(state, at, end)
		} else {
			state = m.scanRange(state, at, end)
		}
		at = end
		if d.bytes > sharedCacheBytes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			state = d.restart(state)
		}
	}
	if entry := d.next(state, endOfText); entry < 0 {
		m.record(d.info(entry&stateMask).matches, int32(len(text)))
	}
	if len(m.candidates) > 1 {
		slices.Sort(m.candidates)
	}
	return m.candidates, nil
}

// scanRange runs the shared automaton over text[at:end], and returns the state that it ends in.
func (m *Matcher) scanRange(state int32, at, end int) int32 {
	d := m.shared
	for {
		state, at = d.run(state, m.text[:end], at)
		if at == end {
			return state
		}
		state, at = m.scanRune(state, at)
	}
}

// scanRune runs the shared automaton over one character, and records the matches that end before it.
func (m *Matcher) scanRune(state int32, at int) (int32, int) {
	r, size := runeAt(m.text, at)
	entry := m.shared.next(state, r)
	if entry < 0 {
		m.record(m.shared.info(entry&stateMask).matches, int32(at))
	}
	return entry & stateMask, at + size
}

// run is the hot loop. It follows cached transitions from text[at], and returns the state and the offset before the
// first character whose entry is missing or flagged, or which takes four bytes.
func (d *automaton) run(state int32, text string, at int) (int32, int) {
	table := d.table
	wide := d.wide
	classes := &d.alphabet.basic
	for at < len(text) {
		c := text[at]
		if c < utf8.RuneSelf {
			entry := table[int(state)+int(c)]
			if entry <= 0 {
				break
			}
			state = entry
			at++
			continue
		}
		// Two- and three-byte UTF-8 is decoded in place, to keep a call out of the loop.
		var r uint16
		size := 3
		switch {
		case c&0xf0 == 0xe0 && at+2 < len(text):
			r = uint16(c)<<12 | uint16(text[at+1]&0x3f)<<6 | uint16(text[at+2]&0x3f)
		case c&0xe0 == 0xc0 && at+1 < len(text):
			r = uint16(c&0x1f)<<6 | uint16(text[at+1]&0x3f)
			size = 2
		default:
			return state, at
		}
		entry := wide[int(table[state+columnWide])+int(classes[r])]
		if entry <= 0 {
			break
		}
		state = entry
		at += size
	}
	return state, at
}

// Once a pattern has manyEnds, those within endGap of each other become one range. An endless run of digit
// groups would otherwise keep a range for every few bytes and every pattern.
const (
	manyEnds = 1 << 10
	endGap   = 16
)

// record notes that each of the patterns may have a match that ends at end.
func (m *Matcher) record(patterns []uint32, end int32) {
	for _, id := range patterns {
		ends := m.ends[id]
		if len(ends) == 0 {
			m.candidates = append(m.candidates, int(id))
		} else if last := &ends[len(ends)-1]; last.Last == end-1 || len(ends) > manyEnds && end-last.Last <= endGap {
			last.Last = end
			continue
		}
		m.ends[id] = append(ends, Range{end, end})
	}
}

// Ends returns, in order, where the shortest matches of a pattern may end in
// the scanned text. They are exact for a pattern without a long repeat, until there are many.
func (m *Matcher) Ends(pattern int) []Range { return m.ends[pattern] }

func runeAt(text string, at int) (rune, int) {
	if at == len(text) {
		return endOfText, 0
	}
	return utf8.DecodeRuneInString(text[at:])
}

func runeBefore(text string, at int) (rune, int) {
	if at == 0 {
		return endOfText, 0
	}
	return utf8.DecodeLastRuneInString(text[:at])
}
