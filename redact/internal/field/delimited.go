package field

import "strings"

// Delimiters are those of CSV, TSV and Markdown.
const Delimiters = ",\t;|"

// A Cell is a byte range of a text, without its quotes or the spaces around it.
type Cell struct{ Start, End int }

// Rows splits each line of a text at one of the [Delimiters], past the line numbers that a tool may have added.
// A line that is blank or only drawn gives a row with no cells.
func Rows(text string, delimiter byte) (rows [][]Cell) {
	reader := rowReader{text: text, delimiter: delimiter}
	// Before a tab, a line's number cannot be told from an id, and does no harm as a cell.
	if first := strings.IndexByte(text, delimiter); first >= 0 && delimiter != '\t' {
		reader.margin = marginOf(text, strings.LastIndexByte(text[:first], '\n')+1, indexFrom(text, first, '\n'))
	}
	var cells []cell
	for at := 0; at < len(text); {
		var next int
		cells, next = reader.read(cells[:0], at)
		var row []Cell
		if !isRule(text[at:next]) {
			row = make([]Cell, len(cells))
			for i, c := range cells {
				row[i] = Cell{c.start, c.end}
			}
		}
		rows = append(rows, row)
		at = next
	}
	return rows
}
