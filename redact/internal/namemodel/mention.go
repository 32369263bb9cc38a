package namemodel

import (
	"slices"
	"strings"
)

const (
	// leastMention is the probability that a stretch needs to count as another mention of a likely name.
	leastMention = 0.02
	likelyName   = 0.8
)

// keepLikely returns the spans that reach the threshold. A doubtful one stays too if it repeats a likely name of the
// same text, or a word of one: "Hope replied" after "Hope Adeyemi".
func keepLikely(spans []Span, text string, threshold float64) []Span {
	isDoubtful := func(s Span) bool { return s.Probability < threshold }
	if len(spans) < 2 || !slices.ContainsFunc(spans, isDoubtful) {
		return slices.DeleteFunc(spans, isDoubtful)
	}
	likely := map[string]bool{}
	for _, s := range spans {
		if s.Probability < max(likelyName, threshold) {
			continue
		}
		name := text[s.Start:s.End]
		likely[name] = true
		for word := range strings.FieldsFuncSeq(name, isNameSeparator) {
			likely[word] = true
		}
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return isDoubtful(s) && !likely[text[s.Start:s.End]] })
}

func isNameSeparator(r rune) bool { return r == ' ' || scriptOf(r) == scriptDot }
