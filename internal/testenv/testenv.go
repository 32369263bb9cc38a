// Package testenv finds the outside parts that tests need.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips a test for want of a part, and says how to install it. Under
// CI=true it fails the test instead.
func Missing(t testing.TB, part, install string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing; run: %s", part, install)
	}
	t.Skipf("%s is missing; run: %s", part, install)
}

// Path returns the absolute path of a part, or calls [Missing].
func Path(t testing.TB, path, install string) string {
	t.Helper()
	abs, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(abs)
	}
	if err != nil {
		Missing(t, path, install)
	}
	return abs
}
