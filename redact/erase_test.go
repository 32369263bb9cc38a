package redact

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestEraseEndsAPersonsTokensEverywhere(t *testing.T) {
	var audit bytes.Buffer
	vault := NewMemoryVault(1 << 20)
	here := newManager(t, Config{}, &Options{Vault: vault, Key: testKey, Audit: &audit})
	there := newManager(t, Config{}, &Options{Vault: vault, Key: testKey})
	theirs := []string{
		`{"full_name":"Ondrel Varrow"}`, `{"full_name":"VARROW, Ondrel"}`, `{"first_name":"Ondrel"}`, `{"氏名":"佐藤 花子"}`,
		"MEI@example.com", "mei%40example.com", base64.StdEncoding.EncodeToString([]byte("to: mei@example.com")),
		`{"phone":"+81 90 1234 5678"}`, "０９０－１２３４－５６７８", "ondrel.varrow@example.org",
	}
	others := []string{`{"full_name":"Ondrel Quist"}`, "a.mei@example.com", "mei@example.com.tw", "090-1234-5679", `{"氏名":"佐藤 太郎"}`}
	type stored struct {
		session    *Session
		text, safe string
	}
	store := func(texts []string) (all []stored) {
		for i, text := range texts {
			s := there.Session("alice", fmt.Sprint("chat-", i))
			all = append(all, stored{s, text, redacted(t, s, text)})
			equal(t, all[i].safe != text, true)
		}
		return all
	}
	kept := store(others)
	erased := store(theirs)
	for _, s := range []*Session{here.Transient("alice"), there.Shared("alice")} {
		erased = append(erased, stored{s, "mei@example.com", redacted(t, s, "mei@example.com")})
	}
	bobs := there.Session("bob", "chat-0")
	kept = append(kept, stored{bobs, "mei@example.com", redacted(t, bobs, "mei@example.com")})

	values := []string{"Ondrel Varrow", "佐藤花子", "mei@example.com", "09012345678"}
	equal(t, must.Get(here.Erase(t.Context(), "alice", values...)), len(theirs)+1)
	equal(t, must.Get(here.Erase(t.Context(), "alice", values...)), 0)
	for _, one := range kept {
		equal(t, restored(t, one.session, one.safe, Recipient{ID: one.session.Owner()}), one.text)
	}
	for _, one := range erased {
		equal(t, restored(t, one.session, one.safe, owner), one.safe)
	}
	for _, one := range erased {
		if one.session.values.IsStored() {
			again := redacted(t, one.session, one.text)
			equal(t, restored(t, one.session, again, owner), one.text)
			equal(t, restored(t, one.session, one.safe, owner), one.safe)
		}
	}
	equal(t, strings.Contains(audit.String(), `"event":"erase"`) && !strings.Contains(audit.String(), "Varrow"), true)
}

func TestALandlineIsErasedWithOrWithoutItsCountryCode(t *testing.T) {
	m := newManager(t, Config{Profiles: []string{"taiwan_strict"}}, nil)
	equal(t, categorised(redacted(t, m.Session("alice", "chat"), "+886-2-2345-6789")), "<TW_LANDLINE>")
	equal(t, must.Get(m.Erase(t.Context(), "alice", "02-2345-6789")), 1)
}

func TestAnErasedValueThatWasRestoredStaysMasked(t *testing.T) {
	m := newManager(t, Config{}, nil)
	s := m.Session("alice", "chat")
	reply := restored(t, s, "Ask "+anyToken.FindString(redacted(t, s, `{"last_name":"Qorvath"}`)), owner)
	equal(t, must.Get(m.Erase(t.Context(), "alice", "qorvath")), 1)
	equal(t, strings.Contains(redacted(t, s, reply), "Qorvath"), false)
}

func TestErasedWhileOthersWrite(t *testing.T) {
	options := &Options{Vault: NewMemoryVault(1 << 24), Key: testKey}
	writer := newManager(t, Config{}, options).Session("alice", "chat")
	eraser := newManager(t, Config{}, options)
	tokens := make([]string, 100)
	var group sync.WaitGroup
	group.Go(func() {
		for i := range tokens {
			tokens[i] = redacted(t, writer, fmt.Sprintf("user%d@example.com", i))
		}
	})
	for range 20 {
		redacted(t, eraser.Session("alice", "chat"), "mei@example.com")
		equal(t, must.Get(eraser.Erase(t.Context(), "alice", "mei@example.com")), 1)
	}
	group.Wait()
	for i, token := range tokens {
		equal(t, restored(t, writer, token, owner), fmt.Sprintf("user%d@example.com", i))
	}
}

func TestEraseRefusals(t *testing.T) {
	m := newManager(t, Config{}, &Options{Vault: struct{ Vault }{NewMemoryVault(1 << 20)}, Key: testKey})
	_, err := m.Erase(t.Context(), "alice", " - ")
	equal(t, errors.Is(err, ErrInvalidInput), true)
	_, err = m.Erase(t.Context(), "", "mei@example.com")
	failsWith(t, err, "owner")
	_, err = m.Erase(t.Context(), "alice", "mei@example.com")
	failsWith(t, err, "RewritableVault")
}

func TestSessionsListsOneOwners(t *testing.T) {
	m := newManager(t, Config{}, nil)
	for _, s := range []*Session{m.Session("alice", "b"), m.Session("alice", "a"), m.Shared("alice"), m.Session("bob", "c")} {
		redacted(t, s, "mei@example.com")
	}
	equal(t, fmt.Sprint(must.Get(m.Sessions(t.Context(), "alice"))), "[a b]")
}
