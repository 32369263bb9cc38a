package field

import "strings"

// Besides a byte, a delimiter may be one of these.
const (
	oneColumn = 0   // there is none
	aligned   = ' ' // columns are lined up with spaces
	bar       = '|' // or one of boxBars
)

// boxBars are the upright lines of a table that is drawn as a box. All start with boxByte, but for the
// full-width one.
var boxBars = []string{"│", "┃", "║", "┆", "┊", "｜"}

const (
	boxByte       = 0xe2
	fullWidthByte = 0xef
	byteOrderMark = "\ufeff"
)

// A rowReader splits the lines of one table into cells.
type rowReader struct {
	text       string
	margin     margin
	delimiter  byte
	isUnquoted bool // a quote means nothing
}

// delimiterAt returns the length of the delimiter at an offset, or 0.
func (r *rowReader) delimiterAt(at int) int {
	switch c := r.text[at]; {
	case r.delimiter == aligned:
		if c == ' ' && byteAt(r.text, at+1) == ' ' {
			return 2
		}
	case c == r.delimiter:
		if c != bar || byteAt(r.text, at-1) != '\\' {
			return 1
		}
	case (c == boxByte || c == fullWidthByte) && r.delimiter == bar && hasAnyPrefix(r.text[at:], boxBars...):
		return len("│")
	}
	return 0
}

// read appends the trimmed cells of the row at an offset, and returns where the next row starts.
func (r *rowReader) read(row []cell, at int) ([]cell, int) {
	text := r.text
	if strings.HasPrefix(text[at:], byteOrderMark) {
		at += len(byteOrderMark)
	}
	at = r.margin.skip(text, at)
	isDrawn := r.delimiter == bar || r.delimiter == aligned
	for {
		for at < len(text) && text[at] == ' ' {
			at++
		}
		c := cell{at, -1}
		if end := quotedCellEnd(text, at); end > 0 && !isDrawn && !r.isUnquoted {
			c = cell{at + 1, end}
			at = end + 1
		}
		unquoted := at
		for at < len(text) && text[at] != '\n' && r.delimiterAt(at) == 0 {
			at++
		}
		if length := len(strings.TrimRight(text[unquoted:at], " \r")); c.end < 0 || length > 0 {
			c.end = unquoted + length
		}
		if isDrawn {
			c = undecorated(text, c)
		}
		isLast := at == len(text) || text[at] == '\n'
		if c.start < c.end || r.delimiter != aligned || len(row) == 0 {
			row = append(row, c)
		}
		if isLast {
			return row, min(at+1, len(text))
		}
		at += r.delimiterAt(at)
	}
}

// undecorated drops the quotes, or Markdown's stars, around a cell.
func undecorated(text string, c cell) cell {
	for c.end-c.start > 2 && text[c.start] == text[c.end-1] && (isQuote(text[c.start]) || text[c.start] == '*') {
		c.start++
		c.end--
	}
	return c
}

// quotedCellEnd returns the offset of the quote that closes the cell at an offset, or 0.
func quotedCellEnd(text string, at int) int {
	if byteAt(text, at) != '"' {
		return 0
	}
	text = text[:min(len(text), at+longestQuoted)]
	for at++; ; at += 2 {
		at = indexFrom(text, at, '"')
		if at == len(text) {
			return 0
		}
		if byteAt(text, at+1) != '"' {
			return at
		}
	}
}

// isRule reports whether a line is blank or is only drawn: Markdown's |---|, or the edge of a box.
func isRule(line string) bool {
	for _, r := range line {
		isBox := r >= 0x2500 && r < 0x2580
		if !isBox && !strings.ContainsRune(" \t\r\n,;|:-=+~", r) {
			return false
		}
	}
	return true
}
