package document

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/document/xmltree"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/unzip"
)

// A book is what the copy of a workbook must change wherever the workbook refers to it.
type book struct {
	// renamed has the new names of sheets, by the old ones.
	renamed map[string]string
	// pageStyles has the old names of the page styles, which are numbered in this order.
	pageStyles []string
	// formulas caches what [container.editFormula] made of each quoted text.
	formulas map[string]string
}

func (r *reader) rewriteBook() (Copy, error) {
	head := make([]byte, len(unzip.Magic))
	_, _ = r.file.Data.ReadAt(head, 0) // Sheets refuses a short file
	if string(head) == unzip.Magic {
		return r.finish(r.readPackage())
	}
	sheets, err := table.Sheets(r.file)
	switch {
	case err != nil:
		return Copy{}, err
	case sheets == nil: // text with tabs, under a workbook's name
		return r.editor.Other(r.file)
	}
	return r.convertXLS(sheets)
}

// changedCells returns a workbook's sheets, with the cells that change in each.
func (r *reader) changedCells() ([]sheet.Sheet, []Changes) {
	sheets, err := sheet.Book(r.file.Data)
	r.fail(err)
	all := make([]Changes, len(sheets))
	for i := 0; i < len(sheets) && r.err == nil; i++ {
		all[i], err = r.editor.Cells(r.file, sheets, i)
		r.fail(err)
		for _, change := range all[i] {
			if !r.isRestoring() {
				r.maskedCells[change.From.Text] = change.To.Text
				if change.From.Display == sheet.Code {
					r.maskedCells[sheet.Float(change.From.Value).Text] = change.To.Text
				}
			}
		}
	}
	return sheets, all
}

var cellCopies = setOf("v s n d filter customFilter tableColumn cacheField")

// replaceCopyOfCell masks a text that repeats a masked cell or a renamed sheet, and reports whether it is one. Charts,
// pivot tables and filters keep such copies, where nothing beside them would give a short value or a number away.
func (c *container) replaceCopyOfCell(owner *xmltree.Node, text string, set func(string)) bool {
	if name, ok := c.book.renamed[text]; ok && owner.Name != "v" && owner.Name != "s" {
		set(name)
		return true
	}
	masked, ok := c.maskedCells[strings.TrimSuffix(text, "T00:00:00")]
	if !ok || !cellCopies[owner.Name] || !c.isRewriting() {
		return false
	}
	set(masked)
	switch {
	case owner.Name == "v" && owner.Parent.Parent.Name == "numCache": // which cannot hold a token
		owner.Parent.Remove()
	case owner.Name == "n" || owner.Name == "d":
		owner.Name = "s"
		owner.Parent.RemoveAttrs("containsString", "containsSemiMixedTypes", "containsNumber", "containsInteger",
			"containsNonDate", "containsDate", "minValue", "maxValue", "minDate", "maxDate")
	}
	return true
}

var (
	// quotedInFormula matches a string, a sheet's name in quotes, a table's column, or a word with a long number.
	quotedInFormula = regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'|\[[^\[\]"']*\]|[$:.\w]*\d{7}[.:\w]*`)
	sendsAway       = regexp.MustCompile(`(?i)WEBSERVICE|IMAGE\(|://|\\\\|\|`)
)

// editFormula masks or restores the texts inside a formula. A value stays inside its quotes, so it never becomes code.
func (c *container) editFormula(formula string) string {
	formula = c.renameSheets(formula)
	if c.isRestoring() && hasToken(formula) && sendsAway.MatchString(formula) {
		c.editor.LeaveOut("the value in a formula", errLink)
		return formula
	}
	if !strings.ContainsAny(formula, `"'[`) && (len(c.maskedCells) == 0 || !hasLongNumber(formula)) {
		return formula
	}
	return quotedInFormula.ReplaceAllStringFunc(formula, func(quoted string) string {
		edited, ok := c.book.formulas[quoted]
		if !ok {
			edited = c.editQuoted(quoted)
			if c.book.formulas == nil {
				c.book.formulas = map[string]string{}
			}
			c.book.formulas[quoted] = edited
		}
		return edited
	})
}

func hasLongNumber(formula string) bool {
	digits := 0
	for i := 0; i < len(formula) && digits < 7; i++ {
		digits++
		if formula[i] < '0' || formula[i] > '9' {
			digits = 0
		}
	}
	return digits == 7
}

// editNumber masks a number in a formula that repeats a masked cell. A round one is taken for a constant.
func (c *container) editNumber(number string) string {
	if masked, ok := c.maskedCells[number]; ok && !strings.HasSuffix(number, "000") {
		return sheet.Quote(masked)
	}
	return number
}

func (c *container) editQuoted(quoted string) string {
	quote := quoted[:1]
	if !strings.Contains(`"'[`, quote) {
		return c.editNumber(quoted)
	}
	inside := quoted[1 : len(quoted)-1]
	if quote != "[" {
		inside = strings.ReplaceAll(inside, quote+quote, quote)
		if isPlaceholder := quote == "'" && strings.HasPrefix(inside, placeholderPrefix); isPlaceholder {
			return quoted
		}
		return quote + strings.ReplaceAll(c.edit(inside), quote, quote+quote) + quote
	}
	isReference := strings.HasPrefix(inside, ".") || strings.HasPrefix(inside, "$") || strings.Trim(inside, "0123456789") == ""
	if isReference {
		return quoted
	}
	if edited := c.edit(inside); !strings.ContainsAny(edited, `[]"'`) {
		return "[" + edited + "]"
	}
	return quoted
}

