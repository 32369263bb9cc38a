// Package table finds the header of a CSV or a sheet, and which rules each cell
// below it falls under. Where that cannot be told, it refuses the file.
package table

import (
	"cmp"
	"context"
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
	// IsCSV is set for delimited text. Any other table's Delimiter is a comma.
	IsCSV     bool
	Delimiter byte
	// Sheet and Sheets are set for a file whose tables have names.
	Sheet  string
	Sheets []string
	// OneOfSeveral is set if no sheet was named, and more than one is visible.
	OneOfSeveral bool
	// Above has the rows above the header, blank ones too.
	Above []sheet.Row
	// Header has no cells if there is none.
	Header sheet.Row
	// Columns grows when a row has a cell where none had one before.
	Columns []Column

	*rules
	file      File
	head      *head
	usedKeys  map[string]bool
	positions []position
	// lastLabel has the masked names of the header's last label so far. A position to its right that has no label may
	// be more of the same: a merged cell, or one split by a delimiter.
	lastLabel     []string
	usualCells    int // in a CSV's row, or 0 without a header
	previousCells int // in the row before
	isByRow       bool
	form          form
	merges        merges
	remarks       remarks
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

// A position is one place in every row.
type position struct {
	// column and unsure index Table.Columns, or are -1.
	column, unsure int
	maskedAs       []string
	// later has the ruled names that a second header has put here.
	later []string
}

// A Row knows the column of each cell, or -1 for a blank cell that has none.
type Row struct {
	sheet.Row
	Columns []int
}

func newTable(ctx context.Context, f File, masking registry.FileMasking) *Table {
	return &Table{Name: f.Names[0], Delimiter: ',', file: f, rules: newRules(ctx, masking, f.Names)}
}

// Masking returns what to ask about the columns' [Table.Origins], or nil. It knows the header: "name" is masked
// beside "birthday", though not beside "price".
func (t *Table) Masking() registry.FileMasking { return t.together }

// IsReadByRow reports whether a cell can change how another of its row is masked.
func (t *Table) IsReadByRow() bool { return t.isByRow || t.IsForm() }

// Origins returns the columns whose rules apply under some names.
func (t *Table) Origins(maskedAs []string) (origins []registry.Column) {
	for _, file := range t.files {
		for _, name := range maskedAs {
			origins = append(origins, registry.Column{Source: registry.Files, Table: file, Name: name})
		}
	}
	return origins
}

// start lays out the columns.
func (t *Table) start(h *head) error {
	t.head = h
	t.usedKeys = map[string]bool{}
	width := 0
	for _, row := range h.rows {
		width = max(width, row.Width())
	}
	if width > MaxColumns {
		return errWide
	}
	hasHeader := h.isKeyed || !t.file.NoHeader && !t.isPositional(h)
	if t.file.Forms && t.startForm(h) {
		hasHeader = false
	} else if err := t.checkHeader(h, hasHeader); err != nil && t.err == nil {
		return err
	}
	if hasHeader && h.header >= 0 {
		t.startBelowHeader(h)
	} else {
		t.extendTo(width - 1)
		for i := range t.positions {
			t.positions[i].column = t.addColumn(Column{Key: positional(i), Position: i, MaskedAs: t.positions[i].maskedAs})
		}
	}
	if t.file.FillMerged {
		t.merges = newMerges(h.Merges, t.Header.Number)
	}
	return t.err
}

func (t *Table) startBelowHeader(h *head) {
	at := h.filled[h.header]
	t.Header = h.rows[at]
	t.usualCells = h.usualCells()
	labels := texts(t.Header)[:t.Header.Width()]
	keys := slices.Clone(labels)
	for i := range keys {
		keys[i] = cmp.Or(keys[i], positional(i))
	}
	keys = rowquery.Distinct(keys)
	t.readLabels(h, labels, keys)

	for i := range h.width() {
		t.extendTo(i)
		p := &t.positions[i]
		hasCell := func(row sheet.Row) bool { return i < len(row.Cells) && !row.Cells[i].IsBlank() }
		if i < len(labels) && labels[i] != "" {
			p.column = len(t.Columns)
			t.Columns = append(t.Columns, Column{Key: keys[i], Position: i, MaskedAs: p.maskedAs})
		} else if slices.ContainsFunc(h.rows[at:], hasCell) {
			p.column = t.addColumn(Column{Key: positional(i), Position: i, MaskedAs: p.maskedAs})
		}
	}
	t.Above = h.rows[:at]
	h.rows = h.rows[at+1:]
}

// readLabels adds a position for each of the header's labels, with the names under which it is masked.
func (t *Table) readLabels(h *head, labels, keys []string) {
	var upper []string // the other half of a header in two rows
	if h.header > 0 && !h.gapAbove(h.header) {
		if above := h.row(h.header - 1); isLabels(above) && above.Width() >= min(len(labels), 3) {
			upper = texts(above)
		}
	}
	header := t.asHeader(labels)
	t.together = header.Masking
	t.isByRow = header.ByRow
	for i, label := range labels {
		maskedAs := t.maskedAs(label, keys[i])
		if i < len(upper) {
			maskedAs = union(maskedAs, t.ruledAs(upper[i]))
		}
		if h.isKeyed {
			maskedAs = union(maskedAs, t.ruledInPath(label))
		}
		if label != "" {
			t.lastLabel = maskedAs
			t.usedKeys[keys[i]] = true
		}
		t.positions = append(t.positions, position{column: -1, unsure: -1, maskedAs: union(maskedAs, t.lastLabel)})
	}
}

// extendTo adds the positions up to one.
func (t *Table) extendTo(last int) {
	for i := len(t.positions); i <= last; i++ {
		p := position{column: -1, unsure: -1, maskedAs: union(t.maskedAs(positional(i)), t.lastLabel)}
		if i > 0 {
			p.later = t.positions[i-1].later
		}
		t.positions = append(t.positions, p)
	}
}

// addColumn gives a column a key that no other has, and returns its index.
func (t *Table) addColumn(c Column) int {
	stem := c.Key
	for n := 2; t.usedKeys[c.Key]; n++ {
		c.Key = fmt.Sprint(stem, "_", n)
	}
	t.usedKeys[c.Key] = true
	t.Columns = append(t.Columns, c)
	return len(t.Columns) - 1
}
