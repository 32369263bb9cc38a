package policy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact"
)

// A termMatcher applies a policy's include and exclude lists. Its texts are normalised and folded.
type termMatcher struct {
	include []Term
	exclude []string
}

func newTermMatcher(c Confidential) termMatcher {
	var m termMatcher
	for _, term := range c.Include {
		if text := foldCase(textnorm.String(term.Text)); text != "" {
			m.include = append(m.include, Term{Text: text, Mode: term.Mode})
		}
	}
	for _, phrase := range c.Exclude {
		if text := foldCase(textnorm.String(phrase)); text != "" {
			m.exclude = append(m.exclude, text)
		}
	}
	return m
}

// find adds a sample's terms to the spans found so far, and takes the excluded phrases out of them all.
func (m termMatcher) find(sample redact.Sample, found []span) []span {
	text := foldCase(sample.Text)
	keys := withoutSpaces(foldCase(textnorm.String(sample.Path)))
	excluded := m.excludedBytes(text)
	for _, term := range m.include {
		matches := slices.DeleteFunc(occurrences(text, term.Text), func(s span) bool {
			return !slices.Contains(excluded[s.start:s.end], false)
		})
		switch {
		case term.Mode == modeLiteral:
			found = append(found, matches...)
		case strings.Contains(keys, withoutSpaces(term.Text)):
			found = append(found, span{0, len(text)})
		case !sample.IsKey:
			found = append(found, valueClauses(text, matches)...)
		}
	}
	return mergeSpans(text, found, excluded)
}

// excludedBytes marks each byte of a text that is in an excluded phrase.
func (m termMatcher) excludedBytes(text string) []bool {
	excluded := make([]bool, len(text))
	for _, phrase := range m.exclude {
		for _, s := range occurrences(text, phrase) {
			for i := s.start; i < s.end; i++ {
				excluded[i] = true
			}
		}
	}
	return excluded
}

// mergeSpans joins the spans that touch, and cuts out the excluded bytes. No result starts with a space.
func mergeSpans(text string, spans []span, excluded []bool) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var merged []span
	at := 0
	for _, s := range spans {
		for at = max(at, s.start); at < s.end; at++ {
			if excluded[at] {
				continue
			}
			if last := len(merged) - 1; last >= 0 && merged[last].end == at {
				merged[last].end++
			} else if text[at] != ' ' {
				merged = append(merged, span{at, at + 1})
			}
		}
	}
	return merged
}

// occurrences finds a term, or its plural, where it is a whole word at its ASCII edges. The term is not empty.
func occurrences(text, term string) []span {
	var found []span
	for _, s := range substrings(text, term) {
		if s.end < len(text) && text[s.end] == 's' && isAlphanumeric(text[s.end-1]) {
			s.end++
		}
		if !isInsideWord(text, s.start) && !isInsideWord(text, s.end) {
			found = append(found, s)
		}
	}
	return found
}

// substrings finds each place where a text has a part that is not empty, without overlaps.
func substrings(text, part string) []span {
	var found []span
	for from := 0; ; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return found
		}
		start := from + i
		from = start + len(part)
		found = append(found, span{start, from})
	}
}

func isInsideWord(text string, at int) bool {
	return at > 0 && at < len(text) && isAlphanumeric(text[at-1]) && isAlphanumeric(text[at])
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// foldCase lowers a text without moving any offset, and reads contract_value as "contract value".
func foldCase(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' {
			return ' '
		}
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, s)
}

func withoutSpaces(s string) string { return strings.ReplaceAll(s, " ", "") }
