package namemodel

import "strings"

// Addresses appends the street addresses in a text, in order. The text must be in NFKC.
//
// Every address has a house number, so the search goes from number to number. It accepts one where the words beside
// the number have the grammar of a street's name, and then takes in the flat, the town and the postcode.
func Addresses(found []Span, text string) []Span {
	reader := addressReader{text: text}
	for i := 0; i < len(text); i++ {
		if byteClass[text[i]] != classDigit {
			continue
		}
		start := i
		for isAlphanumeric(byteAt(text, i)) {
			i++
		}
		if start < reader.done || i-start > 7 {
			continue
		}
		var span Span
		if byteAt(text, start-1) >= 0x80 {
			span = japaneseBlock(text, start, reader.done)
		} else if isHouseNumber(text, start, i) {
			span = reader.around(start)
		}
		if span.End > 0 {
			span.IsAddress = true
			span.Probability = 1
			found = append(found, span)
			reader.done = span.End
		}
	}
	return found
}

// isHouseNumber reports whether a number stands by itself beside a word, and is no part of a time, a date or a sum.
func isHouseNumber(text string, start, end int) bool {
	startsLetter := func(b byte) bool { return isLetter(b) || b >= 0xc3 && b <= 0xd4 }
	before := byteAt(text, start-1)
	after := byteAt(text, end)
	next := byteAt(text, end+1)
	switch {
	case before != 0 && strings.IndexByte(" \n\t\"'(>|", before) < 0:
		return false
	case after == ' ' && startsLetter(next), after == ',' && next == ' ' && startsLetter(byteAt(text, end+2)):
		return true
	case isAlphanumeric(next) && strings.IndexByte(":.,_", after) >= 0, after == '%':
		return false
	}
	previous := byteAt(text, start-2)
	return before == ' ' && (startsLetter(previous) || previous >= 0x80 || previous == ',' || previous == '.')
}

// An addressReader holds the tokens around one number.
type addressReader struct {
	text   string
	done   int // where the last address ended
	tokens []token
	number int // the index of the house number
}

// at returns the token at an index, and reads on if it must. Before the first token it returns an edge.
func (r *addressReader) at(i int) token {
	if i < 0 {
		return token{}
	}
	for i >= len(r.tokens) {
		r.tokens = append(r.tokens, readToken(r.text, r.tokens[len(r.tokens)-1].end, englishLexicon))
	}
	return r.tokens[i]
}

// around returns the address that has its house number at an offset, or an empty span.
func (r *addressReader) around(number int) Span {
	if !mayBeBesideStreet(r.text, number) {
		return Span{}
	}
	from := windowStart(r.text, r.done, number)
	r.tokens = append(r.tokens[:0], readToken(r.text, from, englishLexicon))
	r.number = 0
	for r.at(r.number).end <= number {
		r.number++
	}
	if !r.isNumber(r.number) {
		return Span{}
	}
	first, last, ok := r.street()
	if !ok {
		return Span{}
	}
	first = r.withLeadingName(first)
	// A building's number may stand before the street's own.
	if r.at(first-1).shape == shapeNumber && r.at(first-1).end+1 == r.at(first).start && r.standsAlone(first-1) {
		first--
	}
	first, last = r.corner(first, last)
	last = r.locality(last)
	return Span{Start: r.at(first).start, End: r.at(last).end}
}

// withLeadingName extends an address to the left over a rare name that a preposition introduces: a building's, or that
// of a street that crosses this one.
func (r *addressReader) withLeadingName(first int) int {
	if r.at(first-1).hash == Hash("and") && r.hasRareWord(first-2, first-2) && r.isAnnounced(first-2) {
		return first - 2
	}
	name := r.nameEdge(first, -1)
	isIntroduced := r.is(name-1, wordPreposition) || r.at(name-1).hash == Hash("with")
	if first == r.number && name < first && isIntroduced && r.hasRareWord(name, first-1) {
		return name
	}
	return first
}

// mayBeBesideStreet is a quick test that spares most numbers a close reading. It looks for a capitalised word on either
// side, or for a kind of street in the next few words.
func mayBeBesideStreet(text string, number int) bool {
	at := number
	for word := range 5 {
		t := readWord(text, at)
		switch {
		case word == 1 && (t.shape == shapeTitle || t.shape == shapeInitial || t.shape == shapeMixed):
			return true
		case t.shape.isWord() && streetWords[t.hash]&(kindPlain|kindBefore|kindUnit) != 0:
			return true
		}
		at = t.end + bit(byteAt(text, t.end) == ',')
		if byteAt(text, at) != ' ' {
			break
		}
		at++
	}
	end := number - 1 - bit(byteAt(text, number-2) == '.' || byteAt(text, number-2) == ',')
	start := max(end, 0)
	for start > 0 && end-start < maxWordBytes && (isAlphanumeric(text[start-1]) || text[start-1] >= 0x80) {
		start--
	}
	word := readWord(text, start)
	isForces := word.shape == shapeUpper && strings.HasSuffix(text[:start], "PO ")
	isTown := word.shape == shapeUpper && strings.HasSuffix(text[:start], " in ")
	return word.shape == shapeTitle || isForces || isTown || word.shape.isWord() && (streetWords[word.hash]&kindAfter != 0 ||
		hasStreetEnding(text[start:word.end]))
}

