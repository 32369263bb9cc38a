package edit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/redactkit/redactkit/internal/home"
)

func TestEditorsTakeTurns(t *testing.T) {
	h := home.Home{Dir: t.TempDir()}
	if err := os.WriteFile(h.ConfigPath(), []byte("[redaction]\nprofiles = [] # none\nvault = \"memory\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			e := New(h, io.Discard)
			outcome, err := e.Save(t.Context(), func(d *Draft) error {
				return d.Set(append(d.Config().Allow, fmt.Sprint("value", i)), "redaction", "allow")
			})
			if err = errors.Join(err, e.Runtime.Close()); err != nil || !outcome.Applied {
				t.Errorf("%+v, %v", outcome, err)
			}
		})
	}
	editors.Wait()
	if text, _ := h.ReadConfig(); strings.Count(string(text), "value") != 8 || !strings.Contains(string(text), "# none") {
		t.Errorf("the config is %s", text)
	}
}

func TestARefusedSaveWritesNothing(t *testing.T) {
	h := home.Home{Dir: t.TempDir()}
	_, err := New(h, io.Discard).Save(t.Context(), func(d *Draft) error {
		d.SetProfile("mine", []byte("[meta]\nname = 'x'\n[rules.a]\ntype = 'regex'\npattern = '('\ncategory = 'A'\n"))
		return errors.Join(d.SetProfileActive("mine", true), d.Set(false, "redaction", "enabled"))
	})
	if err == nil || !strings.Contains(err.Error(), "profiles/mine.toml:5") {
		t.Errorf("got %v", err)
	}
	for _, path := range []string{h.ConfigPath(), h.ProfilePath("mine")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s was written", path)
		}
	}
}

const withCredentials = `top = "SECRET"
[redaction]
profiles = ["general"] # shown
key = "secret://env/KEY"
kye = "SECRETSECRETSECRETSECRETSECRETSECRETSECRET0="
vault = "postgres://u:SECRET@h/db"
# was postgres://u:SECRET@h/db
models = { remote = { api_key = "SECRET" } }
[redaction.models.local]
model = "small"
apikye = "SECRET"
[db_sources.crm] # password: SECRET
driver = "mysql"
ulr = "SECRET"
url_enc = "v1:SECRET"
url = """
[redaction]
SECRET"""
[chat] # SECRET
list = [
  ["SECRET"]
]
[redaction.rules.password
pattern = '('
`

func TestConceal(t *testing.T) {
	got := Conceal(withCredentials)
	if strings.Contains(got, "SECRET") {
		t.Errorf("a credential shows in\n%s", got)
	}
	for _, line := range []string{
		`profiles = ["general"] # shown`, `key = "secret://env/KEY"`, `model = "small"`, `driver = "mysql"`, "url_enc = «hidden line 15»",
		"[redaction.rules.password\npattern = '('",
	} {
		if !strings.Contains(got, line+"\n") {
			t.Errorf("no %q in\n%s", line, got)
		}
	}
	const original = "[chat]\r\na = 1\r\nb = 2\r\nc = 3\r\n"
	if got, _ := Reveal("# new\n[chat]\nb = «hidden line 3»\n# a = «hidden line 2»\nc = 4\n", original); got != "# new\r\n[chat]\r\nb = 2\r\n# a = 1\r\nc = 4\r\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzConceal(f *testing.F) {
	f.Add(withCredentials)
	f.Add("[redaction]\nallow = ['\xff']\n# «hidden line 1»\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		if got, err := Reveal(Conceal(text), text); got != text || err != nil {
			t.Errorf("got %q", got)
		}
	})
}
