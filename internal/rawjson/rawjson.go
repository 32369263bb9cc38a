// Package rawjson takes JSON apart one level at a time without decoding what
// is inside, so that large integers and key order survive.
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A Member is a key with its value's bytes.
type Member struct {
	Key   string
	Value []byte
}

// An Object is members in their order. Its values share the parsed bytes.
type Object []Member

var errInvalid = errors.New("not a JSON object with distinct keys")

// Invalid UTF-8 is let through here so that the engine can refuse it to the right request.
func decoder(raw []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func next(d *jsontext.Decoder, raw []byte) ([]byte, error) {
	value, err := d.ReadValue()
	end := int(d.InputOffset())
	return raw[end-len(value) : end : end], err
}

func finish(d *jsontext.Decoder) bool {
	_, closed := d.ReadToken()
	_, trailing := d.ReadToken()
	return closed == nil && errors.Is(trailing, io.EOF)
}

// Parse refuses a repeated key, on which two readers might disagree.
func Parse(raw []byte) (Object, error) {
	d := decoder(raw)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, errInvalid
	}
	object := make(Object, 0, 4)
	seen := map[string]bool{}
	for d.PeekKind() == '"' {
		name, err := d.ReadToken()
		if err != nil {
			return nil, errInvalid
		}
		key := name.String()
		value, err := next(d, raw)
		if err != nil || seen[key] {
			return nil, errInvalid
		}
		object = append(object, Member{key, value})
		seen[key] = true
	}
	if !finish(d) {
		return nil, errInvalid
	}
	return object, nil
}

// Elements returns an array's values, and false for anything else.
func Elements(raw []byte) (values [][]byte, ok bool) {
	d := decoder(raw)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '[' {
		return nil, false
	}
	for d.PeekKind() != ']' {
		value, err := next(d, raw)
		if err != nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, finish(d)
}

// Array joins values.
func Array(values [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}

// Get follows keys through nested objects, and returns nil if one is missing.
func (o Object) Get(path ...string) []byte {
	for _, m := range o {
		if m.Key == path[0] {
			return Get(m.Value, path[1:]...)
		}
	}
	return nil
}

// Get is [Object.Get] for bytes.
func Get(raw []byte, path ...string) []byte {
	if len(path) == 0 || raw == nil {
		return raw
	}
	object, _ := Parse(raw)
	return object.Get(path...)
}

// With returns a copy in which a key has the value, or is gone if that is nil.
func (o Object) With(key string, value []byte) Object {
	at := slices.IndexFunc(o, func(m Member) bool { return m.Key == key })
	o = slices.Clone(o)
	switch {
	case at < 0 && value != nil:
		return append(o, Member{key, value})
	case at >= 0 && value == nil:
		return slices.Delete(o, at, at+1)
	case at >= 0:
		o[at].Value = value
	}
	return o
}

// Replace returns raw with another value at a path, or raw itself if the path is not there.
func Replace(raw, value []byte, path ...string) []byte {
	if len(path) == 0 {
		return value
	}
	object, _ := Parse(raw)
	inner := object.Get(path[0])
	if inner == nil {
		return raw
	}
	return object.With(path[0], Replace(inner, value, path[1:]...)).Bytes()
}

// Bytes spells the object, with room for a newline after it.
func (o Object) Bytes() []byte {
	size := 3
	for _, m := range o {
		size += len(m.Key) + len(m.Value) + 4
	}
	out := append(make([]byte, 0, size), '{')
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out, _ = jsontext.AppendQuote(out, m.Key) // it mends invalid UTF-8 as well as reporting it
		out = append(append(out, ':'), m.Value...)
	}
	return append(out, '}')
}

// Quote spells a string.
func Quote(s string) []byte {
	out, _ := jsontext.AppendQuote(nil, s)
	return out
}

// Text returns a string's value, and "" for anything else.
func Text(raw []byte) (s string) {
	if len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &s) == nil {
		return s
	}
	return ""
}

// Strings calls visit with each string that is the value of the key, at any depth.
func Strings(raw []byte, key string, visit func(string)) {
	d := decoder(raw)
	for wanted := false; ; {
		token, err := d.ReadToken()
		if err != nil {
			return
		}
		kind, count := d.StackIndex(d.StackDepth())
		isKey := token.Kind() == '"' && kind == '{' && count%2 == 1
		if wanted && token.Kind() == '"' {
			visit(token.String())
		}
		wanted = isKey && token.String() == key
	}
}

// Marshal is [json.Marshal] that leaves a token's angle brackets as they are.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}
