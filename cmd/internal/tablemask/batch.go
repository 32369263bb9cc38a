package tablemask

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

const batchBytes = 256 << 10

var errShape = errors.New("the table changed its shape while it was being masked")

// A batch is some rows, and their cells that are not blank as the result of a tool that read them:
//
//	{"table": "a.csv", "columns": ["id", "name"], "rows": [{"id": "1", "name": "Mira"}]}
type batch struct {
	rows []sheet.Row
	// header indexes rows, or is -1. In the document it is "columns".
	header int
	doc    []byte
	// above is how many of the document's "rows" stand above the header, and first counts those of earlier batches.
	above, first int
	isLast       bool
	// steps has one for each cell of rows that is not blank, less the header's. firstCell counts those of earlier batches.
	steps     []step
	firstCell uint32
}

// A step says where a cell's outcome comes from.
type step struct {
	// token is the outcome, if an earlier reading has settled it.
	token string
	// shared is the outcome of equal cells in the column. The first of them is in the document, and fills it in.
	shared   *sheet.Cell
	isRepeat bool
}

func (s step) isInDocument() bool { return s.token == "" && !s.isRepeat }

// A batcher reads a table in batches, and tells the call's masking which rules each key falls under.
type batcher struct {
	*table.Table
	ctx     context.Context
	columns []declaredColumn
	started bool
	count   int // rows below the header so far that are not blank
	cells   uint32

	// sendsAll puts every cell in the documents. Otherwise repeatsLeft, and earlier if it is not nil, spare some.
	sendsAll    bool
	repeatsLeft int
	earlier     *Tokens
	steps       []step // the last batch's, to be used again
}

// A declaredColumn is a column's key as JSON, and how many of its masked names the call has been told.
type declaredColumn struct {
	member   []byte
	maskedAs int
	repeats  repeats
}

func (b *batcher) next() (*batch, error) {
	out := &batch{header: -1, first: b.count, doc: make([]byte, 0, batchBytes+batchBytes/8)}
	out.firstCell = b.cells
	out.steps = b.steps[:0]
	hasHeader := !b.started && len(b.Header.Cells) > 0
	b.started = true
	out.doc = append(out.doc, `{"table":`...)
	out.doc = append(out.doc, rawjson.Quote(b.Name)...)
	out.doc = append(out.doc, `,"columns":[`...)
	if hasHeader {
		out.doc = appendCells(out.doc, b.Header)
	}
	out.doc = append(sheet.Close(out.doc, ']'), `,"rows":[`...)
	if hasHeader {
		for _, row := range b.AboveRows() {
			if err := b.add(out, row); err != nil {
				return nil, err
			}
			out.above += min(row.Width(), 1)
		}
		out.header = len(out.rows)
		out.rows = append(out.rows, b.Header)
	}
	for cells := 0; cells+len(out.doc) < batchBytes; {
		row, err := b.Next()
		if errors.Is(err, io.EOF) {
			out.isLast = true
			break
		}
		if err != nil {
			return nil, err
		}
		if err := b.add(out, row); err != nil {
			return nil, err
		}
		cells += len(row.Cells)
		b.count += min(row.Width(), 1)
	}
	out.doc = append(sheet.Close(out.doc, ']'), '}')
	b.steps = out.steps
	return out, nil
}

func (b *batcher) add(out *batch, row table.Row) error {
	out.rows = append(out.rows, row.Row)
	isOpen := false
	for i, c := range row.Cells {
		if c.IsBlank() {
			continue
		}
		member, err := b.declare(row.Columns[i])
		if err != nil {
			return err
		}
		s := b.stepFor(c, row.Columns[i])
		out.steps = append(out.steps, s)
		if !s.isInDocument() {
			continue
		}
		if !isOpen {
			out.doc = append(out.doc, '{')
			isOpen = true
		}
		out.doc = sheet.AppendValue(append(out.doc, member...), c)
	}
	if isOpen {
		out.doc = append(sheet.Close(out.doc, '}'), ',')
	}
	return nil
}

func (b *batcher) stepFor(c sheet.Cell, column int) (s step) {
	number := b.cells
	b.cells++
	if b.sendsAll {
		return s
	}
	s.token = b.earlier.take(number, c.Text)
	if s.token == "" && !b.Columns[column].Unsure { // whose rules may grow
		s.shared, s.isRepeat = b.columns[column].repeats.find(c, &b.repeatsLeft)
	}
	return s
}

