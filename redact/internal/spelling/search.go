package spelling

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A match is a part where it stands in a text.
type match[V comparable] struct {
	*part[V]
	start, end int
}

// A hit is a name where it stands, with one value that it may stand for.
type hit[V comparable] struct {
	start, end int
	value      V
}

// A search reads one text, word by word.
type search[V comparable] struct {
	*Index[V]
	text string
	// hits gathers what is found. A callback here would move that of every search to the heap.
	hits []hit[V]
	// last is the latest part, and runStart where the name starts that it ends. The name is not yet reported.
	last     match[V]
	runStart int
	isName   bool
	words    int // how many parts that name has
	values   []V // of the parts of that name
}

// wordBytes marks the ASCII letters, and the bytes that start a letter of the alphabets that have case.
var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = (byte(c)|0x20)-'a' < 26 || c >= 0xc3 && c <= 0xd5 || c == 0xe1
	}
	return table
}()

func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isDigit(c byte) bool { return c-'0' < 10 }

func (s *search[V]) run() {
	text := s.text
	for at := 0; at < len(text); {
		if !wordBytes[text[at]] {
			at++
			continue
		}
		start := at
		for at++; at < len(text) && isLower(text[at]); {
			at++
		}
		isPlain := text[start] < utf8.RuneSelf && (at == len(text) || !wordBytes[text[at]] && text[at] != '\'')
		switch {
		case !isPlain:
			at = wordEnd(text, start)
			s.readMixed(start, at)
		case at-start < 2:
		case s.lengths[pairIndex(text[start], text[start+1])]|s.lengths[pairIndex(text[start+1], text[min(start+2, at-1)])] != 0:
			s.readWord(start, at)
		}
	}
	s.report()
}

// wordEnd returns the end of a run of letters. An apostrophe is part of it in O'Brien, but not in Brien's.
func wordEnd(text string, start int) int {
	at := start
	for at < len(text) && (wordBytes[text[at]] || text[at] == '\'' && at == start+1 && at+3 < len(text) && wordBytes[text[at+1]]) {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

// readMixed reads a word with capitals or accents inside it. If it is no name as a whole, its humps may be:
// invoiceOndrelVarrow.
func (s *search[V]) readMixed(start, end int) {
	if s.readWord(start, end) {
		return
	}
	from := start
	for at := start + 1; at <= end; at++ {
		if at == end && from > start || at < end && isUpper(s.text[at]) && isLower(s.text[at-1]) {
			s.readWord(from, at)
			from = at
		}
	}
}

// readWord reports whether a word is a part, two parts joined, or a part with an initial.
func (s *search[V]) readWord(start, end int) bool {
	if end-start >= longestWord {
		return false
	}
	var buffer [longestWord]byte
	word := fold(buffer[:0], s.text[start:end])
	if p := s.lookup(word); p != nil {
		s.add(match[V]{p, start, end})
		return true
	}
	const shortestJoined = 5
	if len(word) < shortestJoined || len(word) >= longestWord {
		return false
	}
	first, second := s.split(word)
	if first == nil || scan.IsOrdinary(string(word)) {
		return false
	}
	s.report()
	s.last = match[V]{first, start, end}
	s.runStart = start
	s.isName = true
	s.values = append(append(s.values, first.values...), second.values...)
	s.report()
	return true
}

func (s *search[V]) lookup(word []byte) *part[V] {
	if len(word) < 2 || len(word) >= longestWord || s.lengths[pairIndex(word[0], word[1])]>>len(word)&1 == 0 {
		return nil
	}
	return s.find(word)
}

// split returns the parts that a word is made of, as ondrelvarrow and ovarrow are. For the latter it returns one twice.
func (s *search[V]) split(word []byte) (first, second *part[V]) {
	if p := s.lookup(word[1:]); p != nil && p.standing != besideOthers && p.initials&initialBit(word[0]) != 0 {
		return p, p
	}
	last := word[len(word)-1]
	lengths := s.lengths[pairIndex(word[0], word[1])] & (1<<len(word) - 1)
	for ; lengths != 0; lengths &= lengths - 1 {
		length := bits.TrailingZeros64(lengths)
		first = s.find(word[:length])
		if first == nil {
			continue
		}
		if length == len(word)-1 && length >= 5 && first.standing == anywhere && first.initials&initialBit(last) != 0 {
			return first, first
		}
		second = s.lookup(word[length:])
		if second == nil {
			continue
		}
		if areOneName(first, second) || len(word) >= 8 && min(first.standing, second.standing) != besideOthers {
			return first, second
		}
	}
	return nil, nil
}

// areOneName reports whether two parts were seen in one name.
func areOneName[V comparable](a, b *part[V]) bool {
	return a != b && slices.ContainsFunc(a.values, func(value V) bool { return slices.Contains(b.values, value) })
}

// add goes on with the name that is being read, or else starts another.
func (s *search[V]) add(m match[V]) {
	if s.last.part != nil && s.continues(m) {
		s.isName = true
	} else {
		s.report()
		s.runStart = m.start
		s.isName = s.standsAlone(m)
	}
	s.last = m
	s.words++
	if len(s.values) < mostWords*mostValues {
		s.values = append(s.values, m.values...)
	}
}

// continues reports whether a part and the one before it make a name: Will Baker, BAKER, Will or will.baker.
func (s *search[V]) continues(m match[V]) bool {
	gap := s.text[s.last.end:m.start]
	if len(gap) == len(" J. ") && gap[0] == ' ' && isUpper(gap[1]) && gap[2:] == ". " {
		gap = " "
	}
	if len(gap) > 1 && gap != ", " || len(gap) == 1 && !strings.Contains(" ._-+,", gap) {
		return false
	}
	endsOtherWord := s.runStart > 0 && isDigit(s.text[s.runStart-1]) // as in Anna%20Berg
	if gap == ", " && (s.words > 1 || endsOtherWord) {               // the next name of a list
		return false
	}
	if areOneName(s.last.part, m.part) {
		return gap != "," // in CSV the comma stays
	}
	hasDistinctPart := min(s.last.standing, m.standing) != besideOthers
	if gap == " " || gap == "" {
		return s.isCapitalised(s.last) && s.isCapitalised(m) && (gap == " " || hasDistinctPart)
	}
	return hasDistinctPart && gap[0] != ','
}

func (s *search[V]) isCapitalised(m match[V]) bool {
	first, _ := utf8.DecodeRuneInString(s.text[m.start:])
	return unicode.IsUpper(first)
}

// standsAlone reports whether a part is a name without another beside it. A short one may be a chance piece of
// a hash, so it must be a whole word.
func (s *search[V]) standsAlone(m match[V]) bool {
	isGlued := func(at int) bool {
		return at >= 0 && at < len(s.text) && (isDigit(s.text[at]) || wordBytes[s.text[at]])
	}
	if (isGlued(m.start-1) || isGlued(m.end)) && m.end-m.start < 6 {
		return false
	}
	return m.standing == anywhere || m.standing == withCapital && s.isCapitalised(m)
}

// report gives out the name that was being read, if it is one.
func (s *search[V]) report() {
	if s.isName {
		for i, value := range s.values {
			if !slices.Contains(s.values[:i], value) {
				s.hits = append(s.hits, hit[V]{s.runStart, s.last.end, value})
			}
		}
	}
	s.last = match[V]{}
	s.isName = false
	s.words = 0
	s.values = s.values[:0]
}
