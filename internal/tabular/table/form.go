package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// A form is a table on its side, in which each label stands to the left of its value:
//
//	Name  | Mira Okafor | Date  | 2025-03-15
//	Phone | 0912345678  | Total | 1,200
type form struct {
	// isWhole is set if all of the table is one. Otherwise only labels that end in a colon count.
	isWhole bool
	columns map[string]int // indexes of Table.Columns, by label
}

// ordinaryLabel matches words that label a field, and are no one's name or address.
var ordinaryLabel = regexp.MustCompile(`(?i)^(?:[\w ]{0,12}\b(?:date|number|no\.?|id|amount|total|status|type|title|` +
	`company|department|subject|notes?|terms|role|plan|age|country|reference|invoice|order|account|project))$|` +
	`^\p{Han}{0,4}(?:日付|日期|番号|編號|號碼|金額|合計|件名|備考|備註|部署|部門|会社名?|公司|性別|年齢|年齡|職稱|役職)$`)

// cutColon returns a label without the colon that ends it.
func cutColon(cell string) (label string, hadColon bool) {
	cell = strings.TrimSpace(cell)
	label = strings.TrimSpace(strings.TrimRight(cell, ":："))
	return label, label != cell
}

// startForm reports whether the first column reads more like labels than the header does.
func (t *Table) startForm(h *head) bool {
	if h.header < 0 || h.isKeyed || t.masking == nil || h.Rows != nil {
		return false
	}
	var firsts sheet.Row
	for i := range h.filled {
		if row := h.row(i); count(row, nil) > 1 {
			firsts.Cells = append(firsts.Cells, row.Cells[slices.IndexFunc(row.Cells, isFilled)])
		}
	}
	isLabel := func(cell string) bool {
		label, hadColon := cutColon(cell)
		return !isValue(label) && (hadColon || ordinaryLabel.MatchString(label) || t.isMaskedLabel(label))
	}
	header := h.row(h.header)
	labels := texts(firsts)
	isRepeated := len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels)
	down := count(firsts, isLabel)
	across := count(header, isLabel)
	// A header has labels side by side, and a form has a value after each.
	for i := 1; i < len(header.Cells); i++ {
		if isFilled(header.Cells[i-1]) && isLabel(header.Cells[i-1].Text) && isLabel(header.Cells[i].Text) {
			return false
		}
	}
	isOneRow := len(h.filled) == 1 && across > 0
	t.form.isWhole = isOneRow || !isRepeated && down > 1 && down >= across && 2*down >= len(labels)
	if t.form.isWhole {
		for i := range labels {
			labels[i], _ = cutColon(labels[i])
		}
		t.together = t.asHeader(labels).Masking
	}
	return t.form.isWhole
}

// IsForm reports whether the table is on its side, so that its first row is no header.
func (t *Table) IsForm() bool { return t.form.isWhole }

func isFilled(c sheet.Cell) bool { return !c.IsBlank() }

// labelFields moves each value of a row below the header to the column of the label before it.
func (t *Table) labelFields(row Row) { t.label(row, t.form.isWhole) }

// labelDetails is labelFields for a row above the header, such as "Customer | Mira Okafor".
func (t *Table) labelDetails(row Row) { t.label(row, true) }

func (t *Table) label(row Row, withoutColon bool) {
	if t.masking == nil {
		return
	}
	pending := ""
	for i, c := range row.Cells {
		if c.IsBlank() {
			continue
		}
		label, hadColon := cutColon(c.Text)
		switch {
		case pending != "" && !hadColon:
			if len(t.Columns[row.Columns[i]].MaskedAs) == 0 {
				row.Columns[i] = t.columnOfLabel(pending, row.Columns[i])
			}
			pending = ""
		case (hadColon || withoutColon) && len(label) <= longestLabel && !isValue(label):
			pending = label
		}
	}
}

func (t *Table) columnOfLabel(label string, fallback int) int {
	column, known := t.form.columns[label]
	if known {
		return column
	}
	if len(t.form.columns) == MaxColumns {
		return fallback
	}
	if t.form.columns == nil {
		t.form.columns = map[string]int{}
	}
	t.form.columns[label] = t.addColumn(Column{Key: label, MaskedAs: t.maskedAs(label)})
	return t.form.columns[label]
}
