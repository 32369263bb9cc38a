package namemodel

import (
	"bytes"
	"unicode/utf8"
)

const (
	maxNameUnits   = 18
	maxPartUnits   = 4    // of a family name or a given name
	maxSentence    = 1500 // bytes; a longer one is read in pieces
	sentenceMargin = 24   // bytes of other text that are read on each side of the Japanese or Chinese
)

// A cjkReader proposes candidates in Japanese or Chinese, which have no spaces between words. A stretch is a candidate
// if reading it as a name is not much less likely than reading it as ordinary words.
type cjkReader struct {
	lexicon  Lexicon
	text     string
	units    []unit
	features featureList
}

// A form is one way to read a stretch as a name.
type form uint8

const (
	formSurname form = iota + 1
	formGiven
	formFull    // a family name, then a given name
	formListed  // the lexicon has all of it
	formForeign // spelt by sound
)

// A reading is a stretch of units, read as a name.
type reading struct {
	start, end int
	form       form
	cost       int
	// surnameEnd and givenStart divide a full name. A space may stand between them.
	surnameEnd, givenStart int
	// foreignCost is its cost as a foreign name, whatever its form.
	foreignCost int
	// advantage is how much cheaper the sentence is with this name than with ordinary words in its place.
	advantage int
}

// nextSentence returns the next stretch at or after from that has Japanese or Chinese. It is empty if none is left.
func nextSentence(text string, from int) (start, end int) {
	first := from
	for ; first < len(text); first++ {
		if text[first] >= 0xe3 {
			if r, _ := utf8.DecodeRuneInString(text[first:]); scriptOf(r).isCJK() {
				break
			}
		}
	}
	if first == len(text) {
		return first, first
	}
	start = first
	for start > from && text[start-1] != '\n' && (first-start < sentenceMargin || !utf8.RuneStart(text[start])) {
		start--
	}
	lastCJK := first
	for i, r := range text[first:] {
		end = first + i
		isCJK := scriptOf(r).isCJK()
		switch {
		case r == '\n' || r == '\r', end-lastCJK > 2*sentenceMargin:
			return start, end
		case end-start > maxSentence && !isCJK, end-start > 2*maxSentence:
			return start, end
		case r == '。':
			return start, end + len("。")
		case isCJK:
			lastCJK = end
		}
	}
	return start, len(text)
}

// read calls propose with each candidate of the sentence text[start:end], in the order of their starts.
func (r *cjkReader) read(text string, start, end int, propose proposer) {
	r.text = text
	r.split(start, end)
	r.lookUpTerms()
	r.segment()
	r.priceParts()
	for i := edgeUnits; i < len(r.units)-edgeUnits; i++ {
		if r.units[i].script.isCJK() {
			r.proposeFrom(i, propose)
		}
	}
}

func (r *cjkReader) proposeFrom(start int, propose proposer) {
	first := &r.units[start]
	total := r.units[edgeUnits].after
	foreignCost := 2
	isForeign := true
	cheapest := r.cheapestCosts(start)
	longest := 2 * maxPartUnits
	for longest > 0 && cheapest[longest] == neverCost {
		longest--
	}
	for end := start + 1; end <= start+maxNameUnits; end++ {
		last := &r.units[end-1]
		if last.script == scriptEdge || last.script == scriptOther || last.script == scriptDigit {
			return
		}
		step := int(last.foreignStep)
		foreignCost += step
		isForeign = isForeign && step < charCost(0)
		if !isForeign && end-start > longest {
			return
		}
		if !last.script.isCJK() {
			continue
		}
		cost := int(cheapest[end-start])
		readsAsForeign := isForeign && foreignCost < cost && (end-start > 1 || first.script == scriptKatakana)
		if readsAsForeign {
			cost = foreignCost
		}
		advantage := total - first.before - r.units[end].after - cost
		if advantage < leastAnnounced || advantage < r.leastAdvantage(start, end) {
			continue
		}
		name := r.bestReading(start, end)
		name.cost = cost
		name.foreignCost = foreignCost
		name.advantage = advantage
		if readsAsForeign {
			name.form = formForeign
		}
		r.describe(&name)
		isFull := name.form == formFull && last.end-first.start > len("山田") || name.form == formForeign && end-start > 2
		propose(Candidate{Start: first.start, End: last.end, IsFull: isFull}, r.features)
	}
}

// leastAnnounced is the advantage that a name needs beside a word that announces one.
const leastAnnounced = -13

// leastAdvantage returns the advantage that some units need to be a candidate.
func (r *cjkReader) leastAdvantage(start, end int) int {
	next := &r.units[end]
	if next.script == scriptSpace {
		next = &r.units[end+1]
	}
	_, previous := r.wordEndingAt(start)
	switch {
	case next.startsTitle, previous.class() == classNaming:
		return leastAnnounced
	case end-start == 1 && r.units[start].script != scriptKatakana:
		return 0
	}
	return -4
}

// nearDotCost lets any character spell a name that has a middle dot, as those of Taiwan's indigenous peoples do.
const nearDotCost = 9

