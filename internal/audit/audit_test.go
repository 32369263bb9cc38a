package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	if _, err := io.WriteString(w, text); err != nil {
		t.Error(err)
	}
}

func readAll(t *testing.T, path string, since time.Time) []Record {
	t.Helper()
	var records []Record
	if err := Read(t.Context(), path, since, func(r Record) { records = append(records, r) }); err != nil {
		t.Fatal(err)
	}
	return records
}

func TestLineFormat(t *testing.T) {
	var log bytes.Buffer
	now := time.Date(2030, 1, 2, 4, 4, 5, 6e6, time.FixedZone("", 3600))
	err := NewWriter(&log).Write(now, Line{Event: EventRedact, Token: "<T>"}, Line{Event: EventVaultGC, Purged: new(int)})
	want := `{"v":1,"ts":"2030-01-02T03:04:05.006Z","event":"redact","token":"<T>"}
{"v":1,"ts":"2030-01-02T03:04:05.006Z","event":"vault_gc","purged":0}
`
	if err != nil || log.String() != want {
		t.Errorf("got %s, %v", &log, err)
	}
	if err := NewWriter(nil).Write(now, Line{}); err != nil {
		t.Error(err)
	}
}

func TestDenialFormat(t *testing.T) {
	var log bytes.Buffer
	denial := errors.New("a > b")
	err := RecordDenial(&log, EventAccessDenied, "a", Details{Sender: "a", Reason: "why"}, denial)
	got := regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`).ReplaceAllString(log.String(), "T")
	want := `{"v":1,"timestamp":"T","event_type":"access_denied","agent_id":"a","severity":"warning",` +
		`"details":{"sender":"a","target":"","reason":"why","path_kind":"","message":"a \u003e b"}}` + "\n"
	if !errors.Is(err, denial) || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestFailedWritesAreReported(t *testing.T) {
	directory := t.TempDir()
	if _, err := Open(directory, 0); err == nil {
		t.Error("opened a directory")
	}
	if err := NewWriter(LazyFile(directory)).Write(time.Now(), Line{}); err == nil {
		t.Error("wrote to a directory")
	}
	denial := errors.New("no")
	err := RecordDenial(LazyFile(directory), EventAccessDenied, "a", Details{}, denial)
	if !errors.Is(err, denial) || !strings.Contains(err.Error(), "could not be logged") {
		t.Errorf("got %v", err)
	}
}

func TestRotationLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 100 {
				write(t, rotatingFile{path: path, keep: 50, limit: 1000}, strings.Repeat("x", 49)+"\n")
			}
		})
	}
	writers.Wait()
	if lines := len(readAll(t, path, time.Time{})); lines != 400 {
		t.Errorf("%d lines, want 400", lines)
	}
	if files := countRotated(path); files < 10 {
		t.Errorf("only %d rotated files", files)
	}
}

func TestReadGivesTheKeptFilesOldestFirst(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	events := func(since time.Time) (all string) {
		for _, record := range readAll(t, path, since) {
			all += record.Line.Owner
		}
		return all
	}
	if got := events(time.Time{}); got != "" {
		t.Errorf("a missing log gave %q", got)
	}
	for n := range 10 {
		write(t, rotatingFile{path: path, keep: 2, limit: 1}, fmt.Sprintf(`{"event":"redact","owner":"%d"}`+"\n", n))
	}
	if got := events(time.Time{}); got != "789" {
		t.Errorf("got %q, want 789", got)
	}
	if err := os.Chtimes(path+".2", time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
		t.Fatal(err)
	}
	if got := events(time.Now().Add(-time.Hour)); got != "89" {
		t.Errorf("got %q, want 89", got)
	}
}

func TestATornLineDamagesOnlyItself(t *testing.T) {
	file := LazyFile(filepath.Join(t.TempDir(), "new", ToolCallLog))
	write(t, file, `{"torn`)
	_ = RecordDenial(file, EventDelegationDenied, "a", Details{Target: "b"}, errors.New("no"))
	records := readAll(t, string(file), time.Time{})
	if len(records) != 2 || !records[0].Damaged {
		t.Fatalf("got %+v", records)
	}
	got := records[1]
	if got.Number != 2 || got.Line.Event != EventDelegationDenied || got.Details.Target != "b" || got.Time.IsZero() {
		t.Errorf("got %+v", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"v":1,"ts":"2030-01-02T03:04:05.006Z","event":"redact"}`))
	f.Add([]byte(`{"timestamp":"soon","event_type":"access_denied"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		record := decode(text)
		if !bytes.Equal(record.Text, text) || record.Damaged && record.Line.Event != "" {
			t.Errorf("got %+v", record)
		}
	})
}

func TestRoutineLinesDoNotPushOutDecisions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	log := NewWriter(rotatingFile{path: path, keep: 2, limit: 500})
	events := append([]string{EventRestoreOK, EventEgressDeny}, slices.Repeat([]string{EventRedact}, 200)...)
	for _, event := range events {
		if err := log.Write(time.Now(), Line{Event: event}); err != nil {
			t.Fatal(err)
		}
	}
	records := readAll(t, path, time.Time{})
	if len(records) > 40 || records[0].Line.Event != EventRestoreOK || records[1].Line.Event != EventEgressDeny {
		t.Errorf("%d lines are left, and the first is %q", len(records), records[0].Line.Event)
	}
}
