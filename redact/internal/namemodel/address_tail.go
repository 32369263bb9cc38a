package namemodel

// corner extends a street that is one of the two in "the corner of A and B" over all of that.
func (r *addressReader) corner(first, last int) (int, int) {
	for i := first - 1; i >= max(first-7, 1); i-- {
		if r.at(i).hash != Hash("of") || r.at(i-1).hash != Hash("corner") {
			continue
		}
		first = i - 1 - bit(r.at(i-2).hash == Hash("the"))
		if r.is(last+1, kindPlain) {
			last++
		}
		and := r.skipMarks(last + 1)
		if r.at(and).hash == Hash("and") || r.at(and).hash == '&' {
			name := and + bit(r.isNumber(and+1))
			if end := r.nameEdge(name, +1); end > name {
				last = r.withNumber(end)
			}
		}
		break
	}
	return first, last
}

// locality returns the index of the last token of the flat, town, region and postcode that follow a street.
//
// A capitalised word after a comma is taken as it is. One after a space or on a new line could be any text, so it is
// taken only between a flat's number and the end of the address, or where a postcode or a place's name follows.
func (r *addressReader) locality(street int) int {
	const maxWords = 9
	last := street
	hasUnit := false
	words := 0
	for i := street + 1; words < maxWords; i++ {
		from := i
		i = r.skipSeparators(i)
		t := r.at(i)
		afterComma := r.at(from).hash == ','
		onNewLine := r.hasLineBreak(from, i)
		switch {
		case r.is(i, kindUnit) && r.isUnitNumber(r.skipMarks(i+1)):
			i = r.skipMarks(i + 1)
			last = i
			hasUnit = true
			words++
			continue
		case r.isPostcode(i):
			last = r.withFraction(i)
			if r.isPostcode(last+1) || r.at(last+1).shape == shapeCode && r.at(last+1).end-r.at(last+1).start == 3 {
				last++
			}
			if words > 1 && r.at(last+1).hash != ',' {
				return last
			}
			i = last
		case r.at(i+1).hash == ':' || r.at(i+1).hash == '@' || t.entry.frequency() == 7 && t.shape == shapeTitle &&
			r.at(i+1).shape != shapeTitle:
			return last
		case i == street+1 && r.is(i, kindPlain) && !r.at(i+1).shape.hasCapital(): // no St Albans
			return last
		case t.hash == '(' && words > 0 && r.at(i+1).shape.hasCapital() && r.at(i+2).hash == ')':
			i += 2
			if r.isPostcode(i + 1) {
				last = i
			}
		case t.shape == shapeInitial && i == last+1 && words > 0 && r.at(i+1).shape == shapeEdge: // a town's district
			last = i
		case t.shape == shapeLower && hasUnit && i == last+1 && t.entry.capitalised() == 3:
			last = i
		case t.shape.hasCapital() && t.end-t.start > 1:
			continuesPart := i == last+1 && words > 0
			if afterComma && !onNewLine || continuesPart || hasUnit && r.isShortLine(i) || isPlace(t) && r.isShortLine(i) {
				last = i
			}
		case r.is(i, wordJoining), t.shape == shapeLower && t.entry.frequency() < 3, t.hash == '-' && !r.standsAlone(i):
		case t.shape == shapeNumber && t.end-t.start <= 2 && afterComma:
		default:
			return last
		}
		words++
	}
	return last
}

func isPlace(t token) bool { return classOf(t) == wordProper }

// isShortLine reports whether what remains of the sentence or the line from token i has no running text.
func (r *addressReader) isShortLine(i int) bool {
	if r.standsAlone(i) && !r.hasLineBreak(i-1, i) {
		return true
	}
	for j := i; j < i+7; j++ {
		t := r.at(j)
		if t.shape == shapeEdge || t.shape == shapeNumber || t.shape == shapeMark && t.hash != '-' {
			return true
		}
		if t.shape == shapeLower && !r.is(j, wordJoining) {
			return false
		}
	}
	return false
}

