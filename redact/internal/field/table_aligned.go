package field

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// mostAlignedColumns bounds the work of fitting each cell of a row to its column.
const mostAlignedColumns = 64

// A span is a range of a terminal's columns.
type span struct{ from, to int }

func (a span) overlap(b span) int { return min(a.to, b.to) - max(a.from, b.from) }

// width returns how many of a terminal's columns a text takes.
func width(text string) int {
	columns := 0
	for _, r := range text {
		columns++
		if r >= 0x2e80 && (r < 0xff61 || r > 0xffdf) {
			columns++
		}
	}
	return columns
}

// spansOf appends where each cell stands on a line that starts at an offset.
func spansOf(spans []span, text string, lineStart int, cells []cell) []span {
	column := 0
	for _, c := range cells {
		from := column + width(text[lineStart:c.start])
		column = from + width(c.in(text))
		lineStart = c.end
		spans = append(spans, span{from, column})
	}
	return spans
}

// splitWords appends each word of a cell as a cell.
func splitWords(cells []cell, text string, c cell) []cell {
	for at := c.start; at < c.end; {
		end := indexFrom(text[:c.end], at, ' ')
		if end > at {
			cells = append(cells, cell{at, end})
		}
		at = end + 1
	}
	return cells
}

// readAligned reads columns that are lined up with spaces, as kubectl, pandas and PowerShell print them.
// The header is in r.row, and starts at headerStart.
func (r *tableReader) readAligned(rows rowReader, headerStart, at int) int {
	if len(r.row) > mostAlignedColumns || !utf8.ValidString(r.text[headerStart:at]) {
		return at
	}
	header := r.alignedHeader(rows, headerStart, at)
	t, ok := newTable(r.sink, header)
	isOdd := func(c cell) bool { return isOddLabel(c.in(r.text)) || c.in(r.text) == "string" }
	if !ok || len(header) < 2 || len(header) > mostAlignedColumns || slices.ContainsFunc(header, isOdd) ||
		r.sink.isCodeAround(header[0].start) {
		return at
	}
	columns := spansOf(nil, r.text, rows.margin.skip(r.text, headerStart), header)
	row := make([]cell, len(header))
	for at < len(r.text) {
		var next int
		r.row, next = rows.read(r.row[:0], at)
		start := rows.margin.skip(r.text[:next], at)
		line := strings.TrimSpace(r.text[start:next])
		switch {
		case line == "":
			return at
		case isRule(line):
		case len(r.row) == len(header):
			t.addRow(r.row)
		case r.fit(row, columns, start):
			t.addRow(row)
		default:
			return at
		}
		at = next
	}
	return at
}

// alignedHeader splits the cells of r.row further, where the line below shows one space to part two columns.
func (r *tableReader) alignedHeader(rows rowReader, headerStart, next int) []cell {
	below, _ := rows.read(nil, next)
	belowStart := rows.margin.skip(r.text, next)
	if len(below) > mostAlignedColumns {
		return nil
	}
	if line := r.text[belowStart:max(belowStart, below[len(below)-1].end)]; isRule(line) {
		below = splitWords(nil, r.text, cell{belowStart, belowStart + min(len(line), 16*longestLabel)})
	}
	belowSpans := spansOf(nil, r.text, belowStart, below)
	under := func(s span) int { return slices.IndexFunc(belowSpans, func(b span) bool { return b.overlap(s) > 0 }) }
	var header []cell
	for _, c := range r.row {
		if c.end-c.start > 4*longestLabel {
			return nil
		}
		words := splitWords(nil, r.text, c)
		spans := spansOf(nil, r.text, rows.margin.skip(r.text, headerStart), words)
		for i, word := range words {
			isOwnColumn := i == 0 || strings.Contains(c.in(r.text), "_") ||
				under(spans[i-1]) >= 0 && under(spans[i]) > under(spans[i-1])
			if isOwnColumn {
				header = append(header, word)
			} else {
				header[len(header)-1].end = word.end
			}
		}
	}
	return header
}

// fit puts the cells of r.row into row, each under the column that it stands in. It reports false for a line
// that is not a row.
func (r *tableReader) fit(row []cell, columns []span, lineStart int) bool {
	clear(row)
	place := func(c cell, column int) {
		if row[column].end == 0 {
			row[column].start = c.start
		}
		row[column].end = c.end
	}
	if len(r.row) > 2*mostAlignedColumns {
		return false
	}
	for i, s := range spansOf(nil, r.text, lineStart, r.row) {
		first, last := overlapped(columns, s)
		if first == last {
			place(r.row[i], first)
		}
		if first >= last {
			continue
		}
		words := splitWords(nil, r.text, r.row[i])
		if len(r.row) == 1 && len(words) > len(columns)+2 {
			return false
		}
		column := first
		for j, inCell := range spansOf(nil, r.text, r.row[i].start, words) {
			if own, end := overlapped(columns, span{s.from + inCell.from, s.from + inCell.to}); own <= end {
				column = end
			}
			place(words[j], column)
		}
	}
	filled := 0
	for _, c := range row {
		if c.end > 0 {
			filled++
		}
	}
	return filled > 1
}

// overlapped returns the first and the last column that a span overlaps. If there is none, first is past last.
func overlapped(columns []span, s span) (first, last int) {
	first = len(columns)
	last = -1
	for i, column := range columns {
		if column.overlap(s) > 0 {
			first = min(first, i)
			last = i
		}
	}
	return first, last
}
