package document

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// A grid is a document's table: rows of cells.
type grid [][]line

// A tableWriter adds a table in Markdown, and claims the cells of its masked columns.
type tableWriter struct {
	*reader
	table *table.Table
	// cellsOf returns a row's cells, with their places in the file.
	cellsOf func(sheet.Row) []line
	header  []line
	// isOpen is set once the current page has the table's first row.
	isOpen bool
	rules  map[int]columnRules
}

// columnRules are the rules of a column, as of when it had some number of masked names.
type columnRules struct {
	rules    []registry.Rule
	maskedAs int
}

// readGrid adds a table that is part of the document.
func (r *reader) readGrid(g grid) {
	var rows []sheet.Row
	for i, cells := range g {
		row := sheet.Row{Number: i + 1}
		for _, cell := range cells {
			present := slices.DeleteFunc(slices.Clone(cell), func(p piece) bool { return p.role == deleted })
			if present.isBlank() {
				present = cell
			}
			row.Cells = append(row.Cells, sheet.Text(present.String()))
		}
		if row.Width() > 0 {
			rows = append(rows, row)
		}
	}
	if r.err != nil || rows == nil {
		return
	}
	t, err := table.OfRows(r.ctx, r.file.Names, rows, r.masking)
	if err != nil {
		r.fail(err)
		return
	}
	r.writeTable(t, func(row sheet.Row) []line { return g[row.Number-1] })
}

// readTables adds each table of a file that is one.
func (r *reader) readTables() {
	file, err := table.Gunzip(r.file)
	if err != nil {
		r.fail(err)
		return
	}
	if table.IsGzip(r.file.Names[0]) {
		if r.spend(int(file.Data.Size())) {
			r.file = file
			r.depth++
			r.read()
		}
		return
	}
	file.FillMerged = true
	file.Forms = sheet.IsBook(file.Names[0])
	sheets, err := table.Sheets(file)
	r.fail(err)
	for i := 0; i < max(len(sheets), 1) && r.err == nil; i++ {
		var t *table.Table
		if sheets == nil {
			t, err = table.Open(r.ctx, file, r.masking)
		} else {
			r.paragraph("### ", line{{text: sheets[i].Name, role: fileName}})
			t, err = table.OpenSheet(r.ctx, file, sheets, i, r.masking)
		}
		if err != nil {
			r.fail(err)
			return
		}
		r.writeTable(t, plainCells)
		r.paragraph("", line{{text: strings.Join(t.Remarks(), " ")}})
	}
}

func plainCells(row sheet.Row) []line {
	pieces := make([]piece, len(row.Cells))
	cells := make([]line, len(row.Cells))
	for i, c := range row.Cells {
		pieces[i].text = c.Text
		cells[i] = pieces[i : i+1]
	}
	return cells
}

// readPlain adds a text file, as a table if column rules cover it.
func (r *reader) readPlain() {
	isRuled, err := table.IsRuled(r.ctx, r.file, r.masking)
	if isRuled && table.MayBeTable(r.file.Names[0]) {
		r.readTables()
		return
	}
	r.fail(err)
	content, err := sheet.ReadText(r.file.Data, r.file.Encoding)
	r.fail(err)
	r.readBody(content)
}

// readBody adds a text in which lines may have been wrapped. It returns the text as the edits leave it.
func (r *reader) readBody(content string) (edited func() string) {
	var blocks []string
	for rest := strings.ReplaceAll(content, "\r\n", "\n"); rest != "" && r.err == nil; {
		end := len(rest)
		if end > pageBytes {
			end = blockEnd(rest)
		}
		i := len(blocks)
		blocks = append(blocks, rest[:end])
		r.paragraph("", line{{text: rest[:end], set: func(s string) { blocks[i] = s }}})
		rest = rest[end:]
	}
	return func() string { return strings.Join(blocks, "") }
}

// blockEnd returns where a long text's first page can end: at a blank line, or else at a line's end.
func blockEnd(text string) int {
	for _, separator := range []string{"\n\n", "\n"} {
		if i := strings.Index(text[pageBytes:min(len(text), 2*pageBytes)], separator); i >= 0 {
			return pageBytes + i + len(separator)
		}
	}
	return len(text)
}

func (r *reader) writeTable(t *table.Table, cellsOf func(sheet.Row) []line) {
	w := &tableWriter{reader: r, table: t, cellsOf: cellsOf, rules: map[int]columnRules{}}
	for _, row := range t.AboveRows() {
		w.row(row)
	}
	w.close()
	if t.Header.Width() > 0 {
		w.row(table.Row{Row: t.Header})
		w.header = cellsOf(t.Header)
	}
	for r.err == nil {
		row, err := t.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		r.fail(err)
		w.row(row)
	}
	w.close()
}

func (w *tableWriter) close() {
	if w.isOpen {
		w.write("\n")
	}
	w.isOpen = false
}

func (w *tableWriter) row(row table.Row) {
	if row.Width() == 0 || w.err != nil {
		return
	}
	cells := w.cellsOf(row.Row)
	size := 3 * len(cells)
	for _, cell := range cells {
		size += cell.size()
	}
	keep, startsPage := w.makeRoom(size)
	if !keep {
		return
	}
	if startsPage && w.header != nil {
		w.isOpen = false
		w.writeRow(w.header, nil)
	}
	w.writeRow(cells, row.Columns)
}

// writeRow gives a form's rows no bars, under which its first label would pass for the header of the others.
func (w *tableWriter) writeRow(cells []line, columns []int) {
	isForm := w.table.IsForm()
	isLabel := true
	for i, cell := range cells {
		var rules []registry.Rule
		if i < len(columns) && columns[i] >= 0 {
			rules = w.rulesOf(columns[i])
		}
		if rules != nil && w.isPrinted { // so that the value gets the token that it has elsewhere
			cell = line{{text: unwrap(cell.String())}}
		}
		if !isForm {
			w.write("| ")
		}
		// A cell that will be masked or written back keeps its own characters, so that its token restores to them.
		at := w.writeLine(cell, rules == nil && !w.isRewriting())
		w.claim(at, rules)
		if len(w.buf) > at.end && rules != nil {
			w.claimDeleted(rules)
		}
		switch {
		case !isForm:
			w.write(" ")
		case cell.isBlank():
		case isLabel && i+1 < len(cells):
			if text := strings.TrimSpace(cell.String()); !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") {
				w.write(":")
			}
			w.write(" ")
			isLabel = false
		default:
			w.write("\n")
			isLabel = true
		}
	}
	switch {
	case isForm && !isLabel:
		w.write("\n")
	case isForm:
	case w.isOpen:
		w.write("|\n")
	default:
		w.write("|\n" + strings.Repeat("| --- ", len(cells)) + "|\n")
	}
	w.isOpen = true
}

// claimDeleted masks the deleted text of the cell that was just written, as its present text is.
func (w *tableWriter) claimDeleted(rules []registry.Rule) {
	before := w.revisions[len(w.revisions)-1]
	for _, part := range merged(before.parts) {
		if part.start >= before.deletedFrom {
			w.claim(part, rules)
		}
	}
}

func (w *tableWriter) rulesOf(column int) []registry.Rule {
	maskedAs := w.table.Columns[column].MaskedAs
	known := w.rules[column]
	if known.maskedAs == len(maskedAs) {
		return known.rules
	}
	known = columnRules{maskedAs: len(maskedAs)}
	for _, origin := range w.table.Origins(maskedAs) {
		rules, err := w.table.Masking().RulesFor(w.ctx, origin)
		w.fail(err)
		known.rules = append(known.rules, rules...)
	}
	w.rules[column] = known
	return known.rules
}
