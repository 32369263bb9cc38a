package field

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A Grid is a JSON table whose rows are lists, so that its column names stand apart: in a sibling such as
// "columns", or in its first row.
type Grid struct {
	// Rows is the node of the array of rows.
	Rows int32
	// Header has the string node that names each column.
	Header []int32
	// InFirstRow is set if the header is the first of Rows.
	InFirstRow bool
}

var headerMembers = []string{"columns", "cols", "fields", "header", "headers", "column_names", "columnnames"}

// maxSiblings bounds the search for a header, which is made once for each array in an object.
const maxSiblings = 32

// FindGrid reports whether an array is a grid. The parent is the object that it is a member of, or None.
func FindGrid(t *jsontape.Tape, parent, rows int32) (Grid, bool) {
	firstRow := rows + 1
	if t.Node(rows).Next == firstRow || !t.Is(firstRow, jsontape.Array) {
		return Grid{}, false
	}
	siblings := 0
	for key, value := range t.Members(parent) {
		if slices.Contains(headerMembers, strings.ToLower(t.Text(key))) {
			if header := columnNames(t, value); header != nil {
				return Grid{Rows: rows, Header: header}, true
			}
		}
		siblings++
		if siblings == maxSiblings {
			break
		}
	}
	header := columnNames(t, firstRow)
	return Grid{Rows: rows, Header: header, InFirstRow: true}, header != nil
}

// columnNames reads a list of names, or of objects that each have one. It returns nil for anything else.
func columnNames(t *jsontape.Tape, list int32) []int32 {
	if !t.Is(list, jsontape.Array) {
		return nil
	}
	var names []int32
	for node := range t.Children(list) {
		if t.Is(node, jsontape.Object) {
			node = t.Member(node, "name")
		}
		if !t.Is(node, jsontape.String) {
			return nil
		}
		names = append(names, node)
	}
	return names
}

// EachCell visits every cell that has a column, with the node that names the column.
func (g Grid) EachCell(t *jsontape.Tape, visit func(header, cell int32)) {
	for row := range t.Children(g.Rows) {
		isHeader := g.InFirstRow && row == g.Rows+1
		if isHeader || !t.Is(row, jsontape.Array) {
			continue
		}
		column := 0
		for cell := range t.Children(row) {
			if column < len(g.Header) {
				visit(g.Header[column], cell)
			}
			column++
		}
	}
}
