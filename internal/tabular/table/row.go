package table

import (
	"cmp"
	"io"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// Next returns the next row below the header, blank or not, and then io.EOF.
func (t *Table) Next() (row Row, err error) {
	switch h := t.head; {
	case len(h.rows) > 0:
		row.Row, h.rows = h.rows[0], h.rows[1:]
	case h.rest == nil:
		err = io.EOF
	default:
		row.Row, err = h.rest()
	}
	if err != nil {
		return row, err
	}
	width := row.Width()
	if width > MaxColumns {
		return row, errWide
	}
	t.reach(width - 1)
	row.Columns = make([]int, len(row.Cells))
	for position := range row.Cells {
		if row.Columns[position] = -1; position < len(t.places) {
			row.Columns[position] = t.columnOf(row.Row, position)
		}
	}
	if t.last = len(row.Cells); len(t.ruled) > 0 && isLabels(row.Row) {
		t.noteHeader(row.Cells[:width])
	}
	return row, cmp.Or(t.err, t.ctx.Err())
}

// sources returns the places that a cell of a ragged row may have come from.
func (t *Table) sources(row sheet.Row, position int) []place {
	switch cells, text := len(row.Cells), row.Cells[position].Text; {
	case row.Raw == "" || t.usual == 0 || cells == t.usual:
	case cells > t.usual: // an unquoted delimiter has moved the cells after it
		return t.places[max(position-(cells-t.usual), 0):position]
	case t.last+cells-1 == t.usual && t.last > 1: // an unquoted line break has split the row
		return t.places[min(t.last-1+position, len(t.places)):min(t.last+position, len(t.places))]
	case strings.ContainsAny(text, sheet.Delimiters) || cells == 1 && !isValue(text): // it is no row of this table
		return t.places
	}
	return nil
}

func (t *Table) columnOf(row sheet.Row, position int) int {
	p := &t.places[position]
	if row.Cells[position].IsBlank() {
		return p.column
	}
	if p.column < 0 {
		p.column = t.add(positional(position), position, p.maskedAs, false)
	}
	if len(p.maskedAs) > 0 {
		return p.column
	}
	suspects := p.later
	for _, source := range t.sources(row, position) {
		suspects = union(suspects, source.maskedAs)
	}
	if len(suspects) == 0 {
		return p.column
	}
	if p.unsure < 0 {
		p.unsure = t.add(t.Columns[p.column].Key+"_unsure", position, nil, true)
	}
	t.Columns[p.unsure].MaskedAs = union(t.Columns[p.unsure].MaskedAs, suspects)
	return p.unsure
}

// noteHeader notices the header of a second table, which may order its columns differently.
func (t *Table) noteHeader(cells []sheet.Cell) {
	for position, c := range cells {
		t.places[position].later = union(t.places[position].later, t.named(c.Text))
	}
}
