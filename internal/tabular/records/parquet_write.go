package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// A CellAt returns the new cell at a place, if it has changed. Records count from 1, below the header.
type CellAt func(row, column int) (sheet.Cell, bool)

// RewriteParquet returns a copy of a Parquet file with some cells changed. The columns that they are in become strings.
// The file's statistics are made anew, and its other metadata is left out. It reports whether any value was binary,
// and so was left out too.
func RewriteParquet(data *io.SectionReader, changed map[int]bool, at CellAt) (_ []byte, hadBinary bool, err error) {
	defer recoverParquet(&err)
	file, err := openParquet(data)
	if err != nil {
		return nil, false, err
	}
	r := newParquetReader(file)
	for column := range r.leaves {
		if _, isRenamed := at(0, column); isRenamed {
			return nil, false, errors.New("the name of one of its columns holds a value; rename the column")
		}
	}
	root := group{Node: file.Schema(), fields: withStrings(file.Schema().Fields(), changed, new(int))}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy))
	for number := 1; ; number++ {
		row, err := r.nextRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, false, err
		}
		for column, values := range row.Range {
			hadBinary = dropBinary(r.leaves[column].Node, values) || hadBinary
			if changed[column] {
				cell, isChanged := at(number, column)
				setStrings(r.leaves[column], values, cell, isChanged)
			}
		}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			return nil, false, errParquet
		}
	}
	if w.Close() != nil {
		return nil, false, errParquet
	}
	return out.Bytes(), hadBinary, nil
}

func replace(old parquet.Value, with parquet.Value) parquet.Value {
	return with.Level(old.RepetitionLevel(), old.DefinitionLevel(), old.Column())
}

func dropBinary(node parquet.Node, values []parquet.Value) (found bool) {
	for i, v := range values {
		isBytes := v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray
		if v.IsNull() || !isBytes || parquetCell(node, v) != withheldBinary(len(v.ByteArray())) {
			continue
		}
		found = true
		values[i] = replace(v, parquet.ByteArrayValue([]byte{}))
		if v.Kind() == parquet.FixedLenByteArray {
			values[i] = replace(v, parquet.FixedLenByteArrayValue(make([]byte, len(v.ByteArray()))))
		}
	}
	return found
}

// setStrings turns one row's values of a column into strings: the new cell's if it has changed, and else their own.
func setStrings(leaf parquet.LeafColumn, values []parquet.Value, cell sheet.Cell, isChanged bool) {
	texts := []string{cell.Text}
	if isChanged && leaf.MaxRepetitionLevel > 0 {
		var list []json.RawMessage
		_ = json.Unmarshal([]byte(cell.Text), &list) // if it is no longer a list, the values become empty
		texts = nil
		for _, raw := range list {
			if raw[0] == '"' {
				raw = []byte(rawjson.Text(raw))
			}
			texts = append(texts, string(raw))
		}
	}
	for i, v := range values {
		text := ""
		switch {
		case v.IsNull():
			continue
		case !isChanged:
			text = parquetCell(leaf.Node, v).Text
		case i < len(texts):
			text = texts[i]
		}
		values[i] = replace(v, parquet.ByteArrayValue([]byte(text)))
	}
}

// withStrings returns fields in which some leaves are strings. Column counts the leaves.
func withStrings(fields []parquet.Field, changed map[int]bool, column *int) []parquet.Field {
	out := make([]parquet.Field, len(fields))
	for i, f := range fields {
		var node parquet.Node = f
		switch {
		case !f.Leaf():
			node = group{Node: f, fields: withStrings(f.Fields(), changed, column)}
		case changed[*column] && f.Optional():
			node = parquet.Optional(parquet.String())
		case changed[*column] && f.Repeated():
			node = parquet.Repeated(parquet.String())
		case changed[*column]:
			node = parquet.String()
		}
		if f.Leaf() {
			*column++
		}
		out[i] = field{Node: node, name: f.Name()}
	}
	return out
}

// A group keeps its fields in their order, which parquet.Group does not.
type group struct {
	parquet.Node
	fields []parquet.Field
}

func (g group) Fields() []parquet.Field { return g.fields }

type field struct {
	parquet.Node
	name string
}

func (f field) Name() string { return f.name }

// Value is only for writing Go values, which we do not.
func (field) Value(reflect.Value) reflect.Value { return reflect.Value{} }
