package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/document/xmltree"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// rewriteODS changes the cells and the sheets' names. The walk over all parts does the rest.
func (c *container) rewriteODS(root *xmltree.Node) {
	_, changes := c.changedCells()
	c.book.renamed = map[string]string{}
	for _, table := range root.Child("body", "spreadsheet").Children {
		if table.Name != "table" || len(changes) == 0 || c.err != nil {
			continue
		}
		name, err := c.editor.Name(table.Attr("name"))
		c.fail(err)
		if name != table.Attr("name") {
			c.book.renamed[table.Attr("name")] = name
			table.SetAttr("name", name)
		}
		number := 1
		for _, row := range odsRows(table) {
			c.rewriteODSRow(row, number, changes[0])
			number += repeats(row, "number-rows-repeated")
		}
		changes = changes[1:]
	}
}

func odsRows(group *xmltree.Node) (rows []*xmltree.Node) {
	for _, n := range group.Children {
		switch n.Name {
		case "table-row":
			rows = append(rows, n)
		case "table-header-rows", "table-row-group", "table-rows":
			rows = append(rows, odsRows(n)...)
		}
	}
	return rows
}

func repeats(n *xmltree.Node, attribute string) int {
	times, _ := strconv.ParseUint(n.Attr(attribute), 10, 31) // once by default
	return max(int(times), 1)
}

func (c *container) rewriteODSRow(row *xmltree.Node, number int, changes Changes) {
	cells := row.Children
	row.Children = nil
	column := 0
	for _, cell := range cells {
		if cell.Name != "table-cell" && cell.Name != "covered-table-cell" {
			row.Append(cell)
			continue
		}
		end := column + repeats(cell, "number-columns-repeated")
		changesOne := false
		for i := column; i < min(end, sheet.MaxColumns) && len(cell.Children) > 0; i++ {
			_, isChanged := changes[Place{number, i}]
			changesOne = changesOne || isChanged
		}
		if !changesOne {
			row.Append(cell)
			column = end
			continue
		}
		// Equal cells side by side are stored as one, but may fall under different rules.
		cell.RemoveAttrs("number-columns-repeated")
		for ; column < min(end, sheet.MaxColumns); column++ {
			single := row.Append(cell.Clone())
			if change, ok := changes[Place{number, column}]; ok {
				setODSCell(single, change.To)
			}
		}
	}
}

func setODSCell(cell *xmltree.Node, to sheet.Cell) {
	cell.RemoveAttrs("value", "date-value", "time-value", "boolean-value", "string-value", "currency", "value-type")
	cell.Children = slices.DeleteFunc(cell.Children, func(n *xmltree.Node) bool { return n.Name == "p" })
	if to.Kind == sheet.Number {
		cell.SetAttr("office:value-type", "float")
		cell.SetAttr("office:value", to.Text)
	} else {
		cell.SetAttr("office:value-type", "string")
	}
	for line := range strings.SplitSeq(to.Text, "\n") {
		paragraph := cell.Append(&xmltree.Node{Prefix: "text", Name: "p"})
		setODFText(paragraph.Append(&xmltree.Node{}), line)
	}
}
