package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
)

// medians runs two functions in turn, and returns their median times in milliseconds.
func medians(b *testing.B, runs ...func()) (ours, theirs float64) {
	var times [2][]float64
	for b.Loop() {
		for i, run := range runs {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	b.ReportMetric(0, "ns/op")
	median := func(list []float64) float64 { return slices.Sorted(slices.Values(list))[len(list)/2] }
	return median(times[0]), median(times[1])
}

// BenchmarkReady times a proxy from its start to its first answer.
func BenchmarkReady(b *testing.B) {
	start := func(h *Home) func() {
		return func() {
			p := h.Pipe(proxyFor("s", []string{"sh", "-c", `read x; echo '{"jsonrpc":"2.0","id":1,"result":{"instructions":"Hello"}}'; exec cat >/dev/null`})...)
			Contains(b, p.Initialize(), "Hello")
			go func() { _ = p.In.Close() }()
		}
	}
	on, off := medians(b, start(NewHome(b, "")), start(NewHome(b, "redaction.enabled = false")))
	b.ReportMetric(on, "ms")
	b.ReportMetric(on/off, "on/off")
}

// BenchmarkCall reads a graph of 4 KB, with a few addresses in it, from server-memory.
func BenchmarkCall(b *testing.B) {
	var graph strings.Builder
	for i, line := range strings.Split(corpus.Prose(4<<10), "\n")[:9] {
		graph.WriteString(Encode(object{"type": "entity", "name": fmt.Sprint("note", i), "entityType": "note", "observations": []string{line, fmt.Sprintf("by user%d@example.org", i)}}) + "\n")
	}
	path := filepath.Join(b.TempDir(), "graph.jsonl")
	must(0, os.WriteFile(path, []byte(graph.String()), 0o600))
	h := NewHome(b, "", "MEMORY_FILE_PATH="+path)
	size := 0
	caller := func(argv []string) func() {
		p := h.Pipe(argv...)
		p.Initialize()
		call := func() { size = len(p.Call("read_graph", `{}`)) }
		for range 2000 { // until Node's compiler has settled
			call()
		}
		return call
	}
	proxied, direct := medians(b, caller(proxyFor("memory", npmServer(b, "server-memory"))), caller(npmServer(b, "server-memory")))
	b.ReportMetric(float64(size), "bytes")
	b.ReportMetric(1000*direct, "direct-µs")
	b.ReportMetric(1000*proxied, "proxied-µs")
	b.ReportMetric(proxied/direct, "proxied/direct")
}

func megabytes(b *testing.B, p *Pipe, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid))
	if err != nil {
		b.Skip("memory is read from Linux's /proc")
	}
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

func BenchmarkMemoryOverManyCalls(b *testing.B) {
	args := Encode(object{"text": corpus.Prose(2 << 10)})
	for b.Loop() {
		p := NewHome(b, "").Pipe(proxyFor("s", ownServer("puppet"))...)
		var early float64
		for i := range 100_000 {
			if p.Call("echo", args); i == 10_000 {
				early = megabytes(b, p, "VmRSS")
			}
		}
		b.ReportMetric(early, "MiB-at-10k")
		b.ReportMetric(megabytes(b, p, "VmRSS")/early, "at-100k/at-10k")
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkMemoryOfALargeMessage(b *testing.B) {
	const size = 60 << 20
	for name, call := range map[string]func(*Pipe) string{
		"text":  func(p *Pipe) string { return p.Call(fmt.Sprint(size), `{}`) },
		"prose": func(p *Pipe) string { return p.Call("prose", `{}`) },
		"rows":  func(p *Pipe) string { return p.Call("rows", `{}`) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := NewHome(b, "").Pipe(proxyFor("s", ownServer("puppet"))...)
				Contains(b, call(p), "<REDACT:")
				b.ReportMetric(megabytes(b, p, "VmHWM")/(size>>20), "peak/message")
			}
		})
	}
}
