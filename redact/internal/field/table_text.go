package field

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// In a block of lines this many may be titles before the header.
const titleLines = 4

// A tableReader reads tables in plain text: CSV, TSV, Markdown, boxes and aligned columns. It reads those that
// stand sideways too, with a key and its value in each row.
type tableReader struct {
	sink *Sink
	text string
	row  []cell
	// tried counts the lines of this block that were not a header.
	tried int
	// sideways has the fields of the rows of two cells that were just read, and inSideways is set if there were any.
	sideways   []Field
	inSideways bool
	// above is the first row of this block, which was no header that a rule takes notice of.
	above plainHeader
}

func readTables(text string, sink *Sink) {
	r := tableReader{sink: sink, text: text}
	for at := 0; at < len(text); {
		at = r.readLine(at)
	}
	r.endSideways()
}

func (r *tableReader) endSideways() {
	if len(r.sideways) > 0 {
		r.sink.Record("", r.sideways)
		r.sideways = r.sideways[:0]
	}
	r.inSideways = false
}

// readLine reads the line at an offset, with the rows below if it is a header, and returns where to go on.
func (r *tableReader) readLine(at int) int {
	end := indexFrom(r.text, at, '\n')
	next := min(end+1, len(r.text))
	rows := rowReader{text: r.text[:next], margin: marginOf(r.text, at, end)}
	line := r.text[rows.margin.skip(r.text[:end], at):end]
	rows.delimiter = delimiterOf(line)
	switch {
	case len(line) > 2 && isRule(line):
		r.tried = 0
		if strings.TrimSpace(line) == "" {
			r.above = plainHeader{}
		}
		return next
	case rows.delimiter == oneColumn && (len(line) > longestLabel || at > 0 && !r.isUnderlined(rows.margin, next)):
		r.endSideways()
		r.inSideways = strings.HasPrefix(line, "-[ RECORD ")
		r.tried = 0
		r.above = plainHeader{}
		return next
	case rows.delimiter == ',' && isClauses(line):
		r.endSideways()
		r.tried++
		return next
	case rows.delimiter == oneColumn && strings.Contains(r.text[next:indexFrom(r.text, next, '\n')], "- -"):
		rows.delimiter = aligned
	}
	r.row, _ = rows.read(r.row[:0], at)
	rows.text = r.text
	if strings.HasPrefix(line, "||") && strings.HasSuffix(strings.TrimSpace(line), "||") {
		r.row = withoutDoubledBars(r.row)
	}
	isDeclared := strings.HasSuffix(strings.TrimSuffix(line, "\r"), "}:") && r.unwrapHeader()
	pair, isPair := twoCells(r.row, rows.delimiter)
	isPair = isPair && !isDeclared
	isSideways := false
	mayBeHeader := r.tried < titleLines || isDeclared
	if isPair {
		isSideways, mayBeHeader = r.orientation(pair, rows, next)
	} else {
		r.endSideways()
	}
	if isSideways {
		if f, ok := sidewaysField(r.sink, pair[0], pair[1]); ok {
			r.sideways = append(r.sideways, f)
		}
	}
	r.tried++
	if r.above.columns != len(r.row) {
		r.above = newPlainHeader(r.text, r.row)
	} else if r.above.hasBelow(r.text, r.row) {
		mayBeHeader = false
	}
	if mayBeHeader && next < len(r.text) {
		if tableEnd := r.readTable(rows, at, next); tableEnd > next {
			r.endSideways()
			r.tried = 0
			r.above = plainHeader{}
			return tableEnd
		}
	}
	r.inSideways = isPair
	return next
}

// unwrapHeader leaves in r.row only the names of TOON's header, users[2]{id,name}:, and reports whether it is one.
func (r *tableReader) unwrapHeader() bool {
	first := &r.row[0]
	last := &r.row[len(r.row)-1]
	opening := strings.Index(r.text[first.start:first.end], "]{")
	if opening < 0 || !strings.HasSuffix(r.text[last.start:last.end], "}:") {
		return false
	}
	first.start += opening + len("]{")
	last.end -= len("}:")
	return true
}

// withoutDoubledBars drops the empty cells that the header of a wiki's table, ||id||name||, seems to have.
func withoutDoubledBars(row []cell) []cell {
	kept := row[:1]
	for i := 2; i < len(row); i += 2 {
		kept = append(kept, row[i])
	}
	return kept
}

// isClauses reports whether the commas of a line part the clauses of a sentence, which saves splitting it.
func isClauses(line string) bool {
	cells := strings.Count(line, ",") + 1
	return byteAt(line, strings.IndexByte(line, ',')+1) == ' ' && cells < 8 && strings.Count(line, " ") >= 4*cells
}

var firstCellStops = newByteSet(",;\t| ={:\xe2\xef")

// delimiterOf returns what ends a line's first cell, if that cell could be a header.
func delimiterOf(line string) byte {
	isIndented := strings.HasPrefix(line, " ")
	line = strings.TrimLeft(line, " ")
	limit := line[:min(len(line), longestLabel)]
	for at, words := firstCellStops.find(limit, 0), 1; at < len(limit); at = firstCellStops.find(limit, at+1) {
		switch c := line[at]; c {
		case ' ':
			if byteAt(line, at+1) == ' ' {
				if strings.Contains(line, "|") || strings.Contains(line, "│") || strings.Contains(line, "┃") {
					return bar
				}
				return aligned
			}
			words++
			if words > mostLabelWords+1 {
				return oneColumn
			}
		case boxByte, fullWidthByte:
			if hasAnyPrefix(line[at:], boxBars...) {
				return bar
			}
		case '=', '{', ':':
			if c != '{' || byteAt(line, at-1) != ']' { // but for TOON's users[2]{id,name}:
				return oneColumn
			}
		default:
			return c
		}
	}
	// R and pandas part the labels by one space, and indent them past the rows' numbers.
	if isIndented && len(line) <= 4*longestLabel && strings.Contains(line, "_") && !strings.ContainsAny(line, ".,()") {
		return aligned
	}
	return oneColumn
}

