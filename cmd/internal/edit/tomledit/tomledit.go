// Package tomledit changes keys in TOML text, and keeps its comments, order,
// line endings and byte-order mark. Each result is parsed again and compared
// with what was asked for, so an edit is either right or refused.
package tomledit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

type table = map[string]any

const bom = "\ufeff"

// Set gives a key a value: anything that go-toml can marshal. A map or a struct
// replaces the whole table, in which the keys that do not change keep their text.
func Set(text []byte, key tomlfile.Key, value any) ([]byte, error) {
	var holder table
	data, err := toml.Marshal(table{"v": value})
	if err != nil || toml.Unmarshal(data, &holder) != nil || holder["v"] == nil || !isText(value) {
		return nil, fmt.Errorf("%s: TOML cannot hold this value", key)
	}
	return edit(text, key, holder["v"])
}

// isText reports whether every string in value is UTF-8. go-toml would write any other as different characters.
func isText(value any) bool {
	_, strict := json.Marshal(value)
	_, lenient := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	return strict == nil || lenient != nil
}

// Delete removes a key, or a table with all that is in it. A missing key is no error.
func Delete(text []byte, key tomlfile.Key) ([]byte, error) { return edit(text, key, nil) }

// Update is [fileutil.Update] for a TOML file. It refuses a result that does not parse.
func Update(ctx context.Context, path string, change func(text []byte) ([]byte, error)) error {
	return fileutil.Update(ctx, path, func(old []byte) ([]byte, error) {
		if _, err := parse(path, old); err != nil {
			return nil, err
		}
		text, err := change(old)
		if err != nil {
			return nil, err
		}
		_, err = parse(path, text)
		return text, err
	})
}

// Check reports why a text cannot be edited, or nil.
func Check(text []byte) error {
	_, err := parse("", text)
	return err
}

func parse(name string, text []byte) (table, error) {
	var mistakes tomlfile.Mistakes
	root := tomlfile.Parse(name, text, &mistakes).Root
	if !utf8.Valid(text) {
		mistakes = tomlfile.Mistakes{{File: name, Problem: "only UTF-8 can be edited; save the file as UTF-8"}}
	}
	if root == nil {
		root = table{}
	}
	return root, mistakes.Err()
}

// edit gives key a parsed value, or deletes it if value is nil. It makes the same change to the text
// and to the parsed document, and refuses the result unless the two still agree.
func edit(text []byte, key tomlfile.Key, value any) ([]byte, error) {
	if len(key) == 0 || !utf8.ValidString(strings.Join(key, ".")) {
		return nil, errors.New("the key to edit is empty, or is not UTF-8")
	}
	want, err := parse("", text)
	if err != nil {
		return nil, err
	}
	parent := want
	name := key[len(key)-1]
	for i, part := range key[:len(key)-1] {
		if parent[part] == nil {
			parent[part] = table{}
		}
		inner, ok := parent[part].(table)
		if !ok {
			return nil, fmt.Errorf("%s is not a table", key[:i+1])
		}
		parent = inner
	}
	body, hasBOM := bytes.CutPrefix(text, []byte(bom))
	d := newDocument(body)
	d.change(key, parent[name], value)
	if value == nil {
		delete(parent, name)
	} else {
		parent[name] = value
	}
	got, err := parse("", d.text)
	if err != nil || !equal(pruned(got, key), pruned(want, key)) {
		return nil, fmt.Errorf("%s is laid out in a way that cannot be edited safely; nothing was changed", key)
	}
	if hasBOM {
		return append([]byte(bom), d.text...), nil
	}
	return d.text, nil
}

// pruned drops the empty tables above a key, so that documents can be compared: deleting
// a.b = 1 from the text also deletes the table a, if nothing else implied it.
func pruned(t table, key tomlfile.Key) table {
	if inner, ok := t[key[0]].(table); ok && len(key) > 1 && len(pruned(inner, key[1:])) == 0 {
		delete(t, key[0])
	}
	return t
}

// equal compares values as they would be written, so that nan equals nan.
func equal(a, b any) bool { return formatValue(a) == formatValue(b) }

// change makes the fewest edits that turn old into value. Either is nil for a key that is absent.
func (d *document) change(key tomlfile.Key, old, value any) {
	oldTable, wasTable := old.(table)
	newTable, _ := value.(table)
	switch {
	case old == nil && value == nil, old != nil && value != nil && equal(old, value):
	case value == nil:
		d.remove(key)
	case wasTable && len(newTable) > 0:
		// Adding first keeps a table of dotted keys in its place.
		for _, name := range slices.Sorted(maps.Keys(newTable)) {
			d.change(key.With(name), oldTable[name], newTable[name])
		}
		for _, name := range slices.Sorted(maps.Keys(oldTable)) {
			if newTable[name] == nil {
				d.remove(key.With(name))
			}
		}
	default:
		d.overwrite(key, value)
	}
}

// overwrite writes a key's whole value: in place if one statement holds it, and otherwise anew.
func (d *document) overwrite(key tomlfile.Key, value any) {
	if d.replace(key, value) {
		return
	}
	d.remove(key)
	if newTable, isTable := value.(table); isTable {
		d.insertTable(key, newTable)
	} else {
		d.insert(key, value)
	}
}
