// Package testenv finds the outside parts that tests need.
package testenv

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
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

// Seeded runs a package's tests with its property tests seeded. The flag
// -rapid.seed=0 explores afresh.
func Seeded(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
