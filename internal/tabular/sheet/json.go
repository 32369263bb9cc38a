package sheet

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendValue writes a cell as JSON, and a comma.
func AppendValue(out []byte, c Cell) []byte {
	switch c.Kind {
	case Empty:
		out = append(out, "null"...)
	case String:
		out, _ = jsontext.AppendQuote(out, c.Text) // a cell is valid UTF-8
	default:
		out = append(out, c.Text...)
	}
	return append(out, ',')
}

// AppendMember is [AppendValue] under a key.
func AppendMember(out []byte, key string, c Cell) []byte {
	out, _ = jsontext.AppendQuote(out, key) // it came from a cell
	return AppendValue(append(out, ':'), c)
}

// Close ends an object or a list, in place of its last comma.
func Close(out []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), bracket)
}
