package tablemask

import (
	"context"
	"io"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// WriteCSV masks the table and writes it as CSV. A CSV keeps every other byte.
func (r *Reading) WriteCSV(ctx context.Context, w io.Writer) error {
	return r.eachMasked(ctx, func(b *batch, masked []byte) error { return r.writeBatch(w, b, masked) })
}

func (r *Reading) writeBatch(w io.Writer, b *batch, masked []byte) error {
	width := 0
	for _, c := range r.Columns {
		width = max(width, c.Position+1)
	}
	needsQuotes := func(text string) bool { return sheet.NeedsQuotes(text, r.Delimiter) }
	out := make([]byte, 0, len(masked))
	err := b.each(masked, nil, func(row sheet.Row, cells []sheet.Cell) error {
		if r.IsCSV {
			out = row.Splice(out, cells, needsQuotes)
		} else {
			out = appendAsCSV(out, row, cells, width)
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = w.Write(out)
	return err
}

// appendAsCSV writes a sheet's row. A token stands in quotes if its value will need them.
func appendAsCSV(out []byte, row sheet.Row, masked []sheet.Cell, width int) []byte {
	needsQuotes := func(text string) bool { return strings.Contains(text, `"`) || sheet.NeedsQuotes(text, ',') }
	for i := range max(width, len(masked)) {
		if i > 0 {
			out = append(out, ',')
		}
		switch {
		case i >= len(masked):
		case needsQuotes(masked[i].Text) || needsQuotes(row.Cells[i].Text):
			out = append(out, sheet.Quote(masked[i].Text)...)
		default:
			out = append(out, masked[i].Text...)
		}
	}
	return append(out, '\n')
}
