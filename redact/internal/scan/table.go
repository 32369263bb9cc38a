package scan

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	longestHeader = 64
	// In a block of lines this many may be titles before the header.
	titleLines = 4
)

type cell struct{ start, end int }

// tables finds CSV, TSV and Markdown tables in a text, and treats each header
// as the key of the cells below it. It reads the original, in which a
// full-width comma is not a delimiter.
func (s *Search) tables(text string) error {
	var header []cell
	for at, tried := 0, 0; ; {
		length := strings.IndexByte(text[at:], '\n')
		if length < 0 {
			return nil
		}
		line, next := text[at:at+length], at+length+1
		delimiter := delimiterOf(line)
		switch {
		case delimiter == 0 && (at > 0 || len(line) > longestHeader):
			tried = 0
		case tried < titleLines:
			tried++
			header, _ = readRow(header[:0], text[:next], at, delimiter)
			end, err := s.table(text, header, next, delimiter)
			if err != nil {
				return err
			}
			if end > next {
				next, tried = end, 0
			}
		}
		at = next
	}
}

var isDelimiter = [256]bool{',': true, ';': true, '\t': true, '|': true}

// delimiterOf returns what ends a line's first cell, if that cell could be a header.
func delimiterOf(line string) byte {
	for at, spaces := 0, 0; at < min(len(line), longestHeader) && spaces < 5; at++ {
		if c := line[at]; c == ' ' {
			spaces++
		} else if isDelimiter[c] {
			return c
		} else if c == '=' || c == '{' || c == ':' {
			break
		}
	}
	return 0
}

// table masks the rows that start at the given offset, and returns where they end.
func (s *Search) table(text string, header []cell, at int, delimiter byte) (int, error) {
	keys, inPerson, err := s.headerKeys(text, header)
	if keys == nil || err != nil {
		return at, err
	}
	var row []cell
	for first, afterBlank := true, false; at < len(text); {
		var next int
		row, next = readRow(row[:0], text, at, delimiter)
		switch {
		case strings.Trim(text[at:next], " \t\r\n,;|:-=+") == "": // blank, or Markdown's rule
			if delimiter == 0 {
				return at, nil
			}
			at, afterBlank = next, afterBlank || len(row) == 1
			continue
		case delimiter == 0 && next-at > 2*longestHeader,
			delimiter != 0 && len(row) == 1,
			(first || afterBlank) && delimiter != 0 && !similar(len(row), len(keys), first):
			return at, nil
		case afterBlank:
			if other, _, _ := s.headerKeys(text, row); other != nil && !slices.ContainsFunc(row, func(c cell) bool { return strings.ContainsAny(text[c.start:c.end], "0123456789") }) {
				return at, nil // the next table
			}
		}
		for i, c := range row[:min(len(row), len(keys))] {
			keys[i].Cue(text[c.start:c.end], inPerson, func(rule int) { s.hits = append(s.hits, Hit{rule, c.start, c.end}) })
			if len(keys[i].contexts) > 0 {
				if err := s.readings(text[c.start:c.end], c.start, keys[i]); err != nil {
					return at, err
				}
			}
		}
		at, first, afterBlank = next, false, false
	}
	return at, nil
}

// similar allows a first row to be ragged, as hand-typed ones are.
func similar(cells, columns int, first bool) bool {
	return cells == columns || first && columns > 2 && cells >= columns-1 && cells <= columns+2
}

// notInLabel marks what code has and column names do not.
var notInLabel = func() (table [256]bool) {
	for _, c := range []byte("={};\"`<>!\\,") {
		table[c] = true
	}
	return table
}()

// looksLikeHeader wants short labels, where prose has clauses and code has indents and operators.
func looksLikeHeader(text string, header []cell) bool {
	labels, odd := 0, 0
	for i, c := range header {
		label := text[c.start:c.end]
		if label == "" {
			if i == 1 && labels == 0 && len(header) > 1 && text[max(c.start-1, 0)] == '\t' {
				return false
			}
			continue
		}
		labels++
		wide := utf8.RuneCountInString(label) > 16 && label[len(label)-1] >= utf8.RuneSelf
		isOdd := len(label) > longestHeader || wide || strings.Count(label, " ") > 3 || isDigit(label[0]) || hasAnySuffix(label, "。", ":")
		for at := range len(label) {
			isOdd = isOdd || notInLabel[label[at]] || label[at] == '(' && at > 0 && isAlnum(label[at-1])
		}
		if hasAnyPrefix(label, "//", "/*") || labels == 1 && strings.ContainsAny(label, "={") {
			return false
		}
		if isOdd {
			odd++
		}
	}
	// A lone label must not be a heading such as "Reset your password".
	if label := text[header[0].start:header[0].end]; len(header) == 1 && labels == 1 {
		_, second, _ := strings.Cut(label, " ")
		return odd == 0 && (isLetter(label[0]) || label[0] >= utf8.RuneSelf) && !strings.Contains(second, " ") && (second == "" || second[0]-'a' >= 26)
	}
	return labels > 1 && (odd == 0 || labels > 2 && 3*odd <= labels || labels >= 8 && odd < labels-1)
}

// headerKeys returns nil unless the cells read as labels and one of them means something.
func (s *Search) headerKeys(text string, header []cell) (keys []*Key, inPerson bool, err error) {
	if !looksLikeHeader(text, header) {
		return nil, false, nil
	}
	for _, c := range header {
		key, err := s.Key(nil, text[c.start:c.end])
		if err != nil {
			return nil, false, err
		}
		keys, inPerson = append(keys, key), inPerson || key.Evidence
	}
	if slices.ContainsFunc(keys, func(k *Key) bool {
		return len(k.cues) > 0 || len(k.contexts) > 0 && len(keys) > 1 || inPerson && k.NeedsPerson()
	}) {
		return keys, inPerson, nil
	}
	return nil, false, nil
}

// longestQuoted bounds the search for a closing quote that may never come.
const longestQuoted = 16 << 10

// readRow returns the trimmed cells of the row at an offset, and where the next row starts.
func readRow(row []cell, text string, at int, delimiter byte) ([]cell, int) {
	for {
		for at < len(text) && text[at] == ' ' {
			at++
		}
		if at == 0 && strings.HasPrefix(text, "\ufeff") {
			at = len("\ufeff")
		}
		c := cell{at, -1}
		if end := closingQuote(text, at); end > 0 && delimiter != '|' {
			c, at = cell{at + 1, end}, end+1
		}
		rest := at
		for at < len(text) && text[at] != '\n' && (text[at] != delimiter || delimiter == '|' && at > 0 && text[at-1] == '\\') {
			at++
		}
		if trimmed := len(strings.TrimRight(text[rest:at], " \r")); c.end < 0 || trimmed > 0 {
			c.end = rest + trimmed
		}
		row = append(row, c)
		if at == len(text) {
			return row, at
		}
		if at++; text[at-1] == '\n' {
			return row, at
		}
	}
}

func closingQuote(text string, at int) int {
	if at == len(text) || text[at] != '"' {
		return 0
	}
	text = text[:min(len(text), at+longestQuoted)]
	for at++; ; at += 2 {
		skip := strings.IndexByte(text[at:], '"')
		if skip < 0 {
			return 0
		}
		if at += skip; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}
