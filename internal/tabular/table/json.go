package table

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// AppendValue writes a cell as JSON, and a comma.
func AppendValue(out []byte, c sheet.Cell) []byte {
	switch c.Kind {
	case sheet.Empty:
		out = append(out, "null"...)
	case sheet.String:
		out, _ = jsontext.AppendQuote(out, c.Text) // a cell is valid UTF-8
	default:
		out = append(out, c.Text...)
	}
	return append(out, ',')
}

// AppendMember is [AppendValue] under a key.
func AppendMember(out []byte, key string, c sheet.Cell) []byte {
	out, _ = jsontext.AppendQuote(out, key) // it came from a cell
	return AppendValue(append(out, ':'), c)
}

// Close ends an object or a list, in place of its last comma.
func Close(out []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), bracket)
}
