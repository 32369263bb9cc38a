package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

const document = `name = 7
[server]
prot = "SECRET"
limits = { "a b" = "SECRET", c = 3 }
hosts = ["x", "y"]
`

type settings struct {
	Name   string `toml:"name"`
	Server struct {
		Port   *int           `toml:"port"`
		Limits map[string]int `toml:"limits"`
		Hosts  []string       `toml:"hosts,omitempty"`
	} `toml:"server"`
}

func decode(text string) (settings, error) {
	var mistakes Mistakes
	var got settings
	file := Parse("f.toml", []byte(text), &mistakes)
	file.Decode(nil, file.Root, &got, &mistakes)
	return got, mistakes.Err()
}

func TestEveryMistakeIsReportedWithItsLine(t *testing.T) {
	got, err := decode("\ufeff" + document)
	want := `f.toml:1: name: must be a string in quotes
f.toml:3: server.prot: unknown key; did you mean "port"?
f.toml:4: server.limits."a b": must be a whole number`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v", err)
	}
	if got.Server.Limits["c"] != 3 || len(got.Server.Hosts) != 2 || got.Server.Port != nil {
		t.Errorf("got %+v", got)
	}
}

func TestASyntaxErrorQuotesNoValue(t *testing.T) {
	for _, value := range []string{`"SECRET`, `SECRET`, `"SECRET" SECRET`, `99999999999999999999`} {
		_, err := decode("\nname = " + value)
		message := fmt.Sprint(err)
		if !strings.HasPrefix(message, "f.toml:2:") || strings.Contains(message, "SECRET") || strings.Contains(message, "999") {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestTable(t *testing.T) {
	if got := Table([]byte(document), "server", "limits")["c"]; got != int64(3) {
		t.Errorf("got %v", got)
	}
	for _, text := range []string{document, "", "[broken"} {
		if got := Table([]byte(text), "name"); got == nil || len(got) > 0 {
			t.Errorf("%q: got %#v", text, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(document)
	f.Add("[[server]]\nport = 2030-01-02")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decode(text); err != nil && !strings.HasPrefix(err.Error(), "f.toml") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
