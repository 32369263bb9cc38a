package corpus

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

var writeTo = flag.String("write", "", "write prose.txt and logs.txt, of 16 MB each, to this folder")

// TestWrite saves the benchmarks' inputs, so that other scanners can be timed on the same text.
func TestWrite(t *testing.T) {
	if *writeTo == "" {
		t.Skip("no folder was given with -write")
	}
	for name, generate := range map[string]func(int) string{"prose.txt": Prose, "logs.txt": Logs} {
		if err := os.WriteFile(filepath.Join(*writeTo, name), []byte(generate(16_000_000)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Figures from different commits can be compared only while the inputs stay the same.
func TestTheInputsNeverChange(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"Prose", Prose(100_000), "c7a0f86743199a26"},
		{"Logs", Logs(100_000), "232ab9a40ea1a588"},
		{"Rows", Rows(500), "ef2c032293221093"},
	} {
		sum := sha256.Sum256([]byte(c.text))
		if got := fmt.Sprintf("%x", sum[:8]); got != c.want {
			t.Errorf("%s hashes to %s, want %s", c.name, got, c.want)
		}
	}
}
