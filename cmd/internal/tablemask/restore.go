package tablemask

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// A shape is how a text splits at one delimiter.
type shape struct {
	delimiter byte
	rows      int
	// usual counts the rows of the commonest width.
	usual, width int
	quotesToken  bool
}

// beats prefers a split at all, then fewer odd rows, then more columns. It does
// not count the usual rows: a wrong delimiter makes more, out of quoted line breaks.
func (s shape) beats(other shape) bool {
	score := func(s shape) []int { return []int{min(s.width, 2), s.usual - s.rows, s.width} }
	return slices.Compare(score(s), score(other)) > 0
}

// isCSV reports whether a text that has no name is to be taken for a CSV.
func (s shape) isCSV() bool {
	return s.quotesToken && s.rows > 1 && (s.usual >= min(s.rows, 3) || s.usual*2 >= s.rows)
}

func rowsOf(text string, delimiter byte) sheet.Rows {
	return sheet.CSV(strings.NewReader(text), sheet.Encoding{}, delimiter)
}

// shapeOf returns the zero shape for a text that cannot be read so.
func shapeOf(text string, delimiter byte) shape {
	s := shape{delimiter: delimiter}
	widths := map[int]int{}
	for next := rowsOf(text, delimiter); ; {
		row, err := next()
		if errors.Is(err, io.EOF) {
			return s
		}
		if err != nil {
			return shape{}
		}
		if row.Width() == 0 {
			continue
		}
		s.rows++
		widths[len(row.Cells)]++
		if widths[len(row.Cells)] >= s.usual {
			s.usual = widths[len(row.Cells)]
			s.width = len(row.Cells)
		}
		for _, c := range row.Cells {
			s.quotesToken = s.quotesToken || c.IsQuoted() && token.MayHold(c.Text)
		}
	}
}

func bestShape(text string, isNamedCSV bool) (best shape) {
	for _, delimiter := range []byte(sheet.Delimiters) {
		if !isNamedCSV && delimiter != ',' && strings.IndexByte(text, delimiter) < 0 {
			continue
		}
		if found := shapeOf(text, delimiter); best.rows == 0 || found.beats(best) {
			best = found
		}
	}
	return best
}

// Restore puts back a text's values, and in a CSV quotes them as cells. Without
// a name to say so, as in a pipe, a CSV is rows of like width with a token in a
// quoted cell; the cells that have no quotes then get none.
func Restore(ctx context.Context, s *redact.Session, name, text string, to redact.Recipient) (string, error) {
	start := strings.TrimSpace(text)
	isNamedCSV := sheet.IsCSV(name)
	isJSON := strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
	if !isNamedCSV && (isJSON || !strings.Contains(text, `"`)) {
		return s.Restore(ctx, text, to)
	}
	best := bestShape(text, isNamedCSV)
	if best.rows == 0 || !isNamedCSV && !best.isCSV() {
		return s.Restore(ctx, text, to)
	}
	r := &restorer{session: s, to: to, delimiter: best.delimiter, addsQuotes: isNamedCSV}
	return r.restore(ctx, text)
}

// RestoreForSpreadsheet is [Restore] for a CSV that will be opened in a spreadsheet program. A cell that its restored
// value would make a formula gets an apostrophe before it.
func RestoreForSpreadsheet(ctx context.Context, s *redact.Session, text string, to redact.Recipient) (string, error) {
	best := bestShape(text, true)
	if best.delimiter == 0 {
		return "", errors.New("the file cannot be read as a CSV; a quote may be left open")
	}
	r := &restorer{session: s, to: to, delimiter: best.delimiter, addsQuotes: true, guardsFormulas: true}
	return r.restore(ctx, text)
}

// formula matches what a spreadsheet program would run, but not a phone number, a negative number or an @handle.
var formula = regexp.MustCompile(`(?s)^\s*(?:=|[-+@].*(?:\pL[\pL\d]*\(|[|!=&])|[-+]\$?[A-Za-z]{1,3}\$?\d)`)

// A restorer restores a CSV's cells.
type restorer struct {
	session        *redact.Session
	to             redact.Recipient
	delimiter      byte
	addsQuotes     bool
	guardsFormulas bool
}

func (r *restorer) restore(ctx context.Context, text string) (string, error) {
	var out []byte
	var rows []sheet.Row
	size := 0
	for next := rowsOf(text, r.delimiter); ; {
		row, err := next()
		isEnd := err != nil // the text has been read once without an error
		if !isEnd {
			rows = append(rows, row)
			size += len(row.Raw)
		}
		if !isEnd && size < batchBytes {
			continue
		}
		out, err = r.appendRows(ctx, out, rows)
		if err != nil || isEnd {
			return string(out), err
		}
		rows = rows[:0]
		size = 0
	}
}

func (r *restorer) appendRows(ctx context.Context, out []byte, rows []sheet.Row) ([]byte, error) {
	doc := []byte{'['}
	for _, row := range rows {
		doc = appendCells(doc, row)
	}
	doc, err := r.session.RestoreJSON(ctx, sheet.Close(doc, ']'), r.to)
	if err != nil {
		return nil, err
	}
	needsQuotes := func(text string) bool { return r.addsQuotes && sheet.NeedsQuotes(text, r.delimiter) }
	values := newCellReader(doc)
	values.expect('[')
	var cells []sheet.Cell
	for _, row := range rows {
		cells = values.cells(cells[:0], row)
		for i, c := range cells {
			if r.guardsFormulas && c.Text != row.Cells[i].Text && formula.MatchString(c.Text) {
				cells[i].Text = "'" + c.Text
			}
		}
		out = row.Splice(out, cells, needsQuotes)
	}
	if values.failed {
		return nil, errShape
	}
	return out, nil
}
