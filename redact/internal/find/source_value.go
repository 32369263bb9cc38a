package find

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/namemodel"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// isChanceField is [Pass.isChance] for a value under a key.
func isChanceField(text string, m mark) bool {
	value := text[m.start:m.end]
	switch {
	case m.basis.Tier == scan.Guess && strings.HasSuffix(text[:m.start], ":"):
		return strings.ContainsAny(value, ":/_") // a comment that spells out a format: user:password:uid:gid
	case m.policy.IsName() && scan.IsPlainWord(value):
		return true
	case isConstant(text, m):
		return len(value) <= len("999")
	case scan.NamesSecret(value) && field.PlaceAt(text, int(m.start)) == field.Comment:
		return true
	}
	return isOperand(text, m) || isLongName(text, m) || isStatement(value) || isCaptionInDrawing(text, m)
}

// isChanceMatch is [Pass.isChance] for what a pattern found.
func isChanceMatch(text string, m mark) bool {
	value := text[m.start:m.end]
	switch {
	case m.policy.IsName():
		return m.basis.Tier == scan.Guess && namemodel.IsThing(value)
	case m.policy.Category == "EMAIL":
		return scan.IsMemberLink(value) || hasMixedEnding(value) && isPacked(text, int(m.start))
	}
	return scan.IsWellKnownHost(value) || scan.IsCitedSection(text, int(m.start), int(m.end)) || isLongName(text, m)
}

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
	isListed := gap == ", " || gap == "- " || gap == "  "
	return isListed && !m.policy.IsName() && slices.ContainsFunc(strings.Fields(scan.Words(value)), scan.IsOrdinary)
}

// isLongName reports whether a value without quotes is the name of a type or a function: RollbackTransactionToken.
func isLongName(text string, m mark) bool {
	after := text[m.end:min(int(m.end)+2, len(text))]
	isInCode := after == " }" || strings.IndexAny(after, "(),;<>") == 0
	return isInCode && strings.HasSuffix(text[:m.start], " ") && scan.IsPhraseName(text[m.start:m.end])
}

// isStatement reports whether a value has run on into code: another member of an object, or the rest of an expression.
func isStatement(value string) bool {
	name, literal, _ := strings.Cut(value, ": ")
	isMember := !strings.Contains(name, " ") && (strings.HasPrefix(literal, "'0x") || strings.HasPrefix(literal, `"0x`))
	return isMember || strings.HasPrefix(value, " + ")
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
