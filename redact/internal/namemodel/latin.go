package namemodel

import (
	"strings"
	"unicode/utf8"
)

const (
	contextTokens = 3   // on each side of a candidate
	maxNameWords  = 6   // Juan Carlos de la Cruz Ortega
	maxWordBytes  = 40  // no name has a longer word
	maxWindow     = 256 // tokens
)

// A latinReader proposes candidates among words with spaces between them. Most words can start no name, so it
// skims the text for seeds, and reads closely only the window of tokens around each.
type latinReader struct {
	lexicon  Lexicon
	text     string
	tokens   []token
	features featureList
	style    lineStyle
}

// isSeed reports whether a word is enough reason to look for a name around it.
func isSeed(t token) bool {
	e := t.entry
	if t.end-t.start < 2 || t.end-t.start > maxWordBytes {
		return false
	}
	switch t.shape {
	case shapeTitle:
		return e.frequency() < 4 || e.personal() >= 3 || e.given() >= 3 || e.surname() >= 3
	case shapeMixed:
		return e.given()+e.surname() > 0 && e.personal() != 1
	case shapeUpper:
		return e.given() >= 4 || e.surname() >= 5 || e.personal() >= 4 || e.personal() == 0 && e.given()+e.surname() > 0
	case shapeLower:
		return e.given() >= 5 && e.frequency() < 6 || e.capitalised() >= 2 && e.personal() >= 5 && e.given()+e.surname() >= 2
	}
	return false
}

// read calls propose with each candidate in the order of their starts.
func (r *latinReader) read(text string, propose proposer) {
	r.text = text
	r.style = lineStyle{}
	var recent [contextTokens + 1]int // where the last words started
	words := 0
	done := 0 // no candidate may start before this
	for i := 0; i < len(text); {
		if b := text[i]; !isAlphanumeric(b) && (b < 0xc3 || b > 0xe1) {
			i++
			continue
		}
		word := skimWord(text, i)
		if word.end == i {
			i++
			continue
		}
		if word.shape.isWord() && i >= done && !isPartOfPath(text, word) {
			word.entry = wordEntry(r.lexicon.lookUp(word.hash))
			if isSeed(word) {
				r.readWindow(windowStart(text, recent[words%len(recent)], i), i)
				done = r.proposeWindow(done, propose)
			}
		}
		recent[words%len(recent)] = i
		words++
		i = word.end
	}
}

// skimWord is readWord, but does not hash a number or a lower-case part of a path. Logs are mostly those.
func skimWord(text string, start int) token {
	class := byteClass[text[start]]
	if class != classDigit && (class != classLower || !isPathMark(byteAt(text, start-1))) {
		return readWord(text, start)
	}
	end := start + 1
	for end < len(text) && byteClass[text[end]]&(classLower|classDigit) != 0 {
		end++
	}
	if next := byteAt(text, end); next == '_' || next == '\'' || next >= utf8.RuneSelf || isAlphanumeric(next) {
		return readWord(text, start)
	}
	return token{start: start, end: end, shape: shapeCode}
}

func isPathMark(b byte) bool { return b == '/' || b == '.' || b == '-' }

// isPartOfPath reports whether a lower-case word touches the punctuation of a path, a selector or an option.
func isPartOfPath(text string, word token) bool {
	if word.shape != shapeLower {
		return false
	}
	before := byteAt(text, word.start-1)
	after := byteAt(text, word.end)
	return isPathMark(before) || after == '/' || after == '='
}

// windowStart moves a window's start up to the seed if the words before it are far away.
func windowStart(text string, start, seed int) int {
	const reach = 80
	if seed-start <= reach {
		return start
	}
	start = seed - reach
	for start < seed && (!utf8.RuneStart(text[start]) || isAlphanumeric(text[start])) {
		start++
	}
	return start
}

// readWindow fills r.tokens from start to a few tokens past the seed, and past any seed that follows it closely.
// Edges pad both ends.
func (r *latinReader) readWindow(start, seed int) {
	var padding [contextTokens]token
	r.tokens = append(r.tokens[:0], padding[:]...)
	for since := 0; since < contextTokens && len(r.tokens) < maxWindow; {
		t := readToken(r.text, start, r.lexicon)
		if t.end == t.start {
			break
		}
		isBlankLine := t.shape == shapeEdge && r.tokens[len(r.tokens)-1].shape == shapeEdge
		switch {
		case t.start <= seed || isSeed(t) || since == 0 && r.mayContinueName(t):
			since = 0
		case !isBlankLine:
			since++
		}
		if !isBlankLine {
			r.tokens = append(r.tokens, t)
		}
		start = t.end
	}
	r.tokens = append(r.tokens, padding[:]...)
}

