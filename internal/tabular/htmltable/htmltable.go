// Package htmltable reads the tables of an HTML page as sheets. Many systems export one under the name of an xls.
package htmltable

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// maxTags bounds a page's tree, which is held in memory.
const maxTags = 4 << 20

const sniffBytes = 4096

var (
	pageStart       = regexp.MustCompile(`(?is)^\s*<.*?(?:html|head|body|table|meta|style|div)[\s>]`)
	declaredCharset = regexp.MustCompile(`(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)`)
)

// Is reports whether a file starts as HTML does.
func Is(file *io.SectionReader) bool {
	head, _ := io.ReadAll(io.LimitReader(sheet.Encoding{}.Reader(file), sniffBytes)) // the reader repeats an error
	return pageStart.Match(head) || bytes.HasPrefix(bytes.ToLower(bytes.TrimSpace(head)), []byte("<table"))
}

// Decode returns a page's text. The page's own charset comes before the encoding given.
func Decode(file *io.SectionReader, encodingName string) (string, error) {
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return "", err
	}
	declared := declaredCharset.FindSubmatch(data[:min(len(data), sniffBytes)])
	isUTF8 := utf8.Valid(data) && bytes.IndexByte(data, 0x1b) < 0 // ISO-2022-JP is ASCII with escapes
	switch {
	case isUTF8 || sheet.ByteOrderMark(data) != "":
		return sheet.ReadText(file, "")
	case declared == nil:
		return sheet.ReadText(file, encodingName)
	}
	return DecodeCharset(data, string(declared[1]))
}

// DecodeCharset returns a text whose charset a page or a mail has declared.
func DecodeCharset(data []byte, name string) (string, error) {
	charset, err := htmlindex.Get(name)
	if err != nil {
		return "", errors.New("the text declares a charset that is not known")
	}
	text, err := charset.NewDecoder().Bytes(data)
	isGarbled := bytes.Contains(text, []byte("\ufffd")) && !bytes.Contains(data, []byte("\ufffd"))
	if err != nil || isGarbled {
		return "", errors.New("the text is not in the charset that it declares")
	}
	return string(text), sheet.Encoding{}.Check(string(text))
}

// tokenTag matches a token that an LLM has put in a page without escaping it, and that would parse as an element.
var tokenTag = regexp.MustCompile(`<(REDACT:\w+:\w+)>`)

// Parse returns a page's tree.
func Parse(page string) (*html.Node, error) {
	if strings.Count(page, "<") > maxTags {
		return nil, fmt.Errorf("the page has more than %d million tags; split it", maxTags>>20)
	}
	page = tokenTag.ReplaceAllString(page, "&lt;$1&gt;")
	root, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, errors.New("the page's elements are nested more than 512 deep")
	}
	return root, nil
}

// Sheets returns a page's tables, as "Table 1" and so on. One that only lays out other tables is passed over.
func Sheets(file *io.SectionReader, encodingName string) (sheets []sheet.Sheet, _ error) {
	page, err := Decode(file, encodingName)
	if err != nil {
		return nil, err
	}
	root, err := Parse(page)
	if err != nil {
		return nil, err
	}
	for n := range root.Descendants() {
		if IsDataTable(n) && len(sheets) < sheet.MaxSheets {
			load := func() (sheet.Content, error) { return content(n) }
			sheets = append(sheets, sheet.Sheet{Name: "Table " + strconv.Itoa(len(sheets)+1), Load: load})
		}
	}
	if sheets == nil {
		return nil, errors.New("the page has no table; use file_read")
	}
	return sheets, nil
}

// IsDataTable reports whether a node is a table with no other inside it.
func IsDataTable(n *html.Node) bool {
	if n.DataAtom != atom.Table {
		return false
	}
	for inner := range n.Descendants() {
		if inner.DataAtom == atom.Table {
			return false
		}
	}
	return true
}

// A Place is a cell with its position, which the spans of the cells above it and before it decide.
type Place struct {
	Node            *html.Node
	Column, RowSpan int
}

// Grid returns the cells of each of a table's rows.
func Grid(table *html.Node) (rows [][]Place, _ error) {
	var freeFrom []int // for each column, the first row that no cell above reaches
	size := 0
	for tr := range table.Descendants() {
		if tr.DataAtom != atom.Tr {
			continue
		}
		var row []Place
		column := 0
		for td := range tr.ChildNodes() {
			if td.DataAtom != atom.Td && td.DataAtom != atom.Th {
				continue
			}
			for column < len(freeFrom) && freeFrom[column] > len(rows) {
				column++
			}
			place := Place{Node: td, Column: column, RowSpan: span(td, "rowspan")}
			row = append(row, place)
			end := column + span(td, "colspan")
			if end > sheet.MaxColumns {
				return nil, sheet.ErrWide
			}
			freeFrom = append(freeFrom, make([]int, max(end-len(freeFrom), 0))...)
			for ; column < end; column++ {
				freeFrom[column] = len(rows) + place.RowSpan
			}
		}
		size += column
		if size > sheet.MaxStored {
			return nil, sheet.ErrExpands
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func span(cell *html.Node, name string) int {
	for _, a := range cell.Attr {
		if n, err := strconv.ParseUint(strings.TrimSpace(a.Val), 10, 16); a.Key == name && err == nil {
			return max(int(n), 1)
		}
	}
	return 1
}

func content(table *html.Node) (content sheet.Content, _ error) {
	grid, err := Grid(table)
	if err != nil {
		return content, err
	}
	var rows []sheet.Row
	for i, places := range grid {
		row := sheet.Row{Number: i + 1}
		for _, p := range places {
			row.Cells, _ = sheet.Put(row.Cells, p.Column, sheet.Text(textOf(p.Node))) // Grid has checked the column
			if p.RowSpan > 1 {
				merge := sheet.Merge{Column: p.Column, First: row.Number, Last: row.Number + p.RowSpan - 1}
				content.Merges = append(content.Merges, merge)
			}
		}
		if row.Cells != nil {
			rows = append(rows, row)
		}
	}
	content.Rows = sheet.RowsOf(rows)
	return content, nil
}

// textOf returns what a browser shows in a cell.
func textOf(cell *html.Node) string {
	lines := [][]string{nil}
	for n := range cell.Descendants() {
		switch {
		case n.DataAtom == atom.Br || n.DataAtom == atom.P || n.DataAtom == atom.Div:
			lines = append(lines, nil)
		case n.Type == html.TextNode && !isUnseen(n.Parent):
			lines[len(lines)-1] = append(lines[len(lines)-1], n.Data)
		}
	}
	var shown []string
	for _, pieces := range lines {
		if line := strings.TrimSpace(Collapse(strings.Join(pieces, ""))); line != "" {
			shown = append(shown, line)
		}
	}
	return strings.Join(shown, "\n")
}

func isUnseen(n *html.Node) bool {
	return n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Rt || n.DataAtom == atom.Rp
}

// Collapse puts one space for each run of HTML's white space.
func Collapse(text string) string {
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		isSpace := c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f'
		switch {
		case !isSpace:
			out = append(out, c)
		case len(out) == 0 || out[len(out)-1] != ' ':
			out = append(out, ' ')
		}
	}
	return string(out)
}
