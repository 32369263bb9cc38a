package dfa

import "unicode/utf8"

// Each step of an automaton waits for the table entry of the step before it. So a long text is read in lanes:
// several parts at once, whose waits overlap. Each lane but the first starts as if no match were under way. The
// lane before it then reads on until the two agree, which takes a few characters.
const (
	laneCount = 4
	// blockBytes is how much the lanes read together. The cache's size is checked between blocks.
	blockBytes     = 8 << 10
	leastLaneBlock = 512
)

// A lane is one part of a block.
type lane struct {
	start, at, end int
	first, state   int32
	found          []laneMatch
}

// A laneMatch is a state that has matches, and the offset at which they end.
type laneMatch struct{ state, at int32 }

// runeStartFrom returns the first offset from at on that splits no character, or the text's length.
func runeStartFrom(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}

// scanLanes is [Matcher.scanRange] for a long range.
func (m *Matcher) scanLanes(state int32, start, end int) int32 {
	d := m.shared
	text := m.text[:end]
	for i, at := 0, start; i < laneCount; i++ {
		l := &m.lanes[i]
		first := state
		if i > 0 {
			previous, _ := runeBefore(text, at)
			first = d.start(previous)
		}
		stop := runeStartFrom(text, start+(i+1)*(end-start)/laneCount)
		*l = lane{start: at, at: at, end: stop, first: first, state: first, found: l.found[:0]}
		at = stop
	}
	for {
		stopped := &m.lanes[d.runLanes(text, &m.lanes)]
		if stopped.at >= stopped.end {
			break
		}
		d.stepLane(text, stopped)
	}
	for i := range m.lanes {
		l := &m.lanes[i]
		for l.at < l.end {
			l.state, l.at = d.run(l.state, text[:l.end], l.at)
			if l.at < l.end {
				d.stepLane(text, l)
			}
		}
		state = m.joinLane(state, l)
	}
	return state
}

// stepLane reads one character, whatever it takes.
func (d *automaton) stepLane(text string, l *lane) {
	r, size := runeAt(text, l.at)
	entry := d.next(l.state, r)
	l.state = entry & stateMask
	if entry < 0 {
		l.found = append(l.found, laneMatch{l.state, int32(l.at)})
	}
	l.at += size
}

// joinLane records a finished lane's matches, given the true state at its start. It returns the one at its end.
func (m *Matcher) joinLane(state int32, l *lane) int32 {
	at := l.start
	for assumed := l.first; state != assumed; {
		if at >= l.end {
			return state
		}
		r, _ := runeAt(m.text, at)
		assumed = m.shared.next(assumed, r) & stateMask
		state, at = m.scanRune(state, at)
	}
	for _, found := range l.found {
		if int(found.at) >= at {
			m.record(m.shared.info(found.state).matches, found.at)
		}
	}
	return l.state
}

// runLanes is [automaton.run] for all the lanes. It returns one that is at its end, or cannot go on.
func (d *automaton) runLanes(text string, lanes *[laneCount]lane) (stopped uint) {
	table := d.table
	wide := d.wide
	classes := &d.alphabet.basic
	for i := uint(0); ; i = (i + 1) % laneCount {
		l := &lanes[i]
		at := l.at
		if at >= l.end {
			return i
		}
		var entry int32
		switch c := text[at]; {
		case c < utf8.RuneSelf:
			entry = table[int(l.state)+int(c)]
			at++
		case c&0xf0 == 0xe0 && at+2 < len(text):
			r := uint16(c)<<12 | uint16(text[at+1]&0x3f)<<6 | uint16(text[at+2]&0x3f)
			entry = wide[int(table[l.state+columnWide])+int(classes[r])]
			at += 3
		}
		if entry <= 0 {
			return i
		}
		l.state = entry
		l.at = at
	}
}
