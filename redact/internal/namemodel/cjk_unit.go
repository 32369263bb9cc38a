package namemodel

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A script is a class of characters in Japanese or Chinese text.
type script uint8

const (
	scriptEdge script = iota // beyond the sentence
	scriptHan
	scriptHiragana
	scriptKatakana
	scriptLatin
	scriptDigit
	scriptSpace
	scriptDot // between the parts of a foreign name
	scriptOther
)

func (s script) isCJK() bool { return s >= scriptHan && s <= scriptKatakana }

func scriptOf(r rune) script {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0x3400 && r <= 0x4dbf, r == '々', r >= 0xf900 && r <= 0xfaff,
		r >= 0x20000 && r <= 0x323af:
		return scriptHan
	case r >= 'ぁ' && r <= 'ゞ':
		return scriptHiragana
	case r == 'ヶ': // as in 三ヶ田
		return scriptHan
	case r >= 'ァ' && r <= 'ヺ', r == 'ー':
		return scriptKatakana
	case r == ' ':
		return scriptSpace
	case r == '・', r == '·', r == '‧', r == '•', r == '゠', r == '=', r == '.':
		return scriptDot
	case r < utf8.RuneSelf && byteClass[r] == classDigit:
		return scriptDigit
	case r < utf8.RuneSelf && isAlphanumeric(byte(r)):
		return scriptLatin
	}
	return scriptOther
}

// A termEntry is what the Japanese or the Chinese lexicon knows of a word. train/cjk_entry.py packs it.
type termEntry uint32

// frequency says how common the word is when it is no name, from 0 (never) to 15.
func (e termEntry) frequency() int { return int(e & 15) }

// class is the word's part of speech, or one of the classes below.
func (e termEntry) class() int { return int(e >> 4 & 15) }

// surname, given and whole say how common the word is as a family name, as a given name, and as a name that is
// complete or foreign: from 0 (never) to 7.
func (e termEntry) surname() int { return int(e >> 8 & 7) }
func (e termEntry) given() int   { return int(e >> 11 & 7) }
func (e termEntry) whole() int   { return int(e >> 14 & 7) }

// personal says how much the word is used as people's names are, from 1 to 7. It is 0 if that is not known.
func (e termEntry) personal() int { return int(e >> 17) }

const (
	classTitle  = 1 // follows a name: さん, 部長, 先生
	classNaming = 2 // comes before one: 氏名, 姓
	classPlace  = 8
)

// A charEntry says how common a character is in each use, from 0 (never) to 15.
type charEntry uint32

func (e charEntry) inText() int    { return int(e & 15) }
func (e charEntry) inSurname() int { return int(e >> 4 & 15) }
func (e charEntry) inGiven() int   { return int(e >> 8 & 15) }
func (e charEntry) inForeign() int { return int(e >> 12 & 15) }

// isVariant says that the lexicon lists words with another form of the character: 陳 for 陈.
func (e charEntry) isVariant() bool { return e>>16&1 != 0 }

// A character's own entries are listed under a prefix, apart from the word that it spells alone.
var (
	charPrefix    = Hash("@")
	variantPrefix = Hash("=")
)

// Costs are the negative logarithms of probabilities. The trainer's levels are their inverses.
const (
	neverCost = 99
	maxTerm   = 6 // units
)

func wordCost(frequency int) int { return 18 - frequency }

var nameCosts = [8]uint8{neverCost, 14, 12, 11, 9, 8, 6, 5}

func nameCost(level int) int { return int(nameCosts[level&7]) }

func charCost(level int) int {
	if level == 0 {
		return 17
	}
	return 16 - level
}

// A unit is a Han or hiragana character, a sign, or a run of katakana, Latin letters or digits.
type unit struct {
	start, end  int
	script      script
	char        rune // its first
	facts       charEntry
	startsTitle bool
	isNearDot   bool // the dot that Chinese writes only between the parts of a name
	// hashes and terms are of the words of one unit, two units and so on that start here.
	hashes [maxTerm]uint64
	terms  [maxTerm]termEntry
	// asSurname and asGiven are the costs of those words as the parts of a name.
	asSurname   [maxTerm]uint8
	asGiven     [maxPartUnits]uint8
	foreignStep uint8 // what it adds to a name that is spelt by sound
	// before and after are the costs of the best reading, as ordinary words, of the sentence on each side of the
	// unit's start. wordBefore and wordAfter are the lengths of the nearest word of each.
	before, after         int
	wordBefore, wordAfter int
}

