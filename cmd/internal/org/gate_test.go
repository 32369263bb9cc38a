package org

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

func TestAdmit(t *testing.T) {
	f := newFixture(t)
	admit := func(token string) string { return fmt.Sprint(f.Admit(t.Context(), "mei", token)) }
	gate, warnings, _ := f.Admit(t.Context(), "mei", "")
	call := func(tool string) error {
		return gate.BeforeCall(t.Context(), &redact.ToolCall{Server: "s", Tool: tool, Agent: "mei", Args: json.RawMessage(`{"agent":"yui"}`)})
	}
	if f.has(call("send_to_agent"), "different_department"); warnings != nil {
		t.Errorf("without a key: %q", warnings)
	}
	chart := f.read(ChartFile)
	f.write(ChartFile, "[")
	f.has(call("send_to_agent"), "not valid TOML")
	f.has(call("assign"), "<nil>")
	f.write(ChartFile, chart)
	f.write("config.toml", "delegation.tools.'s.assign' = '$.agent'")
	f.has(call("assign"), "different_department")
	f.write("config.toml", "")
	f.has(call("send_to_agent"), "has been emptied")
	f.write("config.toml", "[redaction]")
	f.has(call("send_to_agent"), "<nil>")

	token := must.Get(f.Token(t.Context(), "mei"))
	f.has(admit(must.Get(f.Token(t.Context(), "yui"))), "not this agent's; this passes until")
	f.write("config.toml", "delegation.require_identity_token = true")
	f.has(call("anything"), "no identity token")
	f.has(admit(token), "[] <nil>")
	for _, damaged := range []string{"x", f.read(KeyFile)[1:17]} {
		f.write(KeyFile, damaged)
		f.has(admit(token), "<nil> [] the identity", "is damaged")
		f.has(fmt.Sprint(f.Token(t.Context(), "mei")), "is damaged")
		f.has(f.findings(), "{identity true")
	}
	must.Do(os.Remove(f.path(KeyFile)))
	f.has(admit(token), "<nil> [] the identity")
}

// BenchmarkGate is a check through the home's files, among 100 agents and 10,000.
func BenchmarkGate(b *testing.B) {
	prepare := func(size int) redact.ToolInterceptor {
		f := newFixture(b)
		chart := []string{"schema = 1"}
		for i := range size {
			chart = append(chart, fmt.Sprintf("[agents.a%d]\nreports_to = 'lead'", i))
		}
		f.write(ChartFile, strings.Join(chart, "\n"))
		must.Do(f.Sync(b.Context(), must.Get(f.Drifts(""))))
		for _, name := range []string{ChartFile, AgentsDir, "config.toml"} {
			must.Do(os.Chtimes(f.path(name), time.Time{}, time.Now().Add(-time.Minute)))
		}
		gate, _, err := f.Admit(b.Context(), "ceo", "")
		return must.Get(gate, err)
	}
	small, large := prepare(100), prepare(10_000)
	var spent [3]time.Duration
	for b.Loop() {
		for i, run := range []struct {
			gate redact.ToolInterceptor
			tool string
		}{{small, "send_to_agent"}, {large, "send_to_agent"}, {large, "search"}} {
			start := time.Now()
			must.Do(run.gate.BeforeCall(b.Context(), &redact.ToolCall{Tool: run.tool, Agent: "ceo", Args: json.RawMessage(`{"agent_id":"a7"}`)}))
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[0])/float64(b.N), "ns/call-of-100")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-at-10000")
	b.ReportMetric(float64(spent[2])/float64(spent[0]), "x-uncovered")
}
