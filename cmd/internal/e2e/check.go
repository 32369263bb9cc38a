package e2e

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

// Contains fails the test unless text has every one of parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.1500s", part, text)
		}
	}
}

// Lacks fails the test if text has any of parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("found %q in …%.300s", part, text[max(at-150, 0):])
		}
	}
}

// Eventually waits until done reports true, and ends the test if that takes over 30 seconds.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Encode returns value as JSON. It does not escape the angle brackets of tokens.
func Encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	must(0, encoder.Encode(value))
	return strings.TrimSpace(out.String())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
