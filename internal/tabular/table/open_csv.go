package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

func (t *Table) openCSV(f File) (*head, error) {
	t.IsCSV = true
	h, err := t.readCSV(f)
	switch {
	case err != nil:
		return nil, err
	case h.err != nil:
		return nil, h.err
	case h.header >= 0 && t.Exact && !t.AllColumns && h.ruled == 0 && !t.isPositional(h):
		return nil, t.headerNotFound()
	case !sheet.IsCSV(f.Names[0]) && h.ruled == 0 && !t.AllColumns && h.regular() < max(len(h.filled)-h.header, 2):
		// Cutting a text into cells would hide what spans them from the patterns.
		return nil, errors.New("the file is not a table with the same columns in every row; use file_read")
	}
	return h, nil
}

// isDelimited reports whether a file is text with two or more columns.
func isDelimited(f File) bool {
	t := &Table{rules: &rules{files: f.Names}}
	h, err := t.readCSV(f)
	return err == nil && h.regular() > 1
}

// readCSV tries each delimiter, and refuses a delimiter or an encoding that
// would hide a masked column. An error in the rows is left in the head.
func (t *Table) readCSV(f File) (*head, error) {
	encoding, err := sheet.EncodingOf(f.Data, f.Encoding)
	if err != nil {
		return nil, err
	}
	asked := f.Delimiter
	if asked == `\t` || strings.EqualFold(asked, "tab") {
		asked = "\t"
	}
	if len(asked) > 1 || !strings.Contains(sheet.Delimiters, asked) {
		return nil, errors.New("the delimiter is one of , ; | and tab")
	}
	read := func(e sheet.Encoding, delimiter byte) *head {
		return t.readHead(sheet.Content{Rows: sheet.CSV(e.Reader(f.Data), e, delimiter)}, false)
	}
	best := t.chooseDelimiter(func(delimiter byte) *head { return read(encoding, delimiter) })
	if asked != "" && asked[0] != t.Delimiter {
		if t.AllColumns || t.headerMatters(best) || t.isPositional(best) {
			return nil, fmt.Errorf("the file has masked columns when it is split at %q, so no other delimiter is taken",
				t.Delimiter)
		}
		t.Delimiter = asked[0]
		best = read(encoding, t.Delimiter)
	}
	for _, other := range sheet.Legacy() {
		if encoding.Name == "" || other == encoding {
			continue
		}
		if rival := read(other, t.Delimiter); rival.ruled > best.ruled || rival.masked > best.masked {
			return nil, fmt.Errorf("the header has masked columns when it is read as %s, so the encoding is not %s",
				other.Name, encoding.Name)
		}
	}
	return best, nil
}

// chooseDelimiter sets the table's Delimiter, and returns the reading with it.
func (t *Table) chooseDelimiter(read func(delimiter byte) *head) (best *head) {
	order := sheet.Delimiters
	if sheet.Extension(t.files[0]) == ".tsv" {
		order = "\t,;|"
	}
	var bestScore []int
	for _, delimiter := range []byte(order) {
		h := read(delimiter)
		// A cue is found inside a longer name too, so a header that is not split proves nothing.
		cues := min(h.regular(), 1) * h.masked
		if len(h.rows) > 0 && sheet.Declared(h.rows[0].Raw) == delimiter {
			cues = MaxColumns
		}
		width := 0
		if h.header >= 0 {
			width = len(h.row(h.header).Cells)
		}
		if score := []int{h.ruled, cues, h.regular(), width}; slices.Compare(score, bestScore) > 0 {
			best = h
			bestScore = score
			t.Delimiter = delimiter
		}
	}
	return best
}
