//go:build soak

package agents

import (
	"os/exec"
	"testing"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

// BenchmarkStartUp compares one short headless conversation of Claude Code with and without
// redactkit. It takes the quickest run of each, and the sum of their processor times.
func BenchmarkStartUp(b *testing.B) {
	setup := newBench(b, claude, true)
	plain := []string{installed(b, "node_modules/"+claude.program), "-p", "Hello"}
	commands := [][]string{plain, append([]string{e2e.RedactkitPath, "run", "--"}, plain...)}
	quickest := []time.Duration{time.Hour, time.Hour}
	var processor [2]time.Duration
	setup.command(commands[1]...) // which makes both homes
	for b.Loop() {
		for i, argv := range commands {
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env = setup.project, setup.env
			start := time.Now()
			must.Do(cmd.Run())
			quickest[i] = min(quickest[i], time.Since(start))
			processor[i] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
	}
	b.ReportMetric(float64(quickest[1])/float64(quickest[0])-1, "added-wall")
	b.ReportMetric(float64(processor[1])/float64(processor[0])-1, "added-cpu")
}
