package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

func isVisible(s sheet.Sheet) bool { return !s.Hidden }

// openSheet reads the head of the sheet with a name, or else of the first visible one.
func (t *Table) openSheet(sheets []sheet.Sheet, name string) (*head, error) {
	for _, s := range sheets {
		if s.Name != "" || !s.Keyed {
			t.Sheets = append(t.Sheets, s.Name)
		}
	}
	if name == "" {
		chosen := max(slices.IndexFunc(sheets, isVisible), 0)
		t.OneOfSeveral = slices.ContainsFunc(sheets[chosen+1:], isVisible)
		return t.readChosen(sheets, chosen)
	}
	chosen := slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return s.Name == name })
	if chosen < 0 {
		chosen = slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return names.Fold(s.Name) == names.Fold(name) })
	}
	if chosen < 0 {
		return nil, fmt.Errorf("there is no such sheet; the sheets are %s", strings.Join(t.Sheets, ", "))
	}
	return t.readChosen(sheets, chosen)
}

// readChosen refuses a sheet that has none of the file's ruled columns, unless another sheet has.
func (t *Table) readChosen(sheets []sheet.Sheet, chosen int) (*head, error) {
	t.Sheet = sheets[chosen].Name
	h := t.readSheet(sheets[chosen])
	if h.err != nil {
		return nil, h.err
	}
	if h.header < 0 || h.ruled > 0 || len(t.ruled) == 0 || t.AllColumns || t.isPositional(h) || h.hasLists() {
		return h, nil
	}
	for _, s := range sheets {
		other := t.readSheet(s)
		if other.ruled > 0 || t.isPositional(other) {
			if other.width() == h.width() && !isLabels(h.row(h.header)) {
				return nil, fmt.Errorf("the sheet has no header and may continue %s, which has masked columns; "+
					"give it that header", s.Name)
			}
			return h, nil
		}
		if other.err != nil {
			return nil, other.err
		}
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
	}
	if t.Exact {
		return nil, t.headerNotFound()
	}
	return h, nil
}

// hasLists reports whether a record has a list, inside which a ruled key may stand.
func (h *head) hasLists() bool {
	return slices.ContainsFunc(h.rows, func(row sheet.Row) bool {
		return slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return c.Kind == sheet.List })
	})
}
