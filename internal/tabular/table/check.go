package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// regular counts the rows that have as many cells as the header, if that is two or more.
func (h *head) regular() (n int) {
	for i := max(h.header, 0); i < len(h.filled); i++ {
		if cells := len(h.row(i).Cells); cells > 1 && cells == len(h.row(h.header).Cells) {
			n++
		}
	}
	return n
}

// usualCells is how many cells a row has when no delimiter in it is astray: the
// header's number, unless every row below ends in more delimiters than it does.
func (h *head) usualCells() int {
	header, least := len(h.row(h.header).Cells), sheet.MaxColumns
	for i := h.header + 1; i < len(h.filled); i++ {
		if least = min(least, len(h.row(i).Cells)); h.row(i).Width() > header {
			return header
		}
	}
	if len(h.filled)-h.header < 3 {
		return header
	}
	return max(header, least)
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
	case !headed && (h.ruled > 0 || !r.whole && isLabels(row) && r.matters(h)):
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
