package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/sheet"
)

// The header is looked for in this much of a file.
const (
	headRows      = 100 // that are not blank
	headAllRows   = 10000
	headBytes     = 1 << 20
	preambleLimit = 20 // rows above a header that no rule names
)

// A head is the start of one reading of a file, with the likeliest header.
type head struct {
	rest   sheet.Rows
	rows   []sheet.Row
	filled []int // the indexes of the rows that are not blank
	// header indexes filled. It is -1 if there are no rows.
	header int
	// ruled and known count the header's cells that a column rule names, and
	// that any rule or cue does.
	ruled, known int
	err          error
}

func (r *rules) readHead(rows sheet.Rows) *head {
	h := &head{rest: rows, header: -1}
	for size := 0; len(h.filled) < headRows && len(h.rows) < headAllRows && (size < headBytes || len(h.filled) <= preambleLimit && size < 8*headBytes); {
		row, err := rows()
		if errors.Is(err, io.EOF) {
			h.rest = nil
		} else {
			h.err = err
		}
		if err != nil {
			break
		}
		if row.Width() > 0 {
			h.filled = append(h.filled, len(h.rows))
		}
		h.rows, size = append(h.rows, row), size+len(row.Raw)+len(row.Cells)
	}
	if len(h.filled) > 0 {
		r.chooseHeader(h)
	} else if h.rest != nil && h.err == nil {
		h.err = fmt.Errorf("the first %d rows are blank; remove them", len(h.rows))
	}
	return h
}

func (h *head) row(i int) sheet.Row { return h.rows[h.filled[i]] }

// gapAbove reports whether a blank row stands above one.
func (h *head) gapAbove(i int) bool {
	above, row := h.row(i-1), h.row(i)
	return h.filled[i]-h.filled[i-1] > 1 || row.Raw == "" && row.Number-above.Number > 1
}

func count(row sheet.Row, test func(cell string) bool) (n int) {
	for _, c := range row.Cells {
		if !c.IsBlank() && (test == nil || test(c.Text)) {
			n++
		}
	}
	return n
}

// isValue recognises a number, a date, a phone number or an address.
func isValue(cell string) bool {
	return strings.Contains(cell, "@") || strings.ContainsFunc(cell, unicode.IsDigit) && !strings.ContainsFunc(cell, unicode.IsLetter)
}

func isLabels(row sheet.Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return isValue(c.Text) })
}

// chooseHeader goes by the rows' shapes, unless another row has the names that rules know.
func (r *rules) chooseHeader(h *head) {
	ruled := func(i int) int { return count(h.row(i), func(cell string) bool { return len(r.named(cell)) > 0 }) }
	h.header = h.byShape()
	if ruled(h.header) == 0 {
		for i := range h.filled {
			if ruled(i) > 0 && (ruled(h.header) == 0 || count(h.row(i), nil) > count(h.row(h.header), nil) && isLabels(h.row(i))) {
				h.header = i
			}
		}
	} else if below := h.header + 1; below < len(h.filled) && ruled(below) > ruled(h.header) && isLabels(h.row(below)) {
		h.header = below
	}
	h.ruled, h.known = ruled(h.header), count(h.row(h.header), r.knows)
	// One cue could be a value, such as "email" in a column of channels.
	for i := 0; h.known == 0 && i < min(len(h.filled), 5); i++ {
		if row := h.row(i); i != h.header && isLabels(row) && count(row, nil) >= count(h.row(h.header), nil) {
			if known := count(row, r.knows); known > 1 {
				h.header, h.known = i, known
			}
		}
	}
}

// byShape returns the first row, or the first as wide as the table if all
// those above it look like titles, export details or the names of groups.
func (h *head) byShape() int {
	counts := make([]int, len(h.filled))
	for i := range counts {
		counts[i] = count(h.row(i), nil)
	}
	for i := 1; i < min(len(counts), preambleLimit+1); i++ {
		widest, below := slices.Max(counts[:i]), slices.Sorted(slices.Values(counts[i:]))
		row, above := h.row(i), h.row(i-1)
		if counts[i] <= widest || counts[i] < below[(len(below)-1)/2]-1 || isValue(row.Cells[slices.IndexFunc(row.Cells, func(c sheet.Cell) bool { return !c.IsBlank() })].Text) {
			continue
		}
		hasGaps := above.Width() > counts[i-1] && !above.Cells[0].IsBlank() || counts[i-1] < counts[i]-1 && len(above.Cells) > counts[i-1]
		switch {
		case widest == 1 && count(row, isValue) < counts[i]/2,
			widest <= 2 && h.gapAbove(i) && count(row, isValue) < counts[i]/2,
			isLabels(row) && (widest == 1 || h.gapAbove(i) || h.isAboveValues(i) && (2*widest <= counts[i] || hasGaps || !isLabels(above))):
			return i
		}
	}
	// Export details as wide as the table are told by the gap below them.
	for i := 1; i < min(len(counts), preambleLimit+1); i++ {
		if h.gapAbove(i) {
			if counts[i] == slices.Max(counts) && (counts[0] == 1 || !isLabels(h.row(0))) && isLabels(h.row(i)) && h.isAboveValues(i) {
				return i
			}
			break
		}
	}
	return 0
}

func (h *head) isAboveValues(i int) bool { return i+1 < len(h.filled) && !isLabels(h.row(i+1)) }

// regular counts the rows that have as many cells as the header, if that is two or more.
func (h *head) regular() (n int) {
	for i := max(h.header, 0); i < len(h.filled); i++ {
		if cells := len(h.row(i).Cells); cells > 1 && cells == len(h.row(h.header).Cells) {
			n++
		}
	}
	return n
}

func positional(position int) string { return "c" + strconv.Itoa(position+1) }

func (h *head) width() (width int) {
	for i := max(h.header, 0); i < len(h.filled); i++ {
		width = max(width, h.row(i).Width())
	}
	return width
}

// isPositional reports whether the rules know the columns as c1, c2 and so on,
// which says that the file has no header.
func (r *rules) isPositional(h *head) bool {
	for position := 0; h.ruled == 0 && position < min(h.width(), MaxColumns); position++ {
		if r.knows(positional(position)) {
			return true
		}
	}
	return false
}

// check refuses a reading in which a masked column's values could go unnoticed.
func (r *rules) check(h *head, headed bool) error {
	if h.header < 0 {
		return nil
	}
	row := h.row(h.header)
	switch {
	case !headed && (h.ruled > 0 || !r.whole && isLabels(row) && (h.known > 0 || len(r.personColumns(texts(row))) > 0)):
		return fmt.Errorf("row %d is a header with masked columns, so the file cannot be read as having none", row.Number)
	case headed && r.whole && h.ruled == 0 && (!isLabels(row) && h.known == 0 || h.header > 0 && h.known == 0 && !h.gapAbove(h.header) && !h.isAboveValues(h.header)):
		return fmt.Errorf("every column is masked, and row %d may be values and not a header; set has_header to false, or pass --no-header", row.Number)
	}
	return nil
}

func texts(row sheet.Row) []string {
	list := make([]string, len(row.Cells))
	for i, c := range row.Cells {
		list[i] = strings.TrimSpace(c.Text)
	}
	return list
}
