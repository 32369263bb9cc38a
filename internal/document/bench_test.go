//go:build unix

package document

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkDocuments compares the CPU time of reading and masking 200 pages with that of 20 pages, and with
// markitdown's for reading alone. $MARKITDOWN_PYTHON is a Python with the packages that its script names.
func BenchmarkDocuments(b *testing.B) {
	python := os.Getenv("MARKITDOWN_PYTHON")
	if python == "" {
		b.Skip("set MARKITDOWN_PYTHON; see testdata/time_markitdown.py")
	}
	dir := b.TempDir()
	var theirs map[string]float64
	must.Do(json.Unmarshal(must.Get(exec.CommandContext(b.Context(), python, "testdata/time_markitdown.py", dir).Output()), &theirs))
	m := newManager(b)
	for _, extension := range []string{".docx", ".pptx", ".xlsx", ".pdf", ".html", ".eml"} {
		b.Run(extension[1:], func(b *testing.B) {
			read := func(name string) float64 {
				file := fileOf(name, string(must.Get(os.ReadFile(filepath.Join(dir, name)))))
				runtime.GC()
				start := cpuTime()
				must.Get(masked(b.Context(), m.Transient("o"), file))
				return (cpuTime() - start).Seconds()
			}
			read("small" + extension) // which starts the PDF reader
			var small, large float64
			for b.Loop() {
				small += read("small" + extension)
				large += read("large" + extension)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*large/float64(b.N), "cpu-ms")
			b.ReportMetric(large/small, "200/20pages")
			if seconds, ok := theirs[extension]; ok {
				b.ReportMetric(seconds*float64(b.N)/large, "markitdown/ours")
			}
		})
	}
}
