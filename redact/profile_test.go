package redact

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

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

func newManager(t testing.TB, cfg Config, opts *Options) *Manager {
	t.Helper()
	m, err := New(cfg, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}
