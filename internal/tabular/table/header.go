package table

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// chooseHeader goes by the rows' shapes, unless another row has the names that rules or cues know.
func (r *rules) chooseHeader(h *head) {
	h.header = h.headerByShape()
	if len(r.ruled) > 0 {
		r.preferRuledRow(h)
	}
	h.ruled = count(h.row(h.header), r.isRuled)
	h.masked = count(h.row(h.header), r.isMaskedLabel)
	if h.masked == 0 {
		r.preferCuedRow(h)
	}
}

func (r *rules) preferRuledRow(h *head) {
	widestAbove := 0
	for i := range h.filled {
		row := h.row(i)
		ruled := count(row, r.isRuled)
		best := count(h.row(h.header), r.isRuled)
		// A detail such as "Name: Mira" may stand above a wider header, and a group's name right above it.
		belowDetails := i > h.header && ruled >= best && count(row, nil) > widestAbove && widestAbove <= 2
		belowGroups := i == h.header+1 && ruled > best
		if ruled > 0 && (best == 0 || isLabels(row) && (belowDetails || belowGroups)) {
			h.header = i
		}
		widestAbove = max(widestAbove, count(row, nil))
	}
}

// preferCuedRow needs two cues, or one below a title. One alone could be a value, such as "email" among channels.
func (r *rules) preferCuedRow(h *head) {
	cells := count(h.row(h.header), nil)
	for i := range min(len(h.filled), 5) {
		row := h.row(i)
		belowTitle := cells == 1 && i == h.header+1 && count(row, nil) > 1
		isRival := i != h.header && isLabels(row) && count(row, nil) >= cells
		if !belowTitle && !isRival {
			continue
		}
		if masked := count(row, r.isMaskedLabel); masked > 1 || masked == 1 && belowTitle {
			h.header = i
			h.masked = masked
			return
		}
	}
}

// headerByShape returns the first row, or the first as wide as the table if all
// those above it look like titles, export details or the names of groups.
func (h *head) headerByShape() int {
	counts := make([]int, len(h.filled))
	for i := range counts {
		counts[i] = count(h.row(i), nil)
	}
	candidates := min(len(counts), preambleLimit+1)
	for i := 1; i < candidates; i++ {
		if h.endsNarrowPreamble(i, counts) {
			return i
		}
	}
	// Export details as wide as the table are told by the gap below them.
	for i := 1; i < candidates; i++ {
		if !h.gapAbove(i) {
			continue
		}
		startsWithDetails := counts[0] == 1 || !isLabels(h.row(0))
		if counts[i] == slices.Max(counts) && startsWithDetails && isLabels(h.row(i)) && h.isAboveValues(i) {
			return i
		}
		break
	}
	return 0
}

// endsNarrowPreamble reports whether row i is a header below narrower rows. Counts has each row's filled cells.
func (h *head) endsNarrowPreamble(i int, counts []int) bool {
	row := h.row(i)
	widestAbove := slices.Max(counts[:i])
	below := slices.Sorted(slices.Values(counts[i:]))
	median := below[(len(below)-1)/2]
	first := slices.IndexFunc(row.Cells, func(c sheet.Cell) bool { return !c.IsBlank() })
	if counts[i] <= widestAbove || counts[i] < median-1 || isValue(row.Cells[first].Text) {
		return false
	}
	mostlyLabels := count(row, isValue) < counts[i]/2
	if mostlyLabels && (widestAbove == 1 || widestAbove <= 2 && h.gapAbove(i)) {
		return true
	}
	if !isLabels(row) {
		return false
	}
	above := h.row(i - 1)
	aboveHasGaps := above.Width() > counts[i-1] && !above.Cells[0].IsBlank() ||
		counts[i-1] < counts[i]-1 && len(above.Cells) > counts[i-1]
	return widestAbove == 1 || h.gapAbove(i) ||
		h.isAboveValues(i) && (2*widestAbove <= counts[i] || aboveHasGaps || !isLabels(above))
}

// positional names a column that has no label: c1, c2 and so on.
func positional(position int) string { return "c" + strconv.Itoa(position+1) }

// isPositional reports whether the rules know the columns as c1, c2 and so on,
// which says that the file has no header.
func (r *rules) isPositional(h *head) bool {
	if h.ruled > 0 || h.isKeyed {
		return false
	}
	for position := range min(h.width(), MaxColumns) {
		if r.isMaskedLabel(positional(position)) {
			return true
		}
	}
	return false
}

// checkHeader refuses a reading in which a masked column's values could go unnoticed.
func (r *rules) checkHeader(h *head, hasHeader bool) error {
	if h.header < 0 || h.isKeyed {
		return nil
	}
	row := h.row(h.header)
	if !hasHeader {
		if h.ruled > 0 || !r.AllColumns && isLabels(row) && r.headerMatters(h) {
			return fmt.Errorf("row %d is a header with masked columns, so the file cannot be read as having none", row.Number)
		}
		return nil
	}
	standsOut := h.header == 0 || h.gapAbove(h.header) || h.isAboveValues(h.header)
	if r.AllColumns && h.masked == 0 && (!isLabels(row) || !standsOut) {
		return fmt.Errorf("every column is masked, and row %d may be values and not a header; "+
			"set has_header to false, or pass --no-header", row.Number)
	}
	return nil
}
