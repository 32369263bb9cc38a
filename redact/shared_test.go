package redact

import (
	"errors"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestSharedValuesAreKnownToEverySessionOfTheOwner(t *testing.T) {
	options := &Options{Vault: NewMemoryVault(1 << 20), Key: testKey}
	indexer := newManager(t, Config{}, options)
	document := redacted(t, indexer.Shared("alice"), `{"full_name":"Ondrel Varrow"}`)
	token := anyToken.FindString(document)

	server := newManager(t, Config{}, options)
	for name, s := range map[string]*Session{"stored": server.Session("alice", "later"), "transient": server.Transient("alice")} {
		t.Run(name, func(t *testing.T) {
			equal(t, restored(t, s, document, owner), `{"full_name":"Ondrel Varrow"}`)
			equal(t, redacted(t, s, "What did Ondrel Varrow order?"), "What did "+token+" order?")
		})
	}
	equal(t, restored(t, server.Session("bob", "later"), document, Recipient{ID: "bob"}), document)

	equal(t, indexer.Shared("alice").Forget(t.Context()), nil)
	equal(t, restored(t, server.Session("alice", "later"), token, owner) == "Ondrel Varrow", false)
}

func TestAShortSharedValueKeepsItsTokenWhereARuleFindsIt(t *testing.T) {
	m := newManager(t, Config{}, nil)
	const record = `{"last_name":"Li"}`
	indexed := redacted(t, m.Shared("alice"), record)
	equal(t, categorised(indexed), `{"last_name":"<PERSON>"}`)
	equal(t, redacted(t, m.Session("alice", "chat"), record), indexed)
	equal(t, redacted(t, m.Transient("alice"), record), indexed)
}

func TestSharedValuesDoNotExpire(t *testing.T) {
	vault := NewMemoryVault(1 << 20)
	m := newManager(t, Config{VaultTTLHours: new(1)}, &Options{Vault: vault, Key: testKey})
	redacted(t, m.Shared("alice"), "mei@example.com")
	page := must.Get(vault.Read(t.Context(), LogID{Owner: "alice"}, Position{}))
	equal(t, len(page.Batches) > 0, true)
	for _, batch := range page.Batches {
		equal(t, batch.Expires.IsZero(), true)
	}
}

func TestTableNamesTheRowsOfRedactJSON(t *testing.T) {
	s := newSession(t, crm)
	rows := []byte(`[{"id":1,"name":"Bluebird"}]`)
	products := s.With(CallOptions{Table: "products"})
	equal(t, string(must.Get(products.RedactJSON(t.Context(), rows))), string(rows))
	customers := s.With(CallOptions{Table: "public.Customers"})
	equal(t, categorised(must.Get(customers.RedactJSON(t.Context(), rows))), `[{"id":1,"name":"<NAME>"}]`)
	equal(t, categorised(must.Get(customers.From(UserInput).RedactJSON(t.Context(), []byte(`{"name":"x"}`)))), `{"name":"<NAME>"}`)

	_, err := customers.RedactJSON(t.Context(), []byte(`[[1,"no header"]]`))
	equal(t, errors.Is(err, ErrWithheld), true)
}