// declare returns a column's key and colon.
func (b *batcher) declare(column int) ([]byte, error) {
	for len(b.columns) <= column {
		key := b.Columns[len(b.columns)].Key
		b.columns = append(b.columns, declaredColumn{member: append(rawjson.Quote(key), ':')})
	}
	c := &b.Columns[column]
	declared := &b.columns[column]
	if declared.maskedAs < len(c.MaskedAs) {
		for _, origin := range b.Origins(c.MaskedAs[declared.maskedAs:]) {
			if err := b.Masking().Origin(b.ctx, c.Key, origin); err != nil {
				return nil, err
			}
		}
		declared.maskedAs = len(c.MaskedAs)
	}
	return declared.member, nil
}

func appendCells(list []byte, row sheet.Row) []byte {
	for _, c := range row.Cells {
		if !c.IsBlank() {
			list = sheet.AppendValue(list, c)
		}
	}
	return list
}

// pointer returns where one of the document's "rows" is in the table.
func (b *batch) pointer(index int) string {
	if index >= b.above {
		return "/rows/" + strconv.Itoa(b.first+index-b.above)
	}
	for _, row := range b.rows {
		index -= min(row.Width(), 1)
		if index < 0 {
			return "/above/" + strconv.Itoa(row.Number)
		}
	}
	return ""
}

// A Visit is given a row and its cells as they are masked, which hold until it returns.
type Visit func(row sheet.Row, masked []sheet.Cell) error

// each visits the batch's rows, given its document as it was masked. It adds to tokens, unless that is nil.
func (b *batch) each(masked []byte, tokens *Tokens, visit Visit) error {
	r := newCellReader(masked)
	r.skip(5) // {"table": "a.csv", "columns": [
	var header, cells []sheet.Cell
	if b.header >= 0 {
		header = r.cells(nil, b.rows[b.header])
	}
	r.skip(3) // ], "rows": [
	done := 0
	for i, row := range b.rows {
		if i == b.header {
			cells = append(cells[:0], header...)
		} else {
			cells = append(cells[:0], row.Cells...)
			done += r.maskRow(cells, b.steps[done:], tokens, b.firstCell+uint32(done))
		}
		if r.failed {
			return errShape
		}
		if err := visit(row, cells); err != nil {
			return err
		}
	}
	return nil
}

// maskRow replaces a row's cells by their outcomes, and returns how many steps it took. The first cell has a number.
func (r *cellReader) maskRow(cells []sheet.Cell, steps []step, tokens *Tokens, number uint32) (taken int) {
	isOpen := false
	for i, original := range cells {
		if original.IsBlank() {
			continue
		}
		switch s := steps[taken]; {
		case s.token != "":
			cells[i] = sheet.Text(s.token)
		case s.isRepeat && s.shared.Text != original.Text:
			cells[i] = *s.shared
		case s.isInDocument():
			if !isOpen {
				r.expect('{')
				isOpen = true
			}
			r.expect('"')
			cells[i] = r.cell(original)
			if s.shared != nil {
				*s.shared = sheet.Cell{Text: strings.Clone(cells[i].Text), Kind: cells[i].Kind}
			}
			if tokens != nil {
				tokens.add(number+uint32(taken), original.Text, cells[i].Text)
			}
		}
		taken++
	}
	if isOpen {
		r.expect('}')
	}
	return taken
}

// A cellReader reads back the cells that were written as JSON.
type cellReader struct {
	decoder *jsontext.Decoder
	failed  bool
}

func newCellReader(doc []byte) *cellReader {
	return &cellReader{decoder: jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true))}
}

func (r *cellReader) token() jsontext.Token {
	token, err := r.decoder.ReadToken()
	if err != nil {
		r.failed = true
		return jsontext.Null
	}
	return token
}

func (r *cellReader) skip(tokens int) {
	for range tokens {
		r.token()
	}
}

func (r *cellReader) expect(kind jsontext.Kind) {
	if r.token().Kind() != kind {
		r.failed = true
	}
}

// cells appends a row's cells, taking the next value for each that is not blank.
func (r *cellReader) cells(out []sheet.Cell, row sheet.Row) []sheet.Cell {
	for _, c := range row.Cells {
		if !c.IsBlank() {
			c = r.cell(c)
		}
		out = append(out, c)
	}
	return out
}

func (r *cellReader) cell(original sheet.Cell) sheet.Cell {
	raw, err := r.decoder.ReadValue()
	if err != nil {
		r.failed = true
		return original
	}
	kind := original.Kind
	switch {
	case raw[0] == '"' && bytes.IndexByte(raw, '\\') >= 0:
		raw, _ = jsontext.AppendUnquote(nil, raw) // the decoder has checked it
		kind = sheet.String
	case raw[0] == '"':
		raw = raw[1 : len(raw)-1]
		kind = sheet.String
	case kind == sheet.String: // a token that stood for a number
		kind = sheet.Number
	}
	if string(raw) == original.Text {
		return original
	}
	return sheet.Cell{Text: string(raw), Kind: kind}
}
