package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// remarks are the ways in which the rows read so far differ from what a spreadsheet program shows. Each list has
// indexes of Table.Columns.
type remarks struct {
	hiddenRows, firstHidden   int
	noResults, firstNoResult  int
	merged, percent, currency []int
}

func (r *remarks) note(row Row) {
	if row.Hidden {
		r.hiddenRows++
	}
	if row.Hidden && r.hiddenRows == 1 {
		r.firstHidden = row.Number
	}
	for i, c := range row.Cells {
		if c.Repeated {
			r.merged = including(r.merged, row.Columns[i])
		}
		switch c.Display {
		case sheet.Percent:
			r.percent = including(r.percent, row.Columns[i])
		case sheet.Currency:
			r.currency = including(r.currency, row.Columns[i])
		case sheet.NoResult:
			r.noResults++
			if r.noResults == 1 {
				r.firstNoResult = row.Number
			}
		}
	}
}

func including(list []int, column int) []int {
	if slices.Contains(list, column) {
		return list
	}
	return append(list, column)
}

// Remarks returns a sentence for each thing that a reader of the rows so far could get wrong.
func (t *Table) Remarks() (sentences []string) {
	say := func(format string, columns []int) {
		var keys []string
		for _, column := range columns {
			keys = append(keys, t.Columns[column].Key)
		}
		if keys != nil {
			sentences = append(sentences, fmt.Sprintf(format, strings.Join(keys, ", ")))
		}
	}
	r := t.remarks
	if r.noResults > 0 {
		sentences = append(sentences, fmt.Sprintf("%d formula(s), the first in row %d, have no saved result and count "+
			"as blank, so totals lack them; open the workbook and save it again.", r.noResults, r.firstNoResult))
	}
	if r.hiddenRows > 0 {
		sentences = append(sentences, fmt.Sprintf("%d hidden row(s) are included, the first being row %d.",
			r.hiddenRows, r.firstHidden))
	}
	var hidden []int
	for i, c := range t.Columns {
		if slices.Contains(t.head.HiddenColumns, c.Position) {
			hidden = append(hidden, i)
		}
	}
	say("Hidden columns are included: %s.", hidden)
	say("Merged cells are repeated in each of their rows: %s.", r.merged)
	say("Shown as a percent, so that 0.15 is 15%%: %s.", r.percent)
	say("Shown with a currency sign, which is left out: %s.", r.currency)
	return sentences
}