// isNumber reports whether token i is a number, or one with a letter or an ordinal's ending: 221B, 5th.
func (r *addressReader) isNumber(i int) bool {
	t := r.at(i)
	if t.shape != shapeCode {
		return t.shape == shapeNumber && t.end-t.start <= 6
	}
	letters := strings.TrimLeft(r.text[t.start:t.end], "0123456789")
	return len(letters) == 1 || letters == "st" || letters == "nd" || letters == "rd" || letters == "th"
}

// standsAlone reports whether token i has white space or nothing before it.
func (r *addressReader) standsAlone(i int) bool { return byteAt(r.text, r.at(i).start-1) <= ' ' }

func (r *addressReader) is(i int, role streetRole) bool {
	t := r.at(i)
	return t.shape.isWord() && streetWords[t.hash]&role != 0
}

// street tries each grammar of a street and its number. It returns the indexes of the first and last tokens.
func (r *addressReader) street() (first, last int, ok bool) {
	n := r.number
	before := r.nameEdge(n, -1)
	after := r.nameEdge(n, +1)
	end := r.withNumber(after)
	switch {
	case after > n && r.namesStreet(n+1, after) && (r.is(after, kindPlain) || !r.isCount(n)):
		// 221B Baker Street; 12 rue Cler; 5 Via Roma 131
		if before < n && r.isAnnounced(before) { // with a building's name
			return before, end, true
		}
		return n, end, true
	case before < n && r.namesStreetBeforeNumber(before, n-1):
		// Villacher Straße 89; Via Roma 131
		return r.trimStart(before, n-1), r.withFraction(n), true
	case after > n && r.is(r.skipSeparators(end+1), kindUnit) && r.isNumber(r.skipMarks(r.skipSeparators(end+1)+1)):
		// 86 Allika 46, Suite 5
		return n, end, true
	case before < n && r.hasRareWord(before, n-1) && r.followsCorner(before):
		// the corner of Allika 46 and Pine Grove
		return before, r.withFraction(n), true
	case r.isForcesPostcode(n):
		return r.forcesStart(n), n, true
	case after > n && r.hasRareWord(n+1, after) && (r.isAnnounced(n) || end > after && r.is(n-1, wordPreposition) ||
		r.at(n-1).shape == shapeNumber && r.at(n-2).hash == Hash("at")):
		// lives at 86 Allika; at 86 Allika 46; at 4 86 Allika
		return n, end, true
	case before < n && r.hasRareWord(before, n-1) && r.isAnnounced(before):
		// lives at Allika 46
		return before, r.withFraction(n), true
	case before < n && r.at(before-1).hash == Hash("in") && r.isTownsPostcode(before, n):
		// in Acquapendente 01021
		return before, r.withFraction(n) + bit(r.isSplitPostcode(n)), true
	}
	last = r.uncapitalisedStreet()
	return n, last, last > n
}

// isCount reports whether a number is more likely a year or an amount than a house's.
func (r *addressReader) isCount(i int) bool {
	t := r.at(i)
	number := r.text[t.start:t.end]
	isYear := len(number) == 4 && number >= "1800" && number <= "2099"
	return isYear && !r.is(i-1, wordPreposition) || r.is(i-1, wordMonth)
}

// nameEdge returns the index of the furthest word of the run of capitalised words beside token i, in the direction of
// step. It returns i if there is none.
func (r *addressReader) nameEdge(i, step int) int {
	edge := i
	for j := i + step; (j-i)*step <= 8; j += step {
		t := r.at(j)
		isAbbreviation := t.hash == '.' && (r.at(j-1).shape == shapeInitial || r.is(j-1, kindShort))
		switch {
		case r.is(j, kindUnit|wordMonth) && !r.is(j+1, kindPlain):
			return edge
		case t.shape.hasCapital(), r.is(j, kindBefore|kindAfter) && !r.is(j, wordEnglish):
			edge = j
		case t.shape == shapeLower && (t.entry.frequency() < 2 || hasStreetEnding(r.text[t.start:t.end])) && !r.is(j, wordEnglish):
			edge = j
		case isAbbreviation && (step < 0 || !r.is(j-1, kindPlain) || j == i+2), t.hash == '-' && !r.standsAlone(j):
		case r.is(j, wordJoining), t.shape == shapeCode && r.isNumber(j) && step > 0 && r.is(j+1, kindPlain):
		case t.hash == ',' && j == i+step && (r.is(j+1, kindBefore) || step < 0 && r.is(j-2, kindBefore|wordJoining)):
		default:
			return edge
		}
	}
	return edge
}

