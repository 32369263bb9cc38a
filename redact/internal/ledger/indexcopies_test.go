package ledger_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// These tests store something twice, as only a race or a renewal does, and so use transactions directly.

// A ledgerVault has as much of a [ledger.Vault] as they need.
type ledgerVault struct {
	unused
	vaultlog.IndexedVault
	vaultlog.TailReader
	public redact.Vault
}

type unused struct{ ledger.Vault }

func (v ledgerVault) Commit(ctx context.Context, log ledger.LogID, batch ledger.Batch) (ledger.Position, error) {
	return v.CommitAll(ctx, log, []ledger.Batch{batch})
}

func (v ledgerVault) Read(ctx context.Context, log ledger.LogID, after ledger.Position) (ledger.Page, error) {
	page, err := v.public.Read(ctx, redact.LogID(log), redact.Position(after))
	converted := ledger.Page{End: ledger.Position(page.End), More: page.More}
	for _, batch := range page.Batches {
		converted.Batches = append(converted.Batches, ledger.Batch(batch))
	}
	return converted, err
}

// begin returns a locked transaction of a new process, whose hashes have only the bits of a mask.
func (s *site) begin(hashMask uint64) *ledger.Txn {
	vault := ledgerVault{IndexedVault: s.vault.(vaultlog.IndexedVault), TailReader: s.vault.(vaultlog.TailReader), public: s.vault}
	keys := func(context.Context) ([][]byte, error) { return s.keys, nil }
	store := must.Get(ledger.Open(s.t.Context(), ledger.Options{Vault: vault, IsPrivate: true, Keys: keys}))
	store.MaskHashes(hashMask)
	set := &rules.Set{Limits: rules.Limits{MaxValues: 10_000, TTL: time.Hour}}
	txn := must.Get(store.Session(ledger.LogID{Owner: "alice", Session: "chat"}).Begin(s.t.Context(), set))
	check(s.t, txn.Lock(s.t.Context()))
	s.t.Cleanup(func() {
		txn.End()
		store.Close()
	})
	return txn
}

const allBits = 1<<64 - 1

func (s *site) commit(txn *ledger.Txn) {
	check(s.t, txn.Commit(s.t.Context(), func() error { return nil }))
}

// eachLayout has two transactions commit, with the index ending after both and between them.
func eachLayout(t *testing.T, hashMask uint64, test func(t *testing.T, first, second *ledger.Txn, next func() *ledger.Txn)) {
	ledger.IndexSmallLogs(t)
	for _, layout := range []string{"both are indexed", "the first is indexed"} {
		t.Run(layout, func(t *testing.T) {
			s := newSite(t)
			first := s.begin(hashMask)
			second := s.begin(hashMask)
			test(t, first, second, func() *ledger.Txn {
				s.commit(first)
				s.fill(0, 100)
				s.commit(second)
				if layout == "both are indexed" {
					s.fill(100, 100)
				}
				return s.begin(allBits)
			})
		})
	}
}

func TestAnIndexedValueKeepsItsFirstCategory(t *testing.T) {
	eachLayout(t, allBits, func(t *testing.T, first, second *ledger.Txn, next func() *ledger.Txn) {
		value := rules.ValueKey{Text: "Zendrake 7", Scope: rules.OwnerOnly}
		early, _ := first.TokenFor(value, &rules.Policy{Category: "EARLY"}, rules.PropagateNever)
		late, _ := second.TokenFor(value, &rules.Policy{Category: "LATE"}, rules.PropagateAlways)
		txn := next()
		found := ""
		check(t, txn.EachKnown("to Zendrake 7.", func(_, _ int, by *rules.Policy) { found += by.Category }))
		if again, isNew := txn.TokenFor(value, &rules.Policy{Category: "OTHER"}, rules.PropagateNever); found != "EARLY" || again != early || isNew {
			t.Errorf("found as %q, and masked as %v", found, again)
		}
		for tok, want := range map[token.Token]string{early: value.Text, late: value.Text, {Category: "OTHER", Hash: early.Hash}: ""} {
			if got, _ := txn.Lookup(tok); got.Text != want {
				t.Errorf("%v restores %q", tok, got.Text)
			}
		}
	})
}

func TestAnIndexedCollisionRestoresNeither(t *testing.T) {
	eachLayout(t, 0, func(t *testing.T, first, second *ledger.Txn, next func() *ledger.Txn) {
		by := &rules.Policy{Category: "K"}
		tok, _ := first.TokenFor(rules.ValueKey{Text: "one"}, by, rules.PropagateAlways)
		second.TokenFor(rules.ValueKey{Text: "two"}, by, rules.PropagateAlways)
		txn := next()
		if again, _ := txn.TokenFor(rules.ValueKey{Text: "two"}, by, rules.PropagateAlways); again == tok {
			t.Error("the token is given out again")
		}
		if got, _ := txn.Lookup(tok); got.Policy != nil {
			t.Errorf("the token restores %q", got.Text)
		}
	})
}

func TestTheLatestOfIndexedNotesCounts(t *testing.T) {
	eachLayout(t, allBits, func(t *testing.T, first, second *ledger.Txn, next func() *ledger.Txn) {
		for i := range byte(20) {
			first.SetNote(ledger.NoteKey{i}, fmt.Append(nil, "early ", i))
		}
		second.SetNote(ledger.NoteKey{7}, []byte("late"))
		txn := next()
		for key, want := range map[byte]string{0: "early 0", 7: "late", 19: "early 19", 20: ""} {
			if note, _ := txn.Note(ledger.NoteKey{key}); string(note) != want {
				t.Errorf("note %d is %q", key, note)
			}
		}
		check(t, txn.Err())
	})
}

func TestSearchingASmallSessionAllocatesNothing(t *testing.T) {
	s := newSite(t)
	store(t, chat(s.start()), "name", "Ondrel Varrow", "山田 太郎")
	txn := s.begin(allBits)
	found := func(int, int, *rules.Policy) { t.Error("something is found") }
	search := func() {
		check(t, txn.EachKnown("an order of the day", found))
		check(t, txn.EachSpelling("an order of the day", found))
	}
	if allocations := testing.AllocsPerRun(10, search); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
