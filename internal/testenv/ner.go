package testenv

import (
	"path/filepath"
	"runtime"
	"testing"
)

// ModelPart returns the path of something that .ci/ner prepares, or calls [Missing].
func ModelPart(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	return Path(t, filepath.Join(filepath.Dir(here), "..", "..", "ner", "testdata", "parts", name), ".ci/ner")
}
