package redact

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/vaultlog"
)

// learnName has a field rule mask a name that no other rule finds, and returns its token.
func learnName(t *testing.T, s *Session, name string) string {
	t.Helper()
	return anyToken.FindString(must.Get(callTool(t, s, "select", customers, `[{"name":`+quoted(name)+`}]`)))
}

func TestARestoredValueStaysMaskedWhenItIsGone(t *testing.T) {
	ends := map[string]func(*testing.T, *Manager){
		"expired":           func(*testing.T, *Manager) { time.Sleep(2 * time.Hour) },
		"purged":            func(*testing.T, *Manager) { time.Sleep(27 * time.Hour) },
		"session forgotten": func(t *testing.T, m *Manager) { equal(t, m.Session("alice", "chat").Forget(t.Context()), nil) },
		"owner forgotten":   func(t *testing.T, m *Manager) { equal(t, m.Forget(t.Context(), "alice"), nil) },
	}
	cfg := parsed("vault_ttl_hours = 1\npurge_after_expire_days = 1\n" + crm)
	long := strings.Repeat("Okafor ", 9) + "Trust"
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				opts := &Options{Vault: NewMemoryVault(1 << 20), Key: testKey}
				m := newManager(t, cfg, opts)
				s := m.Session("alice", "chat")
				learnName(t, s, "Never Restored")
				reply := restored(t, s, fmt.Sprintf("Ask %s, %sさん, %s or %s.", learnName(t, s, "Margaret Okafor"),
					learnName(t, s, "山田太郎"), learnName(t, s, long), learnName(t, s, "Li")), owner)
				end(t, m)
				for _, s := range []*Session{s, newManager(t, cfg, opts).Session("alice", "chat")} {
					equal(t, categorised(redacted(t, s, "And 山田太郎, Li, Never Restored?")), "And <NAME>, Li, Never Restored?")
					equal(t, categorised(redacted(t, s, reply)), "Ask <NAME>, <NAME>さん, <NAME> or <NAME>.")
					end(t, m)
				}
			})
		})
	}
}

func TestAValueFromAnUnfinishedStreamStaysMasked(t *testing.T) {
	s := newSession(t, crm)
	must.Get(io.WriteString(s.RestoreWriter(t.Context(), io.Discard, owner), learnName(t, s, "Margaret Okafor")+" is"))
	equal(t, s.Forget(t.Context()), nil)
	equal(t, categorised(redacted(t, s, "Margaret Okafor is")), "<NAME> is")
}

func TestAnOwnersValueThatATransientSessionRestoredStaysMasked(t *testing.T) {
	m := newManager(t, parsed(crm), nil)
	reply := restored(t, m.Transient("alice"), learnName(t, m.Shared("alice"), "Margaret Okafor"), owner)
	equal(t, reply, "Margaret Okafor")
	equal(t, m.Forget(t.Context(), "alice"), nil)
	equal(t, categorised(redacted(t, m.Transient("alice"), reply)), "<NAME>")
}

func TestAForgottenTokenStaysDead(t *testing.T) {
	m := newManager(t, Config{}, nil)
	s := m.Session("alice", "chat")
	for _, forget := range []func(context.Context) error{s.Forget, func(ctx context.Context) error { return m.Forget(ctx, "alice") }} {
		dead := redacted(t, s, "kai@example.org")
		equal(t, forget(t.Context()), nil)
		live := redacted(t, s, "kai@example.org")
		equal(t, restored(t, s, dead+" "+live, owner), dead+" kai@example.org")
	}
}

// turnBack makes a memory vault lose a log's last batch, as restoring a backup would.
func turnBack(vault Vault, id LogID) {
	log := vault.(*memoryVault).logs[id]
	log.batches = log.batches[:len(log.batches)-1]
	log.end.Seq--
}

func TestAVaultThatWentBackIsNoticed(t *testing.T) {
	wrappers := map[string]func(Vault) Vault{
		"ours":     func(v Vault) Vault { return v },
		"a host's": func(v Vault) Vault { return struct{ Vault }{v} },
	}
	for name, wrap := range wrappers {
		for laterCommits := range 3 {
			t.Run(fmt.Sprint(name, laterCommits), func(t *testing.T) {
				vault := NewMemoryVault(1 << 20)
				var warnings []string
				opts := &Options{Vault: wrap(vault), Key: testKey, Warn: func(m string) { warnings = append(warnings, m) }}
				running := newManager(t, parsed(crm), opts).Session("alice", "chat")
				learnName(t, running, "Before Backup")
				learnName(t, running, "After Backup")
				turnBack(vault, LogID{"alice", "chat"})

				other := newManager(t, parsed(crm), opts).Session("alice", "chat")
				for i := range laterCommits {
					learnName(t, other, fmt.Sprint("Margaret Okafor", i))
				}
				if laterCommits > 0 {
					equal(t, categorised(redacted(t, running, "Margaret Okafor0")), "<NAME>")
				}
				equal(t, restored(t, other, learnName(t, running, "After Backup"), owner), "After Backup")
				equal(t, len(warnings), 1)
			})
		}
	}
}

func TestNewRefusesAWrongKey(t *testing.T) {
	wrongKey := make([]byte, 32)
	vault := NewMemoryVault(1 << 20)
	right := newManager(t, Config{}, &Options{Vault: vault, Key: testKey})
	_, err := New(Config{}, &Options{Vault: vault, Key: wrongKey})
	equal(t, errors.Is(err, ErrWrongKey), true)

	// The first release kept no list of keys.
	redacted(t, right.Session("alice", "chat"), "kai@example.org")
	equal(t, vault.ForgetOwner(t.Context(), vaultlog.KeysOwner), nil)
	_, err = New(Config{}, &Options{Vault: vault, Key: wrongKey})
	equal(t, errors.Is(err, ErrWrongKey), true)
	newManager(t, Config{}, &Options{Vault: vault, Key: testKey})
}

func TestKeysRotateWithoutARestart(t *testing.T) {
	nextKey := bytes.Repeat([]byte{8}, 32)
	keys := [][]byte{testKey}
	opts := &Options{Vault: NewMemoryVault(1 << 20), Keys: func(context.Context) ([][]byte, error) { return keys, nil }}
	first := newManager(t, parsed(crm), opts)
	second := newManager(t, parsed(crm), opts)
	old := learnName(t, first.Session("alice", "chat"), "Margaret Okafor")
	forgotten := first.Session("alice", "forgotten")
	restored(t, forgotten, learnName(t, forgotten, "Tomas Varga"), owner)
	equal(t, forgotten.Forget(t.Context()), nil)

	keys = [][]byte{nextKey, testKey}
	equal(t, first.Reload(parsed(crm)), nil)
	both := old + " " + learnName(t, first.Session("alice", "chat"), "Ines Duarte")
	equal(t, restored(t, second.Session("alice", "chat"), both, owner), "Margaret Okafor Ines Duarte")

	equal(t, must.Get(first.Reseal(t.Context())), 1)
	equal(t, must.Get(first.Reseal(t.Context())), 0)
	later := newManager(t, parsed(crm), &Options{Vault: opts.Vault, Key: nextKey})
	equal(t, restored(t, later.Session("alice", "chat"), both, owner), "Margaret Okafor Ines Duarte")
	equal(t, categorised(redacted(t, later.Session("alice", "forgotten"), "Tomas Varga")), "<NAME>")
	_, err := New(Config{}, &Options{Vault: opts.Vault, Key: testKey})
	equal(t, errors.Is(err, ErrWrongKey), true)
}
