package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// readSnapshotTables reads the tables and definition lists of a browser's accessibility snapshot, which has a
// line for each row, cell and term.
func readSnapshotTables(text string, sink *Sink) {
	t := gatheredTable{sink: sink}
	var term *scan.Key
	var rowName cell
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		role, name := snapshotNode(text, start+skipToolPrefix(text[start:end]), end)
		switch role {
		case "table", "grid", "treegrid":
			t.endNamedRow(rowName)
			t.open()
		case "row":
			t.endNamedRow(rowName)
			rowName = name
		case "cell", "gridcell", "columnheader", "rowheader":
			if len(t.row) < mostColumns {
				t.row = append(t.row, name)
			}
		case "term":
			term = sink.Key(nil, name.in(text))
		case "definition":
			if term != nil {
				sink.Add(Field{Key: term, Start: name.start, End: name.end, Syntax: scan.Setting})
			}
		}
		start = end + 1
	}
	t.endNamedRow(rowName)
}

// endNamedRow ends a row, and reads its name as another, since that repeats the cells with spaces between.
func (t *gatheredTable) endNamedRow(name cell) {
	cells := t.row
	hadHeader := t.hasHeader
	t.endRow()
	if isSideways := !t.hasHeader && len(cells) == 2; !hadHeader && !isSideways {
		return
	}
	for _, c := range cells {
		value := c.in(t.sink.text)
		if !strings.HasPrefix(name.in(t.sink.text), value) {
			break
		}
		t.row = append(t.row, cell{name.start, name.start + len(value)})
		name.start = skipBlanks(t.sink.text[:name.end], name.start+len(value))
	}
	t.endRow()
}

// snapshotNode reads a line such as `- cell "Lee" [ref=e7]` or `- term [ref=e8]: Last name`.
func snapshotNode(text string, start, end int) (role string, name cell) {
	start, end = trimmed(text, start, end)
	text = text[:end]
	if !strings.HasPrefix(text[start:], "- ") {
		return "", cell{}
	}
	start += len("- ")
	if byteAt(text, start) == '\'' { // YAML quotes a line that has a colon in its name
		start++
	}
	roleEnd := identifierBytes.skip(text, start)
	name = cell{end, end}
	if strings.HasPrefix(text[roleEnd:], ` "`) {
		name = cell{roleEnd + 2, closingQuote(text, roleEnd+1)}
	} else if length := strings.Index(text[roleEnd:], ": "); length >= 0 {
		name = undecorated(text, cell{roleEnd + length + 2, end})
	}
	return text[start:roleEnd], name
}
