//go:build cgo && linux

package ner

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/redact"
)

var benchModel = flag.String("model", "bert", "the absolute path of a model folder to measure")

func cpuSeconds(work func()) float64 {
	now := func() time.Duration {
		var usage syscall.Rusage
		must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	began := now()
	work()
	return (now() - began).Seconds()
}

// The two take turns on each text, from its bytes to its spans, on one thread.
// A text fits one window, so that they do the same work.
func BenchmarkAgainstPython(b *testing.B) {
	d := realDetector(b, *benchModel, redact.NERConfig{})
	python := exec.CommandContext(b.Context(), testenv.ModelPart(b, ".venv/bin/python"), "-B", "scripts/reference.py", d.folder.dir)
	in, out := must.Get(python.StdinPipe()), bufio.NewReader(must.Get(python.StdoutPipe()))
	must.Do(python.Start())
	defer func() { _, _ = in.Close(), python.Wait() }()
	for name, sentences := range map[string]int{"sentence": 1, "paragraph": 5} {
		b.Run(name, func(b *testing.B) {
			n := 0
			both := func() (ours, theirs float64) {
				n++
				text := strings.Repeat(fmt.Sprintf("On day %d Ingrid Halvorsen moved to 14 Birch Lane and asked us to forward her mail. ", n), sentences)
				must.Do(json.NewEncoder(in).Encode(text))
				must.Get(fmt.Fscanln(out, &theirs))
				return cpuSeconds(func() { must.Get(d.Detect(b.Context(), []redact.Sample{{Text: text}})) }), theirs
			}
			both()
			var ours, theirs float64
			for b.Loop() {
				o, t := both()
				ours, theirs = ours+o, theirs+t
			}
			b.ReportMetric(1000*ours/float64(b.N), "cpu-ms/op")
			b.ReportMetric(theirs/ours, "python/go")
		})
	}
}

// customers is 200 rows of six columns, in which every name, address and email is different.
func customers() (rows []map[string]string) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string { all := strings.Fields(words); return all[random.IntN(len(all))] }
	first := strings.Fields("Ingrid Tom Maria Priya Lars Chloe Ahmed Grace Victor Yuki Paul Nora Diego Hana Felix Amara Oscar Lena Ravi Elise")
	last := strings.Fields("Halvorsen Baker Nunez Raman Eide Martin Saleh Okonkwo Mori Weber")
	for i := range 200 {
		rows = append(rows, map[string]string{
			"id": fmt.Sprint(1000 + i), "by": first[i%20] + " " + last[i/20], "mail": fmt.Sprintf("user%d@example.org", i),
			"to":     fmt.Sprint(i+1, " ", pick("Birch Harbor Mill Station"), " ", pick("Lane Road Street")),
			"status": pick("paid shipped pending refunded"), "total": fmt.Sprintf("%.2f", random.Float64()*500),
		})
	}
	return rows
}

// One call for the table is compared with an inference for each cell, and with
// a call for each cell, which still has the cache and skips what it can.
func BenchmarkTable(b *testing.B) {
	d, rows := realDetector(b, *benchModel, redact.NERConfig{}), customers()
	m := must.Get(redact.New(redact.Config{Profiles: []string{"general", "ai_pii"}}, &redact.Options{Detector: d}))
	defer func() { must.Do(m.Close()) }()
	model := must.Get(d.loader.acquire(b.Context()))
	defer d.loader.release()
	must.Get(model.spans(b.Context(), "Warm up.", 64))
	scan := func(value any) { must.Get(m.Scan(b.Context(), string(must.Get(json.Marshal(value))))) }
	byCell := func(read func(column, cell string)) float64 {
		d.cache.Purge()
		return cpuSeconds(func() {
			for _, row := range rows {
				for column, cell := range row {
					read(column, cell)
				}
			}
		})
	}
	for b.Loop() {
		d.cache.Purge()
		whole := cpuSeconds(func() { scan(rows) })
		b.ReportMetric(whole, "cpu-s/table")
		b.ReportMetric(byCell(func(column, cell string) { scan(map[string]string{column: cell}) })/whole, "calls/table")
		b.ReportMetric(byCell(func(column, cell string) { must.Get(model.spans(b.Context(), column+": "+cell, 1000)) })/whole, "inferences/table")
	}
}

func BenchmarkIdleUnload(b *testing.B) {
	resident := func() float64 {
		var size, pages int
		must.Get(fmt.Sscan(string(must.Get(os.ReadFile("/proc/self/statm"))), &size, &pages))
		return float64(pages*os.Getpagesize()) / 1e6
	}
	d := realDetector(b, *benchModel, redact.NERConfig{})
	d.loader.idle = time.Second
	debug.FreeOSMemory()
	before := resident()
	for b.Loop() {
		d.cache.Purge()
		b.ReportMetric(cpuSeconds(func() { detect(b, d, redact.Sample{Text: "Ingrid"}) }), "cpu-s/load")
		detect(b, d, redact.Sample{Text: strings.Repeat("Ingrid Halvorsen moved to 14 Birch Lane. ", 120)})
		loaded := resident()
		time.Sleep(4 * time.Second)
		b.ReportMetric(loaded-before, "MB-loaded")
		b.ReportMetric(100*(loaded-resident())/(loaded-before), "%-returned")
	}
}
