package document

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/document/xmltree"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/internal/unzip"
	"github.com/redactkit/redactkit/registry"
)

// A sheetWriter changes the cells of an xlsx's sheets.
type sheetWriter struct {
	*container
	styles *sheet.Styles
	shared []*xmltree.Node
	// isUsed says which shared strings a cell of the copy refers to, and uses counts those cells.
	isUsed []bool
	uses   int

	changes Changes
	row     int
}

func (c *container) rewriteXLSX(main *part) {
	sheets, changes := c.changedCells()
	styles, err := sheet.ReadStyles(c.file.Data)
	c.fail(err)
	if c.err != nil {
		return
	}
	c.renameExcelSheets(main.tree)
	w := &sheetWriter{container: c, styles: styles}
	var table *part
	for _, rel := range c.relations(main) {
		if rel.kind == "sharedStrings" {
			table = rel.target
			w.shared = slices.Collect(c.tree(table).Named("si"))
			w.isUsed = make([]bool, len(w.shared))
		}
	}
	for i, s := range sheets {
		w.changes = changes[i]
		w.row = 0
		p := c.byKey[unzip.Key(s.Part)]
		if p != nil && p.tree != nil { // two sheets share the part
			c.fail(unzip.ErrDamaged)
		}
		// A row is changed as soon as it has been parsed, so that a large sheet need not fit in memory as a tree.
		c.parse(p, w.closed)
	}
	if table != nil && c.err == nil {
		w.clearUnusedStrings(table)
	}
}

// clearUnusedStrings empties the shared strings that no cell of the copy has. The others are cells that do not change.
func (w *sheetWriter) clearUnusedStrings(table *part) {
	table.isRead = true
	table.tree.SetAttr("count", strconv.Itoa(w.uses))
	for i, item := range w.shared {
		if !w.isUsed[i] {
			item.Children = nil
			item.Append(item.New("t", ""))
		}
	}
}

func (w *sheetWriter) closed(row *xmltree.Node) {
	if row.Name != "row" || row.Parent.Name != "sheetData" || w.err != nil {
		return
	}
	w.row = sheet.NextRow(w.row, row.Attr("r"))
	column := -1
	var masked []string
	var formulas []*xmltree.Node
	for _, cell := range row.Children {
		if cell.Name != "c" {
			continue
		}
		column = sheet.NextColumn(column, cell.Attr("r"))
		f := cell.Child("f")
		if f != nil {
			f.SetText(w.editFormula(f.OwnText()))
		}
		change, isChanged := w.changes[Place{w.row, column}]
		switch {
		case isChanged:
			masked = append(masked, strings.ToLower(change.From.Text))
			w.set(cell, change)
		case f != nil:
			formulas = append(formulas, cell)
		}
		if i := w.sharedIndex(cell); i >= 0 {
			w.isUsed[i] = true
			w.uses++
		}
	}
	if !w.isRestoring() {
		dropDerivedResults(formulas, masked)
	}
	row.Freeze()
}

// dropDerivedResults removes a formula's saved result if it is part of a masked cell in its row, as LEFT or UPPER give.
func dropDerivedResults(formulas []*xmltree.Node, masked []string) {
	for _, cell := range formulas {
		result := strings.ToLower(strings.TrimSpace(cell.Child("v").OwnText()))
		if cell.Attr("t") != "str" || utf8.RuneCountInString(result) < 2 {
			continue
		}
		if strings.Contains(strings.ToLower(cell.Child("f").OwnText()), `"`+result+`"`) { // it is the formula's own text
			continue
		}
		isPart := func(value string) bool { return strings.Contains(value, result) || strings.Contains(result, value) }
		if slices.ContainsFunc(masked, isPart) {
			cell.Child("v").Remove()
			cell.RemoveAttrs("t")
		}
	}
}

// sharedIndex returns -1 for a cell that is no shared string.
func (w *sheetWriter) sharedIndex(cell *xmltree.Node) int {
	i, err := strconv.Atoi(strings.TrimSpace(cell.Child("v").OwnText()))
	if cell.Attr("t") != "s" || err != nil || i < 0 || i >= len(w.shared) {
		return -1
	}
	return i
}

// set gives a cell its new value. A text is stored as a text, so it can never be taken for a formula.
func (w *sheetWriter) set(cell *xmltree.Node, change Change) {
	to := change.To
	if w.isRestoring() && to.Kind == sheet.String {
		style, _ := strconv.Atoi(cell.Attr("s"))
		if number, ok := w.styles.Stored(to.Text, style); ok {
			to = sheet.Cell{Text: number, Kind: sheet.Number}
		}
	}
	runs := cell.Child("is")
	if i := w.sharedIndex(cell); i >= 0 {
		runs = w.shared[i].Clone()
	}
	formula := cell.Child("f")
	stored := cell.Child("v").OwnText()
	cell.Children = nil
	// A formula that spells out its own masked number would give it away.
	isConstant := cell.Attr("t") != "str" && len(stored) > 3 && strings.Contains(formula.OwnText(), stored)
	if formula != nil && (!isConstant || w.isRestoring()) {
		cell.Append(formula)
	}
	switch {
	case to.Kind == sheet.Number:
		cell.RemoveAttrs("t")
		cell.Append(cell.New("v", to.Text))
	case to.Kind == sheet.Bool:
		cell.SetAttr("t", "b")
		cell.Append(cell.New("v", map[string]string{"true": "1", "false": "0"}[to.Text]))
	case len(cell.Children) > 0:
		cell.SetAttr("t", "str")
		cell.Append(cell.New("v", to.Text))
	default:
		cell.SetAttr("t", "inlineStr")
		w.setRuns(cell.Append(cell.New("is", "")), runs, change.From.Text, to.Text)
	}
}

