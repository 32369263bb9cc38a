package ledger_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

// madeUpName returns the name with a number. A thousand given names and 27,000 family names make them up.
func madeUpName(number int) string {
	word := func(number, syllables int) string {
		var word []byte
		for ; len(word) < 2*syllables; number /= 30 {
			word = append(word, "bdgkmnprsz"[number%10], "aio"[number/10%3])
		}
		return strings.ToUpper(string(word[:1])) + string(word[1:])
	}
	return word(number%997, 3) + " " + word(number/37, 3) + "v"
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

// BenchmarkIndexedSession compares calls in a session of half a million names and as many addresses, in a process
// that uses its index and in one that has loaded it whole.
func BenchmarkIndexedSession(b *testing.B) {
	const people, perCall = 500_000, 10_000
	address := func(number int) string { return fmt.Sprintf("user%d@example.org", number) }
	s := newSite(b)
	writer := s.start()
	for first := 0; first < people; first += perCall {
		doc := map[string][]string{}
		for number := first; number < first+perCall; number++ {
			doc["name"] = append(doc["name"], madeUpName(number))
			doc["code"] = append(doc["code"], address(number))
		}
		must.Get(chat(writer).RedactJSON(b.Context(), must.Get(json.Marshal(doc))))
	}
	check(b, writer.Close())

	prose := corpus.Prose(4 << 10)
	mention := func(number int) string { return fmt.Sprintf(" %s (%s)", madeUpName(number), address(number)) }
	var sessions [2]*redact.Session
	for i, start := range []func() *redact.Manager{s.start, s.startWhole} {
		sessions[i] = chat(start())
		before := liveHeap()
		began := time.Now()
		must.Get(sessions[i].Redact(b.Context(), prose+mention(7)+mention(people-7)))
		b.Logf("%s: the first call takes %v, and keeps %.1f MiB", []string{"indexed", "whole"}[i], time.Since(began), liveHeap()-before)
	}
	for name, text := range map[string]func() string{
		"same-values":  func() string { return prose + mention(7) },
		"other-values": func() string { return prose + mention(rand.N(people)) },
	} {
		b.Run(name, func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				text := text()
				for i, session := range sessions {
					began := time.Now()
					must.Get(session.Redact(b.Context(), text))
					times[i] = append(times[i], time.Since(began))
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e6*median(0), "µs")
			b.ReportMetric(median(0)/median(1), "indexed/whole")
		})
	}
}