// edgeUnits pad a sentence, so that looking beyond it needs no check.
const edgeUnits = maxTerm

// split fills r.units with the units of text[start:end].
func (r *cjkReader) split(start, end int) {
	r.units = r.units[:0]
	r.pad(start)
	for i := start; i < end; {
		char, size := utf8.DecodeRuneInString(r.text[i:end])
		script := scriptOf(char)
		last := &r.units[len(r.units)-1]
		if script == last.script && script >= scriptKatakana && script <= scriptSpace {
			last.end += size
		} else {
			u := r.addUnit(i)
			u.end += size
			u.script = script
			u.char = char
			r.lookUpChar(u)
		}
		i += size
	}
	r.pad(end)
	for i := range r.units {
		if u := &r.units[i]; u.script == scriptDot && strings.ContainsAny(r.text[u.start:u.end], "·‧•") {
			for j := i - maxPartUnits; j <= i+maxPartUnits; j++ {
				r.units[j].isNearDot = true
			}
		}
	}
}

func (r *cjkReader) pad(at int) {
	for range edgeUnits {
		u := r.addUnit(at)
		u.wordBefore = 1
		u.wordAfter = 1
	}
}

// addUnit returns a new, empty unit at an offset. Filling it in place saves copying it.
func (r *cjkReader) addUnit(at int) *unit {
	r.units = slices.Grow(r.units, 1)[:len(r.units)+1]
	u := &r.units[len(r.units)-1]
	*u = unit{}
	u.start = at
	u.end = at
	return u
}

func (r *cjkReader) lookUpChar(u *unit) {
	switch u.script {
	case scriptHan, scriptHiragana:
		u.facts = charEntry(r.lexicon.lookUp(extendHash(charPrefix, u.char)))
		if u.facts.isVariant() {
			u.char = rune(r.lexicon.lookUp(extendHash(variantPrefix, u.char)))
		}
	case scriptDigit:
		u.char = '0'
	case scriptLatin:
		u.char = 'a'
	case scriptDot:
		u.char = '・'
	}
}

// lookUpTerms finds the listed words that start at each unit.
func (r *cjkReader) lookUpTerms() {
	for i := edgeUnits; i < len(r.units)-edgeUnits; i++ {
		u := &r.units[i]
		if !u.script.isCJK() {
			u.hashes[0] = uint64(u.char)
			continue
		}
		hash := uint64(emptyHash)
		for n := 0; n < maxTerm && r.units[i+n].script.isCJK(); n++ {
			next := &r.units[i+n]
			if next.script == scriptKatakana {
				for _, char := range r.text[next.start:next.end] {
					hash = extendHash(hash, char)
				}
			} else {
				hash = extendHash(hash, next.char)
			}
			u.hashes[n] = hash
			u.terms[n] = termEntry(r.lexicon.lookUp(hash))
			// Few long words are listed, and a stray entry for one would outweigh all else.
			if n >= 3 && u.terms[n].personal() != 0 {
				u.terms[n] = 0
			}
			if u.terms[n].class() == classTitle {
				u.startsTitle = true
			}
		}
	}
}

// segment finds the cheapest reading of the sentence as ordinary words, from each end.
func (r *cjkReader) segment() {
	end := len(r.units) - edgeUnits
	for i := edgeUnits + 1; i <= end; i++ {
		u := &r.units[i]
		u.before = r.units[i-1].before + r.units[i-1].loneCost()
		u.wordBefore = 1
		for n := 2; n <= maxTerm; n++ {
			first := &r.units[i-n]
			frequency := first.terms[n-1].frequency()
			if frequency > 0 && first.before+wordCost(frequency) <= u.before {
				u.before = first.before + wordCost(frequency)
				u.wordBefore = n
			}
		}
	}
	for i := end - 1; i >= edgeUnits; i-- {
		u := &r.units[i]
		u.after = r.units[i+1].after + u.loneCost()
		u.wordAfter = 1
		for n := 2; n <= maxTerm; n++ {
			frequency := u.terms[n-1].frequency()
			if frequency > 0 && r.units[i+n].after+wordCost(frequency) <= u.after {
				u.after = r.units[i+n].after + wordCost(frequency)
				u.wordAfter = n
			}
		}
	}
}

// loneCost is the cost of the unit as a word by itself.
func (u *unit) loneCost() int {
	if !u.script.isCJK() {
		return 2
	}
	return min(wordCost(u.terms[0].frequency()), 15+3*bit(u.script == scriptKatakana))
}