// foreignStep returns what unit i adds to the cost of a name that is spelt by sound.
func (r *cjkReader) foreignStep(i int) int {
	u := &r.units[i]
	switch u.script {
	case scriptKatakana:
		term := u.terms[0]
		return min(nameCost(max(term.whole(), term.surname(), term.given())), 14) - 2
	case scriptDot:
		return 1
	case scriptSpace:
		if r.units[i-1].script == scriptKatakana && r.units[i+1].script == scriptKatakana {
			return 1
		}
	case scriptLatin:
		if u.end-u.start == 1 && r.units[i-1].script == scriptDot {
			return 2
		}
	case scriptHan:
		if u.isNearDot {
			return min(charCost(u.facts.inForeign()), nearDotCost)
		}
		return charCost(u.facts.inForeign())
	}
	return charCost(0)
}

// bestReading returns the cheapest way to read the units as a listed name, or as the parts of a native one.
func (r *cjkReader) bestReading(start, end int) reading {
	best := reading{start: start, end: end, cost: 2 * neverCost}
	consider := func(form form, cost int) bool {
		if cost >= best.cost {
			return false
		}
		best.form = form
		best.cost = cost
		return true
	}
	consider(formListed, nameCost(r.term(start, end).whole()))
	consider(formSurname, r.surnameCost(start, end)+1)
	consider(formGiven, r.givenCost(start, end)+2)
	for split := start + 1; split < end && split <= start+maxPartUnits; split++ {
		givenStart := split + bit(r.units[split].script == scriptSpace)
		surnameCost := r.surnameCost(start, split)
		if surnameCost < best.cost && consider(formFull, surnameCost+r.givenCost(givenStart, end)) {
			best.surnameEnd = split
			best.givenStart = givenStart
		}
	}
	return best
}

func (r *cjkReader) term(start, end int) termEntry {
	if end <= start || end-start > maxTerm {
		return 0
	}
	return r.units[start].terms[end-start-1]
}

func (r *cjkReader) surnameCost(start, end int) int {
	if end <= start || end-start > maxTerm {
		return neverCost
	}
	return int(r.units[start].asSurname[end-start-1])
}

func (r *cjkReader) givenCost(start, end int) int {
	if end <= start || end-start > maxPartUnits {
		return neverCost
	}
	return int(r.units[start].asGiven[end-start-1])
}

// priceParts sets what each word costs as a family name and as a given name. One that the lexicon lacks is spelt from
// its characters.
func (r *cjkReader) priceParts() {
	for i := range len(r.units) - maxPartUnits {
		u := &r.units[i]
		u.foreignStep = uint8(r.foreignStep(i))
		for n := range u.terms {
			u.asSurname[n] = uint8(nameCost(u.terms[n].surname()))
		}
		surname, given := 5, 1
		for n := range maxPartUnits {
			next := &r.units[i+n]
			surname += charCost(next.facts.inSurname())
			given += charCost(next.facts.inGiven())
			if next.script != scriptHan {
				surname = neverCost
			}
			if next.script != scriptHan && next.script != scriptHiragana {
				given = neverCost
			}
			if (n == 1 || n == 2) && u.asSurname[n] == neverCost {
				u.asSurname[n] = uint8(min(surname, neverCost))
			}
			u.asGiven[n] = uint8(min(nameCost(u.terms[n].given()), given+bit(n != 1)))
		}
	}
}

var noCosts = [maxNameUnits + 1]uint8(bytes.Repeat([]byte{neverCost}, maxNameUnits+1))

// cheapestCosts returns the cost that [cjkReader.bestReading] would give each length of name from start. Working them
// out together is much quicker, and rules out nearly all.
func (r *cjkReader) cheapestCosts(start int) (costs [maxNameUnits + 1]uint8) {
	first := &r.units[start]
	costs = noCosts
	for n := range first.terms {
		costs[n+1] = min(uint8(nameCost(first.terms[n].whole())), first.asSurname[n]+1)
	}
	for n := range maxPartUnits {
		costs[n+1] = min(costs[n+1], first.asGiven[n]+2)
		surname := first.asSurname[n]
		if surname == neverCost {
			continue
		}
		givenStart := n + 1 + bit(r.units[start+n+1].script == scriptSpace)
		for m, given := range r.units[start+givenStart].asGiven {
			costs[givenStart+m+1] = min(costs[givenStart+m+1], surname+given)
		}
	}
	return costs
}

// wordEndingAt returns the hash and entry of the ordinary word before unit i.
func (r *cjkReader) wordEndingAt(i int) (uint64, termEntry) {
	length := r.units[i].wordBefore
	if length == 0 {
		return 0, 0
	}
	first := &r.units[i-length]
	return first.hashes[length-1], first.terms[length-1]
}

// wordStartingAt returns the hash and entry of the ordinary word that starts at unit i.
func (r *cjkReader) wordStartingAt(i int) (uint64, termEntry) {
	u := &r.units[i]
	return u.hashes[u.wordAfter-1], u.terms[u.wordAfter-1]
}
