package document

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/document/pdf"
)

func (r *reader) readPDF() {
	data := r.bytes()
	if r.err != nil {
		return
	}
	file, err := pdf.Open(r.ctx, data)
	if err != nil {
		r.fail(err)
		return
	}
	defer file.Close()
	r.isPrinted = true
	r.pages.isFixed = r.pages.isFixed || r.depth == 0
	var header []pdf.Block // of the table that ended the page before
	for i := 0; i < file.Pages && r.err == nil; i++ {
		r.startPage("Page", i+1)
		if r.depth == 0 && !r.pages.isKeeping && (i+1 >= r.pages.first || i+1 < r.pages.first-headerReach) {
			continue
		}
		page, err := file.Page(i)
		r.fail(err)
		header = r.readPDFPage(page, i+1, header)
	}
	for _, name := range []string{"Title", "Subject", "Keywords", "Author"} {
		value, err := file.Property(name)
		r.fail(err)
		r.property(name, piece{text: strings.ToValidUTF8(value, "")})
	}
	r.fail(file.Attachments(func(name string, data []byte) bool {
		r.readAttached("Attachment", name, data, "")
		return r.err == nil
	}))
}

// headerReach is how many pages before those asked for are read for the header of a table that runs on.
const headerReach = 20

// readPDFPage is given the header of the last table on the page before, and returns that of its own.
func (r *reader) readPDFPage(page pdf.Page, number int, header []pdf.Block) (lastHeader []pdf.Block) {
	if page.Unreadable != nil {
		r.withhold(fmt.Sprint("page ", number), page.Unreadable)
	} else if page.Images > 0 {
		r.withhold(fmt.Sprintf("%d image(s) on page %d", page.Images, number), errImage)
	}
	for rows := page.Rows; len(rows) > 0; {
		n := tableLength(rows, header)
		if n == 0 {
			r.readPDFRow(rows[0])
			rows = rows[1:]
			continue
		}
		table := rows[:n]
		if continues(table[0], header) {
			table = slices.Concat([]pdf.Row{header}, table)
		}
		r.readGrid(gridOf(table))
		header = nil
		if n > 1 || len(table) > n {
			lastHeader = widestOfFirst(table)
		}
		rows = rows[n:]
	}
	for _, note := range page.Notes {
		text := line{{text: strings.ReplaceAll(note.Text, "\r", "\n")}}
		if note.Field != "" {
			r.field(strings.Join(strings.Fields(note.Field), " "), text)
		} else {
			r.comment(piece{text: note.Author})
			r.paragraph("", text)
		}
	}
	return lastHeader
}

// tableLength returns how many of the first rows are a table. Two columns of prose are none.
func tableLength(rows []pdf.Row, header pdf.Row) int {
	const longestCell = 8 // lines
	n := slices.IndexFunc(rows, func(row pdf.Row) bool {
		isProse := slices.ContainsFunc(row, func(b pdf.Block) bool { return strings.Count(b.Text, "\n") >= longestCell })
		return len(row) < 2 || isProse
	})
	if n < 0 {
		n = len(rows)
	}
	// A row with more cells than all before it, and only words in them, is the header of another table.
	for i := 1; i < n; i++ {
		if len(rows[i]) > len(widestOfFirst(rows[:i]))+1 && isWords(rows[i]) {
			return i
		}
	}
	if n == 1 && !continues(rows[0], header) {
		return 0
	}
	return n
}

func isWords(row pdf.Row) bool {
	return !slices.ContainsFunc(row, func(b pdf.Block) bool { return strings.ContainsAny(b.Text, "0123456789@") })
}

// continues reports whether a page's first row of cells is more of a table, and does not repeat its header.
func continues(row, header pdf.Row) bool {
	if len(header) < 2 || len(row) > len(header) || len(row) < len(header)-2 || row[0].Text == header[0].Text {
		return false
	}
	const slack = 40 // points
	return !slices.ContainsFunc(row, func(b pdf.Block) bool { return distance(b, header[nearest(header, b)]) > slack })
}

// widestOfFirst returns the first row that has the most cells, of those that could be a header.
func widestOfFirst(rows []pdf.Row) pdf.Row {
	return slices.MaxFunc(rows[:min(len(rows), 5)], func(a, b pdf.Row) int { return len(a) - len(b) })
}

// distance is negative for blocks that overlap.
func distance(a, b pdf.Block) float64 { return math.Max(a.Left, b.Left) - math.Min(a.Right, b.Right) }

func nearest(columns pdf.Row, b pdf.Block) (best int) {
	for i := range columns {
		if distance(b, columns[i]) < distance(b, columns[best]) {
			best = i
		}
	}
	return best
}

// gridOf puts each block under the column that it is nearest to, so that an empty cell moves no other.
func gridOf(rows []pdf.Row) (g grid) {
	columns := widestOfFirst(rows)
	for _, row := range rows {
		cells := make([]line, len(columns))
		for i, b := range row {
			if len(row) != len(columns) {
				i = nearest(columns, b)
			}
			if cells[i] != nil {
				cells[i] = append(cells[i], piece{text: " "})
			}
			cells[i] = append(cells[i], piece{text: b.Text})
		}
		g = append(g, cells)
	}
	return g
}

// readPDFRow adds blocks that are no table: one paragraph, a label and its value, or columns of prose.
func (r *reader) readPDFRow(row pdf.Row) {
	var l line
	for _, b := range row {
		if l != nil && strings.Contains(l.String(), "\n") {
			r.paragraph("", l)
			l = nil
		}
		if l != nil {
			l = append(l, piece{text: "  "})
		}
		l = append(l, piece{text: b.Text})
	}
	if len(row) == 1 && row[0].IsHeading {
		r.paragraph("# ", l)
	} else {
		r.paragraph("", l)
	}
}
