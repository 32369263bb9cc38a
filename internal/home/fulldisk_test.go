package home

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
)

func TestErasingInStepsLeavesNoCiphertext(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	r, err := h.open(t.Context(), Options{erasesInSteps: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	const smallBatches = 100
	markers := map[string]string{"erased": rand.Text(), "kept": rand.Text()}
	// The kept log is the larger, or else the file would be rebuilt without its free pages.
	for session, size := range map[string]int{"erased": 2 * reserveBytes, "kept": 3 * reserveBytes} {
		marker := markers[session]
		for _, count := range append(slices.Repeat([]int{3}, smallBatches), size/len(marker)) {
			batch := redact.Batch{Tokens: []byte(marker), Values: bytes.Repeat([]byte(marker), count)}
			if _, err := r.vault.Commit(t.Context(), redact.LogID{Owner: "o", Session: session}, batch); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := r.vault.Forget(t.Context(), redact.LogID{Owner: "o", Session: "erased"}); err != nil {
		t.Fatal(err)
	}
	page, err := r.vault.Read(t.Context(), redact.LogID{Owner: "o", Session: "kept"}, redact.Position{})
	if err != nil || len(page.Batches) != smallBatches+1 {
		t.Errorf("the other log has %d batches, %v", len(page.Batches), err)
	}
	for _, path := range []string{h.VaultPath(), h.VaultPath() + "-wal"} {
		if data, err := os.ReadFile(path); err != nil || bytes.Contains(data, []byte(markers["erased"])) {
			t.Errorf("%s still has the erased log, or %v", path, err)
		}
	}
}

func TestAnAuditLogOnAFullDiskStopsRestoringButNotForgetting(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	h := Home{Dir: t.TempDir()}
	r, err := h.Open(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	manager, _ := r.Manager(t.Context())
	session := manager.Session("o", "s")
	token, err := session.Redact(t.Context(), "kai@example.org")
	if err != nil {
		t.Fatal(err)
	}
	_ = os.Remove(h.AuditPath(""))
	if err := os.Symlink("/dev/full", h.AuditPath("")); err != nil {
		t.Fatal(err)
	}

	text, err := session.Restore(t.Context(), token, redact.Recipient{ID: "o"})
	if text != "" || err == nil || !strings.Contains(err.Error(), "make room on that disk") {
		t.Errorf("restored %q, %v", text, err)
	}
	err = h.Forget(t.Context(), io.Discard, func(m *redact.Manager) error { return m.Forget(t.Context(), "o") })
	if err == nil || !strings.Contains(err.Error(), "erased, but that is not logged") {
		t.Error(err)
	}
	_ = os.Remove(h.AuditPath(""))
	if text, err := session.Restore(t.Context(), token, redact.Recipient{ID: "o"}); text != token || err != nil {
		t.Errorf("after forgetting, restored %q, %v", text, err)
	}
}
