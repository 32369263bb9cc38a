package field

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An htmlTable is a table that is still open. Its end tags may be left out, as HTML allows.
type htmlTable struct {
	table
	hasHeader bool
	rows      int
	row       []htmlCell
	isInCell  bool
}

// An htmlCell is a range of the reader's runs of text.
type htmlCell struct {
	firstText, endText int
	isHeader           bool
}

// addTableTag follows the tags that make tables: HTML's, and those of Excel's XML.
func (r *markupReader) addTableTag(t tag) {
	if len(t.name) > len("table") {
		return
	}
	name := strings.ToLower(t.name)
	isRow := name == "tr" || t.name == "Row"
	isCell := name == "td" || name == "th" || t.name == "Cell"
	if name != "table" && !isRow && !isCell {
		return
	}
	if len(r.tables) == 0 || name == "table" && !t.isClosing && len(r.tables) < maxDepth {
		r.tables = append(r.tables, htmlTable{})
	}
	open := &r.tables[len(r.tables)-1]
	if open.isInCell {
		open.row[len(open.row)-1].endText = len(r.texts)
		open.isInCell = false
	}
	switch {
	case isCell && !t.isClosing:
		columns, _ := strconv.Atoi(attribute(t.attributes, "colspan=").in(t.attributes))
		for range min(columns, maxDepth) - 1 {
			open.row = append(open.row, htmlCell{isHeader: name == "th"})
		}
		open.row = append(open.row, htmlCell{firstText: len(r.texts), isHeader: name == "th"})
		open.isInCell = true
	case !isCell:
		r.endRow(open)
	}
	if name == "table" && t.isClosing {
		r.tables = r.tables[:len(r.tables)-1]
	}
}

// endRow reads the cells of a row as a header, as values under one, or as labels beside their values.
func (r *markupReader) endRow(t *htmlTable) {
	row := t.row
	t.row = t.row[:0]
	if len(row) == 0 {
		return
	}
	t.rows++
	cells := make([]cell, len(row))
	for i, c := range row {
		if c.firstText < c.endText {
			cells[i] = r.texts[c.firstText]
		}
	}
	hasData := slices.ContainsFunc(row, func(c htmlCell) bool { return !c.isHeader })
	isSideways := hasData && len(row)%2 == 0 && (row[0].isHeader || len(row) == 2 && r.isBesideLabel(cells))
	switch {
	case !hasData, !t.hasHeader && !isSideways && t.rows <= titleLines:
		if header, ok := newTable(r.sink, cells); ok {
			t.table = header
			t.hasHeader = true
		}
	case t.hasHeader:
		r.addRow(t, row, cells)
	case isSideways:
		var record []Field
		for i := 0; i < len(cells); i += 2 {
			if f, ok := sidewaysField(r.sink, cells[i], cells[i+1]); ok {
				record = append(record, f)
			}
		}
		r.sink.Record("", record)
	}
}

// isBesideLabel tells a label and its value from two headers.
func (r *markupReader) isBesideLabel(cells []cell) bool {
	return !r.sink.isLabel(cells[1].in(r.text))
}

// addRow reads a row under its header. Where tags split a cell, each piece of text is a value.
func (r *markupReader) addRow(t *htmlTable, row []htmlCell, firstTexts []cell) {
	t.addRow(firstTexts)
	for i, c := range row[:min(len(row), len(t.keys))] {
		for n := c.firstText + 1; n < min(c.endText, c.firstText+maxDepth); n++ {
			r.sink.Add(Field{Key: t.keys[i], Start: r.texts[n].start, End: r.texts[n].end, Syntax: scan.Cell})
		}
	}
}