// namesStreet reports whether the words after a house number have a kind of street, and a name for it.
func (r *addressReader) namesStreet(first, last int) bool {
	hasCapital := false
	for i := first; i <= last; i++ {
		t := r.at(i)
		isNamed := hasCapital || r.isNumber(i-1) && i > first
		switch {
		case t.shape.hasCapital() && r.is(i, kindPlain) && isNamed:
			return true
		case t.shape == shapeTitle && r.is(i, kindAfter) && r.is(i, kindShort) && hasCapital && byteAt(r.text, t.end) == '.':
			return true
		case t.shape == shapeTitle && r.is(i, kindPoetic) && hasCapital && i == last && r.hasProperWord(first, i-1):
			return true
		case r.is(i, kindBefore) && i < last && i <= first+1 && (r.at(last).shape == shapeTitle || !r.is(i, wordEnglish)):
			return t.shape == shapeTitle || !r.is(i, wordEnglish)
		case t.shape == shapeTitle && hasStreetEnding(r.text[t.start:t.end]) && t.entry.frequency() < 2:
			return true
		}
		hasCapital = hasCapital || t.shape.hasCapital()
	}
	return false
}

// namesStreetBeforeNumber is namesStreet for the languages that put the number last.
func (r *addressReader) namesStreetBeforeNumber(first, last int) bool {
	if r.at(last).shape == shapeMark {
		last--
	}
	t := r.at(last)
	if hasStreetEnding(r.text[t.start:t.end]) && t.entry.frequency() < 2 && t.shape != shapeMixed {
		return true
	}
	if r.is(last, kindAfter) && first < last && r.at(first).shape == shapeTitle {
		return true
	}
	for i := first; i < last; i++ {
		isKind := r.is(i, kindBefore) && (r.at(i).shape == shapeTitle || !r.is(i, wordEnglish))
		if isKind && r.at(last).shape == shapeTitle && (!r.is(i, wordEnglish) || r.at(last).entry.frequency() < 3) {
			return true
		}
	}
	return false
}

// trimStart leaves out the common words that only start the sentence.
func (r *addressReader) trimStart(first, last int) int {
	for first < last && r.at(first).entry.frequency() >= 5 && r.at(first).shape != shapeInitial && !r.is(first, kindBefore) {
		first++
	}
	return first
}

// uncapitalisedStreet returns the index of the kind of street in "12 baker street", or 0.
func (r *addressReader) uncapitalisedStreet() int {
	for i := r.number + 1; i <= r.number+4 && r.at(i).shape == shapeLower; i++ {
		if i > r.number+1 && r.is(i, kindPlain) && !r.is(i, wordEnglish) {
			return i
		}
		if r.at(i).entry.frequency() >= 6 || r.is(i, wordMeasure) {
			break
		}
	}
	return 0
}

func (r *addressReader) hasRareWord(first, last int) bool {
	for i := first; i <= last; i++ {
		if t := r.at(i); t.shape == shapeTitle && t.entry.frequency() < 2 && t.end-t.start > 3 {
			return true
		}
	}
	return false
}

// hasProperWord tells "12 Ashford Park" from "3 Best Ways".
func (r *addressReader) hasProperWord(first, last int) bool {
	for i := first; i <= last; i++ {
		if t := r.at(i); t.shape == shapeTitle && (t.entry == 0 || t.entry.surname() >= 3 && t.entry.frequency() < 5) {
			return true
		}
	}
	return r.is(first-2, wordPreposition)
}

// isAnnounced reports whether words such as "lives at" or "address:" come just before token i.
func (r *addressReader) isAnnounced(i int) bool {
	if r.at(i-1).shape == shapeNumber {
		i--
	}
	if !r.is(i-1, wordPreposition) && r.at(i-1).hash != ':' && r.at(i-1).hash != Hash("is") {
		return false
	}
	return r.is(i-2, wordAnnouncing) || r.is(i-3, wordAnnouncing) || r.is(i-4, wordAnnouncing)
}

// withNumber extends a street's name at index i over a number that follows it.
func (r *addressReader) withNumber(i int) int {
	next := i + 1
	if r.at(next).hash == '.' && r.is(i, kindShort) && !r.is(i, kindPlain) {
		next++
	}
	t := r.at(next)
	if r.isNumber(next) && t.end-t.start <= 4 && byteAt(r.text, t.end) != ':' {
		return r.withFraction(next)
	}
	return i
}

// withFraction extends a number over the rest of 12/3 or 12-14.
func (r *addressReader) withFraction(i int) int {
	if mark := r.at(i + 1); (mark.hash == '/' || mark.hash == '-') && mark.start == r.at(i).end && r.isNumber(i+2) {
		return i + 2
	}
	return i
}
