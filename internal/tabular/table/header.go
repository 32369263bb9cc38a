package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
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
	widest := 0 // of the rows above
	for i := 0; i < len(h.filled) && len(r.ruled) > 0; i++ {
		row, best := h.row(i), ruled(h.header)
		// A detail such as "Name: Mira" may stand above a wider header, and a group's name right above it.
		if n := ruled(i); n > 0 && (best == 0 || isLabels(row) && (i > h.header && n >= best && count(row, nil) > widest && widest <= 2 || i == h.header+1 && n > best)) {
			h.header = i
		}
		widest = max(widest, count(row, nil))
	}
	h.ruled, h.known = ruled(h.header), count(h.row(h.header), r.knows)
	// One cue could be a value, such as "email" in a column of channels.
	for i := 0; h.known == 0 && i < min(len(h.filled), 5); i++ {
		row, cells := h.row(i), count(h.row(h.header), nil)
		if isTitle := cells == 1 && i == h.header+1 && count(row, nil) > 1; isTitle || i != h.header && isLabels(row) && count(row, nil) >= cells {
			if known := count(row, r.knows); known > 1 || known == 1 && isTitle {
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
