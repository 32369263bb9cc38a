package edit

import (
	"fmt"
	"testing"
)

func TestBlame(t *testing.T) {
	const rules = "[redaction.rules.a]\ntype = 'regex'\n[redaction.rules.a.restore_scope]\nkind = 'owner'\n\n[redaction.rules.ab]\ntype = 'x'\n"
	for name, c := range map[string]struct {
		text     string
		reported int
		want     string
	}{
		"a key":                  {"[redaction]\nenabeld = true\nallow = []\n", 2, "2 &{2 2}"},
		"a value of three lines": {"[redaction]\nalow = [\n  ['x'],\n]\nenabled = true\n", 2, "2 &{2 4}"},
		"an unclosed list":       {"[redaction]\nallow = [\n 'x',\n\nenabled = true\n", 5, "2 &{2 3}"},
		"a rule and its tables":  {rules, 1, "1 &{1 4}"},
		"a string like keys":     {"a = '''\nb = 1\n'''\nc = 2\n", 4, "4 &{4 4}"},
		"a top-level table":      {"[redaction]\nenabled = true\n", 1, "1 <nil>"},
		"a broken header":        {"[redaction.rules.a\ntype = 'x'\n", 1, "1 <nil>"},
		"the list of profiles":   {"[redaction]\nprofiles = ['financial', 'lost']\n", 2, "2 <nil>"},
	} {
		if got := fmt.Sprint(Blame(c.text, c.reported)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEditsOnHiddenLines(t *testing.T) {
	const original = "[db_sources.a]\nurll = \"pg://u:hush@h\n"
	for edited, want := range map[string]string{
		`url = «hidden line 2»"`:    `url = "pg://u:hush@h"`,
		`#urll = «hidden line 2»`:   `#urll = "pg://u:hush@h`,
		`urll = «hidden line 2» #x`: `urll = "pg://u:hush@h #x`,
		`url = «hidden line 9»`:     "",
	} {
		got, err := Reveal("[db_sources.a]\n"+edited, original)
		if want == "" && err == nil || want != "" && got != "[db_sources.a]\n"+want {
			t.Errorf("%s: got %q, %v", edited, got, err)
		}
	}
	if got, err := Reveal("[db_sources.a]\nlabel = «hidden line 2»", "[db_sources.a]\npw = 'hush'"); err == nil {
		t.Errorf("a credential became a label: %q", got)
	}
}
