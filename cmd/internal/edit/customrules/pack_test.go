package customrules

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const lotRule = "[rules.lot]\ntype = 'regex'\npattern = 'LOT\\d{6}'\ncategory = 'LOT'\n"

func pack(name, rules string) string { return "[meta]\nname = '" + name + "'\n" + rules }

const mixedRules = lotRule + `[rules.pattern]
type = 'regex'
pattern = '('
category = 'A'
[rules.short]
type = 'keyword'
values = ['x']
category = 'A'
[rules."Bad Id"]
[rules.category]
type = 'keyword'
values = ['xy']
category = 'low'
[rules.source]
type = 'db_field'
connector = 'nowhere'
fields = ['a.b']
category = 'A'
enabled = false
[rules.typo]
patern = 'x'
[rules.email]
type = 'db_field'
connector = 'db'
fields = ['a.b']
category = 'B'
`

func TestImport(t *testing.T) {
	s := newStore(t)
	p := Pack{TOML: "\ufeff" + strings.ReplaceAll(pack("製造業客戶包", mixedRules), "\n", "\r\n"), DryRun: true}
	dry := must.Get(s.Import(t.Context(), p))
	if _, err := os.Stat(s.Home.Path("redaction")); err == nil {
		t.Error("a dry run wrote something")
	}
	want := []string{"7: rules.pattern: pattern: invalid", "11: rules.short: keyword 1", `15: rules."Bad Id": a rule's id`,
		"16: rules.category: category:", "20: rules.source: source: is not one of", `26: rules.typo: patern: unknown key; did you mean "pattern"`}
	if !slices.EqualFunc(dry.Skipped, want, func(s Skipped, start string) bool { return strings.HasPrefix(s.String(), "line "+start) }) {
		t.Errorf("skipped %q", dry.Skipped)
	}
	p.DryRun = false
	first, again := must.Get(s.Import(t.Context(), p)), must.Get(s.Import(t.Context(), p))
	if got := fmt.Sprint(first.Imported, first.Categories, first.Replaces, first.Overwrites, again.Overwrites); got != "2 [B LOT] [email] false true" {
		t.Errorf("got %s", got)
	}
	if got := found(t, s, "mei@example.com"); got != "EMAIL" || again.Renamed["email"] != "pack_c7bb9dea_email" {
		t.Errorf("beside the pack's rules %v, the built-in rule email finds %q", again.Renamed, got)
	}
	if dry.Name != "pack_c7bb9dea" || again.Name != dry.Name || found(t, s, "LOT123456") != "LOT" {
		t.Errorf("it is named %s, then %s", dry.Name, again.Name)
	}
	must.Get(s.RemovePack(t.Context(), dry.Name))
	if d := must.Get(s.Read()); d.ProfileNames() != nil || found(t, s, "LOT123456 mei@example.com") != "EMAIL" {
		t.Errorf("after removal: %s", d.Text)
	}
	for _, name := range []string{"general", dry.Name, "../../config", ""} {
		if _, err := s.RemovePack(t.Context(), name); err == nil {
			t.Errorf("removed %q", name)
		}
	}
}

func TestPackNames(t *testing.T) {
	s := newStore(t)
	for _, c := range [][3]string{
		{"Acme Pack", "", "acme_pack"}, {"ACME  pack", "", "acme_pack"}, {"Acme-Pack", "", "pack_"}, {"General", "", "pack_"}, {"Custom", "", "pack_"}, {"Acme", "my-own", "my-own"},
	} {
		if got := must.Get(s.Import(t.Context(), Pack{TOML: pack(c[0], lotRule), Name: c[1]})).Name; !strings.HasPrefix(got, c[2]) {
			t.Errorf("%q is named %s", c[0], got)
		}
	}
	for want, p := range map[string]Pack{
		"built-in":       {TOML: pack("A", lotRule), Name: "general"},
		"a pack's name":  {TOML: pack("A", lotRule), Name: "../a"},
		"no usable rule": {TOML: pack("A", "[rules.a]\n")},
		"needs 1 to":     {TOML: pack("A", "")},
		"not UTF-8":      {TOML: pack("\x8c\xba", lotRule)},
		"meta.name":      {TOML: lotRule},
		"pack:3: not":    {TOML: pack("A", "[rules")},
		"only [meta]":    {TOML: pack("A", lotRule+"[rule.b]\n")},
		"at most 1 MiB":  {TOML: strings.Repeat("#", maxPackBytes+1)},
	} {
		if _, err := s.Import(t.Context(), p); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAPackThatNeedsTheModelWaitsForIt(t *testing.T) {
	s := newStore(t)
	report := must.Get(s.Import(t.Context(), Pack{TOML: pack("Names", "[rules.names]\ntype = 'ner'\ncategory = 'PII'\n")}))
	d := must.Get(s.Read())
	if all := Profiles(d); report.Applied || report.Warning == nil || slices.Contains(d.ActiveProfiles(), "names") || !all[len(all)-1].RequiresModel {
		t.Errorf("%+v with %s", report, d.Text)
	}
}

// What an import keeps of a pack always compiles.
func FuzzImport(f *testing.F) {
	f.Add(pack("A", mixedRules))
	f.Add("meta = {name = 'A', version = 2, labels = {LOT = 'Lot', low = 1}}\nrules.a = 1\n" + lotRule)
	s := newStore(f)
	write(s.Home.ConfigPath(), "redaction.profiles = []\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := s.Import(t.Context(), Pack{TOML: text, DryRun: true}); strings.Contains(fmt.Sprint(err), "config is not valid:\nprofiles/") {
			t.Error(err)
		}
	})
}
