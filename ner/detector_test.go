package ner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

func TestANameIsWholeWhereverTheCutFalls(t *testing.T) {
	for _, maxChars := range []int{0, 64} {
		d, g := newToy(t, redact.NERConfig{MaxChars: maxChars})
		for n := range 100 {
			before, after := strings.Repeat("and ", n), strings.Repeat(" met", 100-n)
			equal(t, detect(t, d, redact.Sample{Text: before + "Ann Lee" + after}), before+"[Ann Lee]"+after)
		}
		for _, window := range g.seen {
			if len(strings.Fields(window)) > 30 || maxChars > 0 && len(window) > maxChars {
				t.Fatalf("a window was too long: %s", window)
			}
		}
	}
}

func TestCellsAreReadTogetherWithTheirColumnsName(t *testing.T) {
	d, g := newToy(t, redact.NERConfig{})
	table := []redact.Sample{
		{Key: "name", Text: "Ann Lee"}, {Key: "city", Text: "Oslo"}, {Key: "n", Text: "-12.50"},
		{Key: "name", Text: "Bo"}, {Key: "city", Text: "Oslo"}, {Key: "n", Text: " - "}, {Key: "Bo", Text: "met"},
	}
	for range 2 {
		equal(t, detect(t, d, table...), "[Ann Lee]|Oslo|-12.50|[Bo]|Oslo| - |met")
		equal(t, strings.Join(g.seen, "|"), "name : Ann Lee ; Bo|city : Oslo|Bo : met")
	}
	equal(t, d.Stats().Calls, 3)
	// A span that runs over two cells is cut to each.
	equal(t, detect(t, d, redact.Sample{Text: "met Ann"}, redact.Sample{Text: "Lee and"}), "met [Ann]|[Lee] and")
	equal(t, detect(t, d, redact.Sample{Text: "met Ann", MinChars: 3}, redact.Sample{Text: "Lee and", MinChars: 3}), "met Ann|Lee and")
}

func TestTheCacheIsBoundedAndItsOwn(t *testing.T) {
	d, g := newToy(t, redact.NERConfig{CacheEntries: 2})
	for _, text := range []string{"Bo", "Oslo", "Bo", "met", "Bo", "Oslo"} {
		equal(t, detect(t, d, redact.Sample{Text: text}), strings.Replace(text, "Bo", "[Bo]", 1))
		clear(must.Get(d.Detect(t.Context(), []redact.Sample{{Text: text}}))[0])
	}
	equal(t, fmt.Sprint(g.seen), "[Bo Oslo met Oslo]")
}

func TestFailuresFailTheCallAndQuoteNothing(t *testing.T) {
	d, g := newToy(t, redact.NERConfig{})
	m := must.Get(redact.New(redact.Config{Profiles: []string{"ai_pii"}}, &redact.Options{Detector: d}))
	defer func() { must.Do(m.Close()) }()
	refuses := func(text, why string) {
		t.Helper()
		out, err := m.Session("alice", "chat").Redact(t.Context(), text)
		failsWith(t, err, why)
		equal(t, out == "" && !strings.Contains(fmt.Sprint(err), "Ann"), true)
	}
	refuses(strings.Repeat("Ann Lee ", maxCallBytes/8+1), "more than 1 MiB")
	equal(t, g.opens, 0)
	g.before = func(string) error { return errors.New("out of memory") }
	refuses("Ann Lee", "model.onnx: out of memory")
	g.before = func(step string) error { return map[string]error{"run": errors.New("bad index Ann")}[step] }
	refuses("Ann Lee", "failed to run")
	g.before = func(string) error { return nil }
	equal(t, categorised(must.Get(m.Session("alice", "chat").Redact(t.Context(), "Ann Lee"))), "<PERSON>")
	must.Do(d.Close())
	refuses("Ann Lee and", "closed")
}

type fixedGraph struct{ score float32 }

func (fixedGraph) close() {}
func (g fixedGraph) run(_ context.Context, ids []int32) ([]float32, error) {
	return append(make([]float32, 5*len(ids)-1), g.score), nil
}

func TestScoresThatAreNoNumbersFailTheCall(t *testing.T) {
	for _, score := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		d := newDetector(redact.NERConfig{}, must.Get(readFolder(folderWith(t, toyFiles()))), func() (graph, error) { return fixedGraph{float32(score)}, nil })
		_, err := d.Detect(t.Context(), []redact.Sample{{Text: "Bo"}})
		failsWith(t, err, "finite")
		must.Do(d.Close())
	}
}

func TestLoadsLateAndUnloadsWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, g := newToy(t, redact.NERConfig{})
		state := func() string {
			synctest.Wait()
			return fmt.Sprint(d.Stats().Loaded, g.opens, g.closed())
		}
		equal(t, state(), "false 0 0")
		for _, took := range []time.Duration{time.Second, time.Hour, 2 * time.Second} { // the hour outlasts the idle time
			g.before = func(string) error { time.Sleep(took); return nil }
			detect(t, d, redact.Sample{Text: "Bo " + took.String()})
			time.Sleep(9 * time.Minute)
			equal(t, state(), "true 1 0")
		}
		equal(t, d.Stats(), Stats{true, 3, 1201 * time.Second, 2 * time.Second, time.Now().Add(-9 * time.Minute)})
		time.Sleep(time.Minute)
		equal(t, state(), "false 1 1")
		equal(t, detect(t, d, redact.Sample{Text: "Bo"}), "[Bo]")
		equal(t, state(), "true 2 1")

		d, g = newToy(t, redact.NERConfig{IdleUnloadMinutes: new(0)})
		detect(t, d, redact.Sample{Text: "Bo"})
		time.Sleep(48 * time.Hour)
		equal(t, state(), "true 1 0")
	})
}

func TestDeadlinesHoldWhileLoadingAndWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, g := newToy(t, redact.NERConfig{})
		g.before = func(string) error { time.Sleep(time.Minute); return nil }
		var patient sync.WaitGroup
		patient.Go(func() { equal(t, detect(t, d, redact.Sample{Text: "Bo"}), "[Bo]") })
		for _, pause := range []time.Duration{20 * time.Second, 0} { // during the load, then during the other's inference
			ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
			began := time.Now()
			_, err := d.Detect(ctx, []redact.Sample{{Text: "Ann Lee"}})
			cancel()
			equal(t, fmt.Sprint(err, time.Since(began)), "context deadline exceeded 45s")
			time.Sleep(pause)
		}
		must.Do(d.Close())
		equal(t, g.closed(), 0)
		patient.Wait()
		equal(t, fmt.Sprint(g.opens, g.closed()), "1 1")
	})
}

func TestConcurrentCallsSurviveUnloads(t *testing.T) {
	d, _ := newToy(t, redact.NERConfig{CacheEntries: 1})
	d.loader.idle = time.Nanosecond
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for n := range 20 {
				tail := fmt.Sprint(" met ", caller, n)
				equal(t, detect(t, d, redact.Sample{Text: "Ann Lee" + tail}), "[Ann Lee]"+tail)
			}
		})
	}
	callers.Wait()
}
