package field_test

import (
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/profiles"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

var defaultScanner = sync.OnceValue(func() *scan.Scanner {
	var builder scan.Builder
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	check(field.AddSignals(&builder))
	for _, name := range profiles.Default() {
		rules, _ := profiles.Load(name)
		for _, rule := range rules {
			for _, form := range rule.Forms {
				builder.AddForm(0, form)
			}
			for _, cue := range rule.Cues {
				check(builder.AddCue(0, cue))
			}
		}
	}
	scanner, err := builder.Build()
	check(err)
	return scanner
})

func hitsIn(t testing.TB, text string) []scan.Hit {
	search := defaultScanner().Begin(t.Context())
	defer search.End()
	hits, err := field.Scan(search, text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

// marked returns the text with « and » around the union of its hits.
func marked(t testing.TB, text string) string {
	masked := make([]bool, len(text)+1)
	for _, hit := range hitsIn(t, text) {
		for at := hit.Start; at < hit.End; at++ {
			masked[at] = true
		}
	}
	var out strings.Builder
	for at := range masked {
		wasMasked := at > 0 && masked[at-1]
		if masked[at] && !wasMasked {
			out.WriteString("«")
		} else if wasMasked && !masked[at] {
			out.WriteString("»")
		}
		out.WriteString(text[at:min(at+1, len(text))])
	}
	return out.String()
}

var unmark = strings.NewReplacer("«", "", "»", "").Replace

// samples returns the marked texts of testdata/notations.txt by name.
func samples(t testing.TB) map[string]string {
	data, err := os.ReadFile("testdata/notations.txt")
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]string{}
	for _, sample := range strings.Split(string(data), "\n== ")[1:] {
		name, text, _ := strings.Cut(sample, "\n")
		byName[name] = strings.NewReplacer("␛", "\x1b", "␍", "\r", "⇥", "\t").Replace(text)
	}
	return byName
}

func expect(t *testing.T, want string) {
	t.Helper()
	wantLines := strings.Split(want, "\n")
	for i, got := range strings.Split(marked(t, unmark(want)), "\n") {
		if got != wantLines[i] {
			t.Errorf("\n got %q\nwant %q", got, wantLines[i])
		}
	}
}

func TestNotations(t *testing.T) {
	for name, want := range samples(t) {
		t.Run(name, func(t *testing.T) {
			expect(t, want)
			if !strings.Contains(want, "\r") {
				expect(t, strings.ReplaceAll(want+"\n", "\n", "\r\n"))
			}
		})
	}
}

func TestTiers(t *testing.T) {
	for text, want := range map[string]scan.Tier{
		"password: hT93kqLw":          scan.Sure,
		"last_name: Okavor":           scan.Sure,
		`password = "swordfish"`:      scan.Sure,
		"password: swordfish":         scan.Guess,
		`password = "my_db_login"`:    scan.Guess,
		"last_name: oduya":            scan.Guess,
		"Author: Ondrel Varrow":       scan.Guess,
		"password: maple river cloud": scan.Guess,
	} {
		hits := hitsIn(t, text)
		if len(hits) == 0 {
			t.Errorf("nothing found in %s", text)
		}
		for _, hit := range hits {
			if hit.Tier != want || hit.Reason != scan.ByKey {
				t.Errorf("%s: got tier %d for the reason %v", text, hit.Tier, hit.Reason)
			}
		}
	}
}

func TestPlaceAt(t *testing.T) {
	const code = "func main() {\n\t// Written by COMMENT.\n\tx := CODE(\"a LITERAL\") // TRAILING\n\treturn x\n}\n"
	const prose = "We met PROSE (a friend) today; it was fine.\nThen we left.\n"
	for _, c := range []struct {
		text, word string
		want       field.Place
	}{
		{code, "COMMENT", field.Comment}, {code, "CODE", field.Code}, {code, "LITERAL", field.Literal},
		{code, "TRAILING", field.Comment}, {prose, "PROSE", field.Prose},
		{"```go\n" + code + "```\n" + prose, "PROSE", field.Prose},
	} {
		if got := field.PlaceAt(c.text, strings.Index(c.text, c.word)); got != c.want {
			t.Errorf("%s: got %d, want %d", c.word, got, c.want)
		}
	}
}

func TestIsSource(t *testing.T) {
	const code = "import os\n\ndef main():\n    x = load(path)\n    return x\n"
	for text, want := range map[string]bool{
		code: true,
		"# Written long ago.\n# Over two lines.\n" + code:                                  true,
		"     1\timport os\n     2\tdef f():\n     3\t    x = g()\n     4\t    return x\n": true,
		"Ask Frank about this:\n" + code:                                                   false,
		"# Notes\nAsk Frank.\n```\n" + code + "```\n":                                      false,
		"# Customers\n* Frank\n* Ann\n* Bo\n* Li\n* Mei\n":                                 false,
		"id,name\n1,Frank\n":                                                               false,
	} {
		if field.IsSource(text) != want {
			t.Errorf("%q: got %v", text, !want)
		}
	}
}

func checkRanges(t *testing.T, text string) {
	for _, hit := range hitsIn(t, text) {
		if hit.Start < 0 || hit.Start >= hit.End || hit.End > len(text) || !utf8.ValidString(text[hit.Start:hit.End]) {
			t.Fatalf("the hit %+v in %q is not a range of whole characters", hit, text)
		}
		field.PlaceAt(text, hit.Start)
	}
}

// A tool may cut its output anywhere.
func TestFragments(t *testing.T) {
	for _, sample := range samples(t) {
		text := unmark(sample)
		for at := range text {
			checkRanges(t, text[:at])
			checkRanges(t, text[at:])
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(unmark(sample))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkRanges(t, text)
		}
	})
}
