package document

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/registry"
)

// A line break inside a paragraph may stand for a space, for nothing, or for the end of something. The text is searched
// under each joiner, and a value that turns up is masked unless the lines as they stand explain it better.

// A joiner says what stands between two lines, and how many bytes it takes from the end of the first.
type joiner func(before, after []byte) (between string, dropped int)

// likeliestJoin closes up Chinese and Japanese, numbers, and what looks like the halves of an email address.
func likeliestJoin(before, after []byte) (string, int) {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRune(after)
	left := before[bytes.LastIndexAny(before, " \t<(:")+1:]
	right := after
	if end := bytes.IndexAny(after, " \t"); end >= 0 {
		right = after[:end]
	}
	switch {
	case isCJK(last) || isCJK(first), unicode.IsDigit(last) && unicode.IsDigit(first):
	case len(left) > 1 && bytes.ContainsRune([]byte("-_@/"), last):
	case len(right) > 1 && bytes.ContainsRune([]byte("-_@."), first):
	case bytes.ContainsRune(left, '@') && !wholeDomain.Match(left):
	case bytes.ContainsRune(right, '@') && localPart.Match(left) && !wholeDomain.Match(left):
	default:
		return " ", 0
	}
	return "", 0
}

var (
	wholeDomain = regexp.MustCompile(`\.(?:com|org|net|edu|gov|io|jp|tw|uk|de|fr|ca|br|au|in)\W*$`)
	localPart   = regexp.MustCompile(`^[a-z][a-z\d]*[._][a-z\d._]*$`)
)

// unwrap joins the lines of one value.
func unwrap(value string) string {
	var joined []byte
	for line := range strings.SplitSeq(value, "\n") {
		if joined != nil {
			between, _ := likeliestJoin(joined, []byte(line))
			joined = append(joined, between...)
		}
		joined = append(joined, line...)
	}
	return string(joined)
}

// spacedJoin puts a space, except in a word that was hyphenated.
func spacedJoin(before, after []byte) (string, int) {
	word, isHyphenated := bytes.CutSuffix(before, []byte("-"))
	last, _ := utf8.DecodeLastRune(word)
	first, _ := utf8.DecodeRune(after)
	if isHyphenated && unicode.IsLetter(last) && unicode.IsLower(first) {
		return "", len("-")
	}
	return " ", 0
}

func closedJoin(_, _ []byte) (string, int) { return "", 0 }

func isCJK(r rune) bool {
	return r >= 0x2e80 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana))
}

func hasWord(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// linesOf returns the lines of a paragraph, without the spaces or a mail's quote marks at their ends. A blank line
// gives an empty range.
func (t *text) linesOf(paragraph span) (lines []span) {
	i, _ := slices.BinarySearch(t.breaks, paragraph.start)
	for start := paragraph.start; start <= paragraph.end; i++ {
		end := paragraph.end
		if i < len(t.breaks) {
			end = min(t.breaks[i], end)
		}
		content := bytes.TrimLeft(t.buf[start:end], " \t>")
		start = end - len(content)
		lines = append(lines, span{start, start + len(bytes.TrimRight(content, " \t\r"))})
		start = end + 1
	}
	return lines
}

func (m *masker) joinedView(paragraphs [][]span, join joiner) *view {
	v := &view{}
	for _, lines := range paragraphs {
		for i, line := range lines {
			between := "\n\n"
			if i+1 < len(lines) && line.end > line.start && lines[i+1].end > lines[i+1].start {
				var dropped int
				between, dropped = join(m.buf[line.start:line.end], m.buf[lines[i+1].start:lines[i+1].end])
				line.end -= dropped
			}
			v.copy(m.text, line)
			v.write(between)
		}
	}
	return v
}

func (m *masker) searchJoinedLines() error {
	paragraphs := make([][]span, len(m.wrapped))
	for i, paragraph := range m.wrapped {
		paragraphs[i] = m.linesOf(paragraph)
	}
	taken := map[int]bool{} // the starts of the lines that an accepted value runs into
	var previous []byte
	for i, join := range []joiner{likeliestJoin, spacedJoin, closedJoin} {
		v := m.joinedView(paragraphs, join)
		if bytes.Equal(v.buf, previous) {
			continue
		}
		previous = v.buf
		found, err := m.find(v)
		if err != nil {
			return err
		}
		isLastResort := i == 2
		for _, f := range found {
			parts := v.sources(f)
			if len(parts) > 0 && !taken[parts[len(parts)-1].start] && m.accepts(f, parts, isLastResort) {
				taken[parts[len(parts)-1].start] = true
				m.accept(v, f, parts)
			}
		}
	}
	return nil
}

// accepts decides on a value that was found in joined lines. Parts are its ranges in each.
func (m *masker) accepts(f registry.Finding, parts []span, isLastResort bool) bool {
	whole := span{parts[0].start, parts[len(parts)-1].end}
	after := m.buf[whole.end:]
	isLabel := bytes.HasPrefix(after, []byte(":")) || bytes.HasPrefix(after, []byte("："))
	if m.isMasked(whole) || isLabel {
		return false
	}
	rivals := m.overlapping(whole)
	switch {
	case len(parts) == 1: // only the words that give it away are on another line
		return len(rivals) == 0 && !isLastResort
	case len(rivals) == 0:
		return true
	case isLastResort || slices.ContainsFunc(rivals, func(e registry.Edit) bool { return e.End > whole.end }):
		return false
	case rivals[0].End != parts[0].end: // the first line's part is no value in itself
		return true
	case rivals[0].Category != f.Category:
		return f.Category == "EMAIL" && rivals[0].Category == "PERSON"
	}
	// The first line ends in a value of the same kind, which may or may not go on.
	value := m.buf[rivals[0].Start:rivals[0].End]
	first, _ := utf8.DecodeRune(value)
	isHalfName := !bytes.ContainsRune(value, ' ') && (!isCJK(first) || utf8.RuneCount(value) < 3)
	return f.Category == "ADDRESS" || f.Category == "EMAIL" || f.Category == "PERSON" && isHalfName ||
		m.isFullLine(parts[0].end)
}

// isFullLine reports whether the line that ends at an offset is long enough to have been wrapped.
func (m *masker) isFullLine(end int) bool {
	const fullColumns = 60
	columns := 0
	for _, r := range string(m.buf[bytes.LastIndexByte(m.buf[:end], '\n')+1 : end]) {
		columns++
		if isCJK(r) {
			columns++
		}
	}
	return columns >= fullColumns
}

func (m *masker) accept(v *view, f registry.Finding, parts []span) {
	m.more = append(m.more, movedTo(f, span{parts[0].start, parts[len(parts)-1].end}))
	offset := f.Start
	for i, part := range parts[:len(parts)-1] {
		offset += part.end - part.start
		between := ""
		if offset < len(v.buf) && v.buf[offset] == ' ' {
			between = " "
			offset++
		}
		m.joins = append(m.joins, registry.Edit{Start: part.end, End: parts[i+1].start, Text: between})
	}
}
