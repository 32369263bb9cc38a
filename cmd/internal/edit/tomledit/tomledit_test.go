package tomledit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

var edits = []struct {
	name, text, key string
	value           any // nil deletes
	want            string
}{
	{"value", "# top\n[a]\nx  =  1 # why\ny = 2\n", "a.x", "v", "# top\n[a]\nx  =  \"v\" # why\ny = 2\n"},
	{"same value", "x = 'v'\n", "x", "v", "x = 'v'\n"},
	{"new key", "[a]\n  x = 1 # c\n\n# on b\n[b]\n", "a.y", true, "[a]\n  x = 1 # c\n  y = true\n\n# on b\n[b]\n"},
	{"empty section", "[a] # c\n[b]\n", "a.y", 1, "[a] # c\ny = 1\n[b]\n"},
	{"empty file", "", "a.b.c", []string{"x"}, "[a.b]\nc = [\"x\"]\n"},
	{"root key", "[a]\n", "v", 1, "v = 1\n[a]\n"},
	{"implied table", "[a.b]\nx = 1\n", "a.y", 2, "[a.b]\nx = 1\n\n[a]\ny = 2\n"},
	{"dotted", "a.x = 1\nz = 1\n", "a.y", 2, "a.x = 1\na.y = 2\nz = 1\n"},
	{"inline", "a = { x = 1 } # c\n", "a.y", 2, "a = { x = 1, y = 2 } # c\n"},
	{"empty inline", "a = {}\n", "a.b.c", 2, "a = { b.c = 2 }\n"},
	{"pattern", "", "p", `\d+"`, "p = '\\d+\"'\n"},
	{"string that looks like a table", "s = '''\n[a]\nx = 1\n'''\n", "a.x", 2, "s = '''\n[a]\nx = 1\n'''\n\n[a]\nx = 2\n"},
	{"list of lines", "l = [ # all\n    # first\n    'a', # one\n    'b',\n    'c' # three\n]\n", "l", []string{"a", "c", "d"},
		"l = [ # all\n    # first\n    'a', # one\n    'c', # three\n    \"d\",\n]\n"},
	{"whole table", "[r.a]\nx = 1 # keep\ny = 2\n\n[z]\n", "r.a", map[string]int{"x": 1, "w": 3}, "[r.a]\nx = 1 # keep\nw = 3\n\n[z]\n"},
	{"new table", "[r.a]\nx = 1\n\n[z]\n", "r.顧客", struct {
		Y int `toml:"y"`
	}{2}, "[r.a]\nx = 1\n\n[r.\"顧客\"]\ny = 2\n\n[z]\n"},
	{"delete key", "x = [\n1,\n] # c\n# on y\ny = 2\n", "x", nil, "# on y\ny = 2\n"},
	{"delete table", "v = 1\n\n[a]\nx = 1\n\n# on b\n[b]\n\n[[a.c]]\ny = 1\n", "a", nil, "v = 1\n\n# on b\n[b]\n"},
	{"delete first inline", "a = { x = 1, y = 2 }\n", "a.x", nil, "a = { y = 2 }\n"},
	{"delete last inline", "a = { x = 1, y = 2 }\n", "a.y", nil, "a = { x = 1 }\n"},
	{"delete last dotted", "a.x = 1\nz = 1\n", "a.x", nil, "z = 1\n"},
	{"delete nothing", "x = nan\n", "a.b", nil, "x = nan\n"},
}

func apply(text string, key tomlfile.Key, value any) (string, error) {
	if value == nil {
		out, err := Delete([]byte(text), key)
		return string(out), err
	}
	out, err := Set([]byte(text), key, value)
	return string(out), err
}

func TestEdits(t *testing.T) {
	windows := func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") }
	for _, c := range edits {
		key := strings.Split(c.key, ".")
		if got, err := apply(c.text, key, c.value); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
		if got, err := apply(windows(c.text), key, c.value); c.text != "" && got != windows(c.want) {
			t.Errorf("%s, from Windows: got %q, %v", c.name, got, err)
		}
	}
	if got, _ := apply("[a]\nx = 1", tomlfile.Key{"a", "y"}, 2); got != "[a]\nx = 1\ny = 2\n" {
		t.Errorf("without a last line break: %q", got)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\n": "a is not a table", "[[a]]\n": "a is not a table", "a = hunter2\n": "not valid TOML", "\xff\xfe#\x00": "UTF-8",
	} {
		if got, err := apply(text, tomlfile.Key{"a", "b"}, 1); got != "" || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestBytesThatAreNotTextAreRefused(t *testing.T) {
	for key, value := range map[string]any{"\xe9": 1, "a": "\xe9", "b": []string{"\xe9"}, "c": map[string]int{"\xe9": 1}} {
		if got, err := apply("", tomlfile.Key{key}, value); err == nil {
			t.Errorf("wrote %q", got)
		}
	}
}

// Each edit checks its own result, so what is left to show is that none is refused.
func TestNoLayoutIsRefused(t *testing.T) {
	starts := []string{
		"", "a.b.c = 1\nb = { a = { c = 1 }, b.a = 2 }\n[c]\na.b = 1\n[c.b.a]\n", "[a.b]\n[b]\nc = [\n1,\n]\n[a]\nc.a = ''",
		"a = {\n b = 1, # one\n c = { a = 1 }\n}\n[[c]]\na = 1\n[c.b]\n[[c]]\n",
	}
	values := []any{nil, 1, "\x7f\n\\'", []int{1, 2}, table{}, table{"a": 1, "b": table{"c": 2}}, table{"c": table{}}, []table{{"a": 1}}}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(starts).Draw(t, "text")
		for range 12 {
			key := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3).Draw(t, "key")
			out, err := apply(text, key, rapid.SampledFrom(values).Draw(t, "value"))
			if err == nil {
				text = out
			} else if !strings.Contains(err.Error(), "is not a table") {
				t.Fatalf("%v in\n%s", err, text)
			}
		}
	})
}

func TestUpdatesTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file.toml")
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			if err := Update(t.Context(), path, func(text []byte) ([]byte, error) { return Set(text, tomlfile.Key{strconv.Itoa(i)}, i) }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if Update(t.Context(), path, func([]byte) ([]byte, error) { return []byte("["), nil }) == nil {
		t.Error("a result that does not parse was taken")
	}
	if data, _ := os.ReadFile(path); strings.Count(string(data), "=") != 16 {
		t.Errorf("an update was lost: %s", data)
	}
}

func FuzzEdit(f *testing.F) {
	for _, c := range edits {
		f.Add(c.text, c.key, "value")
	}
	f.Fuzz(func(t *testing.T, text, dotted, value string) {
		key := strings.Split(dotted, ".")
		for _, v := range []any{value, []string{value, "a"}, nil} {
			once, err := apply(text, key, v)
			if err != nil {
				continue
			}
			if twice, err := apply(once, key, v); twice != once {
				t.Fatalf("%q became %q, then %q, %v", text, once, twice, err)
			}
		}
	})
}
