package scan

import (
	"sort"
	"strings"
)

// hasSeveralWords reports whether a keyword has several words, which a text may join in other ways.
func hasSeveralWords(term string) bool {
	return strings.Contains(term, " ") && !isGapByte(term[0]) && !isGapByte(term[len(term)-1])
}

func isGapByte(c byte) bool {
	return c == ' ' || c == '_' || c == '-' || c == '\n' || c == '\r' || c == '\t'
}

// joinsWords reports whether a run of gap bytes may stand between two words of a phrase. A blank line
// ends a paragraph, and a tab within a line ends a cell.
func joinsWords(gap string) bool {
	lineEnds := strings.Count(gap, "\n")
	return lineEnds == 1 || lineEnds == 0 && !strings.Contains(gap, "\t")
}

// A spacedText is a text in which whatever joins two words has become one space: "Blue_Heron" and
// "Blue\n  Heron" are both "Blue Heron".
type spacedText struct {
	text   string
	shifts []shift
}

// A shift says that from the offset at on, the original text is ahead by so many bytes.
type shift struct{ at, by int }

func withPlainSpaces(text string) spacedText {
	var spaced spacedText
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && isGapByte(text[at]) {
			at++
		}
		gap := text[start:at]
		if gap == "" || gap == " " || !joinsWords(gap) {
			continue
		}
		if copied == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[copied:start])
		out.WriteByte(' ')
		copied = at
		if len(gap) > 1 {
			spaced.shifts = append(spaced.shifts, shift{at: out.Len(), by: at - out.Len()})
		}
	}
	if copied == 0 {
		return spacedText{text: text}
	}
	out.WriteString(text[copied:])
	spaced.text = out.String()
	return spaced
}

// original returns the offset in the original text for one in s.text.
func (s spacedText) original(offset int) int {
	passed := sort.Search(len(s.shifts), func(i int) bool { return s.shifts[i].at > offset })
	if passed == 0 {
		return offset
	}
	return offset + s.shifts[passed-1].by
}
