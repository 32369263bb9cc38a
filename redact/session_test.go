package redact

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestForgettingAnOwnerReachesTransientSessions(t *testing.T) {
	m := newManager(t, Config{}, nil)
	alices, bobs := m.Transient("alice"), m.Transient("bob")
	forgotten, kept := redacted(t, alices, "kai@example.org"), redacted(t, bobs, "mei@example.com")
	equal(t, m.Forget(t.Context(), "alice"), nil)
	equal(t, restored(t, alices, forgotten, owner), forgotten)
	equal(t, restored(t, bobs, kept, Recipient{ID: "bob"}), "mei@example.com")
}

// slowVault counts reads, and takes its time over commits.
type slowVault struct {
	Vault
	delay time.Duration
	reads atomic.Int64
}

func (v *slowVault) Commit(ctx context.Context, log LogID, b Batch) (Position, error) {
	time.Sleep(v.delay)
	return v.Vault.Commit(ctx, log, b)
}

func (v *slowVault) Read(ctx context.Context, log LogID, after Position) (Page, error) {
	v.reads.Add(1)
	return v.Vault.Read(ctx, log, after)
}

func TestADeadlineHoldsBehindASlowVault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		vault := &slowVault{Vault: NewMemoryVault(1 << 20), delay: 3 * time.Second}
		s := newManager(t, Config{}, &Options{Vault: vault, Key: testKey}).Session("alice", "chat")
		go redacted(t, s, "kai@example.org")
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		began := time.Now()
		_, err := s.Redact(ctx, "mei@example.com")
		equal(t, errors.Is(err, context.DeadlineExceeded), true)
		equal(t, time.Since(began), 100*time.Millisecond)
		time.Sleep(vault.delay)
	})
}

func TestAStreamReadsTheVaultOnlyForWholeTokens(t *testing.T) {
	vault := &slowVault{Vault: NewMemoryVault(1 << 20)}
	s := newManager(t, Config{}, &Options{Vault: vault, Key: testKey}).Session("alice", "chat")
	text := redacted(t, s, "Mail kai@example.org today.")
	vault.reads.Store(0)
	var out strings.Builder
	stream := s.RestoreWriter(t.Context(), &out, owner)
	for delta := range slices.Chunk([]byte(text), 3) {
		must.Get(stream.Write(delta))
	}
	equal(t, out.String(), "Mail kai@example.org today.")
	equal(t, vault.reads.Load(), 4) // the session's log and its owner's, and the traces of each
	equal(t, stream.Close(), nil)
}

func TestADetectorMayKeepItsSamples(t *testing.T) {
	var kept []Sample
	keeper := detectorFunc(func(samples []Sample) ([][]Entity, error) {
		kept = append(kept, samples...)
		return make([][]Entity, len(samples)), nil
	})
	s := newManager(t, Config{Profiles: []string{"ai_pii"}}, &Options{Detector: keeper}).Session("alice", "chat")
	buffer := []byte(`{"note":"call me today"}`)
	must.Get(s.RedactJSON(t.Context(), buffer))
	clear(buffer)
	equal(t, len(kept), 1)
	equal(t, kept[0].Key+": "+kept[0].Text, "note: call me today")
}

func TestCallOptionsChangeOnlyTheirHandle(t *testing.T) {
	s := newSession(t, "profiles = []")
	projects := detectorFunc(func(samples []Sample) ([][]Entity, error) {
		found := make([][]Entity, len(samples))
		for i, sample := range samples {
			if sample.Path == "plan\nname" {
				found[i] = []Entity{{0, len(sample.Text), "PROJECT"}}
			}
		}
		return found, nil
	})
	const doc = `{"plan":{"name":"orca"},"by":"kai@example.org"}`
	with := s.With(CallOptions{Defaults: true, Detectors: []Detector{projects}, Label: strings.ToLower})
	equal(t, redacted(t, with, doc), `{"plan":{"name":"project"},"by":"email"}`)
	equal(t, redacted(t, s, doc), doc)
}

func TestScanReportsWhatALaterRoundMasks(t *testing.T) {
	m := newManager(t, parsed(`profiles = []
[.rules.head]
type = "regex"
pattern = 'ab'
category = "HEAD"
[.rules.rest]
type = "regex"
pattern = '\b\d{3}\b'
category = "REST"
`), nil)
	const text = "x ab123 ab456"
	equal(t, categorised(redacted(t, m.Transient("alice"), text)), "x <HEAD><REST> <HEAD><REST>")
	var got []string
	for _, span := range must.Get(m.Scan(t.Context(), text)) {
		got = append(got, span.Category+":"+text[span.Start:span.End])
	}
	equal(t, strings.Join(got, " "), "HEAD:ab REST:123 HEAD:ab REST:456")
}
