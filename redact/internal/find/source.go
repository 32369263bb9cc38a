package find

import (
	"regexp"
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
		if m := &l.marks[i]; p.mayBeCode(l.Src, *m) {
			m.basis.Tier = scan.Guess
		}
	}
}

// mayBeCode reports whether a value in a source file could as well be a word of the program, such as utf-8, or a
// sample in its manual.
func (p *Pass) mayBeCode(text string, m mark) bool {
	value := text[m.start:m.end]
	if scan.IsFiller(value) {
		return true
	}
	switch m.basis.Reason {
	case scan.ByPattern:
		return m.policy.IsName() || scan.IsWordy(value)
	case scan.ByDetector:
		return p.isRecognisers(m)
	case scan.ByKey:
		if m.policy.IsName() && m.basis.Tier == scan.Sure && field.PlaceAt(text, int(m.start)) == field.Comment {
			return true
		}
		isWords := strings.ContainsAny(value, "-_. ") || !strings.ContainsAny(value, "0123456789") || len(value) < 6 ||
			len(value) < len("5550132") && strings.Trim(value, "0123456789") == ""
		return isWords && !scan.IsRandom(value) && value[0] < utf8.RuneSelf && (!m.policy.IsName() || !scan.IsCredit(value))
	}
	return false
}

func (p *Pass) isRecognisers(m mark) bool {
	return slices.ContainsFunc(p.rules.BuiltInNER, func(r *rules.NERRule) bool { return r.Policy.Rule == m.policy.Rule })
}

// isChance reports whether a mark in a source file is more likely code than data.
func (p *Pass) isChance(text string, m mark) bool {
	value := text[m.start:m.end]
	switch {
	case m.basis.Reason == scan.ByChecksum:
		return strings.Trim(value, "0123456789 ") == "" && isAmongNumbers(text, m)
	case m.basis == scan.Basis{Tier: scan.Guess, Reason: scan.ByKey} && strings.HasSuffix(text[:m.start], ":"):
		return strings.ContainsAny(value, ":/_") // a comment that spells out a format: user:password:uid:gid
	case m.basis.Reason == scan.ByKey:
		return isOperand(text, m) || isConstant(text, m) && len(value) <= len("999") || isCaptionInDrawing(text, m) ||
			scan.NamesSecret(value) && field.PlaceAt(text, int(m.start)) == field.Comment
	case m.basis.Reason == scan.ByContext: // SET_SMS_ATN = 536916224;
		return m.policy.Category == "PHONE" && isConstant(text, m)
	case m.basis.Reason == scan.ByPattern && m.policy.IsName():
		return m.basis.Tier == scan.Guess && namemodel.IsThing(value)
	case m.basis.Reason == scan.ByPattern:
		return scan.IsWellKnownHost(value) ||
			m.policy.Category == "EMAIL" && (scan.IsMemberLink(value) || hasMixedEnding(value) && isPacked(text, int(m.start)))
	}
	return m.basis.Reason == scan.ByDetector && p.isRecognisers(m) && isChanceName(text, m)
}

// isChanceName is [Pass.isChance] for what the recogniser found.
func isChanceName(text string, m mark) bool {
	value := text[m.start:m.end]
	firstWord, _, hasSpace := strings.Cut(value, " ")
	if first, _ := utf8.DecodeRuneInString(value); unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana) {
		return hasSpace && utf8.RuneCountInString(firstWord) == 1 // a list of characters
	}
	if !scan.IsCredit(value) || strings.Contains(value, `\`) || namemodel.IsThing(value) {
		return true
	}
	lastWord := value[strings.LastIndexByte(value, ' ')+1:]
	isUsual := namemodel.IsGivenName(firstWord) && namemodel.IsSurname(lastWord)
	switch {
	case isUsual:
		return false
	case isPacked(text, int(m.start)):
		return true
	case !namemodel.IsGivenName(firstWord) && lastWord == "C": // a compiler
		return true
	case !namemodel.IsGivenName(firstWord) && namemodel.IsUnheardOf(lastWord) && scan.IsCoinage(lastWord):
		return true
	case !isInString(text, int(m.start)):
		return false
	}
	// Strings hold words of every language, so a name there must start as a known one does, or be all of its string.
	if !namemodel.IsGivenName(firstWord) {
		isWhole := text[m.start-1] == '"' && strings.HasPrefix(text[m.end:], `"`)
		return !isWhole || isInTranslations(text, int(m.start))
	}
	return codeKey.MatchString(text[max(m.start-16, 0):m.start]) && isInTranslations(text, int(m.start))
}

