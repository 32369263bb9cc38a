package dfa

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// agree checks two patterns, run together, against package regexp.
func agree(t *testing.T, text string, exprs ...string) {
	t.Helper()
	var patterns []*Pattern
	var references []*regexp.Regexp
	for _, expr := range exprs {
		tree, err := syntax.Parse(expr, syntax.Perl)
		if err != nil {
			continue
		}
		if p, err := NewPattern(tree); err == nil {
			patterns, references = append(patterns, p), append(references, regexp.MustCompile(expr))
		}
	}
	set, err := NewSet(patterns)
	if err != nil {
		t.Fatal(err)
	}
	m := set.NewMatcher()
	if _, err := m.Scan(t.Context(), text); err != nil {
		t.Fatal(err)
	}
	for id, re := range references {
		var got, want [][4]int
		err := m.Each(t.Context(), id, func(start, end int) int {
			from, to := patterns[id].Value(text, start, end)
			got = append(got, [4]int{start, end, from, to})
			return end
		})
		for _, match := range re.FindAllStringSubmatchIndex(text, -1) {
			value := match[:2]
			for i, name := range slices.Backward(re.SubexpNames()) {
				if name == "value" && match[2*i] >= 0 {
					value = match[2*i:]
				}
			}
			want = append(want, [4]int{match[0], match[1], value[0], value[1]})
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q in %.200q: got %v, %v; want %v", re, text, got[:min(len(got), 9)], err, want[:min(len(want), 9)])
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	if depth == 0 {
		return pick("a", "b", "ab", "é", "語", "𠮷", ".", `\w`, `[^a]`, `\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", "(?i:É)", "(?i:k)", " ", `\n`)
	}
	left, right := randomPattern(r, depth-1), randomPattern(r, r.IntN(depth))
	return pick(left+right, left+right, "(?:"+left+"|"+right+")", "(?P<value>"+left+")"+right,
		"(?:"+left+")"+pick("*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,9}", "{2,14}?", "{13}"))
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	letters := []string{"a", "a", "b", "é", "語", "𠮷", " ", "\n", "\u212a", "aaaaaaa"}
	for range 5000 {
		var text strings.Builder
		for range r.IntN(16) {
			text.WriteString(letters[r.IntN(len(letters))])
		}
		agree(t, text.String(), randomPattern(r, 3), randomPattern(r, 4))
	}
}

func TestAFullCacheIsRebuilt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	text := make([]byte, 200_000)
	for i := range text {
		text[i] = "ab"[r.IntN(2)]
	}
	agree(t, string(text), "a[ab]{10}[ab]{10}b[ab]{12}a") // millions of states, forward and backward
}

func FuzzAgreesWithRegexp(f *testing.F) {
	f.Add(`\b(?P<value>\d{2,20})x?|é+`, `(?i)a.*?b$`, "12x éé A\nab")
	f.Fuzz(func(t *testing.T, one, two, text string) {
		if utf8.ValidString(text) && len(text) < 1000 && len(one)+len(two) < 200 {
			agree(t, text, one, two)
		}
	})
}
