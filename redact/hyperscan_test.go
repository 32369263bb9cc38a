//go:build hyperscan

package redact

import (
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact/internal/hyperscan"
)

type accepted struct {
	pattern  string
	database *hyperscan.Database
}

var acceptedPatterns = sync.OnceValue(func() (list []accepted) {
	for _, pattern := range defaultPatterns() {
		pattern = strings.ReplaceAll(pattern, "(?P<value>", "(?:")
		if database, err := hyperscan.Compile([]string{pattern}); err == nil {
			list = append(list, accepted{pattern, database})
		}
	}
	return list
})

// Our side has every pattern and finds whole spans; Hyperscan has those that it
// accepts, and only counts their ends.
func BenchmarkScanAgainstHyperscan(b *testing.B) {
	var patterns []string
	for _, a := range acceptedPatterns() {
		patterns = append(patterns, a.pattern)
	}
	database, m := must.Get(hyperscan.Compile(patterns)), newManager(b, withoutRecogniser(), nil)
	eachInput(b, 1<<20, func(b *testing.B, text string) {
		compare(b, len(text), "hyperscan", func() { must.Get(m.Scan(b.Context(), text)) }, func() { database.Count(text) })
		b.ReportMetric(float64(len(patterns)), "accepted")
		b.ReportMetric(float64(len(defaultPatterns())), "patterns")
	})
}

// Hyperscan reports every end rather than spans, so this shows only that the
// benchmark gives it the same languages to match.
func FuzzHyperscanMatchesTheSame(f *testing.F) {
	addSamples(f)
	var references []*regexp.Regexp
	for _, a := range acceptedPatterns() {
		references = append(references, regexp.MustCompile(a.pattern))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for i, a := range acceptedPatterns() {
			// They differ on whether \s takes a vertical tab, and on folding K and ſ.
			if utf8.ValidString(text) && text != "" && !strings.ContainsAny(text, "\v\u212aſ") && (a.database.Count(text) > 0) != references[i].MatchString(text) {
				t.Errorf("they disagree on %s", a.pattern)
			}
		}
	})
}
