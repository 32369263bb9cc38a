package redact

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkWarmSession makes one call, with prose, a known value and a new one,
// in a session of a million values and in one of a thousand.
func BenchmarkWarmSession(b *testing.B) {
	text, serial := corpus.Prose(4<<10)+terms(1)[0], 0
	call := func(count int) func() {
		s := newSession(b, rule("json_path", "paths = ['$.v']"))
		must.Get(s.RedactJSON(b.Context(), must.Get(json.Marshal(map[string]any{"v": terms(count)}))))
		return func() {
			serial++
			must.Get(s.Restore(b.Context(), redacted(b, s, fmt.Sprintf("%s u%d@example.org", text, serial)), Recipient{ID: s.Owner()}))
		}
	}
	small, before := call(1000), heap()
	large := call(1_000_000)
	perValue := (heap() - before) / 1e6
	compare(b, len(text), "thousand", large, small)
	b.ReportMetric(perValue, "B/value")
}

// BenchmarkTenfold takes inputs whose values are all new through redaction and
// back, at one size and at ten times it.
func BenchmarkTenfold(b *testing.B) {
	for name, input := range map[string]func(scale int) string{
		"prose": func(scale int) string { return corpus.Prose(scale << 18) },
		"logs":  func(scale int) string { return corpus.Logs(scale << 18) },
		"rows":  func(scale int) string { return corpus.Rows(scale * 2000) },
		"wrapped": func(scale int) string {
			return string(must.Get(json.Marshal([]string{corpus.Rows(scale * 2000)})))
		},
		"keys": func(scale int) string {
			var doc strings.Builder
			for i := range scale * 5000 {
				fmt.Fprintf(&doc, `"u%d@example.org":%[1]d,`, i)
			}
			return "{" + doc.String() + `"":0}`
		},
	} {
		b.Run(name, func(b *testing.B) {
			m := newManager(b, Config{}, nil)
			var allocated [2]float64
			run := func(i int, text string) func() {
				return func() {
					var before, after runtime.MemStats
					runtime.ReadMemStats(&before)
					s := m.Transient("alice")
					must.Get(s.Restore(b.Context(), redacted(b, s, text), Recipient{ID: "alice"}))
					runtime.ReadMemStats(&after)
					allocated[i] = float64(after.TotalAlloc - before.TotalAlloc)
				}
			}
			small := input(1)
			compare(b, len(small), "time", run(0, small), run(1, input(10)))
			b.ReportMetric(allocated[1]/allocated[0], "x-allocated")
		})
	}
}