// renameSheets mends the references to renamed sheets in a formula.
func (c *container) renameSheets(formula string) string {
	if len(c.book.renamed) == 0 {
		return formula
	}
	reference := sheetInExcel
	if c.isODF {
		reference = sheetInODF
	}
	return reference.ReplaceAllStringFunc(formula, func(match string) string {
		name := match[:len(match)-1]
		if strings.HasPrefix(name, "'") {
			name = strings.ReplaceAll(name[1:len(name)-1], "''", "'")
		}
		renamed, ok := c.book.renamed[name]
		if !ok {
			return match
		}
		return "'" + strings.ReplaceAll(renamed, "'", "''") + "'" + match[len(match)-1:]
	})
}

var (
	sheetInExcel = regexp.MustCompile(`(?:'(?:[^']|'')+'|[\pL\pN_.]+)!`)
	sheetInODF   = regexp.MustCompile(`(?:'(?:[^']|'')+'|[\pL\pN_]+)\.`)
)

// An Excel sheet's name is too short for a token. So a sheet whose name has a value gets a placeholder, and a hidden
// defined name keeps its masked name for the way back.
const (
	placeholderPrefix = "Masked_"
	recordPrefix      = "redactkit."
)

func (c *container) renameExcelSheets(workbook *xmltree.Node) {
	c.book.renamed = map[string]string{}
	if c.isRestoring() {
		c.restoreSheetNames(workbook)
	}
	for n := range workbook.Child("sheets").Named("sheet") {
		name := n.Attr("name")
		if !c.isRestoring() {
			if masked := c.edit(sheet.Unescape(name)); masked != sheet.Unescape(name) {
				c.book.renamed[name] = placeholder(masked)
				record := definedNames(workbook).Append(workbook.New("definedName", ""))
				record.SetAttr("name", recordPrefix+c.book.renamed[name])
				record.SetAttr("hidden", "1")
				record.SetText(sheet.Quote(masked))
			}
		}
		if renamed, ok := c.book.renamed[name]; ok {
			n.SetAttr("name", renamed)
		}
	}
}

func placeholder(maskedName string) string {
	return fmt.Sprintf("%s%x", placeholderPrefix, sha256.Sum256([]byte(maskedName)))[:len(placeholderPrefix)+8]
}

func (c *container) restoreSheetNames(workbook *xmltree.Node) {
	list := workbook.Child("definedNames")
	left := 0
	for record := range list.Named("definedName") {
		name, isOurs := strings.CutPrefix(record.Attr("name"), recordPrefix)
		restored := ""
		if isOurs {
			restored = c.edit(strings.ReplaceAll(strings.Trim(record.OwnText(), `"`), `""`, `"`))
		}
		if restored == "" || strings.ContainsAny(restored, `:\/?*[]`) || len([]rune(restored)) > 31 {
			left++
			continue
		}
		c.book.renamed[name] = restored
		record.Remove()
	}
	if list != nil && left == 0 {
		list.Remove()
	}
}

// definedNames returns the workbook's list of names, which it adds at its place if there is none.
func definedNames(workbook *xmltree.Node) *xmltree.Node {
	if list := workbook.Child("definedNames"); list != nil {
		return list
	}
	list := workbook.New("definedNames", "")
	list.Parent = workbook
	after := 0
	for i, n := range workbook.Children {
		if n.Name == "sheets" || n.Name == "functionGroups" || n.Name == "externalReferences" {
			after = i
		}
	}
	workbook.Children = slices.Insert(workbook.Children, after+1, list)
	return list
}

// pageCode matches a code in a sheet's header or footer, such as &C or &"Arial,Bold".
var pageCode = regexp.MustCompile(`&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|[A-Za-z])|&&`)

// readPageTitle reads the words between the codes of a sheet's header or footer.
func (c *container) readPageTitle(n *xmltree.Node) {
	var parts []string
	var l line
	add := func(text string) {
		i := len(parts)
		parts = append(parts, text)
		l = append(l, piece{text: text, set: func(s string) {
			parts[i] = strings.ReplaceAll(s, "&", "&&")
			n.Text = strings.Join(parts, "")
		}})
	}
	done := 0
	for _, at := range pageCode.FindAllStringIndex(n.Text, -1) {
		add(n.Text[done:at[0]])
		code := n.Text[at[0]:at[1]]
		parts = append(parts, code)
		if strings.Contains("&L&C&R&P&N&D&T&F&A&&", code) { // the others only change the type
			l = append(l, piece{text: " ; "})
		}
		done = at[1]
	}
	add(n.Text[done:])
	c.paragraph("", l)
}

var errXLS = errors.New("an xls cannot be changed in place; its cells are in an xlsx. Save it as xlsx to keep the rest")

// convertXLS copies the cells of an old workbook to a new one.
func (r *reader) convertXLS(sheets []sheet.Sheet) (Copy, error) {
	_, changes := r.changedCells()
	if r.err != nil {
		return Copy{}, r.err
	}
	if r.isRestoring() && !slices.ContainsFunc(changes, func(c Changes) bool { return len(c) > 0 }) {
		return Copy{Data: r.bytes()}, r.err
	}
	data, err := r.writeXLSX(sheets, changes)
	if err != nil {
		return Copy{}, err
	}
	r.editor.LeaveOut("formatting, formulas and comments", errXLS)
	// The sheets' names are masked as any xlsx's are.
	r.file.Data = table.Section(data)
	editor := *r.editor
	editor.Cells = func(table.File, []sheet.Sheet, int) (Changes, error) { return nil, nil }
	r.editor = &editor
	copied, err := r.finish(r.readPackage())
	copied.Suffix = ".xlsx"
	return copied, err
}
