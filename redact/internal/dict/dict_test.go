package dict

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzFindsWhatANaiveSearchDoes(f *testing.F) {
	f.Add("王小|王小明|a b|ab|b.|a b c d e f g h i j", "王小明 a b ab xab b.b. a b c d e f g h i j", false)
	f.Add("ab|A棟", "xabab BA棟", true)
	f.Fuzz(func(t *testing.T, list, text string, substrings bool) {
		if !utf8.ValidString(list) || !utf8.ValidString(text) || len(text) > 500 {
			return
		}
		d := Dict[int]{Substrings: substrings}
		terms := strings.Split(list, "|")
		for _, term := range terms {
			d.Add(term, 0)
		}
		var got, want [][2]int
		if err := d.Each(text, func(start, end, _ int) { got = append(got, [2]int{start, end}) }); err != nil {
			t.Fatal(err)
		}
		edge := func(at int) bool {
			return substrings || at == 0 || at == len(text) || !alnum[text[at-1]] || !alnum[text[at]]
		}
		for start := range len(text) {
			for end := start + 1; end <= len(text); end++ {
				if edge(start) && edge(end) && slices.Contains(terms, text[start:end]) {
					want = append(want, [2]int{start, end})
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestNoTermIsLostAsItGrows(t *testing.T) {
	var d Dict[int]
	var text strings.Builder
	for i := range 20_000 {
		d.Add(fmt.Sprint("user ", i), i)
		fmt.Fprint(&text, "user ", i, ",")
	}
	next := 0
	err := d.Each(text.String(), func(_, _, value int) {
		if value == next {
			next++
		}
	})
	if err != nil || next != 20_000 {
		t.Fatal(next, err)
	}
}

func TestAQuadraticSearchIsRefused(t *testing.T) {
	var d Dict[int]
	d.Add(strings.Repeat("a ", 10_000)+"b", 0)
	if err := d.Each(strings.Repeat("a ", 100_000), func(int, int, int) {}); !errors.Is(err, ErrTooCostly) {
		t.Fatal(err)
	}
}
