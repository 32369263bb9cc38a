package dialect

import (
	"bytes"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
)

// An edit returns the replacement for a JSON value, or nil to remove it.
type edit func(value []byte) []byte

// editText changes the text of a JSON string, and leaves any other value alone. A text that
// is unchanged keeps its own bytes, which may spell half of a surrogate pair.
func editText(value []byte, change func(string) string) []byte {
	if len(value) == 0 || value[0] != '"' {
		return value
	}
	text := rawjson.Text(value)
	if changed := change(text); changed != text {
		return rawjson.Quote(changed)
	}
	return value
}

// editAt applies an edit at each of some dotted paths, in which * is every
// element of a list. A path that is not in the value is skipped.
func editAt(value []byte, change edit, paths ...string) []byte {
	for _, path := range paths {
		value = editSteps(value, change, strings.Split(path, "."))
	}
	return value
}

// editMember is editAt for an object that is parsed already.
func editMember(object rawjson.Object, change edit, paths ...string) rawjson.Object {
	for _, path := range paths {
		steps := strings.Split(path, ".")
		if value := object.Get(steps[0]); value != nil {
			object = object.With(steps[0], editSteps(value, change, steps[1:]))
		}
	}
	return object
}

// editSteps returns the value's own bytes if nothing in it changes.
func editSteps(value []byte, change edit, steps []string) []byte {
	if len(steps) == 0 {
		return change(value)
	}
	if steps[0] == "*" {
		return editElements(value, func(element []byte) []byte { return editSteps(element, change, steps[1:]) })
	}
	object, _ := rawjson.Parse(value) // anything else has no members
	member := object.Get(steps[0])
	if member == nil {
		return value
	}
	if edited := editSteps(member, change, steps[1:]); !bytes.Equal(edited, member) {
		return object.With(steps[0], edited).Bytes()
	}
	return value
}

func editElements(list []byte, change edit) []byte {
	elements, _ := rawjson.Elements(list) // anything else has none
	var kept [][]byte
	isChanged := false
	for _, element := range elements {
		edited := change(element)
		isChanged = isChanged || !bytes.Equal(edited, element)
		if edited != nil {
			kept = append(kept, edited)
		}
	}
	if !isChanged {
		return list
	}
	return rawjson.Array(kept)
}

// withMember returns an object in which a key has a value, or is gone if that is nil.
func withMember(value []byte, key string, member []byte) []byte {
	object, _ := rawjson.Parse(value) // anything else becomes an object
	return object.With(key, member).Bytes()
}

// appendElement returns a list with one more element. Any other value counts as an empty list.
func appendElement(list, element []byte) []byte {
	elements, _ := rawjson.Elements(list)
	return rawjson.Array(append(elements, element))
}

func isEmptyList(value []byte) bool {
	elements, _ := rawjson.Elements(value)
	return len(elements) == 0
}

// withValueAt returns a copy of an object that has another value at a dotted path.
func withValueAt(object rawjson.Object, path string, value []byte) rawjson.Object {
	return editMember(object, func([]byte) []byte { return value }, path)
}

// textAt returns the string under some nested keys, or "".
func textAt(value []byte, keys ...string) string { return rawjson.Text(rawjson.Get(value, keys...)) }