func (r *latinReader) mayContinueName(t token) bool {
	return t.shape.hasCapital() || t.shape == shapeLower && t.entry.frequency() < 5 || t.hash == '-'
}

// proposeWindow proposes the window's candidates that start at done or later. It returns the end of its last seed.
func (r *latinReader) proposeWindow(done int, propose proposer) int {
	lastSeed := done
	for first := contextTokens; first < len(r.tokens)-contextTokens; first++ {
		t := r.tokens[first]
		if t.start < done || !t.shape.isWord() {
			continue
		}
		if isSeed(t) {
			lastSeed = t.end
		}
		if mayBeInName(t) {
			r.proposeFrom(first, propose)
		}
	}
	return lastSeed
}

// proposeFrom proposes each run of words from first that holds a seed.
func (r *latinReader) proposeFrom(first int, propose proposer) {
	var storage [maxNameWords]int
	words := storage[:0]
	hasSeed := false
	startsLower := r.tokens[first].shape == shapeLower
	for i := first; i > 0 && len(words) < maxNameWords; i = r.nextWord(i) {
		t := r.tokens[i]
		isParticle := t.shape == shapeLower && particles[t.hash]
		switch {
		case isParticle:
		case !mayBeInName(t):
			return
		case startsLower && t.shape != shapeLower && !particles[r.tokens[first].hash]:
			return
		case !startsLower && t.shape == shapeLower && t.entry.frequency() > 3 && r.tokens[i-1].hash != '-':
			return
		}
		words = append(words, i)
		hasSeed = hasSeed || isSeed(t)
		if !hasSeed || len(words) == 1 && isIdentifier(r.text, t) || byteAt(r.text, t.end) == '@' && t.shape == shapeLower {
			continue
		}
		r.describe(words)
		propose(Candidate{Start: r.tokens[first].start, End: t.end, IsFull: r.isFullName(words)}, r.features)
	}
}

func (r *latinReader) isFullName(words []int) bool {
	first := r.tokens[words[0]]
	last := r.tokens[words[len(words)-1]]
	return len(words) > 1 && first.shape != shapeInitial && last.shape != shapeInitial && last.shape != shapeLower
}

func mayBeInName(t token) bool {
	if t.shape == shapeLower {
		e := t.entry
		return e.frequency() < 3 || e.given() >= 3 || e.surname() >= 4 || e.capitalised() >= 2 || t.end-t.start == 1 ||
			particles[t.hash]
	}
	return t.shape.hasCapital() && t.end-t.start <= maxWordBytes
}

// nextWord returns the index of the word that may follow word i in one name, or 0.
func (r *latinReader) nextWord(i int) int {
	word := r.tokens[i]
	for j := i + 1; j <= i+2; j++ {
		next := r.tokens[j]
		if !next.shape.isWord() {
			continue
		}
		switch r.text[word.end:next.start] {
		case " ", "-", "+":
			return j
		case ". ", ".":
			if word.end-word.start == 1 || word.shape == shapeInitial {
				return j
			}
		}
		return 0
	}
	return 0
}

// isIdentifier reports whether the punctuation that a lone word touches makes it part of code, a path or an address.
func isIdentifier(text string, word token) bool {
	before := byteAt(text, word.start-1)
	after := byteAt(text, word.end)
	switch {
	case strings.IndexByte("\\@$%&_`", before) >= 0, strings.IndexByte("(=[{_\\`", after) >= 0:
		return true
	case before == '.' && byteAt(text, word.start-2) != '.' && !strings.HasSuffix(text[:word.start], "r."):
		return true
	case (after == '.' || after == '@') && isAlphanumeric(byteAt(text, word.end+1)):
		return true
	}
	isQuoted := before == after && (before == '"' || before == '\'')
	return isPartOfPath(text, word) || word.shape == shapeLower && (isQuoted || word.end-word.start < 3)
}

// particles are the lower-case words inside names.
var particles = hashSet("al el bin bint binti ibn ben da das de del della der den di do dos du la le van von ter ten y")

func hashSet(words string) map[uint64]bool {
	set := map[uint64]bool{}
	for word := range strings.FieldsSeq(words) {
		set[Hash(word)] = true
	}
	return set
}
