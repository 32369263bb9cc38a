package document

import (
	"regexp"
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
				setODSCell(single, change)
			}
		}
	}
}

// A masked cell is a text. This attribute keeps the type that it had, for the way back.
const (
	storedAsAttribute = "redactkit:stored-as"
	ourNamespace      = "urn:redactkit"
)

func setODSCell(cell *xmltree.Node, change Change) {
	to := change.To
	had := cell.Attr("value-type")
	storedAs := cell.Attr("stored-as")
	cell.RemoveAttrs("value", "date-value", "time-value", "boolean-value", "string-value", "currency", "value-type",
		"stored-as")
	cell.Children = slices.DeleteFunc(cell.Children, func(n *xmltree.Node) bool { return n.Name == "p" })
	isPlainCode := change.From.Display == sheet.Code && sheet.Float(change.From.Value).Text == digitsOf(change.From.Text)
	switch {
	case to.Kind == sheet.Number:
		cell.SetAttr("office:value-type", "float")
		cell.SetAttr("office:value", to.Text)
	case storedAs == "float" && !hasToken(to.Text) && digitsOf(to.Text) != "":
		cell.SetAttr("office:value-type", "float")
		cell.SetAttr("office:value", digitsOf(to.Text))
	case storedAs == "date" && isoDate.MatchString(to.Text):
		cell.SetAttr("office:value-type", "date")
		cell.SetAttr("office:date-value", to.Text)
	case isPlainCode || had == "date":
		cell.SetAttr("xmlns:redactkit", ourNamespace)
		cell.SetAttr(storedAsAttribute, had)
		fallthrough
	default:
		cell.SetAttr("office:value-type", "string")
	}
	for line := range strings.SplitSeq(to.Text, "\n") {
		paragraph := cell.Append(&xmltree.Node{Prefix: "text", Name: "p"})
		setODFText(paragraph.Append(&xmltree.Node{}), line)
	}
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:T[\d:.]+)?$`)

// digitsOf returns the number behind a code such as 090-1234-5678.
func digitsOf(code string) string {
	isOther := func(r rune) bool { return r < '0' || r > '9' }
	return strings.TrimLeft(strings.Join(strings.FieldsFunc(code, isOther), ""), "0")
}

// renamePageStyles numbers the styles that LibreOffice names after sheets, if a sheet's name is masked.
func (c *container) renamePageStyles(n *xmltree.Node) {
	if len(c.book.renamed) == 0 || c.isRestoring() {
		return
	}
	for i, a := range n.Attrs {
		if !strings.HasPrefix(a.Value, "PageStyle_") {
			continue
		}
		if !slices.Contains(c.book.pageStyles, a.Value) {
			c.book.pageStyles = append(c.book.pageStyles, a.Value)
		}
		n.Attrs[i].Value = "PageStyle" + strconv.Itoa(slices.Index(c.book.pageStyles, a.Value)+1)
	}
}
