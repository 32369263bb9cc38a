package customrules

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

func write(path, text string) {
	must.Do(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func newStore(t testing.TB) Store {
	s := Store{edit.New(home.Home{Dir: t.TempDir()}, io.Discard)}
	write(s.Home.ConfigPath(), "redaction.vault = 'memory'\n")
	t.Cleanup(func() { must.Do(s.Runtime.Close()) })
	return s
}

// found lists the categories that the saved rules find.
func found(t *testing.T, s Store, text string) string {
	var categories []string
	for _, span := range must.Get(must.Get(s.Runtime.Manager(t.Context())).Scan(t.Context(), text)) {
		categories = append(categories, span.Category)
	}
	return strings.Join(categories, " ")
}

func keywords(label string, terms ...string) Input {
	return Input{Label: label, Kind: Keyword, Keywords: terms}
}

func TestIDsAndCategories(t *testing.T) {
	s := newStore(t)
	for _, c := range [][3]string{
		{"Employee ID", "employee_id", "CUSTOM_EMPLOYEE_ID"},
		{"Employee ID", "employee_id_2", "CUSTOM_EMPLOYEE_ID"},
		{"內部專案代號", "custom_01", "CUSTOM_01"},
		{"社員番号2", "custom_02", "CUSTOM_02"},
		{"ＶＩＰ客戶", "vip", "CUSTOM_VIP"},
		{"VIP代號", "vip_2", "CUSTOM_VIP_2"},
		{"Email", "email_2", "CUSTOM_EMAIL"},
		{"3D Café", "custom_3d_cafe", "CUSTOM_3D_CAFE"},
		{"abcdefghijklmnopqrstuvwx yz 1234", "abcdefghijklmnopqrstuvwx_yz_1234", "CUSTOM_ABCDEFGHIJKLMNOPQRSTUVWX"},
	} {
		if got := must.Get(s.Upsert(t.Context(), keywords(c[0], "term"))); [3]string{got.Label, got.ID, got.Category} != c || !got.Applied {
			t.Errorf("got %+v, want %v", got, c)
		}
	}
	if got := found(t, s, "mei@example.com"); got != "EMAIL" {
		t.Errorf("the default profiles find %q", got)
	}
}

func TestARulesLife(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	write(s.Home.ProfilePath(Custom), "[meta]\nname = 'Ours' # kept\n[rules.code]\ntype = 'regex'\npattern = 'X\\d'\ncategory = 'CODE'\naction = 'label'\n")
	saw := must.Get(json.Marshal(must.Get(s.List())[0]))
	changed := keywords("Code name", " Bluebird\u3000", "", "玄武", "Bluebird")
	changed.ID, changed.Expect = "code", saw
	if got := must.Get(s.Upsert(ctx, changed)); fmt.Sprint(got.Keywords, got.Example, got.Category) != "[Bluebird 玄武]BluebirdCODE" {
		t.Errorf("saved %+v", got)
	}
	if _, err := s.Upsert(ctx, changed); !errors.Is(err, edit.ErrConflict) {
		t.Errorf("an changed of the old version: %v", err)
	}
	if text := string(must.Get(os.ReadFile(s.Home.ProfilePath(Custom)))); !strings.Contains(text, "# kept") || !strings.Contains(text, "action = 'label'") {
		t.Errorf("the file is %s", text)
	}
	const text = "BLUEBIRD bluebirds 北玄武門"
	on := found(t, s, text)
	must.Get(s.SetEnabled(ctx, "code", false))
	if off := found(t, s, text); on != "CODE CODE" || off != "" {
		t.Errorf("on %q, off %q", on, off)
	}
	if first, second := must.Get(s.Remove(ctx, "code")), must.Get(s.Remove(ctx, "code")); !first.Removed || second.Removed || len(must.Get(s.List())) > 0 {
		t.Errorf("%+v, then %+v", first, second)
	}
	write(s.Home.ProfilePath(Custom), "[meta")
	_, listErr := s.List()
	if _, err := s.Upsert(ctx, keywords("New", "term")); err == nil || listErr == nil {
		t.Errorf("a broken file: %v, %v", listErr, err)
	}
}

func TestSavesAndDryRunsRefuseAlike(t *testing.T) {
	s := newStore(t)
	for want, in := range map[string]Input{
		"keyword 2 must be":   keywords("A", "ok", "王"),
		"not UTF-8":           keywords("A", "\x8c\xba\x95\x90"),
		"at least one":        keywords("A", " "),
		"1 to 32 characters":  keywords(strings.Repeat("長", 33), "ok"),
		"invalid pattern":     {Label: "A", Kind: Regex, Pattern: "(", Enabled: new(false)},
		"empty":               {Label: "A", Kind: Regex, Pattern: "x*"},
		"1 to 512 characters": {Label: "A", Kind: Regex, Pattern: strings.Repeat("x", 513)},
		"not both":            {Label: "A", Kind: Regex, Pattern: "x", Keywords: []string{"ok"}},
		"kind must be":        {Label: "A", Kind: "ner"},
		"a category is":       {Label: "A", Kind: Regex, Pattern: "x", Category: "low"},
		"id is":               {ID: "../x", Label: "A", Kind: Regex, Pattern: "x"},
	} {
		_, saveErr := s.Upsert(t.Context(), in)
		_, dryErr := s.DryRun(t.Context(), must.Get(s.Read()), []Input{in}, nil, nil)
		if !strings.Contains(fmt.Sprint(saveErr), want) || !strings.Contains(fmt.Sprint(dryErr), want) {
			t.Errorf("want %q: %v; %v", want, saveErr, dryErr)
		}
	}
	if _, err := s.Upsert(t.Context(), Input{ID: "email", Label: "A", Kind: Regex, Pattern: "x"}); err == nil {
		t.Error("a custom rule replaced a built-in one")
	}
}

func TestADraftShadowsItsRule(t *testing.T) {
	s := newStore(t)
	draft := keywords("Project", "Teapot")
	draft.ID = must.Get(s.Upsert(t.Context(), keywords("Project", "Lantern"))).ID
	report := must.Get(s.DryRun(t.Context(), must.Get(s.Read()), []Input{draft}, nil, []byte(`{"a":"Lantern","b":"Teapot","mei@example.com":{"c":"Teapot"}}`)))
	text := string(must.Get(json.Marshal(report)))
	if len(report.Hits) != 3 || report.Hits[0].Pointer != "/b" || report.Hits[0].RuleID != "project" || !report.RestoredOK || strings.Contains(text, "mei") {
		t.Errorf("got %s", text)
	}
	if got := found(t, s, "Teapot"); got != "" {
		t.Errorf("the draft was kept: %q", got)
	}
}
