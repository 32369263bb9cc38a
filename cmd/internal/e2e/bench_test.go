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

// graphReader returns a function that reads a graph of 4 KB, with a few addresses in it, from server-memory.
// The server is behind a proxy unless direct is set.
func graphReader(b *testing.B, config string, direct bool) (read func(), size int) {
	var graph strings.Builder
	for i, line := range strings.Split(corpus.Prose(4<<10), "\n")[:9] {
		graph.WriteString(Encode(object{"type": "entity", "name": fmt.Sprint("note", i), "entityType": "note", "observations": []string{line, fmt.Sprintf("by user%d@example.org", i)}}) + "\n")
	}
	path := filepath.Join(b.TempDir(), "graph.jsonl")
	must(0, os.WriteFile(path, []byte(graph.String()), 0o600))
	argv := npmServer(b, "server-memory")
	if !direct {
		argv = proxyFor("memory", argv)
	}
	p := NewHome(b, config, "MEMORY_FILE_PATH="+path).Pipe(argv...)
	p.Initialize()
	for range 2000 { // until Node's compiler has settled
		size = len(p.Call("read_graph", `{}`))
	}
	return func() { p.Call("read_graph", `{}`) }, size
}

func BenchmarkCallOnAndOff(b *testing.B) {
	enabled, _ := graphReader(b, "", false)
	disabled, _ := graphReader(b, "redaction.enabled = false", false)
	on, off := medians(b, enabled, disabled)
	b.ReportMetric(1000*on, "on-µs")
	b.ReportMetric(on/off, "on/off")
}

func BenchmarkCall(b *testing.B) {
	throughProxy, _ := graphReader(b, "", false)
	straight, size := graphReader(b, "", true)
	proxied, direct := medians(b, throughProxy, straight)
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
	const size = 30 << 20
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

// BenchmarkStartInAFullSession times a new process that masks 4 KB, in a session of a million values and in an empty home.
func BenchmarkStartInAFullSession(b *testing.B) {
	full := NewHome(b, "")
	for part := range 10 {
		var values strings.Builder
		for i := range 100_000 {
			fmt.Fprintf(&values, "u%d.%d@example.org\n", part, i)
		}
		full.Run(values.String(), RedactkitPath, "redact")
	}
	empty := NewHome(b, "")
	text := corpus.Prose(4<<10) + " Mail u1.1@example.org or u8.99999@example.org."
	b.Run("redact", func(b *testing.B) {
		start := func(h *Home) func() { return func() { h.Run(text, RedactkitPath, "redact") } }
		slow, quick := medians(b, start(full), start(empty))
		b.ReportMetric(slow, "ms")
		b.ReportMetric(slow/quick, "full/empty")
	})
	b.Run("proxy", func(b *testing.B) {
		peaks := map[*Home]float64{}
		start := func(h *Home) func() {
			answer := h.Write(Encode(object{"jsonrpc": "2.0", "id": 1, "result": object{"content": []object{{"type": "text", "text": text}}}})+"\n", "answer")
			return func() {
				p := h.Pipe(proxyFor("s", []string{"sh", "-c", `read x; cat "$0"; cat >/dev/null; exit`, answer})...)
				Contains(b, p.Call("read", `{}`), "<REDACT:")
				peaks[h] = max(peaks[h], megabytes(b, p, "VmHWM"))
				go func() { _ = p.In.Close() }()
			}
		}
		slow, quick := medians(b, start(full), start(empty))
		b.ReportMetric(slow, "ms")
		b.ReportMetric(slow/quick, "full/empty")
		b.ReportMetric(peaks[full]-peaks[empty], "MiB-more")
	})
}

// BenchmarkMemoryByShape gives a proxy's peak memory for 30 MiB of each shape, as a multiple of that.
func BenchmarkMemoryByShape(b *testing.B) {
	const size = 30 << 20
	for name, element := range map[string]string{
		"zeros":           `0`,
		"objects":         `{"a":1}`,
		"JSON-in-strings": `"{\"a\":[1,2]}"`,
	} {
		b.Run(name, func(b *testing.B) {
			h := NewHome(b, "")
			list := strings.Repeat(element+",", size/(len(element)+1)) + `"kai@example.org"`
			answer := h.Write(`{"jsonrpc":"2.0","id":1,"result":{"content":[],"structuredContent":{"a":[`+list+"]}}}\n", "answer")
			for b.Loop() {
				p := h.Pipe(proxyFor("s", []string{"sh", "-c", `read x; cat "$0"; cat >/dev/null`, answer})...)
				Contains(b, p.Call("read", `{}`), "<REDACT:")
				b.ReportMetric(megabytes(b, p, "VmHWM")/(size>>20), "peak/message")
			}
		})
	}
}
