//go:build cgo

package ner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/redact"
)

// realDetector runs a folder on ONNX Runtime: one of the tests' parts, or a path.
func realDetector(t testing.TB, dir string, cfg redact.NERConfig) *Detector {
	if !filepath.IsAbs(dir) {
		dir = testenv.ModelPart(t, dir)
	}
	cfg.ModelDir, cfg.Runtime, cfg.Threads = dir, testenv.ModelPart(t, "libonnxruntime"), 1
	d := must.Get(New(cfg))
	t.Cleanup(func() { must.Do(d.Close()) })
	return d
}

func TestSpansEqualPythons(t *testing.T) {
	for _, name := range []string{"noise", "bert"} {
		t.Run(name, func(t *testing.T) {
			d := realDetector(t, name, redact.NERConfig{})
			model := must.Get(d.loader.acquire(t.Context()))
			defer d.loader.release()
			var cases []struct {
				Text  string
				Spans []redact.Entity
			}
			must.Do(json.Unmarshal(must.Get(os.ReadFile(testenv.ModelPart(t, name+".cases.json"))), &cases))
			compared := 0
			for _, c := range cases {
				var want []redact.Entity
				for _, e := range c.Spans {
					if label, usual := usualTypes[e.Label]; usual {
						e.Label = label
					}
					if e.Label != "" {
						want = append(want, e)
					}
				}
				equal(t, fmt.Sprint(must.Get(model.spans(t.Context(), c.Text, 32_000))), fmt.Sprint(want))
				compared += len(want)
			}
			equal(t, compared > len(cases), true)
		})
	}
}

func TestARealModel(t *testing.T) {
	d := realDetector(t, "bert", redact.NERConfig{})
	var log strings.Builder
	m := must.Get(redact.New(redact.Config{Profiles: []string{"general", "ai_pii"}}, &redact.Options{Detector: d, Audit: &log}))
	defer func() { must.Do(m.Close()) }()
	s := m.Session("alice", "chat")
	equal(t, d.Stats().Loaded, false)

	t.Run("masks and restores", func(t *testing.T) {
		for text, want := range map[string]string{
			"🎉 Yesterday Ingrid Halvorsen flew to Lisbon.":                     "🎉 Yesterday <PERSON> flew to Lisbon.",
			"Ask Ｐａｕｌ Ｗｅｂｅｒ, or write to kai@example.org.":                     "Ask <PERSON>, or write to <EMAIL>.",
			`[{"by":"Chloe Martin","n":"42"},{"by":"Ahmed\u0020Saleh","n":7}]`: `[{"by":"<PERSON>","n":"42"},{"by":"<PERSON>","n":7}]`,
		} {
			safe := must.Get(s.Redact(t.Context(), text))
			equal(t, categorised(safe), want)
			equal(t, must.Get(s.Redact(t.Context(), safe)), safe)
			equal(t, must.Get(s.Restore(t.Context(), safe, redact.Recipient{ID: "alice"})), strings.ReplaceAll(text, `\u0020`, " "))
		}
		equal(t, strings.Contains(log.String(), `"engine":"ner","model_revision":"bert@`), true)
	})

	long := strings.Repeat("The shipment was checked and then sent on without delay. ", 50) + "It was signed for by Victor Okonkwo."
	t.Run("a deadline stops an inference", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		calls := d.Stats().Calls
		out, err := s.Redact(ctx, long)
		equal(t, fmt.Sprint(out, errors.Is(err, context.DeadlineExceeded), d.Stats().Calls), fmt.Sprint("", true, calls))
	})
	t.Run("reads past the model's 512 positions", func(t *testing.T) {
		equal(t, categorised(must.Get(s.Redact(t.Context(), long))), strings.Replace(long, "Victor Okonkwo", "<PERSON>", 1))
	})
}

func TestBrokenPartsFailTheCall(t *testing.T) {
	bert, noise := testenv.ModelPart(t, "bert"), testenv.ModelPart(t, "noise")
	mix := func(config, tokenizer, graph string) *Detector {
		dir := t.TempDir()
		must.Do(os.Symlink(filepath.Join(config, "config.json"), filepath.Join(dir, "config.json")))
		must.Do(os.Symlink(filepath.Join(tokenizer, "tokenizer.json"), filepath.Join(dir, "tokenizer.json")))
		must.Do(os.WriteFile(filepath.Join(dir, "model.onnx"), must.Get(os.ReadFile(graph)), 0o600))
		must.Do(os.WriteFile(filepath.Join(dir, "model.onnx_data"), must.Get(os.ReadFile(filepath.Join(noise, "model.onnx_data"))), 0o600))
		return realDetector(t, dir, redact.NERConfig{})
	}
	for want, d := range map[string]*Detector{
		"model.onnx: ":    mix(bert, bert, filepath.Join(bert, "config.json")),
		"9 finite scores": mix(bert, bert, filepath.Join(noise, "model.onnx")),
	} {
		_, err := d.Detect(t.Context(), []redact.Sample{{Text: "Ingrid"}})
		failsWith(t, err, want)
	}
	_, err := New(redact.NERConfig{ModelDir: bert, Runtime: filepath.Join(t.TempDir(), "none.so")})
	failsWith(t, err, "run `redactkit model install`")
}
