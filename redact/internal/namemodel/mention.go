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
// same text, or a word of one: "Hope replied" after "Hope Adeyemi". So does one that is listed with a likely name.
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
	for i := 1; i < len(spans); i++ {
		raiseListed(&spans[i-1], &spans[i], text, threshold)
	}
	return slices.DeleteFunc(spans, func(s Span) bool { return isDoubtful(s) && !likely[text[s.Start:s.End]] })
}

// raiseListed brings one of two neighbours up to the threshold, if the other is likely and they are items of a list.
func raiseListed(a, b *Span, text string, threshold float64) {
	const leastListed, longestGap = 0.05, 24
	if a.Probability > b.Probability {
		a, b = b, a
	}
	from := min(a.End, b.End)
	to := max(a.Start, b.Start)
	if a.Probability < leastListed || b.Probability < max(likelyName, threshold) || to < from || to-from > longestGap {
		return
	}
	gap := text[from:to]
	if _, afterNote, hasNote := strings.Cut(gap, ")"); hasNote && gap[0] == '(' { // 桐生(営業)と氷室
		gap = afterNote
	}
	if slices.Contains(listGaps, gap) {
		a.Probability = max(a.Probability, threshold)
	}
}

var listGaps = []string{"、", "・", "と", " and "}

func isNameSeparator(r rune) bool { return r == ' ' || scriptOf(r) == scriptDot }

var generations = hashSet("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi jr sr")

// withGeneration moves the end of a name over what tells its bearer from a namesake: Jr, VIII, 14世 or 二世.
func withGeneration(text string, end int) int {
	if byteAt(text, end) == ' ' && byteClass[byteAt(text, end+1)] == classUpper {
		if word := readWord(text, end+1); generations[word.hash] {
			return word.end
		}
	}
	next := text[end:min(end+len("二十三世"), len(text))]
	rest := strings.TrimLeft(next, "0123456789一二三四五六七八九十")
	if len(rest) < len(next) && strings.HasPrefix(rest, "世") && !strings.HasPrefix(text[end+len(next)-len(rest):], "世紀") {
		return end + len(next) - len(rest) + len("世")
	}
	return end
}

var kinshipTerms = strings.Fields("爸爸 媽媽 伯伯 阿姨 叔叔 爺爺 奶奶 大哥 大姊 大姐")

// withKinship returns the end of a name such as 林媽媽, in which a Chinese surname and a term of kinship make a nickname.
func withKinship(text string, name Span) int {
	if name.End-name.Start != len("林") {
		return name.End
	}
	for _, term := range kinshipTerms {
		if strings.HasPrefix(text[name.End:], term) {
			return name.End + len(term)
		}
	}
	return name.End
}
