package namemodel

import (
	"strings"
	"unicode/utf8"
)

// A lineStyle describes the stretch of a line around a candidate. Capitals say little in a heading, and their absence
// says little in chat.
type lineStyle struct {
	validTo int // a candidate that starts before this offset has the same style
	casing  int // 0 no capitals, 1 ordinary, 2 most words capitalised, 3 all capitals
	code    int // how much it looks like source code or a log, from 0 to 3
}

func styleAround(text string, at int) lineStyle {
	const reach = 64
	from := max(at-reach, 0)
	from += strings.LastIndexByte(text[from:at], '\n') + 1
	line, _, endsLine := strings.Cut(text[from:min(at+reach, len(text))], "\n")
	style := lineStyle{validTo: at + reach/2}
	if endsLine {
		style.validTo = from + len(line)
	}

	var lowerWords, upperWords, signs int
	var seen, previous uint8
	for i := range len(line) {
		class := byteClass[line[i]]
		seen |= class
		switch {
		case class == previous && class != 0:
		case class == classLower && previous == 0:
			lowerWords++
		case class == classUpper && previous == 0:
			upperWords++
		case class == classCode, class == classUpper && previous == classLower:
			signs++
		case previous == classLower && (line[i] == '(' || line[i] == '.' && isAlphanumeric(byteAt(line, i+1))):
			signs++
		}
		previous = class
	}
	switch {
	case seen&classUpper == 0:
		style.casing = 0
	case seen&classLower == 0:
		style.casing = 3
	case upperWords > 2*lowerWords:
		style.casing = 2
	default:
		style.casing = 1
	}
	style.code = min((signs+1)/2, 3)
	trimmed := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "/*") {
		style.code = max(style.code, 2)
	}
	return style
}

// The coarse classes of tokens. A token that is no word has its shape for a class.
const (
	wordGiven = iota + 16
	wordSurname
	wordEitherName
	wordRareName
	wordAmbiguous // Mark, Baker
	wordUnknown
	wordProper // London, Google
	wordCommon
	wordFunction
	wordLetter
)

func classOf(t token) int {
	e := t.entry
	switch {
	case !t.shape.isWord():
		return int(t.shape)
	case t.shape == shapeInitial || t.end-t.start == 1:
		return wordLetter
	case e == 0:
		return wordUnknown
	case e.frequency() == 7:
		return wordFunction
	case e.capitalised() < 2 && e.frequency() > 1:
		if e.given() >= 4 || e.surname() >= 4 {
			return wordAmbiguous
		}
		return wordCommon
	case e.personal() == 1 || e.personal() == 2 || e.personal() < 5 && e.given()+e.surname() == 0:
		return wordProper
	case e.given() >= 3 && e.surname() > e.given():
		return wordEitherName
	case e.given() >= 3:
		return wordGiven
	case e.surname() >= 2:
		return wordSurname
	}
	return wordRareName
}

// describe fills r.features for the candidate made of the tokens at these indexes.
func (r *latinReader) describe(words []int) {
	first := words[0]
	last := words[len(words)-1]
	if r.tokens[first].start >= r.style.validTo {
		r.style = styleAround(r.text, r.tokens[first].start)
	}
	r.features = r.features[:0]
	f := &r.features

	var classes, shapes uint64
	for position, i := range words {
		t := r.tokens[i]
		hyphenated := position > 0 && r.tokens[i-1].hash == '-'
		classes = classes<<8 | uint64(classOf(t)<<1|bit(hyphenated))
		shapes = shapes<<8 | uint64(t.shape)<<1 | uint64(bit(hyphenated))
		r.describeWord(t, bit(i == first)<<1|bit(i == last))
	}
	casing := int(r.tokens[last].shape)
	size := min(len(words), 3)
	f.add(1, pack(size), 0)
	f.add(2, classes, 0)
	f.add(3, classes, pack(casing, r.style.casing))
	f.add(4, shapes, pack(r.style.casing))
	f.add(5, pack(size, casing), pack(r.style.code))
	f.add(6, classes, pack(r.style.code))
	if len(words) > 1 {
		head := r.tokens[first].entry
		tail := r.tokens[last].entry
		f.add(7, pack(head.given(), tail.surname()), 0)
		f.add(8, pack(head.personal(), tail.personal()), 0)
		f.add(9, pack(head.surname(), tail.given()), 0)
		f.add(10, pack(head.cluster(), tail.cluster()), 0)
	}
	r.describeSide(20, first, -1, size)
	r.describeSide(40, last, +1, size)

	before := r.tokens[first-1]
	after := r.tokens[last+1]
	f.add(11, before.hash, after.hash)
	f.add(12, pack(int(before.shape), int(after.shape)), classes)
	f.add(13, pack(int(before.shape), int(after.shape), size, casing), pack(r.style.casing))
}

