package redact

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A grid is a table whose rows are lists, so that its column names stand apart:
// in a sibling such as "columns", or in its first row.
type grid struct {
	rows       int32
	header     []int32
	inFirstRow bool
}

var headerKeys = []string{"columns", "cols", "fields", "header", "headers", "column_names", "columnnames"}

// findGrid reports whether an array, a member of parent or of None, is a grid.
func findGrid(t *jsontape.Tape, parent, rows int32) (grid, bool) {
	if t.Nodes[rows].Next == rows+1 || !t.Is(rows+1, jsontape.Array) {
		return grid{}, false
	}
	looked := 0
	for key, value := range t.Members(parent) {
		if slices.Contains(headerKeys, strings.ToLower(t.Text(key))) {
			if header := headerNames(t, value); header != nil {
				return grid{rows: rows, header: header}, true
			}
		}
		if looked++; looked == 32 {
			break
		}
	}
	header := headerNames(t, rows+1)
	return grid{rows, header, true}, header != nil
}

// headerNames reads a list of names, or of objects that have one.
func headerNames(t *jsontape.Tape, list int32) (header []int32) {
	if !t.Is(list, jsontape.Array) {
		return nil
	}
	for n := range t.Children(list) {
		if t.Is(n, jsontape.Object) {
			n = t.Member(n, "name")
		}
		if !t.Is(n, jsontape.String) {
			return nil
		}
		header = append(header, n)
	}
	return header
}

func (g grid) eachCell(t *jsontape.Tape, visit func(header, cell int32)) {
	for row := range t.Children(g.rows) {
		if g.inFirstRow && row == g.rows+1 || !t.Is(row, jsontape.Array) {
			continue
		}
		i := 0
		for cell := range t.Children(row) {
			if i < len(g.header) {
				visit(g.header[i], cell)
			}
			i++
		}
	}
}
