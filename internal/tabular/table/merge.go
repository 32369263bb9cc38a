package table

import (
	"slices"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// merges repeats each merged cell in the rows that it spans.
type merges struct {
	waiting []sheet.Merge // by their first row
	open    map[int]openMerge
}

// An openMerge is the merged cell that a column is in.
type openMerge struct {
	cell sheet.Cell
	last int
}

// newMerges leaves out those that start in the header or above it, whose labels are no values.
func newMerges(all []sheet.Merge, headerRow int) merges {
	waiting := slices.DeleteFunc(slices.Clone(all), func(m sheet.Merge) bool { return m.First <= headerRow })
	slices.SortFunc(waiting, func(a, b sheet.Merge) int { return a.First - b.First })
	return merges{waiting: waiting, open: map[int]openMerge{}}
}

func (m *merges) fill(row sheet.Row) sheet.Row {
	isCopy := false
	for column, merge := range m.open {
		if merge.last < row.Number {
			delete(m.open, column)
			continue
		}
		if column < len(row.Cells) && !row.Cells[column].IsBlank() {
			continue
		}
		if !isCopy {
			row.Cells = slices.Clone(row.Cells)
			isCopy = true
		}
		row.Cells, _ = sheet.Put(row.Cells, column, merge.cell) // a row above had that column
	}
	for ; len(m.waiting) > 0 && m.waiting[0].First <= row.Number; m.waiting = m.waiting[1:] {
		merge := m.waiting[0]
		if merge.First == row.Number && merge.Column < len(row.Cells) && !row.Cells[merge.Column].IsBlank() {
			cell := row.Cells[merge.Column]
			cell.Repeated = true
			m.open[merge.Column] = openMerge{cell, merge.Last}
		}
	}
	return row
}
