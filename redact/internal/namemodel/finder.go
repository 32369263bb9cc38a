// Package namemodel finds people's names and street addresses in English, Japanese and Chinese text, with nothing to
// download.
//
// A reader proposes the stretches that may be names, and describes each by features: what a [Lexicon] knows of its
// words, and the words around it. [Weights] turn the features into a score, and a [Lattice] weighs the candidates that
// overlap against each other. Addresses are found by their grammar. The folder train builds the lexicons and weights.
package namemodel

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Revision identifies the weights in the audit log. It changes whenever they do.
const Revision = "builtin@1"

// A Span is a name or an address, as a range of bytes.
type Span struct {
	Start, End int
	IsAddress  bool
	// Probability is the chance that a name is here, if not with just these edges.
	Probability float64
	// IsExact says that its edges are not in doubt.
	IsExact bool
	// IsFull says that it has the form of a full name, and not of one word.
	IsFull bool
}

// Names appends the names in a text that have at least the given probability, in order. The text must be in NFKC.
// Names is safe for concurrent use.
func Names(found []Span, text string, threshold float64) []Span {
	f := finders.Get().(*finder)
	defer finders.Put(f)
	f.threshold = min(threshold, leastMention)
	f.found = f.found[:0]
	f.readLatin(text)
	f.readFileNames(text)
	f.readCJK(text)
	f.latin.text = ""
	f.cjk.text = ""
	likely := keepLikely(f.found, text, threshold)
	likely = slices.DeleteFunc(likely, func(s Span) bool {
		name := text[s.Start:s.End]
		return isAssistant(name) || isChineseWord(name, s.Probability) || isKeystroke(text, s) || isLineStarter(text, s)
	})
	for i := range likely {
		likely[i].End = withoutParticle(text, likely[i])
		likely[i].End = withKinship(text, likely[i])
		likely[i].End = withGeneration(text, likely[i].End)
	}
	return appendMerged(found, likely)
}

// IsGivenName reports whether a word is a common given name, and seldom anything else.
func IsGivenName(word string) bool {
	entry := wordEntry(englishLexicon.lookUp(Hash(strings.ToLower(word))))
	return entry.given() >= 4 && entry.given() >= entry.surname() && entry.personal() >= 6 && entry.capitalised() >= 2
}

// MayHold is a quick test that is false for most identifiers, dates and numbers, which hold no name and no address.
func MayHold(text string) bool {
	var previous uint8
	for i := range len(text) {
		class := byteClass[text[i]]
		switch {
		case text[i] >= utf8.RuneSelf:
			return true
		case class == classUpper && previous&(classLower|classUpper|classDigit) == 0 && isLetter(byteAt(text, i+1)):
			return true
		case text[i] <= ' ' && (previous == classLower || isLetter(byteAt(text, i+1))):
			return true
		case text[i] == '.' && fileNameStart(text, i) < i:
			return true
		}
		previous = class
	}
	return false
}

// A finder holds the buffers of one search.
type finder struct {
	latin     latinReader
	cjk       cjkReader
	lattice   Lattice
	reach     int // the furthest end of the lattice's candidates
	language  Language
	threshold float64
	found     []Span
}

var finders = sync.Pool{New: func() any { return new(finder) }}

const (
	// hopelessScore is the score below which a candidate changes no result.
	hopelessScore = -6
	maxRivals     = 512
)

// propose scores a candidate. Those before it are settled once none of them overlaps it.
func (f *finder) propose(c Candidate, features []Feature) {
	c.Score = f.language.Weights.score(features) + f.language.bias
	if c.Score < hopelessScore {
		return
	}
	if c.Start >= f.reach || len(f.lattice.Candidates) >= maxRivals {
		f.settle()
	}
	f.lattice.Candidates = append(f.lattice.Candidates, c)
	f.reach = max(f.reach, c.End)
}

func (f *finder) settle() {
	if len(f.lattice.Candidates) > 0 {
		f.found = f.lattice.names(f.found, f.threshold)
	}
	f.reach = 0
}

func (f *finder) readLatin(text string) {
	f.latin.lexicon = englishLexicon
	f.language = Languages()[english]
	f.latin.read(text, f.propose)
	f.settle()
}

func (f *finder) readCJK(text string) {
	for start, end := nextSentence(text, 0); start < end; start, end = nextSentence(text, end) {
		isJapanese, isChinese := guessLanguage(text[start:end])
		before := len(f.found)
		if isJapanese {
			f.readSentence(Languages()[japanese], text, start, end)
		}
		if isChinese {
			f.readSentence(Languages()[chinese], text, start, end)
		}
		if isJapanese && isChinese { // the Chinese model may take a Japanese word for a name
			names := slices.DeleteFunc(f.found[before:], func(s Span) bool { return IsOnlyJapaneseWord(text[s.Start:s.End]) })
			f.found = f.found[:before+len(names)]
		}
	}
}

func (f *finder) readSentence(language Language, text string, start, end int) {
	f.cjk.lexicon = language.Lexicon
	f.language = language
	f.cjk.read(text, start, end, f.propose)
	f.settle()
}

// appendMerged appends spans in order, and joins those that overlap.
func appendMerged(merged, spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for i, span := range spans {
		if i == 0 || merged[len(merged)-1].End <= span.Start {
			merged = append(merged, span)
			continue
		}
		last := &merged[len(merged)-1]
		last.IsExact = last.Start == span.Start && last.End == span.End && (last.IsExact || span.IsExact)
		last.IsFull = last.IsFull || span.IsFull
		last.End = max(last.End, span.End)
		last.Probability = max(last.Probability, span.Probability)
	}
	return merged
}
