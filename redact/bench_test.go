package redact

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact/internal/profiles"
)

// compare runs two functions in turn, and reports the ratio of their median CPU times.
func compare(b *testing.B, bytes int, unit string, ours, theirs func()) {
	b.Helper()
	ours()
	theirs()
	var times [2][]time.Duration
	for b.Loop() {
		for i, run := range []func(){ours, theirs} {
			start := cpuTime()
			run()
			times[i] = append(times[i], cpuTime()-start)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(bytes)/1e6/median(0), "MB/s")
	b.ReportMetric(float64(bytes)/1e6/median(1), "their-MB/s")
	b.ReportMetric(median(1)/median(0), "x-"+unit)
}

// eachInput also runs the files that $BENCH_FILES matches.
func eachInput(b *testing.B, size int, run func(b *testing.B, text string)) {
	b.Run("prose", func(b *testing.B) { run(b, corpus.Prose(size)) })
	b.Run("logs", func(b *testing.B) { run(b, corpus.Logs(size)) })
	for _, path := range must.Get(filepath.Glob(os.Getenv("BENCH_FILES"))) {
		b.Run(filepath.Base(path), func(b *testing.B) { run(b, string(must.Get(os.ReadFile(path)))) })
	}
}

func defaultPatterns() (patterns []string) {
	for _, name := range profiles.Default() {
		rules, _ := profiles.Load(name)
		for _, r := range rules {
			for _, form := range r.Forms {
				patterns = append(patterns, form.Pattern)
			}
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// Our side is all of Manager.Scan: normalising, checksums, context, tables,
// JSON, known values and overlaps. Theirs is the patterns alone.
func BenchmarkScanAgainstRegexp(b *testing.B) {
	m := newManager(b, withoutRecogniser(), nil)
	var compiled []*regexp.Regexp
	for _, pattern := range defaultPatterns() {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	eachInput(b, 256<<10, func(b *testing.B, text string) {
		compare(b, len(text), "regexp", func() { must.Get(m.Scan(b.Context(), text)) }, func() {
			for _, re := range compiled {
				re.FindAllStringIndex(text, -1)
			}
		})
	})
}

func BenchmarkKnownRows(b *testing.B) {
	s := newSession(b, "")
	doc := []byte(corpus.Rows(1000))
	compare(b, len(doc), "encoding/json", func() { must.Get(s.RedactJSON(b.Context(), doc)) }, func() {
		var value any
		must.Do(json.Unmarshal(doc, &value))
		must.Get(json.Marshal(value))
	})
}

// terms are half Latin and half CJK, and start as words of the prose do.
func terms(count int) []string {
	list := make([]string, count)
	starts := []string{"customer ", "Project", "東京", "the ", "客戶", "Ab"}
	for i := range list {
		list[i] = fmt.Sprintf("%s%c%x", starts[i%len(starts)], []rune{'Q', 0x4e00 + rune(i%20000)}[i%2], i)
	}
	return list
}

func BenchmarkManyKeywords(b *testing.B) {
	text := corpus.Prose(256 << 10)
	scan := func(count int) func() {
		m := newManager(b, Config{Rules: map[string]Rule{"k": {Type: "keyword", Category: "K", Values: terms(count)}}}, nil)
		return func() { must.Get(m.Scan(b.Context(), text)) }
	}
	compare(b, len(text), "ten", scan(10_000), scan(10))
}

func BenchmarkManyKnownValues(b *testing.B) {
	text := corpus.Prose(256 << 10)
	redact := func(count int) func() {
		s := newSession(b, rule("json_path", "paths = ['$.v']"))
		must.Get(s.RedactJSON(b.Context(), must.Get(json.Marshal(map[string]any{"v": terms(count)}))))
		return func() { redacted(b, s, text) }
	}
	compare(b, len(text), "ten", redact(100_000), redact(10))
}

// BenchmarkGrowth compares one input with ten that are a tenth of its size. A
// ratio near 1 is linear time.
func BenchmarkGrowth(b *testing.B) {
	m := newManager(b, Config{}, nil)
	for name, unit := range map[string]string{
		"letters": "a", "digits": "1", "groups": "1234 ", "at": "a@", "dots": "a.", "mail": "a@b.cd ", "kanji": "東京都港区1", "honorific": "山さん", "names": "Mr. Ab ",
		"pem": "-----BEGIN PRIVATE KEY-----", "password": "password=", "brackets": `["a"] x`, "members": `"a":"b" `, "quotes": `"`, "escapes": `%41\n&amp;`,
		"wide": "ａ", "marks": "e\u0301", "table": "email,x\n", "token": "<REDACT:A:", "slashes": `\`, "url": "x://a:", "curl": "curl ", "cookie": "Cookie: a=b; ",
		"pairs": "last_name=Lee ", "nested": "a={", "list": "last_name=['a',", "block": "password: |\n  a\n", "indents": "a:\n b:\n  ",
		"tags": "<name><a>x</b>", "cells": "<tr><td>password</td>", "insert": "INSERT INTO t (password) VALUES ('", "flags": "--password ",
		"wide-rows": "password,", "aligned": "password  x\n", "vcard": "FN:a;b\n", "key-lines": "PRIVATE KEY END ", "colours": "\x1b[1ma",
		"base64": "YUBiLmNk", "textbox": `textbox "Password" `, "calls": `.password("a", `,
		"wiki": "{|\n! password !! a\n| b || ", "latex": "\\begin{tabular}\npassword & \\a{", "dollars": "password=$a$", "labels": "Password\n",
		"tuples": "[('id', 'password'), ('", "snapshot": "- row:\n  - cell \"Password\"\n",
	} {
		b.Run(name, func(b *testing.B) {
			small := strings.Repeat(unit, 50_000/len(unit))
			large := strings.Repeat(small, 10)
			if _, err := m.Scan(b.Context(), large); err != nil {
				b.Log(err)
			}
			compare(b, len(large), "linear", func() { _, _ = m.Scan(b.Context(), large) }, func() {
				for range 10 {
					_, _ = m.Scan(b.Context(), small)
				}
			})
		})
	}
}
