// Package records reads files of keyed records as tables: JSON, JSON Lines and Parquet. A member of a nested object
// is a column of its own, such as "address.city". No error quotes a value.
package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// maxNesting is how deep objects may lie inside a record.
const maxNesting = 32

// ErrNotRecords is the error for valid JSON that is no table.
var ErrNotRecords = errors.New("the JSON is not a list of objects; use file_read")

// JSON returns the tables of a text: a list of objects, or objects one after another as in JSON Lines. One object
// around lists of objects, such as {"customers": […], "orders": […]}, has a table for each.
func JSON(text string, isLines bool) []sheet.Sheet {
	if !isLines {
		if sheets := listsIn(text); sheets != nil {
			return sheets
		}
	}
	return []sheet.Sheet{jsonSheet("", text)}
}

func newDecoder(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
}

// listsIn returns nil unless the text is one object with lists of objects among its members.
func listsIn(text string) (sheets []sheet.Sheet) {
	d := newDecoder(text)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for d.PeekKind() == '"' && len(sheets) < sheet.MaxSheets {
		key, _ := d.ReadToken() // the next read repeats an error
		name := key.String()
		value, err := d.ReadValue()
		if err != nil {
			return nil
		}
		list := text[int(d.InputOffset())-len(value) : d.InputOffset()]
		if list[0] == '[' && strings.HasPrefix(strings.TrimSpace(list[1:]), "{") {
			sheets = append(sheets, jsonSheet(name, list))
		}
	}
	if strings.TrimSpace(text[d.InputOffset():]) != "}" {
		return nil
	}
	return sheets
}

func jsonSheet(name, text string) sheet.Sheet {
	load := func() (sheet.Content, error) {
		// Any record may have a key that those before it lack, so a first reading collects the keys.
		r := &jsonReader{text: text, decoder: newDecoder(text), columns: map[string]int{}}
		for {
			_, err := r.next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return sheet.Content{}, err
			}
		}
		r.decoder = newDecoder(text)
		return sheet.Content{Rows: withHeader(r.keys, r.next)}, nil
	}
	return sheet.Sheet{Name: name, Keyed: true, Load: load}
}

// withHeader numbers the records from 1, below a header that is row 0.
func withHeader(keys []string, next func() ([]sheet.Cell, error)) sheet.Rows {
	number := -1
	return func() (row sheet.Row, err error) {
		number++
		row.Number = number
		if number > 0 {
			row.Cells, err = next()
			return row, err
		}
		for _, key := range keys {
			row.Cells = append(row.Cells, sheet.Text(key))
		}
		return row, nil
	}
}

type jsonReader struct {
	text    string
	decoder *jsontext.Decoder
	keys    []string
	columns map[string]int // by key
	cells   []sheet.Cell
}

func (r *jsonReader) next() ([]sheet.Cell, error) {
	for {
		token, err := r.decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil, io.EOF
		case err != nil:
			return nil, r.syntaxError()
		case token.Kind() == '{':
			r.cells = make([]sheet.Cell, 0, min(len(r.keys), 64))
			err := r.readObject("", 0)
			return r.cells, err
		case token.Kind() != ']' && token.Kind() != 'n' && (token.Kind() != '[' || r.decoder.StackDepth() > 1):
			return nil, ErrNotRecords
		}
	}
}

func (r *jsonReader) syntaxError() error {
	done := r.text[:r.decoder.InputOffset()]
	return fmt.Errorf("the JSON is not valid after line %d", strings.Count(done, "\n")+1)
}

func (r *jsonReader) readObject(prefix string, depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("a record is nested more than %d deep", maxNesting)
	}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return r.syntaxError()
		}
		if token.Kind() == '}' {
			return nil
		}
		if err := r.readMember(prefix+token.String(), depth); err != nil {
			return err
		}
	}
}

func (r *jsonReader) readMember(key string, depth int) error {
	if r.decoder.PeekKind() == '[' {
		list, err := r.decoder.ReadValue()
		if err != nil {
			return r.syntaxError()
		}
		return r.set(key, sheet.Cell{Text: string(list), Kind: sheet.List})
	}
	token, err := r.decoder.ReadToken()
	if err != nil {
		return r.syntaxError()
	}
	switch token.Kind() {
	case '{':
		return r.readObject(key+".", depth+1)
	case '"':
		return r.set(key, sheet.Cell{Text: token.String(), Kind: sheet.String})
	case '0':
		return r.set(key, sheet.Cell{Text: token.String(), Kind: sheet.Number})
	case 'n':
		return r.set(key, sheet.Cell{})
	}
	return r.set(key, sheet.Boolean(token.Bool()))
}

const longestKey = 1024

func (r *jsonReader) set(key string, c sheet.Cell) (err error) {
	column, known := r.columns[key]
	if !known {
		if len(r.keys) == sheet.MaxColumns || len(key) > longestKey {
			return fmt.Errorf("the records have more than %d keys, or one of over %d bytes", sheet.MaxColumns, longestKey)
		}
		column = len(r.keys)
		r.columns[key] = column
		r.keys = append(r.keys, key)
	}
	r.cells, err = sheet.Put(r.cells, column, c)
	return err
}
