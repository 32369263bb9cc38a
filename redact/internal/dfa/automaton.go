package dfa

import (
	"encoding/binary"
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A state is the offset of its row in the transition table. A row has a column for each ASCII character, and the
// three below. An entry holds the next state: it is 0 until it is first needed, and has the flagged bit set if
// that state has matches or is dead.
const (
	columnEnd    = utf8.RuneSelf + iota // the text ends
	columnInject                        // a new match may begin here
	columnWide                          // offset of the state's row in the wide table
	stride       = columnWide + 2

	flagged   = math.MinInt32
	stateMask = math.MaxInt32
)

// endOfText stands for the character before a text's start or after its end.
const endOfText rune = -1

// A mode says which matches an automaton looks for.
type mode uint8

const (
	everywhere mode = iota // all matches, starting at any position
	injected               // all matches that start where inject is called
	preferred              // the match that regexp prefers, from one start
)

// An nfa is one or more programs laid end to end. An InstMatch's Arg is the index of its program.
type nfa struct {
	insts  []syntax.Inst
	starts []uint32
}

// link joins programs into one nfa, relocating their jumps.
func link(progs ...*syntax.Prog) *nfa {
	n := &nfa{}
	for id, prog := range progs {
		base := uint32(len(n.insts))
		n.starts = append(n.starts, base+uint32(prog.Start))
		for _, inst := range prog.Inst {
			inst.Out += base
			switch inst.Op {
			case syntax.InstAlt, syntax.InstAltMatch:
				inst.Arg += base
			case syntax.InstMatch:
				inst.Arg = uint32(id)
			}
			n.insts = append(n.insts, inst)
		}
	}
	return n
}

// A stateInfo is what a DFA state stands for.
type stateInfo struct {
	threads []uint32 // the NFA instructions that are waiting for the next character
	// matches are the programs that matched just before the character that led here. They are reported one
	// character late because \b and $ need to see that character.
	matches  []uint32
	previous rune // the character that led here, as one of kindSamples
}

// An automaton is a lazy DFA: it builds a state when a text first reaches it.
type automaton struct {
	nfa      *nfa
	mode     mode
	alphabet *alphabet

	// The cache, which clear empties.
	table    []int32              // transitions on ASCII characters
	wide     []int32              // transitions on the alphabet's classes, for the states that have needed one
	states   []stateInfo          // one for each row of table
	index    map[string]int32     // the table entry of each state, by its encoded stateInfo
	initial  [4]int32             // the start state after each kind of character
	openings map[[2]rune][]uint32 // the results of opening
	bytes    int                  // the cache's approximate size

	// Scratch space for step and intern.
	visited          []uint32 // for each instruction, the last value of visit at which it was reached
	visit            uint32
	threads, matches []uint32
	stack            []uint32
	key              []byte
}

func newAutomaton(n *nfa, m mode, a *alphabet) *automaton {
	d := &automaton{nfa: n, mode: m, alphabet: a, visited: make([]uint32, len(n.insts))}
	d.clear()
	return d
}

// clear forgets every state. Row 0 of both tables stays empty.
func (d *automaton) clear() {
	d.table = make([]int32, stride, 16*stride)
	d.wide = make([]int32, d.alphabet.count)
	d.states = make([]stateInfo, 1)
	d.index = map[string]int32{}
	d.initial = [4]int32{}
	d.openings = map[[2]rune][]uint32{}
	d.bytes = 0
}

func (d *automaton) info(state int32) *stateInfo { return &d.states[state/stride] }

// kindSamples holds one character of each kind that ^, $ and \b can tell apart.
var kindSamples = [4]rune{endOfText, '\n', 'a', ' '}

// kindOf returns the index in kindSamples of r's kind.
func kindOf(r rune) int {
	switch {
	case syntax.IsWordChar(r):
		return 2
	case r == '\n':
		return 1
	case r == endOfText:
		return 0
	}
	return 3
}

// start returns the state in which a search begins, after the given character.
func (d *automaton) start(previous rune) int32 {
	kind := kindOf(previous)
	if d.initial[kind] == 0 {
		var threads []uint32
		if d.mode != everywhere {
			threads = d.nfa.starts
		}
		d.initial[kind] = d.intern(threads, nil, kindSamples[kind]) & stateMask
	}
	return d.initial[kind]
}

// intern returns the table entry that leads to a state, adding the state if it is new.
func (d *automaton) intern(threads, matches []uint32, previous rune) int32 {
	key := binary.AppendUvarint(append(d.key[:0], byte(previous)), uint64(len(threads)))
	for _, list := range [][]uint32{threads, matches} {
		for _, n := range list {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	d.key = key
	if entry, ok := d.index[string(key)]; ok {
		return entry
	}
	entry := int32(len(d.table))
	isDead := len(threads) == 0 && d.mode != everywhere
	if len(matches) > 0 || isDead {
		entry |= flagged
	}
	d.table = append(d.table, make([]int32, stride)...)
	d.states = append(d.states, stateInfo{slices.Clone(threads), slices.Clone(matches), previous})
	d.index[string(key)] = entry
	d.bytes += 4*(stride+len(threads)) + len(key) + 100
	return entry
}

// next returns the table entry for a character, or for endOfText.
func (d *automaton) next(state int32, r rune) int32 {
	if r < utf8.RuneSelf {
		column := r
		if r == endOfText {
			column = columnEnd
		}
		if d.table[state+column] == 0 {
			entry := d.build(state, r) // build may reallocate d.table
			d.table[state+column] = entry
		}
		return d.table[state+column]
	}
	if d.table[state+columnWide] == 0 {
		d.table[state+columnWide] = int32(len(d.wide))
		d.wide = append(d.wide, make([]int32, d.alphabet.count)...)
		d.bytes += 4 * d.alphabet.count
	}
	slot := d.table[state+columnWide] + d.alphabet.class(r)
	if d.wide[slot] == 0 {
		d.wide[slot] = d.build(state, r)
	}
	return d.wide[slot]
}

// inject returns the state that also holds a match beginning at this position.
func (d *automaton) inject(state int32) int32 {
	if d.table[state+columnInject] == 0 {
		info := d.info(state)
		threads := slices.Concat(info.threads, d.nfa.starts)
		slices.Sort(threads)
		entry := d.intern(slices.Compact(threads), nil, info.previous)
		d.table[state+columnInject] = entry
	}
	return d.table[state+columnInject]
}

// restart empties the cache and returns the same state in the new one.
func (d *automaton) restart(state int32) int32 {
	info := *d.info(state)
	d.clear()
	return d.intern(info.threads, nil, info.previous) & stateMask
}

// build computes the table entry for a state and a character.
func (d *automaton) build(state int32, r rune) int32 {
	info := *d.info(state)
	var opening []uint32
	if d.mode == everywhere {
		opening = d.opening(info.previous, r)
	}
	d.step(info.threads, info.previous, r)
	if d.mode != preferred {
		d.threads = append(d.threads, opening...)
		slices.Sort(d.threads)
		d.threads = slices.Compact(d.threads)
		slices.Sort(d.matches)
	}
	return d.intern(d.threads, d.matches, kindSamples[kindOf(r)])
}

// opening returns the threads of the matches that begin with r. They are the
// same from every state, and far more work than a state's own threads.
func (d *automaton) opening(previous, r rune) []uint32 {
	key := [2]rune{previous, r}
	if r >= utf8.RuneSelf {
		key[1] = utf8.RuneSelf + d.alphabet.class(r)
	}
	threads, ok := d.openings[key]
	if !ok {
		d.step(d.nfa.starts, previous, r)
		threads = slices.Clone(d.threads)
		d.openings[key] = threads
		d.bytes += 4*len(threads) + 40
	}
	return threads
}

// step moves threads past r, in order of preference, into d.threads and d.matches.
func (d *automaton) step(threads []uint32, previous, r rune) {
	context := syntax.EmptyOpContext(previous, r)
	d.threads = d.threads[:0]
	d.matches = d.matches[:0]
	d.visit++
	if d.visit == 0 { // the counter wrapped around
		clear(d.visited)
		d.visit++
	}
	for _, first := range threads {
		d.stack = append(d.stack[:0], first)
		for len(d.stack) > 0 {
			pc := d.stack[len(d.stack)-1]
			d.stack = d.stack[:len(d.stack)-1]
			if d.visited[pc] == d.visit {
				continue
			}
			d.visited[pc] = d.visit
			switch inst := &d.nfa.insts[pc]; inst.Op {
			case syntax.InstAlt, syntax.InstAltMatch:
				d.stack = append(d.stack, inst.Arg, inst.Out)
			case syntax.InstCapture, syntax.InstNop:
				d.stack = append(d.stack, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^context == 0 {
					d.stack = append(d.stack, inst.Out)
				}
			case syntax.InstMatch:
				d.matches = append(d.matches, inst.Arg)
				if d.mode == preferred {
					return
				}
			case syntax.InstFail:
			default:
				if r != endOfText && inst.MatchRune(r) {
					d.threads = append(d.threads, inst.Out)
				}
			}
		}
	}
}
