package find

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/namemodel"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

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