// setRuns fills an inline string. If the old one has runs with their own formatting, it keeps them.
func (w *sheetWriter) setRuns(inline, old *xmltree.Node, from, to string) {
	t := &text{}
	if old.Child("r") != nil {
		for _, run := range old.Children {
			if words := run.Child("t"); run.Name == "r" && words != nil {
				inline.Append(run)
				t.writePiece(piece{text: textOf(words), set: func(s string) { setRunText(words, s) }}, false)
			}
		}
	}
	if string(t.buf) == from && from != "" {
		t.carryBack(differences(from, to))
		return
	}
	inline.Children = nil
	setRunText(inline.Append(inline.New("t", "")), to)
}

// differences returns edits that turn one text into another, where one of the two has tokens for values. If the text
// between the tokens is ambiguous, the edits may divide it wrongly, but they give the same result.
func differences(from, to string) []registry.Edit {
	withTokens := to
	withValues := from
	isRestoring := hasToken(from) && !hasToken(to)
	if isRestoring {
		withTokens = from
		withValues = to
	}
	var tokens []span
	for start, m := range token.Exact(withTokens) {
		tokens = append(tokens, span{start, start + m.Len})
	}
	var edits []registry.Edit
	for i, t := range tokens {
		value := span{start: t.start}
		if i > 0 {
			value.start = edits[i-1].End + t.start - tokens[i-1].end
		}
		if value.start >= len(withValues) {
			break
		}
		value.end = len(withValues) - len(withTokens[t.end:])
		if i+1 < len(tokens) {
			value.end = value.start + 1 + strings.Index(withValues[value.start+1:], withTokens[t.end:tokens[i+1].start])
		}
		if value.end <= value.start {
			break
		}
		edits = append(edits, registry.Edit{Start: value.start, End: value.end, Text: withTokens[t.start:t.end]})
	}
	if isRestoring {
		for i, e := range edits {
			edits[i] = registry.Edit{Start: tokens[i].start, End: tokens[i].end, Text: withValues[e.Start:e.End]}
		}
	}
	if string(apply([]byte(from), edits)) != to {
		return []registry.Edit{{End: len(from), Text: to}}
	}
	return edits
}

const (
	spreadsheetML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packaging     = "http://schemas.openxmlformats.org/package/2006/"
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// writeXLSX returns a workbook that has only the sheets' cells, with their changes.
func (r *reader) writeXLSX(sheets []sheet.Sheet, changes []Changes) ([]byte, error) {
	var types, list, relations strings.Builder
	var members []member
	for i, s := range sheets {
		rows, err := sheetData(s, changes[i])
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("sheet%d.xml", i+1)
		members = append(members, member{"xl/" + name,
			[]byte(`<worksheet xmlns="` + spreadsheetML + `"><sheetData>` + rows + `</sheetData></worksheet>`)})
		fmt.Fprintf(&types, `<Override PartName="/xl/%s" ContentType="%sworksheet+xml"/>`, name, contentType)
		fmt.Fprintf(&list, `<sheet name="%s" sheetId="%d" r:id="r%[2]d"/>`, escapeXML(s.Name), i+1)
		fmt.Fprintf(&relations, `<Relationship Id="r%d" Type="%s/worksheet" Target="%s"/>`, i+1, relationships, name)
	}
	relationsOf := func(list string) []byte {
		return []byte(`<Relationships xmlns="` + packaging + `relationships">` + list + `</Relationships>`)
	}
	return writeZip(append([]member{
		{"[Content_Types].xml", []byte(`<Types xmlns="` + packaging + `content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>` +
			types.String() + `</Types>`)},
		{"_rels/.rels", relationsOf(`<Relationship Id="r1" Type="` + relationships +
			`/officeDocument" Target="xl/workbook.xml"/>`)},
		{"xl/workbook.xml", []byte(`<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationships + `"><sheets>` +
			list.String() + `</sheets></workbook>`)},
		{"xl/_rels/workbook.xml.rels", relationsOf(relations.String())},
	}, members...))
}

func sheetData(s sheet.Sheet, changes Changes) (string, error) {
	content, err := s.Read()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for {
		row, err := content.Rows()
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, `<row r="%d">`, row.Number)
		for column, c := range row.Cells {
			if change, ok := changes[Place{row.Number, column}]; ok {
				c = change.To
			}
			switch c.Kind {
			case sheet.Empty:
				out.WriteString("<c/>")
			case sheet.Number:
				out.WriteString("<c><v>" + c.Text + "</v></c>")
			default:
				out.WriteString(`<c t="inlineStr"><is><t xml:space="preserve">` + escapeXML(c.Text) + "</t></is></c>")
			}
		}
		out.WriteString("</row>")
	}
}

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a builder takes every write
	return out.String()
}
