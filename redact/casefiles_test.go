package redact

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// A fileCase is a text, with what must be hidden in it and what must be kept. With neither, nothing may change.
type fileCase struct {
	// After is redacted first, in the same session.
	After, Text string
	Hide, Keep  []string
}

func TestCaseFiles(t *testing.T) {
	paths := must.Get(filepath.Glob("testdata/cases/*.toml"))
	if len(paths) == 0 {
		t.Fatal("there are no case files")
	}
	m := newManager(t, Config{}, nil)
	for _, path := range paths {
		var cases map[string]fileCase
		must.Do(toml.Unmarshal(must.Get(os.ReadFile(path)), &cases))
		for name, c := range cases {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) { c.check(t, m.Transient("alice")) })
		}
	}
}

func (c fileCase) check(t *testing.T, s *Session) {
	redacted(t, s, c.After)
	safe := redacted(t, s, c.Text)
	visible := anyToken.ReplaceAllString(safe, "#")
	for _, value := range c.Hide {
		if strings.Contains(visible, value) {
			t.Errorf("%q leaks in %q", value, visible)
		}
	}
	for _, part := range c.Keep {
		if !strings.Contains(visible, part) {
			t.Errorf("%q is masked in %q", part, visible)
		}
	}
	if len(c.Hide)+len(c.Keep) == 0 && safe != c.Text {
		t.Errorf("it became %q", visible)
	}
	equal(t, must.Get(s.Restore(t.Context(), safe, Recipient{ID: s.Owner()})), c.Text)
}

// Each line of testdata/marked.txt has « and » around what the rules mask, and ⏎, ⇥ and ␛ for a line's end, a tab
// and the escape character. The recogniser is left out, so that it hides no rule's miss.
func TestMarkedLines(t *testing.T) {
	m := newManager(t, Config{Profiles: []string{"general", "developer", "cues", "japan", "taiwan_strict"}}, nil)
	controls := strings.NewReplacer("⏎", "\n", "⇥", "\t", "␛", "\x1b")
	for line := range strings.Lines(string(must.Get(os.ReadFile("testdata/marked.txt")))) {
		want := controls.Replace(strings.TrimRight(line, "\r\n"))
		if got := marked(t, m, unmark(want)); got != want {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	}
}