// codeKey ends with the start of a string whose key is the code of a language, a country or a time zone.
var codeKey = regexp.MustCompile(`"(?:[a-z]{2,3}|[A-Z]{2,5})"[:,] ?"$`)

// isOperand reports whether a value without quotes is a variable: a member of an object, as in `token: defaultValue2,`,
// or one of a list of names to import.
func isOperand(text string, m mark) bool {
	value := strings.TrimRight(text[m.start:m.end], "0123456789")
	if !scan.IsIdentifier(value) || strings.ContainsAny(value, ".-") {
		return false
	}
	if strings.HasSuffix(text[:m.start], ": ") {
		return strings.HasPrefix(text[m.end:], ",") && unicode.IsLower(rune(value[0])) && scan.IsCommon(value)
	}
	gap := text[max(m.start-2, 0):m.start]
	return (gap == ", " || gap == "- " || gap == "  ") && !m.policy.IsName() && slices.ContainsFunc(strings.Fields(scan.Words(value)), scan.IsOrdinary)
}

// isConstant reports whether a value is a bare number that a statement or an enumeration assigns.
func isConstant(text string, m mark) bool {
	after := text[m.end:min(int(m.end)+1, len(text))]
	return strings.Trim(text[m.start:m.end], "0123456789") == "" && strings.HasSuffix(text[:m.start], " = ") &&
		(after == "," || after == ";")
}

// isCaptionInDrawing reports whether a doubtful secret is ordinary words in a box that a comment draws.
func isCaptionInDrawing(text string, m mark) bool {
	isBoxed := strings.HasPrefix(strings.TrimLeft(text[m.end:min(int(m.end)+32, len(text))], " "), "|")
	return m.basis.Tier == scan.Guess && isBoxed && strings.HasSuffix(text[:m.start], "  ") && scan.IsWordy(text[m.start:m.end])
}

// hasMixedEnding reports whether a value is like a mail address, but for the capitals in the end of its domain.
func hasMixedEnding(value string) bool {
	ending := value[strings.LastIndexByte(value, '.')+1:]
	return strings.Contains(value, "@") && ending != strings.ToLower(ending) && ending != strings.ToUpper(ending)
}

// isPacked reports whether an offset is deep inside a string that has no lines, as a compressed list of words is.
func isPacked(text string, at int) bool {
	const reach = 256
	isUnbroken := func(part string) bool {
		return len(part) == reach && !strings.ContainsAny(part, "\n\"") && !strings.Contains(part, " the ") &&
			countCapitals(part) > reach/5
	}
	return isUnbroken(text[max(at-reach, 0):at]) || isUnbroken(text[at:min(at+reach, len(text))])
}

func countCapitals(text string) (count int) {
	for _, r := range text {
		if unicode.IsUpper(r) {
			count++
		}
	}
	return count
}

// longestLiteral bounds the search for the quote that opens a string.
const longestLiteral = 1024

// isInString reports whether an offset is between double quotes.
func isInString(text string, at int) bool {
	lead := text[max(at-longestLiteral, 0):at]
	if lineEnd := strings.LastIndexByte(lead, '\n'); lineEnd >= 0 || len(lead) == at {
		return strings.Count(lead[lineEnd+1:], `"`)%2 == 1
	}
	// The line's start is out of reach, so what stands before the last quote tells whether that opens a string.
	lead = strings.TrimRight(lead[:max(strings.LastIndexByte(lead, '"'), 0)], " ")
	return lead != "" && strings.IndexByte(":,([{=+", lead[len(lead)-1]) >= 0
}

// isInTranslations reports whether an offset is in a table of strings, few of which read as people's names. Such
// tables name languages, places and time zones.
func isInTranslations(text string, at int) bool {
	const reach, leastPhrases = 512, 8
	phrases := 0
	people := 0
	for piece := range strings.SplitSeq(text[max(at-reach, 0):min(at+reach, len(text))], `"`) {
		first, _ := utf8.DecodeRuneInString(piece)
		if !unicode.IsUpper(first) || !strings.ContainsFunc(piece, unicode.IsLower) {
			continue
		}
		phrases++
		if word, _, _ := strings.Cut(piece, " "); namemodel.IsGivenName(word) {
			people++
		}
	}
	return phrases >= leastPhrases && 4*people < phrases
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
