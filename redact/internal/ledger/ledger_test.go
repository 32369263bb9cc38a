package ledger

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

var testKeys = [][]byte{bytes.Repeat([]byte{7}, KeyBytes)}

func TestValuesWhoseHashesCollideGetDistinctTokens(t *testing.T) {
	keys := func(context.Context) ([][]byte, error) { return testKeys, nil }
	store, err := Open(t.Context(), Options{IsPrivate: true, Keys: keys})
	if err != nil {
		t.Fatal(err)
	}
	store.hashMask = 0xff
	set := &rules.Set{Limits: rules.Limits{MaxValues: 100}}
	txn, err := store.Transient(LogID{Owner: "alice", Session: "chat"}).Begin(t.Context(), set)
	if err != nil {
		t.Fatal(err)
	}
	defer txn.End()
	if err := txn.Lock(t.Context()); err != nil {
		t.Fatal(err)
	}
	values := map[token.Token]string{}
	for i := range 100 {
		text := fmt.Sprint("value ", i)
		tok, _ := txn.TokenFor(rules.ValueKey{Text: text}, &rules.Policy{Category: "K"}, rules.PropagateAlways)
		values[tok] = text
	}
	if err := txn.Commit(t.Context(), func() error { return nil }); err != nil || len(values) != 100 {
		t.Fatal(len(values), err)
	}
	for tok, want := range values {
		if got, _ := txn.Lookup(tok); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}

func TestACollisionBetweenProcessesRestoresNeither(t *testing.T) {
	h := newHoldings()
	by := &rules.Policy{Category: "K"}
	first := &entry{hash: 1, text: "one", policy: by}
	h.add(contents{entries: []*entry{first, {hash: 1, text: "two", policy: by}}}, 0)
	if e := h.withToken(first.token()); e != nil {
		t.Errorf("the token restores %q", e.text)
	}
}

func FuzzDecodeContents(f *testing.F) {
	seed, _ := contents{
		entries: []*entry{{hash: 1, text: "v", policy: &rules.Policy{Category: "K", Priority: -3}}},
		replays: []replay{{fingerprint: 1, values: []replayed{{1, true}}}},
	}.encode()
	f.Add(seed)
	intern := func(p rules.Policy) *rules.Policy { return &p }
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := decodeContents(data, intern)
		if err != nil {
			return
		}
		encoded, _ := first.encode()
		second, err := decodeContents(encoded, intern)
		if again, _ := second.encode(); err != nil || !bytes.Equal(again, encoded) {
			t.Errorf("%x became %x, %v", encoded, again, err)
		}
	})
}

func FuzzDecodeTraceRecord(f *testing.F) {
	one := trace{traceKey: traceKey{digest: 1, within: 3}, shape: shapeOf("v"), policy: &rules.Policy{Category: "K"}}
	f.Add(traceRecord{salt: 1, traces: []trace{one}}.encode())
	intern := func(p rules.Policy) *rules.Policy { return &p }
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := decodeTraceRecord(data, intern)
		if err != nil {
			return
		}
		second, err := decodeTraceRecord(first.encode(), intern)
		if err != nil || !bytes.Equal(second.encode(), first.encode()) {
			t.Errorf("%x became %x, %v", first.encode(), second.encode(), err)
		}
	})
}

// An index that a vault already holds has the terms and spellings of the release that built it.
func TestWhatIsIndexedStays(t *testing.T) {
	var indexed []string
	for _, value := range []string{" Bearer ａｂｃ ", "Dr. José O'Dara-Wu", "山田太郎(ヤマダ タロウ)", "陳美玲"} {
		indexed = append(indexed, rules.Term(value))
		addPart := func(word string, initials uint32) { indexed = append(indexed, fmt.Sprintf("%s:%x", word, initials)) }
		spelling.Analyse(rules.Term(value), addPart, func(term string) { indexed = append(indexed, term) })
	}
	const want = "abc|abc:0|Dr. José O'Dara-Wu|jose:808000|odara:800400|wu:8400|" +
		"山田太郎(ヤマダ タロウ)|ヤマダ|タロウ|ヤマダタロウ|やまだたろう|ヤマダ タロウ|やまだ たろう|山田太郎|山田|太郎|山田 太郎|陳美玲|美玲|陳 美玲"
	if got := strings.Join(indexed, "|"); got != want {
		t.Errorf("got %s; change it here only together with indexFormat", got)
	}
}