func (r *addressReader) isUnitNumber(i int) bool {
	t := r.at(i)
	return r.isNumber(i) || t.shape == shapeInitial || t.shape == shapeCode && t.end-t.start <= 4
}

// isPostcode tells a postcode from the first digits of a telephone number or a date.
func (r *addressReader) isPostcode(i int) bool {
	t := r.at(i)
	length := t.end - t.start
	if t.shape == shapeCode {
		return length <= 4 && byteClass[r.text[t.start]] == classUpper
	}
	if t.shape != shapeNumber || length < 4 || length > 6 {
		return false
	}
	next := r.at(r.withFraction(i) + 1)
	return next.shape != shapeNumber && next.hash != '-' && next.hash != '/' && next.hash != ':' && !r.is(i+1, wordMeasure) &&
		(next.shape != shapeLower || r.at(i-1).shape != shapeMark)
}

// skipSeparators returns the index of the first token from i that is no comma, line break or dot of an abbreviation.
func (r *addressReader) skipSeparators(i int) int {
	if r.at(i).hash == '.' && (r.is(i-1, kindShort) || r.at(i-1).shape == shapeNumber) {
		next := r.at(i + 1)
		if next.hash == ',' || next.shape == shapeEdge || r.is(i+1, kindUnit) {
			i++
		}
	}
	for range 3 {
		if t := r.at(i); t.hash == ',' || t.shape == shapeEdge && t.end > t.start {
			i++
		}
	}
	return i
}

// skipMarks returns the index of the token after the dot of "Apt." or the sign of "#4".
func (r *addressReader) skipMarks(i int) int {
	for range 2 {
		if t := r.at(i); t.shape == shapeMark && (t.hash == '.' || t.hash == '#') {
			i++
		}
	}
	return i
}

func (r *addressReader) hasLineBreak(from, to int) bool {
	for i := from; i < to; i++ {
		if r.at(i).shape == shapeEdge {
			return true
		}
	}
	return false
}

func (r *addressReader) followsCorner(i int) bool {
	return r.at(i-1).hash == Hash("of") && r.at(i-2).hash == Hash("corner")
}

// isForcesPostcode recognises the end of an address of the US armed forces: FPO AE 09501.
func (r *addressReader) isForcesPostcode(i int) bool {
	return r.is(i-2, wordForcesOffice) && r.at(i-1).end-r.at(i-1).start == 2 && r.at(i).end-r.at(i).start == 5
}

// forcesStart returns the index of the ship or unit that comes before such a postcode, or else that of the office.
func (r *addressReader) forcesStart(postcode int) int {
	for i := postcode - 3; i >= max(postcode-9, 0); i-- {
		if r.is(i, wordForcesUnit) {
			return i
		}
	}
	return postcode - 2
}

// isTownsPostcode reports whether the words from first name a town, and the number after them is its postcode and no year.
func (r *addressReader) isTownsPostcode(first, number int) bool {
	t := r.at(number)
	digits := r.text[t.start:t.end]
	isYear := len(digits) == 4 && digits >= "1500" && digits <= "2099"
	next := r.at(r.withFraction(number) + 1)
	countsSomething := next.shape == shapeLower && next.entry.frequency() < 7
	town := r.at(first)
	isInCapitals := town.shape == shapeUpper && town.end-town.start > len("POSIX") && town.entry.frequency() == 0
	isPostcode := len(digits) >= 4 && !isYear && !countsSomething || r.isSplitPostcode(number)
	return t.shape == shapeNumber && isPostcode && (isInCapitals || r.hasRareWord(first, number-1))
}

// isSplitPostcode recognises 840 24, as Sweden, Greece and Czechia write a postcode.
func (r *addressReader) isSplitPostcode(i int) bool {
	head := r.at(i)
	tail := r.at(i + 1)
	return head.end-head.start == 3 && tail.shape == shapeNumber && tail.start == head.end+1 && tail.end-tail.start == 2 &&
		r.at(i+2).shape != shapeNumber
}
