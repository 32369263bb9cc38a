package tablemask

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
)

// A shape is how a text splits at one delimiter.
type shape struct {
	rows, usual, width int // width is that of the usual rows
	quotesToken        bool
}

// beats prefers a split at all, then fewer odd rows, then more columns. It does
// not count the usual rows: a wrong delimiter makes more, out of quoted line breaks.
func (s shape) beats(other shape) bool {
	score := func(s shape) []int { return []int{min(s.width, 2), s.usual - s.rows, s.width} }
	return slices.Compare(score(s), score(other)) > 0
}

func shapeOf(text string, delimiter byte) (s shape) {
	widths := map[int]int{}
	for next := sheet.CSV(strings.NewReader(text), sheet.Encoding{}, delimiter); ; {
		row, err := next()
		if errors.Is(err, io.EOF) {
			return s
		} else if err != nil {
			return shape{}
		}
		if row.Width() == 0 {
			continue
		}
		if s.rows, widths[len(row.Cells)] = s.rows+1, widths[len(row.Cells)]+1; widths[len(row.Cells)] >= s.usual {
			s.usual, s.width = widths[len(row.Cells)], len(row.Cells)
		}
		for _, c := range row.Cells {
			s.quotesToken = s.quotesToken || c.IsQuoted() && strings.Contains(c.Text, "<REDACT:")
		}
	}
}

// Restore puts back a text's values, and in a CSV quotes them as cells. Without
// a name to say so, as in a pipe, a CSV is rows of like width with a token in a
// quoted cell; the cells that have no quotes then get none.
func Restore(ctx context.Context, s *redact.Session, name, text string, to redact.Recipient) (string, error) {
	start := strings.TrimSpace(text)
	named := sheet.IsCSV(name)
	if !named && (!strings.Contains(text, `"`) || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")) {
		return s.Restore(ctx, text, to)
	}
	var best shape
	var delimiter byte
	for _, d := range []byte(sheet.Delimiters) {
		if !named && d != ',' && strings.IndexByte(text, d) < 0 {
			continue
		}
		if found := shapeOf(text, d); best.rows == 0 || found.beats(best) {
			best, delimiter = found, d
		}
	}
	if best.rows == 0 || !named && (!best.quotesToken || best.rows == 1 || best.usual < min(best.rows, 3) && best.usual*2 < best.rows) {
		return s.Restore(ctx, text, to)
	}
	return restoreCells(ctx, s, sheet.CSV(strings.NewReader(text), sheet.Encoding{}, delimiter), delimiter, named, to)
}

func restoreCells(ctx context.Context, s *redact.Session, next sheet.Rows, delimiter byte, named bool, to redact.Recipient) (string, error) {
	var out []byte
	for last := false; !last; {
		var rows []sheet.Row
		doc := []byte{'['}
		for size := 0; size < batchBytes; {
			row, err := next()
			if last = err != nil; last { // it has been read once without an error
				break
			}
			rows, doc, size = append(rows, row), appendCells(doc, row), size+len(row.Raw)
		}
		doc, err := s.RestoreJSON(ctx, table.Close(doc, ']'), to)
		if err != nil {
			return "", err
		}
		texts, err := scalars(doc)
		if err == nil {
			out, err = appendRows(out, rows, texts, func(out []byte, row sheet.Row, cells []string) []byte {
				return row.Splice(out, cells, func(text string) bool { return named && sheet.NeedsQuotes(text, delimiter) })
			})
		}
		if err != nil {
			return "", err
		}
	}
	return string(out), nil
}
