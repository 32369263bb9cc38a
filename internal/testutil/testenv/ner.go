package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// ModelPart returns the path of something that .ci/ner prepares, or calls [Missing].
func ModelPart(t testing.TB, name string) string {
	t.Helper()
	return Path(t, filepath.Join(Root(t), "ner", "testdata", "parts", name), ".ci/ner")
}

// Root returns the top folder of the checkout in which the test runs.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".ci")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside a checkout")
	return ""
}

// startDir is read before any test can change the working directory.
var startDir, _ = os.Getwd()
