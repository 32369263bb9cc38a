package find

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/namemodel"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// spareSource drops the marks that a source file gets by chance: on its types, algorithms and tables of constants.
// Its authors' names and its wordy literals stay, but as guesses, since they would spread into identifiers.
func (p *Pass) spareSource(l *layer, inSource bool) {
	if len(l.marks)+len(l.inner) == 0 {
		return
	}
	inSource = inSource || !l.Pure && field.IsSource(l.Src)
	for _, inner := range l.inner {
		p.spareSource(inner, inSource)
	}
	l.marks = slices.DeleteFunc(l.marks, func(m mark) bool {
		if m.basis.Reason == scan.ByDetector && m.policy.Category == rules.Address && p.isRecognisers(m) {
			return scan.IsInLicence(l.Src, int(m.start), int(m.end))
		}
		return inSource && p.isChance(l.Src, m)
	})
	if !inSource {
		return
	}
	for i := range l.marks {
		if m := &l.marks[i]; p.mayBeCode(l.Src[m.start:m.end], *m) {
			m.basis.Tier = scan.Guess
		}
	}
}

// mayBeCode reports whether a value in a source file could as well be a word of the program, such as utf-8.
func (p *Pass) mayBeCode(value string, m mark) bool {
	switch m.basis.Reason {
	case scan.ByPattern:
		return m.policy.IsName()
	case scan.ByDetector:
		return p.isRecognisers(m)
	case scan.ByKey:
		isWords := strings.ContainsAny(value, "-_. ") || !strings.ContainsAny(value, "0123456789") || len(value) < 6
		return isWords && !scan.IsRandom(value) && value[0] < utf8.RuneSelf && (!m.policy.IsName() || !scan.IsCredit(value))
	}
	return false
}

func (p *Pass) isRecognisers(m mark) bool {
	return slices.ContainsFunc(p.rules.BuiltInNER, func(r *rules.NERRule) bool { return r.Policy.Rule == m.policy.Rule })
}

// longestLiteral bounds the search for the quote that opens a string.
const longestLiteral = 1024

// isChance reports whether a mark in a source file is more likely code than data.
func (p *Pass) isChance(text string, m mark) bool {
	value := text[m.start:m.end]
	switch {
	case m.basis.Reason == scan.ByChecksum:
		return strings.Trim(value, "0123456789 ") == "" && isAmongNumbers(text, m)
	case m.basis == scan.Basis{Tier: scan.Guess, Reason: scan.ByKey} && strings.HasSuffix(text[:m.start], ":"):
		return strings.ContainsAny(value, ":/_") // a comment that spells out a format: user:password:uid:gid
	case m.basis.Reason != scan.ByDetector || !p.isRecognisers(m):
		return false
	}
	firstWord, _, hasSpace := strings.Cut(value, " ")
	if first, _ := utf8.DecodeRuneInString(value); unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return hasSpace && utf8.RuneCountInString(firstWord) == 1 // a list of characters
	}
	// Strings hold words of every language, so a name there must start as a known one does.
	line := text[max(m.start-longestLiteral, 0):m.start]
	isLiteral := strings.Count(line[strings.LastIndexByte(line, '\n')+1:], `"`)%2 == 1
	return !scan.IsCredit(value) || strings.Contains(value, `\`) || isLiteral && !namemodel.IsGivenName(firstWord)
}

// isAmongNumbers reports whether a number has another beside it, as in a table. One in ten passes a checksum.
func isAmongNumbers(text string, m mark) bool {
	const gaps, reach = " ,()[]{}\t\r\n", 32
	before := strings.TrimRight(text[max(m.start-reach, 0):m.start], gaps)
	after := strings.TrimLeft(text[m.end:min(int(m.end)+reach, len(text))], gaps)
	line := text[max(m.start-4*reach, 0):m.start]
	return strings.Contains(line[strings.LastIndexByte(line, '\n')+1:], "0x") ||
		isNumber(before[strings.LastIndexAny(before, gaps)+1:]) || isNumber(after[:strings.IndexAny(after+" ", gaps)])
}

func isNumber(word string) bool {
	return len(word) >= 4 && strings.Trim(word, "0123456789ABCDEF") == ""
}
