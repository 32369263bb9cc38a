package policy

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// clauseReach is how many bytes a clause may cover on either side of its term.
const clauseReach = 2000

var (
	// A comma or a point ends a clause only before a space or other text, so 3,200.50 is whole.
	clauseEnd   = regexp.MustCompile(`[。、;!?\n]|[,.](?:[^\w]|$)`)
	sentenceEnd = regexp.MustCompile(`[。!?\n]|\.(?:[^\w]|$)`)
	figure      = regexp.MustCompile(`[0-9〇零一二三四五六七八九十百千万萬億兆]`)
	// leadIn matches what only introduces a value, as in "is as follows:".
	leadIn = regexp.MustCompile(`^[\s:=」"*|]*(?:は|が|については|为|為|是|is|are|was)?[\s:=]*` +
		`(?:(?:次|以下|下記)の(?:とおり|通り)(?:です)?|如下|as follows)?[\s:=]*$`)
	// asksForValue matches the Japanese for "tell me the ...", which has no question mark.
	asksForValue = regexp.MustCompile(`^(?:を|について|に関して)(?:教え|確認|知り|調べ)`)
)

// valueClauses returns the clauses that state a value for a term, given the term's occurrences in order.
func valueClauses(text string, terms []span) []span {
	var clauses []span
	covered := 0
	for _, term := range terms {
		if term.end < covered {
			continue
		}
		clause := clauseAround(text, term)
		if statesValue(text, term, clause) {
			clauses = append(clauses, clause)
		}
		covered = clause.end
	}
	return clauses
}

// clauseAround returns the clause that holds a term, run on to where the term's value is.
func clauseAround(text string, term span) span {
	start := clauseStart(text, term.start)
	after := text[term.end:min(term.end+clauseReach, len(text))]
	next := func(pattern *regexp.Regexp, from int) int {
		if at := pattern.FindStringIndex(after[from:]); at != nil {
			return from + at[0]
		}
		return len(after)
	}

	from := 0
	end := next(clauseEnd, from)
	valueCameFirst := end == 0 && figure.MatchString(text[start:term.start])
	if leadIn.MatchString(after[:end]) && !strings.HasPrefix(after[end:], "?") && !valueCameFirst {
		// The value is in the next clause, as in "the price is as follows.\n$5".
		from = len(after) - len(strings.TrimLeft(after[end:], "。、,. \r\n"))
		end = next(clauseEnd, from)
	}
	if firstFigure := next(figure, from); firstFigure >= end && firstFigure < next(sentenceEnd, from) {
		// The value is later in the sentence, as in "the price, agreed in May, is $5".
		end = next(clauseEnd, firstFigure)
	}
	return span{start, term.end + end}
}

func clauseStart(text string, termStart int) int {
	from := max(termStart-clauseReach, 0)
	ends := clauseEnd.FindAllStringIndex(text[from:termStart], -1)
	if len(ends) == 0 {
		return from
	}
	punctuation := from + ends[len(ends)-1][0]
	_, size := utf8.DecodeRuneInString(text[punctuation:])
	return punctuation + size
}

// statesValue is false only for a clause that plainly asks for the value, and has no figure.
func statesValue(text string, term, clause span) bool {
	isQuestion := asksForValue.MatchString(text[term.end:]) || strings.HasPrefix(text[clause.end:], "?")
	return !isQuestion || figure.MatchString(text[clause.start:clause.end])
}
