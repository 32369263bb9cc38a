package field

import (
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// mostColumns is more than a database allows a table.
const mostColumns = 4096

// A cell is a byte range of the text.
type cell struct{ start, end int }

func (c cell) in(text string) string { return text[c.start:c.end] }

// A table makes each header the key of the cells below it, however the table is drawn.
type table struct {
	sink   *Sink
	keys   []*scan.Key
	schema SchemaTest
	record []Field
}

// newTable reports false unless the cells read as labels and some rule takes notice of one.
func newTable(sink *Sink, header []cell) (table, bool) {
	if !looksLikeHeader(sink.text, header) {
		return table{}, false
	}
	var buffer [16]*scan.Key
	keys := buffer[:0]
	var hasCue, hasEvidence, needsPerson, hasName, hasValue bool
	for _, c := range header {
		key := sink.Key(nil, c.in(sink.text))
		keys = append(keys, key)
		hasCue = hasCue || key.IsCue() || key.IsContext() && len(header) > 1
		hasEvidence = hasEvidence || key.Evidence
		needsPerson = needsPerson || key.NeedsPerson()
		hasName = hasName || key.Is(scan.NamePart)
		hasValue = hasValue || key.Is(scan.ValuePart)
	}
	isOfPeople := hasEvidence && needsPerson
	isOfPairs := hasName && hasValue && len(header) > 2
	if !hasCue && !isOfPeople && !isOfPairs {
		return table{}, false
	}
	t := table{sink: sink, keys: append([]*scan.Key(nil), keys...)}
	t.schema = NewSchemaTest(len(header), func(i int) (string, *scan.Key) { return header[i].in(sink.text), t.keys[i] })
	return t, true
}

func (t *table) addRow(row []cell) {
	if len(row) == len(t.keys) && t.schema.Holds(func(i int) string { return row[i].in(t.sink.text) }) {
		return
	}
	t.record = t.record[:0]
	// A missing cell's header is still evidence of what the record is.
	for i, key := range t.keys[:min(len(t.keys), len(row)+maxDepth)] {
		f := Field{Key: key, Syntax: scan.Cell}
		if i < len(row) {
			f.Start = row[i].start
			f.End = row[i].end
		}
		t.record = append(t.record, f)
	}
	t.sink.Record("", t.record)
}

// A gatheredTable is one whose rows may go on for several lines. Its first rows are tried as the header.
type gatheredTable struct {
	sink              *Sink
	table             table
	isOpen, hasHeader bool
	rows              int
	row               []cell
}

func (t *gatheredTable) open() { *t = gatheredTable{sink: t.sink, isOpen: true} }

func (t *gatheredTable) endRow() {
	switch {
	case len(t.row) == 0:
		return
	case t.hasHeader:
		t.table.addRow(t.row)
	case len(t.row) == 2 && (t.rows > 0 || !t.sink.isLabel(t.row[1].in(t.sink.text))):
		if f, ok := sidewaysField(t.sink, t.row[0], t.row[1]); ok {
			t.sink.Add(f)
		}
	case t.rows < titleLines:
		t.table, t.hasHeader = newTable(t.sink, t.row)
	}
	t.rows++
	t.row = t.row[:0]
}

// sidewaysField reads a row of two cells as a key and its value. A manual's table of options has the same
// look, with a type or a sentence for the value, so the range is not taken as exact.
func sidewaysField(sink *Sink, key, value cell) (Field, bool) {
	name := key.in(sink.text)
	if isOddLabel(strings.TrimRight(name, ":：")) {
		return Field{}, false
	}
	f := Field{Key: sink.Key(nil, name), Start: value.start, End: value.end, Syntax: scan.Setting}
	if !matters(f.Key) {
		return f, false
	}
	word, _, _ := strings.Cut(value.in(sink.text), " ")
	if masks(f.Key) && (scan.IsCodeWord(word) || isExpression(word) || !scan.IsRandom(word) && sink.isCodeAround(key.start)) {
		f.End = f.Start
	}
	return f, true
}

// looksLikeHeader wants short labels, where prose has clauses and code has indents and operators.
func looksLikeHeader(text string, header []cell) bool {
	var labels, odd int
	for i, c := range header {
		label := c.in(text)
		if label == "" {
			if i == 1 && labels == 0 && byteAt(text, c.start-1) == '\t' {
				return false
			}
			continue
		}
		labels++
		isFlag := labels == 1 && strings.HasPrefix(label, "--") && isLower(byteAt(label, 2)) // in a command's help
		if isFlag || hasAnyPrefix(label, "//", "/*", "#define") || label == "def" || labels == 1 && strings.ContainsAny(label, "={") {
			return false
		}
		if isOddLabel(label) {
			odd++
		}
	}
	if len(header) == 1 && labels == 1 {
		return odd == 0 && isLoneLabel(header[0].in(text))
	}
	isBoxed := labels == 1 && len(header) > 2 && (byteAt(text, header[0].end) == bar || byteAt(text, header[0].end) == boxByte)
	return (labels > 1 || isBoxed) && (odd == 0 || labels > 2 && 3*odd <= labels || labels >= 8 && odd < labels-1)
}

// codeBytes are what code has and column names do not.
var codeBytes = newByteSet("={};\"`<>!\\,")

// isOddLabel reports whether a cell reads as a clause, a number or code.
func isOddLabel(label string) bool {
	if label == "" {
		return true
	}
	isLong := len(label) > longestLabel || strings.Count(label, " ") > 3 ||
		!isASCII(label[len(label)-1]) && utf8.RuneCountInString(label) > 16
	if isLong || isDigit(label[0]) || hasAnySuffix(label, "。", ":") || strings.Contains(label, "：") {
		return true
	}
	if strings.Contains(label, "[") != strings.Contains(label, "]") {
		return true
	}
	for at := range len(label) {
		if codeBytes[label[at]] || label[at] == '(' && isAlnum(byteAt(label, at-1)) {
			return true
		}
	}
	return false
}

// isLoneLabel tells the header of one column from a heading such as "Reset your password".
func isLoneLabel(label string) bool {
	_, rest, _ := strings.Cut(label, " ")
	return (isLetter(label[0]) || !isASCII(label[0])) && !strings.Contains(rest, " ") && !isLower(byteAt(rest, 0))
}
