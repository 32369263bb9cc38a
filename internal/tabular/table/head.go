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
	// Content's Rows are those after the head, and nil if there are none.
	sheet.Content
	rows   []sheet.Row
	filled []int // the indexes of the rows that are not blank
	// header indexes filled. It is -1 if there are no rows.
	header int
	// ruled counts the header's cells that a db_field rule names, and masked those that any rule or cue does.
	ruled, masked int
	isKeyed       bool
	err           error
}

func (r *rules) readHead(content sheet.Content, isKeyed bool) *head {
	h := &head{Content: content, header: -1, isKeyed: isKeyed}
	for size := 0; !h.isFull(size); {
		row, err := content.Rows()
		if errors.Is(err, io.EOF) {
			h.Rows = nil
			break
		}
		if err != nil {
			h.err = err
			break
		}
		if row.Width() > 0 {
			h.filled = append(h.filled, len(h.rows))
		}
		h.rows = append(h.rows, row)
		size += len(row.Raw) + len(row.Cells)
	}
	switch {
	case len(h.filled) > 0 && isKeyed:
		h.header = 0
		h.ruled = count(h.row(0), func(path string) bool { return len(r.ruledInPath(path)) > 0 })
	case len(h.filled) > 0:
		r.chooseHeader(h)
	case h.Rows != nil && h.err == nil:
		h.err = fmt.Errorf("the first %d rows are blank; remove them", len(h.rows))
	}
	return h
}

func (r *rules) readSheet(s sheet.Sheet) *head {
	content, err := s.Read()
	if err != nil {
		return &head{header: -1, err: err}
	}
	return r.readHead(content, s.Keyed)
}

// isFull reports whether the head has enough rows. Long rows get more room until a preamble could have ended.
func (h *head) isFull(size int) bool {
	limit := headBytes
	if len(h.filled) <= preambleLimit {
		limit *= 8
	}
	return len(h.filled) >= headRows || len(h.rows) >= headAllRows || size >= limit
}

// row returns one of the rows that are not blank.
func (h *head) row(i int) sheet.Row { return h.rows[h.filled[i]] }

// gapAbove reports whether a blank row stands above one.
func (h *head) gapAbove(i int) bool {
	row := h.row(i)
	return h.filled[i]-h.filled[i-1] > 1 || row.Raw == "" && row.Number-h.row(i-1).Number > 1
}

func (h *head) isAboveValues(i int) bool { return i+1 < len(h.filled) && !isLabels(h.row(i+1)) }

// width is that of the widest row from the header down.
func (h *head) width() (width int) {
	for i := max(h.header, 0); i < len(h.filled); i++ {
		width = max(width, h.row(i).Width())
	}
	return width
}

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
	header := len(h.row(h.header).Cells)
	if len(h.filled)-h.header < 3 {
		return header
	}
	least := sheet.MaxColumns
	for i := h.header + 1; i < len(h.filled); i++ {
		if h.row(i).Width() > header {
			return header
		}
		least = min(least, len(h.row(i).Cells))
	}
	return max(header, least)
}

// count returns how many of a row's cells are not blank and, if there is a test, pass it.
func count(row sheet.Row, test func(cell string) bool) (n int) {
	for _, c := range row.Cells {
		if !c.IsBlank() && (test == nil || test(c.Text)) {
			n++
		}
	}
	return n
}

// isValue recognises a number, a date, a phone number or an email address.
func isValue(cell string) bool {
	return strings.Contains(cell, "@") ||
		strings.ContainsFunc(cell, unicode.IsDigit) && !strings.ContainsFunc(cell, unicode.IsLetter)
}

func isLabels(row sheet.Row) bool {
	return !slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return isValue(c.Text) })
}

func texts(row sheet.Row) []string {
	list := make([]string, len(row.Cells))
	for i, c := range row.Cells {
		list[i] = strings.TrimSpace(c.Text)
	}
	return list
}
