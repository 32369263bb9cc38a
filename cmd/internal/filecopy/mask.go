package filecopy

import (
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// maskCells masks a sheet as xlsx_read would.
func (c *copier) maskCells(f table.File, sheets []sheet.Sheet, i int) (document.Changes, error) {
	f.Forms = true
	tool := "csv_read"
	if sheet.IsBook(f.Names[0]) {
		tool = "xlsx_read"
	}
	open := func(masking registry.FileMasking) (*table.Table, error) {
		return table.OpenSheet(c.ctx, f, sheets, i, masking)
	}
	reading, err := tablemask.Open(c.ctx, c.Session, c.callOf(tool), open)
	if err != nil {
		return nil, err
	}
	changes := document.Changes{}
	err = reading.Mask(c.ctx, func(row sheet.Row, masked []sheet.Cell) error {
		addChanges(changes, row, masked)
		return nil
	})
	return changes, err
}

func addChanges(changes document.Changes, row sheet.Row, after []sheet.Cell) {
	for column, before := range row.Cells {
		if after[column].Text != before.Text {
			changes[document.Place{Row: row.Number, Column: column}] = document.Change{From: before, To: after[column]}
		}
	}
}

// maskText masks a CSV, JSON or any other text.
func (c *copier) maskText(f table.File) (string, error) {
	name := f.Names[0]
	if table.IsJSON(name) && f.Data.Size() <= sheet.MaxCSVBytes {
		return tablemask.RedactJSON(c.ctx, c.Session, c.callOf("csv_read"), f)
	}
	isTable := sheet.IsCSV(name) || sheet.IsBook(name) || table.IsJSON(name)
	if !isTable {
		var err error
		if isTable, err = table.IsRuled(c.ctx, f, c.masking); err != nil {
			return "", err
		}
	}
	if !isTable {
		return maskPlain(c.ctx, c.Session, f)
	}
	reading, err := tablemask.OpenFile(c.ctx, c.Session, c.callOf("csv_read"), f)
	if err != nil {
		return "", err
	}
	place := [2]string{c.current, name}
	if c.isLearning {
		c.learnt[place], err = reading.Learn(c.ctx)
		return "", err
	}
	reading.Reuse(c.learnt[place])
	delete(c.learnt, place)
	var out strings.Builder
	err = reading.WriteCSV(c.ctx, &out)
	return out.String(), err
}
