package field

import (
	"iter"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A Grid is a JSON table whose rows are lists, so that its column names stand apart: in a sibling such as
// "columns", in a schema nearby, or in its first row. The APIs of most databases answer in this way.
type Grid struct {
	// Rows is the node of the array of rows.
	Rows int32
	// Header has the string node that names each column.
	Header []int32
	// InFirstRow is set if the header is the first of Rows.
	InFirstRow bool
	// IsInferred is set if only its place or its length says that Header belongs to Rows.
	IsInferred bool
	// isByColumn is set if each of Rows is a column.
	isByColumn bool
}

var (
	headerMembers = wordSet("columns cols fields header headers column_names columnnames")
	// schemaMembers describe the columns, or hold a member that does.
	schemaMembers = wordSet(`schema manifest meta metadata resultsetmetadata result_set_metadata columnmetadata
		columninfo column_info columnheaders dimensionheaders rowtype row_type`)
	// rowMembers hold the cells of a row that is an object, as in BigQuery's {"f": […]}.
	rowMembers = wordSet("f Data data row cells values dimensionValues")
	// nameMembers hold the name of a column that is an object, or the text of a cell.
	nameMembers = []string{"name", "Name", "ColumnName", "columnName", "column_name", "VarCharValue"}
)

const (
	// maxSiblings bounds the search for a header, which is made once for each array in an object.
	maxSiblings = 32
	// maxSchemaDepth reaches Databricks' manifest.schema.columns.
	maxSchemaDepth = 2
)

// FindGrid reports whether an array is a grid. The parent is the object that it is a member of, and outer
// the object around that. Either may be None.
func FindGrid(t *jsontape.Tape, outer, parent, rows int32) (Grid, bool) {
	if t.Node(rows).Next == rows+1 {
		return Grid{}, false
	}
	firstRow := CellsOf(t, rows+1)
	if firstRow == jsontape.None {
		return Grid{}, false
	}
	for name, value := range firstMembers(t, parent) {
		if !headerMembers[name] {
			continue
		}
		if header := columnNames(t, value); header != nil {
			return Grid{Rows: rows, Header: header, IsInferred: firstRow != rows+1}, true
		}
	}
	if g, ok := gridOfSchema(t, outer, parent, rows, firstRow); ok {
		return g, true
	}
	header := columnNames(t, firstRow)
	return Grid{Rows: rows, Header: header, InFirstRow: true, IsInferred: true}, header != nil
}

// gridOfSchema looks near some rows for a schema that has as many columns as they do.
func gridOfSchema(t *jsontape.Tape, outer, parent, rows, firstRow int32) (Grid, bool) {
	if parent == jsontape.None {
		return Grid{}, false
	}
	g := Grid{Rows: rows, IsInferred: true}
	width := countChildren(t, firstRow, mostColumns)
	g.Header = findSchema(t, parent, width, 0)
	// Grafana's frames have a list for each column, under data.values.
	if g.Header == nil && t.Raw(rows-1) == "values" {
		g.Header = findSchema(t, outer, countChildren(t, rows, mostColumns), 0)
		g.isByColumn = g.Header != nil
	}
	if g.Header == nil {
		g.Header = findSchema(t, outer, width, 0)
	}
	return g, g.Header != nil
}

// findSchema returns the names in a list of so many columns' descriptions, in or under an object.
func findSchema(t *jsontape.Tape, object int32, columns, depth int) []int32 {
	for name, value := range firstMembers(t, object) {
		var header []int32
		switch {
		case !schemaMembers[name] && !headerMembers[name]:
		case t.Is(value, jsontape.Object) && depth < maxSchemaDepth:
			header = findSchema(t, value, columns, depth+1)
		case t.Is(value, jsontape.Array) && columns > 0 && countChildren(t, value, columns+1) == columns:
			// Plain strings under "meta" could be anything.
			if headerMembers[name] || t.Is(value+1, jsontape.Object) {
				header = columnNames(t, value)
			}
		}
		if header != nil {
			return header
		}
	}
	return nil
}

// firstMembers yields the first members of an object that are lists or objects, with their keys in lower case.
func firstMembers(t *jsontape.Tape, object int32) iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		seen := 0
		for key, value := range t.Members(object) {
			seen++
			if seen > maxSiblings {
				return
			}
			name := t.Text(key)
			if !t.IsScalar(value) && len(name) <= longestLabel && !yield(strings.ToLower(name), value) {
				return
			}
		}
	}
}

func countChildren(t *jsontape.Tape, list int32, limit int) int {
	count := 0
	for range t.Children(list) {
		count++
		if count == limit {
			break
		}
	}
	return count
}

// CellsOf returns the list of a row's cells, which is the row itself or its first member, or None.
func CellsOf(t *jsontape.Tape, row int32) int32 {
	if t.Is(row, jsontape.Array) {
		return row
	}
	hasMember := t.Is(row, jsontape.Object) && row+2 < t.Node(row).Next
	if hasMember && t.Is(row+2, jsontape.Array) && rowMembers[t.Raw(row+1)] {
		return row + 2
	}
	return jsontape.None
}

// columnNames reads a list of names, or of objects that each have one. It returns nil for anything else.
func columnNames(t *jsontape.Tape, list int32) []int32 {
	if !t.Is(list, jsontape.Array) {
		return nil
	}
	var names []int32
	for node := range t.Children(list) {
		if t.Is(node, jsontape.Object) {
			node = nameOf(t, node)
		}
		if !t.Is(node, jsontape.String) {
			return nil
		}
		names = append(names, node)
	}
	return names
}

func nameOf(t *jsontape.Tape, column int32) int32 {
	for _, member := range nameMembers {
		if name := t.Member(column, member); name != jsontape.None {
			return name
		}
	}
	return jsontape.None
}

// ColumnOf returns the place in Header of a cell, given the numbers of its list in Rows and of it in that list.
func (g Grid) ColumnOf(list, cell int) int {
	if g.isByColumn {
		return list
	}
	return cell
}

// EachCell visits every cell that has a column, with the node that names the column.
func (g Grid) EachCell(t *jsontape.Tape, visit func(header, cell int32)) {
	list := -1
	for row := range t.Children(g.Rows) {
		list++
		cells := CellsOf(t, row)
		if g.InFirstRow && list == 0 || cells == jsontape.None {
			continue
		}
		i := 0
		for cell := range t.Children(cells) {
			if column := g.ColumnOf(list, i); column < len(g.Header) {
				visit(g.Header[column], cell)
			}
			i++
		}
	}
}
