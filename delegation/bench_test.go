package delegation

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// BenchmarkCheck checks random leaves of two charts, both five levels deep, in
// turns. Each pair is denied, so both lines are walked to the top.
func BenchmarkCheck(b *testing.B) {
	const depth, batch = 5, 4096
	prepare := func(size int) func() {
		var agents []Agent
		for i := range size {
			agent := Agent{ID: fmt.Sprintf("agent-%05d", i), Department: fmt.Sprint("department-", i/depth)}
			if i%depth > 0 {
				agent.ReportsTo = agents[i-1].ID
			}
			agents = append(agents, agent)
		}
		org, random, lines := must.Get(NewOrg(agents, Config{})), rand.New(rand.NewPCG(1, 2)), size/depth
		senders, targets := make([]Sender, batch), make([]string, batch)
		for i := range batch {
			line := random.IntN(lines)
			other := (line + 1 + random.IntN(lines-1)) % lines
			senders[i], targets[i] = AgentID(agents[line*depth+depth-1].ID), agents[other*depth+depth-1].ID
		}
		return func() {
			for i := range batch {
				if org.Check(senders[i], targets[i]).Reason != differentDepartment {
					b.Fatal("not denied")
				}
			}
		}
	}
	runs := []func(){prepare(100), prepare(10_000)}
	var spent [2]time.Duration
	for b.Loop() {
		for i, run := range runs {
			start := time.Now()
			run()
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[0])/float64(b.N*batch), "ns/check-of-100")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-at-10000")
}
