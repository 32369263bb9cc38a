package jsontape

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTape(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0.5e+3,true,null,"\u00e9\ud83c\udf89\ud800\n"],"":{}}`, `x [1] {"a":"{\"b\":\"c`, `[01]`, `{"a":1,}`, `["a\q",{"b":NaN}]`, `"s" 1`, "[\"a\n\"]", `[1 2]`, `a "b" "c": "d", "e": 1 "f":2`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, err := Parse(text)
		if errors.Is(err, ErrTooDeep) || !utf8.ValidString(text) || strings.HasPrefix(text, "\ufeff") {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("Parse gave %v, unlike encoding/json", err)
		}
		found, _ := Find(text)
		inString := make([]bool, len(text)+1)
		for _, tape := range []Tape{whole, found} {
			clear(inString)
			for i := range tape.Len() {
				n := tape.Node(i)
				if n.Kind != String {
					continue
				}
				for at := n.Start; at <= n.End; at++ {
					inString[at] = true
				}
				raw, want := tape.Raw(i), ""
				if json.Unmarshal([]byte(`"`+raw+`"`), &want) != nil || tape.Text(i) != want || Unescape(Escape(want, 1)) != want {
					t.Fatalf("%q decodes to %q", raw, tape.Text(i))
				}
				if end := (&Offsets{Raw: raw}).At(len(want)); end != len(raw) {
					t.Fatalf("%q ends at %d", raw, end)
				}
			}
		}
		for root := range found.Roots() {
			if key := found.Node(min(root+1, found.Len()-1)); found.IsLoose(root) {
				clear(inString[key.Start : key.End+1]) // a stream knows it for a key only afterwards
			}
		}
		// A stream's cursor must see strings where Find does. A bad escape takes it a few bytes to notice.
		var cursor Cursor
		for at := range len(text) {
			if (cursor.Depth() > 0) != inString[at] && !strings.Contains(text[max(at-5, 0):at], `\`) && len(text) < MaxDepth {
				t.Fatalf("at %d the cursor has depth %d", at, cursor.Depth())
			}
			cursor.Feed(text[at])
		}
	})
}
