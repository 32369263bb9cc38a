package credfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFormatOf(t *testing.T) {
	for file, want := range map[string]Format{
		".env": Dotenv, "api/.env.production.local": Dotenv, `C:\a\prod.env`: Dotenv, "~/.aws/credentials": INI,
		"config/secrets.yml": Colon, ".streamlit/secrets.toml": INI,
		".env.example": None, "process.env": None, "credentials": None, "secrets.py": None, ".environment": None, "env": None,
	} {
		if got := FormatOf(file); got != want {
			t.Errorf("%s has format %d, not %d", file, got, want)
		}
	}
}

func TestACommandThatOnlyLoadsAFileDoesNotPrintIt(t *testing.T) {
	for command, want := range map[string]Format{
		"cat .env": Dotenv, "grep -r KEY . .env": Dotenv, "source .env && env | sort": Dotenv, "source .env; cat .env": Dotenv,
		"source .env && pytest": None, "set -a; . ./.env; make": None, "node --env-file=.env app.js": None,
	} {
		if files, got := Named(command); got != want || files == nil {
			t.Errorf("%s names %q, and prints format %d", command, files, got)
		}
	}
}

// In the samples, each value that must be found stands between « and ».
func TestValues(t *testing.T) {
	for sample, format := range map[string]Format{
		"APP_ENV=production\nPORT=8080\nDEBUG=true\nURL=http://localhost:3000\nEMPTY=\nAWS_REGION=eu-west-1\nB=${A}\n": Dotenv,
		"\ufeffTENANT=«acme»\r\nexport PIN=«1234» # door\r\nA = \"«b # c»\"\r\n# OLD_PASS=«test»\r\n# Some words\r\n":  Dotenv,
		"     1\tA=«Vq7$kz'91pLm&x»\n     2→B='«it'\\''s»'\n3: C=«db.internal»\n":                                      Dotenv,
		"Output: A=«x1»\n-B=«y1»\n+B=«z1»\nExit Code: 0\nERROR: no host\nLIMIT = compute(3)\n":                         Dotenv,
		"1\tA=\"«first»\n2\t«second»\"\n3\tB=«third»\n":                                                                Dotenv,
		"A=\"«open»\nB=\"«closed»\"\n": Dotenv,
		"[default]\naws_access_key_id = «abc»\nregion = us-east-1\n//registry.example/:_authToken=«npm1»\n": INI,
		"db:\n  user: «app»\n  port: 5432\n  \"token\": \"«abc»\",\n":                                       Colon,
		"machine a.example login «kai» password «pw»\n":                                                     netrc,
		"db:5432:shop:kai:«p:w»\n":                                                                          pgpass,
		"./.env:3:A=«x1»\napi/.env.local-4-B=«y1»\nmain.py:3:A=x1\n.env.example:A=x1\nC=z1\n":               None,
		"File: .env\nL1: A=«x1»\n---\nFile: Makefile.in\nL1: A=x1\n/p/.env:\n  Line 2: B=«y1»\n":            None,
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(sample)
		for _, value := range slices.Backward(Values(text, format)) {
			text = text[:value.Start] + "«" + value.Text + "»" + text[value.End:]
		}
		if text != sample {
			t.Errorf("\n got %q\nwant %q", text, sample)
		}
	}
}

func TestAProjectFollowsItsFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	write("api/.env", "A=one")
	write("node_modules/a/.env", "A=theirs")
	p := OpenProject(dir)
	check := func(want string, named ...string) {
		t.Helper()
		if got := strings.Join(slices.Sorted(slices.Values(p.Values(named))), " "); got != want {
			t.Errorf("the values are %q, not %q", got, want)
		}
	}
	check("one")
	write("api/.env", "A=three")
	write("api/deep/prod.env", "A=two")
	check("three two", "api/deep/prod.env")
}

func FuzzValuesAreInOrder(f *testing.F) {
	f.Add("1\tA=\"a\n2\tb\"\n.env:3:B='c' # d\n\"e\": \"f\\n\",\n", uint8(Dotenv))
	f.Fuzz(func(t *testing.T, text string, format uint8) {
		done := 0
		for _, value := range Values(text, Format(format)%(pgpass+1)) {
			if value.Start < done || value.End <= value.Start || value.End > len(text) {
				t.Fatalf("%+v follows %d", value, done)
			}
			done = value.End
		}
	})
}