// isUnderlined reports whether the line at an offset is a rule of dashes.
func (r *tableReader) isUnderlined(m margin, at int) bool {
	if at >= len(r.text) || m == (margin{}) && isAlnum(r.text[at]) {
		return false
	}
	line := r.text[at:indexFrom(r.text, at, '\n')]
	line = line[m.skip(line, 0):]
	return isRule(line) && strings.ContainsAny(line, "-─━═")
}

// twoCells returns the cells of a row that has two, not counting what lies outside a box.
func twoCells(row []cell, delimiter byte) ([]cell, bool) {
	if delimiter == bar && len(row) == 4 && row[0].start == row[0].end && row[3].start == row[3].end {
		row = row[1:3]
	}
	return row, len(row) == 2 && row[0].start < row[0].end
}

// orientation tells whether a row of two cells is a key and its value, or a header. It may be read as both.
func (r *tableReader) orientation(pair []cell, rows rowReader, next int) (isSideways, mayBeHeader bool) {
	first := pair[0].in(r.text)
	second := pair[1].in(r.text)
	isDelimited := rows.delimiter != bar && rows.delimiter != aligned
	if isDelimited && (isBlank(byteAt(r.text, pair[1].start-1)) && rows.delimiter != '\t' || second == "") {
		return false, r.tried < titleLines // a sentence with a comma
	}
	if isOddLabel(first) || isOddLabel(second) {
		return true, false
	}
	isLabel := r.sink.isLabel(second)
	differs := isLower(first[0]) != isLower(second[0]) || countDigits(second) > 1
	switch {
	case r.inSideways && !isDelimited:
		return true, false
	case r.isUnderlined(rows.margin, next) && (isLabel || !differs), isLabel && !r.inSideways:
		return false, true
	case isDelimited:
		return differs || r.inSideways && !isLabel && !isLower(second[0]), !differs && r.tried < titleLines || !r.inSideways
	}
	return true, !differs && !isASCII(second[0])
}

// IsLabel reports whether a cell is a key of some rule or starts with a common word, as a header does and a
// name or a secret does not. The key is what the rules make of the cell.
func IsLabel(label string, key *scan.Key) bool {
	if key.HasRules() {
		return true
	}
	word, _, _ := strings.Cut(scan.Words(label), " ")
	return scan.IsOrdinary(word) && !scan.IsRandom(label) && countDigits(label) < 2
}

func (s *Sink) isLabel(text string) bool { return IsLabel(text, s.Key(nil, text)) }

// readTable reads the rows below the header in r.row, and returns where they end.
func (r *tableReader) readTable(rows rowReader, headerStart, at int) int {
	if rows.delimiter == aligned {
		return r.readAligned(rows, headerStart, at)
	}
	t, ok := newTable(r.sink, r.row)
	if !ok || len(r.row) > 2 && isListInCode(r.text, r.row) || rows.delimiter != bar && r.sink.isCodeAround(r.row[0].start) && isCodeHeader(r.text, r.row) {
		return at
	}
	isFirst := true
	afterBlank := false
	for at < len(r.text) {
		var next int
		r.row, next = rows.read(r.row[:0], at)
		line := r.text[min(r.row[0].start, next):next]
		switch {
		case rows.delimiter == oneColumn:
			if isFirst && isRule(line) && len(line) > 2 {
				at = next
				continue
			}
			if isRule(line) || len(line) > 2*longestLabel || line[0] == '(' || isSentence(line) {
				return at
			}
		case isRule(line):
			at = next
			afterBlank = afterBlank || strings.TrimSpace(line) == "" && len(r.row) == 1
			continue
		case len(r.row) == 1,
			isFirst && !fitsRaggedly(len(r.row), len(t.keys)),
			afterBlank && !isFirst && len(r.row) != len(t.keys),
			afterBlank && r.isNextHeader():
			return at
		}
		t.addRow(r.row)
		at = next
		isFirst = false
		afterBlank = false
	}
	return at
}

// isListInCode recognises a line of a long list of strings, which is indented and ends with a comma.
func isListInCode(text string, header []cell) bool {
	first := header[0].start
	last := header[len(header)-1]
	if byteAt(text, first-1) == '"' {
		first--
	}
	return last.start == last.end && byteAt(text, last.start-1) == ',' && isQuote(byteAt(text, first)) &&
		isBlank(byteAt(text, first-1)) && byteAt(text, header[1].start-1) != ','
}

// isCodeHeader recognises a list of arguments that was broken into lines.
func isCodeHeader(text string, header []cell) bool {
	last := header[len(header)-1]
	return last.start == last.end || isBlank(byteAt(text, last.start-1)) || isBlank(byteAt(text, header[0].start-1))
}

// isSentence tells what follows a heading from a cell of a table with one column.
func isSentence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Count(line, " ") > 5 || hasAnySuffix(line, ":", "。") || strings.Contains(line, "::")
}

// fitsRaggedly allows a first row a cell too few or two too many, as hand-typed ones have.
func fitsRaggedly(cells, columns int) bool {
	return cells == columns || columns > 2 && cells >= columns-1 && cells <= columns+2
}

// isNextHeader reports whether r.row, after a blank line, starts another table.
func (r *tableReader) isNextHeader() bool {
	if slices.ContainsFunc(r.row, func(c cell) bool { return countDigits(c.in(r.text)) > 0 }) {
		return false
	}
	_, ok := newTable(r.sink, r.row)
	return ok
}
