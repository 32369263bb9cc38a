// Package table finds the header of a CSV or a sheet, and which rules each cell
// below it falls under. Where that cannot be told, it refuses the file.
package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

// MaxColumns bounds a table's width, since the rules are asked about each column.
const MaxColumns = 2048

var errWide = fmt.Errorf("the table has more than %d columns", MaxColumns)

// A Table is a header and the rows below it.
type Table struct {
	Name string
	// Delimiter is a comma for a workbook, which alone has Sheet and Sheets.
	Delimiter byte
	Sheet     string
	Sheets    []string
	// OneOfSeveral is set if no sheet was named, and more than one is visible.
	OneOfSeveral bool
	// Above has the rows above the header, blank ones too.
	Above []sheet.Row
	// Header has no cells if there is none.
	Header sheet.Row
	// Columns grows when a row has a cell where none had one before.
	Columns []Column

	*rules
	head   *head
	taken  map[string]bool
	places []place
	usual  int // cells in a CSV's row, or 0 without a header
	last   int // cells in the row before
	// spill has the masked names of the last label. A place to its right that has
	// none may be more of the same: a merged cell, or one split by a delimiter.
	spill []string
}

// A Column is a key of the table's rows.
type Column struct {
	Key      string
	Position int
	// MaskedAs has the names under which rules or cues mask it.
	MaskedAs []string
	// Unsure is set for a column that takes the cells at its position that may
	// belong to a masked column, in place of their own.
	Unsure bool
}

// A place is a position in the rows.
type place struct {
	column, unsure int // or -1
	maskedAs       []string
	// later has the ruled names that a second header has put here.
	later []string
}

// A Row knows the column of each cell, or -1 for a blank cell that has none.
type Row struct {
	sheet.Row
	Columns []int
}

// Origins returns the columns whose rules apply under some names.
func (t *Table) Origins(maskedAs []string) (origins []registry.Column) {
	for _, file := range t.files {
		for _, name := range maskedAs {
			origins = append(origins, registry.Column{Source: registry.Files, Table: file, Name: name})
		}
	}
	return origins
}

func (t *Table) start(h *head, headed bool) error {
	t.head, t.taken = h, map[string]bool{}
	width := 0
	for i := range h.filled {
		width = max(width, h.row(i).Width())
	}
	if width > MaxColumns {
		return errWide
	}
	if !headed || h.header < 0 {
		for position := range width {
			t.reach(position)
			t.places[position].column = t.add(positional(position), position, t.places[position].maskedAs, false)
		}
		return nil
	}
	at := h.filled[h.header]
	t.Header, t.usual = h.rows[at], h.usualCells()
	labels := texts(t.Header)[:t.Header.Width()]
	keys := slices.Clone(labels)
	for position := range keys {
		keys[position] = cmp.Or(keys[position], positional(position))
	}
	keys = rowquery.Distinct(keys)
	var above []string // the other half of a header in two rows
	if h.header > 0 && !h.gapAbove(h.header) && isLabels(h.row(h.header-1)) && h.row(h.header-1).Width() >= min(len(labels), 3) {
		above = texts(h.row(h.header - 1))
	}
	people, _ := t.readHeader(labels)
	for position, label := range labels {
		p := place{column: -1, unsure: -1, maskedAs: t.reasons(label, keys[position])}
		if position < len(above) {
			p.maskedAs = union(p.maskedAs, t.named(above[position]))
		}
		if len(p.maskedAs) == 0 && slices.Contains(people, position) {
			p.maskedAs = t.reasons(personCue)
		}
		if label != "" {
			t.spill = p.maskedAs
		}
		p.maskedAs = union(p.maskedAs, t.spill)
		t.places, t.taken[keys[position]] = append(t.places, p), label != ""
	}
	for position := range h.width() {
		t.reach(position)
		if p := &t.places[position]; position < len(labels) && labels[position] != "" {
			p.column, t.Columns = len(t.Columns), append(t.Columns, Column{keys[position], position, p.maskedAs, false})
		} else if slices.ContainsFunc(h.rows[at:], func(r sheet.Row) bool { return position < len(r.Cells) && !r.Cells[position].IsBlank() }) {
			p.column = t.add(positional(position), position, p.maskedAs, false)
		}
	}
	t.Above, h.rows = h.rows[:at], h.rows[at+1:]
	return nil
}

// reach adds the places up to one.
func (t *Table) reach(position int) {
	for n := len(t.places); n <= position; n++ {
		p := place{column: -1, unsure: -1, maskedAs: union(t.reasons(positional(n)), t.spill)}
		if n > 0 {
			p.later = t.places[n-1].later
		}
		t.places = append(t.places, p)
	}
}

func (t *Table) add(key string, position int, maskedAs []string, unsure bool) int {
	for n, stem := 2, key; t.taken[key]; n++ {
		key = fmt.Sprint(stem, "_", n)
	}
	t.taken[key], t.Columns = true, append(t.Columns, Column{key, position, maskedAs, unsure})
	return len(t.Columns) - 1
}
