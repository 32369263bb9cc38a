// Package vaulttest checks that a [redact.Vault] keeps the interface's promises.
//
// If you write a vault for a store of your own, call [Run] from a test, with a
// function that opens a new, empty store.
package vaulttest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// Run tests a vault. For each subtest it calls open, which returns two handles
// on one new, empty store, as two processes would have. They may be the same.
// The methods of a [redact.RewritableVault] are tested if the vault has them.
func Run(t *testing.T, open func(t *testing.T) (a, b redact.Vault)) {
	t.Helper()
	tests := []struct {
		name string
		run  func(t *testing.T, a, b redact.Vault)
	}{
		{"ReadsWhatWasCommitted", readsWhatWasCommitted},
		{"KeepsLogsApart", keepsLogsApart},
		{"PagesALongLog", pagesALongLog},
		{"Forgets", forgets},
		{"Purges", purges},
		{"SkipsNothingUnderConcurrency", skipsNothing},
		{"ServesTwoManagers", servesTwoManagers},
		{"ListsAndReplacesLogs", listsAndReplaces},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			a, b := open(t)
			test.run(t, a, b)
		})
	}
}

var chat = redact.LogID{Owner: "alice", Session: "chat"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func commit(t *testing.T, v redact.Vault, log redact.LogID, values string) redact.Position {
	t.Helper()
	at, err := v.Commit(t.Context(), log, redact.Batch{Values: []byte(values), Tokens: []byte("t")})
	check(t, err)
	return at
}

// readAll returns the batches after a position, from as many pages as it takes, and the log's end.
func readAll(t *testing.T, v redact.Vault, log redact.LogID, after redact.Position) ([]redact.Batch, redact.Position) {
	t.Helper()
	var batches []redact.Batch
	for {
		page, err := v.Read(t.Context(), log, after)
		check(t, err)
		batches = append(batches, page.Batches...)
		if !page.More {
			return batches, page.End
		}
		after = page.End
	}
}

// expect fails unless the batches after a position hold the wanted values. It returns the log's end.
func expect(t *testing.T, v redact.Vault, log redact.LogID, after redact.Position, want ...string) redact.Position {
	t.Helper()
	batches, end := readAll(t, v, log, after)
	holds := func(b redact.Batch, values string) bool { return string(b.Values) == values }
	if !slices.EqualFunc(batches, want, holds) {
		t.Fatalf("log %q after %v has %d batches that are not the %d committed", log, after, len(batches), len(want))
	}
	return end
}

func readsWhatWasCommitted(t *testing.T, a, b redact.Vault) {
	if end := expect(t, b, chat, redact.Position{}); end != (redact.Position{}) {
		t.Fatalf("a log that does not exist ends at %v", end)
	}
	const binary = "\x00\xff'\"\\"
	first := commit(t, a, chat, binary)
	second := commit(t, b, chat, "two")
	if first.Epoch == 0 || first.Seq != 1 || second != (redact.Position{Epoch: first.Epoch, Seq: 2}) {
		t.Fatalf("two commits are at %v and %v", first, second)
	}
	expect(t, b, chat, redact.Position{}, binary, "two")
	expect(t, a, chat, first, "two")
	if end := expect(t, a, chat, second); end != second {
		t.Fatalf("the log ends at %v, not %v", end, second)
	}
}

func keepsLogsApart(t *testing.T, a, b redact.Vault) {
	logs := []redact.LogID{
		{Owner: "a", Session: "bc"},
		{Owner: "ab", Session: "c"},
		{Owner: "A", Session: "bc"},
		{Owner: "a"},
		{Owner: "王'", Session: "%"},
	}
	for _, log := range logs {
		commit(t, a, log, fmt.Sprint(log))
	}
	for _, log := range logs {
		expect(t, b, log, redact.Position{}, fmt.Sprint(log))
	}
}

func pagesALongLog(t *testing.T, a, b redact.Vault) {
	want := []string{string(bytes.Repeat([]byte("x"), 17<<20))}
	for i := range 1100 {
		want = append(want, fmt.Sprint(i))
	}
	for _, values := range want {
		commit(t, a, chat, values)
	}
	expect(t, b, chat, redact.Position{}, want...)
}

func forgets(t *testing.T, a, b redact.Vault) {
	other := redact.LogID{Owner: "alice"}
	bob := redact.LogID{Owner: "bob", Session: "chat"}
	old := commit(t, a, chat, "old")
	commit(t, a, other, "other")
	commit(t, a, bob, "bob")
	check(t, b.Forget(t.Context(), chat))
	if end := expect(t, a, chat, old); end.Epoch == old.Epoch {
		t.Fatal("a reader cannot tell that the log was forgotten")
	}
	if again := commit(t, b, chat, "new"); again.Epoch == old.Epoch {
		t.Fatal("a log that was begun again has its old epoch")
	}
	expect(t, a, chat, old, "new")
	expect(t, a, other, redact.Position{}, "other")
	check(t, b.ForgetOwner(t.Context(), "alice"))
	expect(t, a, chat, redact.Position{})
	expect(t, a, other, redact.Position{})
	expect(t, a, bob, redact.Position{}, "bob")
}

func purges(t *testing.T, a, b redact.Vault) {
	expires := time.Now().Add(time.Hour).Truncate(time.Second)
	purge := expires.Add(time.Hour)
	brief := redact.Batch{Values: []byte("brief"), Tokens: []byte("kept"), Expires: expires, Purge: purge}
	_, err := a.Commit(t.Context(), chat, brief)
	check(t, err)
	commit(t, a, chat, "lasting")
	step := func(now time.Time, wantExpired, wantRemoved int, want ...string) {
		t.Helper()
		expired, removed, err := b.Purge(t.Context(), now)
		check(t, err)
		if expired != wantExpired || removed != wantRemoved {
			t.Fatalf("Purge erased %d and removed %d, not %d and %d", expired, removed, wantExpired, wantRemoved)
		}
		expect(t, a, chat, redact.Position{}, want...)
	}
	step(expires.Add(-time.Second), 0, 0, "brief", "lasting")
	step(expires, 1, 0, "", "lasting")
	batches, _ := readAll(t, a, chat, redact.Position{})
	if string(batches[0].Tokens) != "kept" ||
		!batches[0].Expires.Equal(expires) || !batches[0].Purge.Equal(purge) || !batches[1].Expires.IsZero() {
		t.Fatal("an expired batch lost its tokens or its times")
	}
	step(expires, 0, 0, "", "lasting")
	step(purge, 0, 1, "lasting")
}

func skipsNothing(t *testing.T, a, b redact.Vault) {
	const (
		writers = 4
		each    = 50
	)
	var group sync.WaitGroup
	for w := range writers {
		vault := []redact.Vault{a, b}[w%2]
		group.Go(func() {
			for i := range each {
				if _, err := vault.Commit(t.Context(), chat, redact.Batch{Values: fmt.Append(nil, w, i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()

	seen := map[string]bool{}
	total := 0
	var at redact.Position
	for writing := true; writing; {
		select {
		case <-done:
			writing = false
		case <-time.After(time.Millisecond):
		}
		var batches []redact.Batch
		batches, at = readAll(t, b, chat, at)
		for _, batch := range batches {
			seen[string(batch.Values)] = true
			total++
		}
	}
	if len(seen) != writers*each || total != len(seen) {
		t.Fatalf("a reader that followed the log saw %d batches, %d of them distinct, of %d",
			total, len(seen), writers*each)
	}
}

func servesTwoManagers(t *testing.T, a, b redact.Vault) {
	session := func(v redact.Vault, cfg redact.Config) *redact.Session {
		cfg.Profiles = []string{}
		m, err := redact.New(cfg, &redact.Options{Vault: v, Key: make([]byte, 32)})
		check(t, err)
		t.Cleanup(func() { check(t, m.Close()) })
		return m.Session("alice", "chat")
	}
	keyword := redact.Rule{Type: "keyword", Category: "K", Values: []string{"Orca"}}
	one := session(a, redact.Config{Rules: map[string]redact.Rule{"k": keyword}})
	two := session(b, redact.Config{})
	owner := redact.Recipient{ID: "alice"}
	token, err := one.Redact(t.Context(), "Orca")
	check(t, err)
	if got, err := two.Redact(t.Context(), "Orca"); got != token || token == "Orca" {
		t.Fatalf("a value that one manager masked is %q in the other: %v", got, err)
	}
	if got, err := two.Restore(t.Context(), token, owner); got != "Orca" {
		t.Fatalf("the other manager restored %q: %v", got, err)
	}
	check(t, two.Forget(t.Context()))
	if got, err := one.Restore(t.Context(), token, owner); got != token {
		t.Fatalf("a forgotten token restored to %q: %v", got, err)
	}
}

func listsAndReplaces(t *testing.T, a, b redact.Vault) {
	v, ok := a.(redact.RewritableVault)
	if !ok {
		return
	}
	bob := redact.LogID{Owner: "bob", Session: "chat"}
	first := commit(t, b, chat, "one")
	second := commit(t, b, chat, "two")
	commit(t, b, bob, "bob")
	lists := func(owner string, want ...redact.LogID) {
		t.Helper()
		logs, err := v.Logs(t.Context(), owner)
		check(t, err)
		slices.SortFunc(logs, func(a, b redact.LogID) int { return strings.Compare(a.Owner, b.Owner) })
		if !slices.Equal(logs, want) {
			t.Fatalf("the logs of %q are %q, not %q", owner, logs, want)
		}
	}
	lists("", chat, bob)
	lists("bob", bob)

	replace := func(end redact.Position, want bool, batches ...redact.Batch) {
		t.Helper()
		replaced, err := v.Replace(t.Context(), chat, end, batches)
		check(t, err)
		if replaced != want {
			t.Fatalf("Replace at %v reported %t", end, replaced)
		}
	}
	other := redact.Batch{Values: []byte("other"), Tokens: []byte("t")}
	replace(first, false, other)
	expect(t, b, chat, redact.Position{}, "one", "two")
	replace(second, true, other)
	end := expect(t, b, chat, second, "other")
	if end.Epoch == second.Epoch || end.Seq != 1 {
		t.Fatalf("a log that ended at %v ends at %v after Replace", second, end)
	}
	replace(commit(t, b, chat, "more"), true)
	lists("", bob)
}
