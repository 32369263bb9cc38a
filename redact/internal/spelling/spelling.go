// Package spelling finds known names in their other spellings: in another case or order, joined as a login or a
// file name, without accents, or one part alone.
//
// It keeps only the parts of names, which many names share, and puts them together again as it reads a text.
// So "Ondrel" from one column and "Varrow" from the next are found in ondrelvarrow too.
package spelling

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

const (
	// mostWords is the length of "Maria del Carmen de la Cruz". Anything longer is no name.
	mostWords = 6
	// longestWord bounds, in bytes, a part and a word that may be two parts joined.
	longestWord = 48
	// mostValues is how many of the names that share a part are remembered for it.
	mostValues = 4
)

// An Index maps the parts of names to values. The zero value is empty. Searches may run together, but not with Add.
type Index[V comparable] struct {
	parts   map[string]*part[V]
	lengths *Lengths
	cjk     dict.Dict[V]
	// earlier, if not nil, has the names that come before those that were added.
	earlier Source[V]
	word    []byte // a buffer for asking it
}

// A part is one word of some names, in lower case and without accents.
type part[V comparable] struct {
	values []V
	// initials has a bit for the first letter of each other part of those names.
	initials uint32
	standing standing
	// hasEarlier is set once the part includes the earlier names.
	hasEarlier bool
}

// A standing says where a part is taken for a name.
type standing uint8

const (
	anywhere     standing = iota // Varrow
	withCapital                  // Ann, Smith
	besideOthers                 // Will, Li
)

// Len is the number of parts and CJK spellings.
func (x *Index[V]) Len() int { return len(x.parts) + x.cjk.Len() }

// notParts are the titles, suffixes and particles of a name.
var notParts = strings.Fields("mr mrs ms miss mx dr prof sir jr sr ii iii iv phd md esq van von de der den da di del della dos du la le bin binti al el ten ter")

// Add adds a normalised name. It does nothing for a text that does not read as one.
func (x *Index[V]) Add(name string, value V) {
	addPart := func(word string, initials uint32) { x.part(word).add(value, initials) }
	Analyse(name, addPart, func(term string) { x.addTerm(term, value) })
}

func (p *part[V]) add(value V, initials uint32) {
	if len(p.values) < mostValues && !slices.Contains(p.values, value) {
		p.values = append(p.values, value)
	}
	p.initials |= initials
}

// Analyse reports what an [Index] keeps of a normalised name: the spellings of a CJK name, or each part of another
// with the initials of its other parts. The indexes of logs store this, so a change needs a new format of those.
func Analyse(name string, part func(word string, initials uint32), spelling func(term string)) {
	if first, _ := utf8.DecodeRuneInString(name); isCJK(first) {
		analyseCJK(name, spelling)
		return
	}
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" ,.'-_", r) }
	if len(name) > mostWords*longestWord || strings.ContainsFunc(name, isOther) {
		return
	}
	var words []string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(" ,.-_", r) }) {
		folded := string(fold(nil, word))
		if len(folded) > 1 && len(folded) < longestWord && !slices.Contains(notParts, folded) {
			words = append(words, folded)
		}
	}
	if len(words) > mostWords {
		return
	}
	for i, word := range words {
		var initials uint32
		for j, other := range words {
			if j != i {
				initials |= initialBit(other[0])
			}
		}
		part(word, initials)
	}
}

// Lengths has, for the first two bytes of each part, a bit for its length.
type Lengths = [1 << 10]uint64

// NoteLength adds a part to some Lengths.
func NoteLength(lengths *Lengths, word string) {
	lengths[pairIndex(word[0], word[1])] |= 1 << len(word)
}

func (x *Index[V]) makeParts() {
	if x.parts == nil {
		x.parts = map[string]*part[V]{}
		x.lengths = new(Lengths)
	}
}

// part returns the part for a folded word, adding it if it is new.
func (x *Index[V]) part(word string) *part[V] {
	if p := x.parts[word]; p != nil {
		return p
	}
	x.makeParts()
	p := &part[V]{}
	switch length := utf8.RuneCountInString(word); {
	case length <= 2 || scan.IsOrdinary(word):
		p.standing = besideOthers
	case length == 3 || scan.IsRareWord(word):
		p.standing = withCapital
	}
	x.parts[word] = p
	NoteLength(x.lengths, word)
	return p
}

func initialBit(c byte) uint32 { return 1 << (c & 31) }

// pairIndex is the same for both cases of ASCII letters.
func pairIndex(first, second byte) uint { return uint(first&31)<<5 | uint(second&31) }

// fold appends a word in lower case, without its accents and apostrophes.
func fold(out []byte, word string) []byte {
	for _, r := range word {
		switch {
		case r == '\'':
		case r < utf8.RuneSelf:
			out = append(out, byte(r)|0x20)
		default:
			base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(r)))
			out = utf8.AppendRune(out, unicode.ToLower(base))
		}
	}
	return out
}

// Each reports each spelling of a name in a normalised text, once for each value that it may stand for.
func (x *Index[V]) Each(text string, found func(start, end int, value V)) error {
	if x.lengths != nil {
		s := search[V]{Index: x, text: text}
		s.run()
		for _, h := range s.hits {
			found(h.start, h.end, h.value)
		}
	}
	report := func(start, end int, value V) {
		if !isInsideKatakana(text, start, end) {
			found(start, end, value)
		}
	}
	if x.earlier != nil {
		return x.eachCJKWithEarlier(text, report)
	}
	return x.cjk.Each(text, report)
}

// Of returns a test for the spellings of one name. The test is true for a text that is one of them, and nothing more.
func Of(name string) (isSpelling func(text string) bool) {
	var index Index[struct{}]
	index.Add(strings.TrimSpace(textnorm.String(name)), struct{}{})
	return func(text string) bool {
		text = strings.TrimSpace(textnorm.String(text))
		isWhole := false
		// A search fails only on terms far longer than a name.
		_ = index.Each(text, func(start, end int, _ struct{}) { isWhole = isWhole || end-start == len(text) })
		return isWhole
	}
}