// describeWord adds the features of one word of a candidate. Its role says whether it is the first, the last or both.
func (r *latinReader) describeWord(t token, role int) {
	f := &r.features
	e := t.entry
	casing := int(t.shape)
	f.add(60, t.hash, pack(role))
	f.add(61, t.hash, pack(casing))
	f.add(62, pack(role, e.given(), e.surname()), 0)
	f.add(63, pack(role, casing, e.personal(), e.capitalised()), 0)
	f.add(64, pack(role, casing, e.frequency(), e.capitalised()), 0)
	f.add(65, pack(role, e.cluster()), 0)
	f.add(66, pack(role, e.personal(), max(e.given(), e.surname())), 0)
	f.add(67, pack(role, casing, min(t.end-t.start, 8), classOf(t)), 0)
	if e.personal() != 0 || t.end-t.start < 4 {
		return
	}
	// Only its spelling says anything about a rare word.
	word := r.text[t.start:t.end]
	ending := uint64(0)
	for length := 1; length <= 4; length++ {
		ending = ending<<8 | uint64(word[len(word)-length]|0x20)
		f.add(68, ending, pack(role&1))
	}
	f.add(69, pack(int(word[0]|0x20), int(word[1]|0x20), int(word[2]|0x20)), 0)
	f.add(70, pack(bit(utf8.RuneCountInString(word) < len(word)), role), 0)
	f.add(71, pack(role, r.compoundFrequency(word)), 0)
}

// compoundFrequency says how common the rarer part is of a word such as Subshell, or 0 if it does not join two words.
func (r *latinReader) compoundFrequency(word string) int {
	const shortestPart = 3
	best := 0
	head := uint64(emptyHash)
	for i := 0; i+shortestPart < len(word); i++ {
		head = extendHash(head, rune(word[i]|0x20))
		if i+1 < shortestPart {
			continue
		}
		if frequency := wordEntry(r.lexicon.lookUp(head)).frequency(); frequency > max(best, 1) {
			tail := wordEntry(r.lexicon.lookUp(readWord(word, i+1).hash))
			best = max(best, min(frequency, tail.frequency()))
		}
	}
	return best
}

// describeSide adds the features of the tokens beyond the candidate's word at index edge, in the direction of step.
func (r *latinReader) describeSide(kind uint64, edge, step, size int) {
	f := &r.features
	own := r.tokens[edge]
	near := r.tokens[edge+step]
	far := r.tokens[edge+2*step]
	farthest := r.tokens[edge+3*step]
	touches := bit(near.end == own.start || near.start == own.end)
	isLone := bit(size == 1)
	f.add(kind, near.hash, pack(touches))
	f.add(kind+1, near.hash, pack(isLone, int(near.shape), int(own.shape)))
	f.add(kind+2, near.hash, pack(classOf(own)))
	f.add(kind+3, far.hash, pack(int(near.shape)))
	f.add(kind+4, near.hash, far.hash)
	f.add(kind+5, pack(near.entry.cluster(), int(near.shape), isLone), 0)
	f.add(kind+6, pack(classOf(near), int(near.shape), classOf(own), int(own.shape), isLone), 0)
	f.add(kind+7, near.hash, pack(classOf(far), int(far.shape)))
	f.add(kind+8, pack(int(near.shape), int(far.shape), int(farthest.shape), r.style.casing), 0)
	f.add(kind+9, farthest.hash, pack(int(far.shape)))
	f.add(kind+10, pack(far.entry.cluster(), int(far.shape), int(near.shape)), 0)
	if !near.shape.hasCapital() {
		return
	}
	// The far end of a run of capitalised words says what it names, as in Johns Hopkins Bayview Medical Center.
	end := edge + step
	for r.tokens[end+step].shape.hasCapital() {
		end += step
	}
	f.add(kind+11, r.tokens[end].hash, 0)
	f.add(kind+12, pack(r.tokens[end].entry.cluster()), 0)
	f.add(kind+13, pack(near.entry.personal(), near.entry.capitalised(), isLone), 0)
}
