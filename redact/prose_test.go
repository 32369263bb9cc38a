package redact

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// BenchmarkRedactFiles times a whole Session.Redact, in a new session, of each file that $BENCH_FILES matches,
// with a mail address on every 14th line. It uses only what the first release had, so it runs there too.
func BenchmarkRedactFiles(b *testing.B) {
	withoutRecogniser := Config{Profiles: []string{"general", "developer", "cues", "japan", "taiwan_strict"}}
	b.Run("defaults", func(b *testing.B) { redactFiles(b, newManager(b, Config{}, nil)) })
	b.Run("rules", func(b *testing.B) { redactFiles(b, newManager(b, withoutRecogniser, nil)) })
}

func redactFiles(b *testing.B, m *Manager) {
	for _, path := range must.Get(filepath.Glob(os.Getenv("BENCH_FILES"))) {
		lines := strings.Split(string(must.Get(os.ReadFile(path))), "\n")
		for i := 13; i < len(lines); i += 14 {
			lines[i] += fmt.Sprintf(" user%d@example.org", i)
		}
		text := strings.Join(lines, "\n")
		b.Run(filepath.Base(path), func(b *testing.B) {
			redacted(b, m.Transient("alice"), text)
			start := cpuTime()
			for b.Loop() {
				redacted(b, m.Transient("alice"), text)
			}
			b.ReportMetric(float64(b.N*len(text))/1e6/(cpuTime()-start).Seconds(), "MB/cpu-s")
		})
	}
}
