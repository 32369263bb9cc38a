package tablemask

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

// scalars returns the texts of a document's values, in order, without its keys.
func scalars(doc []byte) (texts []string, _ error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true))
	for {
		container, length := d.StackIndex(d.StackDepth())
		token, err := d.ReadToken()
		if errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, errShape
		}
		if isKey := container == '{' && length%2 == 0; !isKey && strings.ContainsRune(`"0tf`, rune(token.Kind())) {
			texts = append(texts, token.String())
		}
	}
}

var errShape = errors.New("the table changed its shape while it was being masked")

// appendRows writes rows as CSV, with other texts in the cells that are not blank.
func appendRows(out []byte, rows []sheet.Row, texts []string, write func([]byte, sheet.Row, []string) []byte) ([]byte, error) {
	var cells []string
	for _, row := range rows {
		cells = cells[:0]
		for _, c := range row.Cells {
			if !c.IsBlank() {
				if len(texts) == 0 {
					return nil, errShape
				}
				c.Text, texts = texts[0], texts[1:]
			}
			cells = append(cells, c.Text)
		}
		out = write(out, row, cells)
	}
	if len(texts) > 0 {
		return nil, errShape
	}
	return out, nil
}

// csv writes the batch with the values of its masked document.
func (b *batch) csv(masked []byte, t *table.Table) ([]byte, error) {
	texts, err := scalars(masked)
	if err != nil {
		return nil, err
	}
	texts = texts[1:] // the table's name
	if b.header >= 0 {
		labels, above := filled(b.rows[b.header:b.header+1]), filled(b.rows[:b.header])
		if labels+above > len(texts) {
			return nil, errShape
		}
		texts = slices.Concat(texts[labels:labels+above], texts[:labels], texts[labels+above:])
	}
	width := 0
	for _, c := range t.Columns {
		width = max(width, c.Position+1)
	}
	if t.Sheets == nil {
		return appendRows(nil, b.rows, texts, func(out []byte, row sheet.Row, cells []string) []byte {
			return row.Splice(out, cells, func(text string) bool { return sheet.NeedsQuotes(text, t.Delimiter) })
		})
	}
	return appendRows(nil, b.rows, texts, func(out []byte, row sheet.Row, cells []string) []byte {
		for i, text := range cells {
			// A token stands in quotes if its value will need them.
			if both := text + row.Cells[i].Text; strings.Contains(both, `"`) || sheet.NeedsQuotes(both, ',') || sheet.NeedsQuotes(row.Cells[i].Text, ',') {
				cells[i] = sheet.Quote(text)
			}
		}
		return append(append(out, strings.Join(cells, ",")+strings.Repeat(",", max(width-len(cells), 0))...), '\n')
	})
}

func filled(rows []sheet.Row) (n int) {
	for _, row := range rows {
		for _, c := range row.Cells {
			if !c.IsBlank() {
				n++
			}
		}
	}
	return n
}
