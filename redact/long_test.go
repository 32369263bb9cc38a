package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// A long list is read in another way, which saves memory.
func TestEachElementOfALongListIsMaskedAsInAShortOne(t *testing.T) {
	elements := strings.Join([]string{
		`0`, `"plain"`, `"two\nlines"`, `"{\"a\":[1,2]}"`, `"[1]"`, `"see {\"a\":\"b\"} here"`,
		`"Yesterday Frank Harris called.\n"`,
		`"{\"note\":\"ask Margaret Thompson about it\"}"`,
		`"{\"Jennifer Robinson\":3}"`,
		`{"\u5c71\u7530\u592a\u90ce\u3055\u3093":1}`,
		`"{\"a\":\"\\u0051zvrx-77\"}"`, `"{\"a\":\"Qzvrx-77\"}"`, `"\u0051zvrx-77\n"`, `"x {\"a\":[\"Qzvrx-77\"]} y"`,
	}, ",") + ","
	const teachesAValue = `{"password":"Qzvrx-77"}]`
	s := newSession(t, "")
	read := func(repeats int) (list []json.RawMessage) {
		out := must.Get(s.RedactJSON(t.Context(), []byte("["+strings.Repeat(elements, repeats)+teachesAValue)))
		for _, value := range []string{"zvrx", "Harris", "Thompson", "Robinson", `\u7530`} {
			if strings.Contains(string(out), value) {
				t.Fatalf("%s is left among %d repeats", value, repeats)
			}
		}
		must.Do(json.Unmarshal(out, &list))
		return list[:len(list)-1]
	}
	long := read(5000)
	short := read(1)
	for i, element := range long {
		if want := short[i%len(short)]; string(element) != string(want) {
			t.Fatalf("element %d is %s, want %s", i, element, want)
		}
	}
}
