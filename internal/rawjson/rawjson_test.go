package rawjson

import (
	"bytes"
	"encoding/json"
	"maps"
	"testing"
	"unicode/utf8"
)

func FuzzObjectsKeepTheirValues(f *testing.F) {
	f.Add([]byte(` {"a" : 1.10, "\u0062":{"c":[7300000000000000123,"\n"]}} `))
	f.Add([]byte(`{"a":1,"a":2}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		object, err := Parse(raw)
		if err != nil || !utf8.Valid(raw) {
			return
		}
		var before, after map[string]json.RawMessage
		if json.Unmarshal(raw, &before) != nil || json.Unmarshal(object.Bytes(), &after) != nil || len(before) != len(object) ||
			!maps.EqualFunc(before, after, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
			t.Fatalf("%s became %s", raw, object.Bytes())
		}
	})
}
