package dfa

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

// Matches of every length cross the edges of lanes and blocks here, and one pattern never lets two lanes agree.
func TestLongTextsMatchAsRegexpDoes(t *testing.T) {
	exprs := []string{`\bab+ c\b`, `東[^\n]{3,40}é`, `(?m)^c.*𠮷$`, `(?s)START.*END`}
	var patterns []*Pattern
	for _, expr := range exprs {
		tree, _ := syntax.Parse(expr, syntax.Perl)
		pattern, err := NewPattern(tree)
		if err != nil {
			t.Fatal(err)
		}
		patterns = append(patterns, pattern)
	}
	set, err := NewSet(patterns)
	if err != nil {
		t.Fatal(err)
	}
	matcher := set.NewMatcher()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "bbb", " ", " c", "c", "東", "é", "𠮷", "\n"}
	for round := range 40 {
		var built strings.Builder
		for size := random.IntN(3 * blockBytes); built.Len() < size; {
			built.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := built.String()
		if round%4 == 0 {
			text = "START" + text + "END"
		}
		if _, err := matcher.Scan(t.Context(), text); err != nil {
			t.Fatal(err)
		}
		for id, expr := range exprs {
			var got [][]int
			err := matcher.Each(t.Context(), id, func(start, end int) int {
				got = append(got, []int{start, end})
				return end
			})
			want := regexp.MustCompile(expr).FindAllStringIndex(text, -1)
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("round %d, %s: got %d matches and %v, want %d", round, expr, len(got), err, len(want))
			}
		}
	}
}
