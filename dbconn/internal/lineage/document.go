package lineage

import (
	"regexp"
	"strings"
)

// Extract is for taking a place out of a JSON document by constant keys, as text or as JSON.
func (a *Analysis) Extract(document Value, keys []string, asText bool) Value {
	document = a.Select(document)
	if document.IsMasked() && (document.Stored == nil || !document.isSingle()) {
		return a.Examine("reading it as JSON", document)
	}
	place := document.Stored
	for _, key := range keys {
		var err error
		place, err = a.Catalog.Inside(place, key)
		if err != nil {
			a.Fail(err)
			return document
		}
	}
	if place == nil {
		return Value{}
	}
	v := Read(place)
	if document.Stored == nil { // the query may have made the document, so its values are not to be sorted among
		return opaque(v)
	}
	if v.IsMasked() {
		v.Masked = union(v.Masked, document.Masked)
	}
	v.row = document.row
	v.typ = JSON
	if asText {
		v.typ = Text
	}
	return v
}

// extractedKeys returns the keys by which a call takes a place out of its first argument, if they are constant.
func extractedKeys(name string, args []Value) (keys []string, ok bool) {
	if len(args) < 2 {
		return nil, false
	}
	for _, arg := range args[1:] {
		if arg.kind != literal {
			return nil, false
		}
	}
	switch name {
	case "->", "->>", "json_extract", "json_value", "json_query":
		if len(args) > 2 {
			return nil, false
		}
		return pathKeys(args[1])
	case "json_extract_path", "json_extract_path_text":
		for _, arg := range args[1:] {
			if !index.MatchString(arg.literal) {
				keys = append(keys, arg.literal)
			}
		}
		return keys, true
	}
	return nil, false
}

var (
	index = regexp.MustCompile(`^-?\d+$`)
	// pathStep is a key, quoted or not, or an array index, in a path of MySQL or SQLite.
	pathStep = regexp.MustCompile(`^(?:\.([\pL\pN_$-]+)|\."([^"\\]+)"|\[(?:\d+|\*|#-\d+|last)\])`)
	label    = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ -]*$`)
)

// pathKeys reads a path such as $.items[0].name, or the bare key or index that SQLite's -> also takes.
func pathKeys(path Value) (keys []string, ok bool) {
	if path.typ == Number {
		return nil, true
	}
	rest, isPath := strings.CutPrefix(path.literal, "$")
	if !isPath {
		return []string{rest}, label.MatchString(rest)
	}
	for rest != "" {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return nil, false
		}
		if key := step[1] + step[2]; key != "" {
			keys = append(keys, key)
		}
		rest = rest[len(step[0]):]
	}
	return keys, true
}
