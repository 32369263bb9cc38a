package redact

import (
	"errors"
	"strings"
	"testing"
)

func TestAHostCanTellErrorsApart(t *testing.T) {
	failure := func(m *Manager, text string) error {
		_, err := m.Session("alice", "chat").Redact(t.Context(), text)
		return err
	}
	plain := newManager(t, Config{}, nil)
	closed := newManager(t, Config{}, nil)
	equal(t, closed.Close(), nil)
	vault := newSpyVault()
	vault.broken = true
	const two = "a@example.org b@example.org"
	for name, c := range map[string]struct {
		err, kind error
		retryable bool
	}{
		"closed":    {failure(closed, two), ErrClosed, false},
		"too deep":  {failure(plain, strings.Repeat("[", 513)), ErrTooLarge, false},
		"not UTF-8": {failure(plain, "\xff"), ErrInvalidInput, false},
		"arguments": {plain.Session("a", "b").BeforeCall(t.Context(), &ToolCall{Args: []byte("{")}), ErrInvalidInput, false},
		"full":      {failure(newManager(t, parsed("max_session_values = 1"), nil), two), ErrSessionFull, false},
		"vault":     {failure(newManager(t, Config{}, &Options{Vault: vault, Key: testKey}), two), ErrVaultUnavailable, true},
		"audit log": {failure(newManager(t, Config{}, &Options{Audit: &brokenWriter{true}}), two), nil, true},
	} {
		if c.kind != nil && !errors.Is(c.err, c.kind) || Retryable(c.err) != c.retryable {
			t.Errorf("%s: %v, retryable %v", name, c.err, Retryable(c.err))
		}
		safe, ok := errors.AsType[SafeError](c.err)
		if !ok || strings.Contains(safe.Safe(), "vault down") || strings.Contains(safe.Safe(), "disk full") {
			t.Errorf("%s: %v has no safe form, or it names the cause", name, c.err)
		}
	}
}
