package dfa

import (
	"context"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Each calls found with each match of one pattern in the scanned text, as regexp's FindAll would give them. The
// search goes on from the offset that found returns, or from just after the match's start if that is later.
func (m *Matcher) Each(ctx context.Context, pattern int, found func(start, end int) (resume int)) error {
	ends := m.ends[pattern]
	if len(ends) == 0 {
		return nil
	}
	p := m.set.patterns[pattern]
	backward := m.exact(m.backward, pattern, p.backward, injected)
	if err := m.findStarts(ctx, backward, ends); err != nil {
		return err
	}
	forward := m.exact(m.forward, pattern, p.forward, preferred)
	budget := 1<<20 + 128*len(m.text)
	resume := 0
	for _, starts := range slices.Backward(m.starts) {
		for start := max(int(starts.First), resume); start <= int(starts.Last); start = resume {
			end, read, err := m.findEnd(ctx, forward, start)
			if err != nil {
				return err
			}
			budget -= read
			if budget < 0 {
				return ErrTooCostly
			}
			resume = max(start+1, found(start, end))
		}
	}
	return nil
}

// exact returns a pattern's automaton from cache, making it on first use.
func (m *Matcher) exact(cache []*automaton, pattern int, prog func() *syntax.Prog, how mode) *automaton {
	if cache[pattern] == nil {
		cache[pattern] = newAutomaton(link(prog()), how, m.set.alphabet)
	}
	return cache[pattern]
}

// advance is [automaton.next] for an exact automaton, whose cache shares a limit with the others.
func (m *Matcher) advance(ctx context.Context, d *automaton, state int32, r rune) (int32, error) {
	if m.exactBytes > exactCacheBytes {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		for _, other := range slices.Concat(m.forward, m.backward) {
			if other != nil && other != d {
				other.clear()
			}
		}
		state = d.restart(state)
		m.exactBytes = 0
	}
	before := d.bytes
	entry := d.next(state, r)
	m.exactBytes += d.bytes - before
	return entry, nil
}

// findStarts runs a pattern's backward automaton from each of its ends, and fills m.starts, last first. It reads no
// byte twice: an end that it passes is injected into the search that is under way.
func (m *Matcher) findStarts(ctx context.Context, d *automaton, ends []Range) error {
	text := m.text
	m.starts = m.starts[:0]
	pending := len(ends) - 1
	for at := len(text); pending >= 0; {
		at = min(at, int(ends[pending].Last))
		after, _ := runeAt(text, at)
		state := d.start(after)
		for alive := true; alive; {
			if pending >= 0 && at <= int(ends[pending].Last) {
				state = d.inject(state)
				if at == int(ends[pending].First) {
					pending--
				}
			}
			var entry int32
			size := 1
			if at > 0 && text[at-1] < utf8.RuneSelf {
				entry = d.table[state+int32(text[at-1])]
			}
			if entry == 0 {
				var r rune
				var err error
				r, size = runeBefore(text, at)
				entry, err = m.advance(ctx, d, state, r)
				if err != nil {
					return err
				}
			}
			state = entry & stateMask
			if entry < 0 {
				info := d.info(state)
				if len(info.matches) > 0 {
					m.addStart(int32(at))
				}
				alive = len(info.threads) > 0
			}
			if size == 0 { // the start of the text
				return nil
			}
			at -= size
		}
	}
	return nil
}

func (m *Matcher) addStart(at int32) {
	if last := len(m.starts) - 1; last >= 0 && m.starts[last].First == at+1 {
		m.starts[last].First = at
		return
	}
	m.starts = append(m.starts, Range{at, at})
}

// findEnd returns the end of the preferred match at start, and how many bytes it read.
func (m *Matcher) findEnd(ctx context.Context, d *automaton, start int) (end, read int, err error) {
	before, _ := runeBefore(m.text, start)
	state := d.start(before)
	for at := start; ; {
		state, at = d.run(state, m.text, at)
		r, size := runeAt(m.text, at)
		entry, err := m.advance(ctx, d, state, r)
		if err != nil {
			return 0, 0, err
		}
		state = entry & stateMask
		if entry < 0 {
			info := d.info(state)
			if len(info.matches) > 0 {
				end = at
			}
			if len(info.threads) == 0 {
				return end, at - start, nil
			}
		}
		at += size
	}
}
