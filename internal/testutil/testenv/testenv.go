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
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(abs); err != nil {
		Missing(t, path, install)
	}
	return abs
}

// Seeded runs a package's tests from its TestMain, with a fixed seed and the given number of
// checks for each property test. The flag -rapid.seed=0 picks a random seed instead.
func Seeded(m *testing.M, checks int) {
	defaults := map[string]string{
		"rapid.seed":       "1",
		"rapid.checks":     strconv.Itoa(checks),
		"rapid.nofailfile": "true",
	}
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
