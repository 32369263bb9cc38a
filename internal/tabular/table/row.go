package table

import (
	"io"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// Next returns the next row below the header, blank or not, and then io.EOF.
func (t *Table) Next() (Row, error) {
	next, err := t.nextRow()
	if err != nil {
		return Row{}, err
	}
	row := Row{Row: t.merges.fill(next)}
	width := row.Width()
	if width > MaxColumns {
		return row, errWide
	}
	t.extendTo(width - 1)
	row.Columns = make([]int, len(row.Cells))
	for i := range row.Cells {
		row.Columns[i] = -1
		if i < len(t.positions) {
			row.Columns[i] = t.columnOf(row.Row, i)
		}
	}
	t.previousCells = len(row.Cells)
	if len(t.ruled) > 0 && !t.head.isKeyed && !t.form.isWhole && isLabels(row.Row) {
		t.noteHeader(row.Cells[:width])
	}
	if !t.IsCSV {
		t.remarks.note(row)
	}
	if t.file.Forms {
		t.labelFields(row)
	}
	if t.err != nil {
		return row, t.err
	}
	return row, t.ctx.Err()
}

func (t *Table) nextRow() (sheet.Row, error) {
	h := t.head
	switch {
	case len(h.rows) > 0:
		row := h.rows[0]
		h.rows = h.rows[1:]
		return row, nil
	case h.Rows == nil:
		return sheet.Row{}, io.EOF
	}
	return h.Rows()
}

// AboveRows returns [Table.Above] with a column for each cell. Those rows could hold the values of any masked
// column, so they come under the rules of all. In a document they are titles as a rule, so there cues do not count.
func (t *Table) AboveRows() (rows []Row) {
	above := Column{Key: "above_header"}
	for _, c := range t.Columns {
		for _, name := range c.MaskedAs {
			if !t.file.Forms || t.AllColumns || t.isRuled(name) {
				above.MaskedAs = union(above.MaskedAs, []string{name})
			}
		}
	}
	column := -1
	for _, source := range t.Above {
		if column < 0 {
			column = t.addColumn(above)
		}
		row := Row{Row: source, Columns: make([]int, len(source.Cells))}
		for i := range row.Columns {
			row.Columns[i] = column
		}
		if t.file.Forms && above.MaskedAs == nil {
			t.labelDetails(row)
		}
		rows = append(rows, row)
	}
	return rows
}

// possibleSources returns the positions that a cell of a ragged row may have come from.
func (t *Table) possibleSources(row sheet.Row, i int) []position {
	cells := len(row.Cells)
	text := row.Cells[i].Text
	switch {
	case row.Raw == "" || t.usualCells == 0 || cells == t.usualCells:
	case cells > t.usualCells: // an unquoted delimiter has moved the cells after it
		return t.positions[max(i-(cells-t.usualCells), 0):i]
	case t.previousCells+cells-1 == t.usualCells && t.previousCells > 1: // an unquoted line break has split the row
		source := t.previousCells - 1 + i
		return t.positions[min(source, len(t.positions)):min(source+1, len(t.positions))]
	case strings.ContainsAny(text, sheet.Delimiters) || cells == 1 && !isValue(text): // it is no row of this table
		return t.positions
	}
	return nil
}

func (t *Table) columnOf(row sheet.Row, i int) int {
	p := &t.positions[i]
	if row.Cells[i].IsBlank() {
		return p.column
	}
	if p.column < 0 {
		p.column = t.addColumn(Column{Key: positional(i), Position: i, MaskedAs: p.maskedAs})
	}
	if len(p.maskedAs) > 0 {
		return p.column
	}
	suspects := p.later
	for _, source := range t.possibleSources(row, i) {
		suspects = union(suspects, source.maskedAs)
	}
	if len(suspects) == 0 {
		return p.column
	}
	if p.unsure < 0 {
		p.unsure = t.addColumn(Column{Key: t.Columns[p.column].Key + "_unsure", Position: i, Unsure: true})
	}
	t.Columns[p.unsure].MaskedAs = union(t.Columns[p.unsure].MaskedAs, suspects)
	return p.unsure
}

// noteHeader notices the header of a second table, which may order its columns differently.
func (t *Table) noteHeader(cells []sheet.Cell) {
	for i, c := range cells {
		t.positions[i].later = union(t.positions[i].later, t.ruledAs(c.Text))
	}
}

var jsonKey = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"\s*:`)

// RuledInside returns the ruled columns that stand as keys inside a cell that is a list.
func (t *Table) RuledInside(c sheet.Cell) (columns []string) {
	if c.Kind != sheet.List || len(t.ruled) == 0 {
		return nil
	}
	for _, m := range jsonKey.FindAllStringSubmatch(c.Text, -1) {
		columns = union(columns, t.ruledAs(rawjson.Text([]byte(`"`+m[1]+`"`))))
	}
	return columns
}
