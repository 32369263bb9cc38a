package tablemask

import (
	"errors"
	"io"
	"strconv"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

const batchBytes = 256 << 10

// aboveKey stands for the cells above the header. No header has a control character.
const aboveKey = "\x02"

// A batch is some rows, and their cells that are not blank as the result of a
// tool that read them.
type batch struct {
	rows []sheet.Row
	// header indexes rows, or is -1. It goes first in the document, as "columns".
	header int
	doc    []byte
	// places has a JSON pointer for each of the document's "rows".
	places []string
	last   bool
}

// A batcher reads a table in batches.
type batcher struct {
	*table.Table
	// keyOf returns the key under which a column's cells are to go.
	keyOf   func(table.Column) (string, error)
	started bool
	count   int
}

func (b *batcher) next() (*batch, error) {
	out := &batch{header: -1, doc: append(append([]byte(`{"table":`), rawjson.Quote(b.Name)...), `,"columns":[`...)}
	starts := !b.started && len(b.Header.Cells) > 0
	if b.started = true; starts {
		out.doc = appendCells(out.doc, b.Header)
	}
	out.doc = append(table.Close(out.doc, ']'), `,"rows":[`...)
	if starts {
		if err := b.addAbove(out); err != nil {
			return nil, err
		}
		out.header, out.rows = len(out.rows), append(out.rows, b.Header)
	}
	for size := 0; size+len(out.doc) < batchBytes; {
		row, err := b.Next()
		if out.last = errors.Is(err, io.EOF); out.last {
			break
		}
		if err == nil {
			err = out.add(row.Row, "/rows/"+strconv.Itoa(b.count), func(i int) (string, error) { return b.keyOf(b.Columns[row.Columns[i]]) })
		}
		if err != nil {
			return nil, err
		}
		size, b.count = size+len(row.Cells), b.count+min(row.Width(), 1)
	}
	out.doc = append(table.Close(out.doc, ']'), '}')
	return out, nil
}

// addAbove puts the rows above the header under every masked column's rules,
// since they could hold the values of any.
func (b *batcher) addAbove(out *batch) error {
	above := table.Column{Key: aboveKey}
	for _, c := range b.Columns {
		above.MaskedAs = append(above.MaskedAs, c.MaskedAs...)
	}
	for _, row := range b.Above {
		if err := out.add(row, "/above/"+strconv.Itoa(row.Number), func(int) (string, error) { return b.keyOf(above) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) add(row sheet.Row, place string, key func(position int) (string, error)) error {
	if b.rows = append(b.rows, row); row.Width() == 0 {
		return nil
	}
	b.doc, b.places = append(b.doc, '{'), append(b.places, place)
	for i, c := range row.Cells {
		if c.IsBlank() {
			continue
		}
		name, err := key(i)
		if err != nil {
			return err
		}
		b.doc = table.AppendMember(b.doc, name, c)
	}
	b.doc = append(table.Close(b.doc, '}'), ',')
	return nil
}

func appendCells(list []byte, row sheet.Row) []byte {
	for _, c := range row.Cells {
		if !c.IsBlank() {
			list = table.AppendValue(list, c)
		}
	}
	return list
}
