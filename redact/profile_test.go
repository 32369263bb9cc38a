package redact

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact/internal/dfa"
	"github.com/redactkit/redactkit/redact/internal/profiles"
)

var filler = regexp.MustCompile(`\{([hdA]?)(\d+)\}`)

// fill expands {N} in a sample, so that no file holds what looks like a real key.
func fill(sample string) string {
	random := rand.New(rand.NewPCG(1, 2))
	alphabets := map[string]string{
		"":  "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
		"h": "0123456789abcdef", "d": "0123456789", "A": "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
	}
	return filler.ReplaceAllStringFunc(sample, func(spec string) string {
		parts := filler.FindStringSubmatch(spec)
		n, _ := strconv.Atoi(parts[2])
		out := make([]byte, n)
		for i := range out {
			out[i] = alphabets[parts[1]][random.IntN(len(alphabets[parts[1]]))]
		}
		return string(out)
	})
}

// marked returns the text with « and » around what the manager would mask.
func marked(t testing.TB, m *Manager, text string) string {
	t.Helper()
	spans, err := m.Scan(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range slices.Backward(spans) {
		text = text[:s.Start] + "«" + text[s.Start:s.End] + "»" + text[s.End:]
	}
	return text
}

var unmark = strings.NewReplacer("«", "", "»", "").Replace

func TestBuiltInRulesMatchTheirSamples(t *testing.T) {
	for _, name := range profiles.Names() {
		rules, _ := profiles.Load(name)
		for id, rule := range rules {
			if rule.Type == "ner" || rule.Like != "" {
				continue
			}
			t.Run(name+"/"+id, func(t *testing.T) {
				if len(rule.Match) == 0 || len(rule.Skip) == 0 {
					t.Fatal("a rule needs samples of both kinds")
				}
				others := map[string]Rule{}
				for other := range maps.Keys(rules) {
					if other != id {
						others[other] = Rule{Enabled: new(false)}
					}
				}
				m := newManager(t, Config{Profiles: []string{name}, Rules: others}, nil)
				for _, sample := range slices.Concat(rule.Match, rule.Skip) {
					want := fill(sample)
					got := marked(t, m, unmark(want))
					// A list may be masked as one value.
					if got != want && got != strings.ReplaceAll(want, "»、«", "、") {
						t.Errorf("\n got %s\nwant %s", got, want)
					}
				}
			})
		}
	}
}

func addSamples(f *testing.F) {
	for _, name := range profiles.Default() {
		rules, _ := profiles.Load(name)
		for _, id := range slices.Sorted(maps.Keys(rules)) {
			f.Add(unmark(fill(strings.Join(slices.Concat(rules[id].Match, rules[id].Skip), "\n"))))
		}
	}
}

func FuzzTheScannerFindsWhatRegexpDoes(f *testing.F) {
	addSamples(f)
	var patterns []*dfa.Pattern
	var references []*regexp.Regexp
	for _, expr := range defaultPatterns() {
		patterns, references = append(patterns, must.Get(dfa.NewPattern(must.Get(syntax.Parse(expr, syntax.Perl))))), append(references, regexp.MustCompile(expr))
	}
	matcher := must.Get(dfa.NewSet(patterns)).NewMatcher()
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > 4000 {
			return
		}
		must.Get(matcher.Scan(t.Context(), text))
		for id, re := range references {
			var got [][]int
			must.Do(matcher.Each(t.Context(), id, func(start, end int) int {
				got = append(got, []int{start, end})
				return end
			}))
			if want := re.FindAllStringIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s: got %v, want %v", re, got, want)
			}
		}
	})
}

// Go's own source, less its tests, is text with next to no personal data.
func TestFalseAlarmsInGoSource(t *testing.T) {
	root := filepath.Join(strings.TrimSpace(string(must.Get(exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()))), "src")
	m := newManager(t, Config{}, nil)
	size, alarms := 0, 0
	must.Do(filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"testdata", "cmd", "vendor"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			text := must.Get(os.ReadFile(path))
			size, alarms = size+len(text), alarms+len(must.Get(m.Scan(t.Context(), string(text))))
		}
		return err
	}))
	t.Logf("%d findings in %d KB: one in %d KB", alarms, size/1000, size/1000/max(alarms, 1))
	if size < 10e6 || alarms > size/40_000 {
		t.Error("that is more than one in 40 KB, or too little text")
	}
}
