package document

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/document/xmltree"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// Word, PowerPoint, Excel's comments and OpenDocument all have paragraphs of runs, and tables of paragraphs, under
// names that do not clash. So one walk serves them all. In a copy it visits every text and attribute of every part,
// so that a value in a place unknown to us is masked too.

func (c *container) readBlocks(n *xmltree.Node) {
	if n == nil || c.err != nil {
		return
	}
	switch {
	case n.Name == "":
		c.readLoose(n)
		return
	case n.Seen, n.Name == "Fallback" && !c.isRewriting(): // which repeats the choice before it
		return
	case n.Name == "tracked-changes" && c.changes != n: // the text's own paragraphs take what was deleted from them
		c.readBlocks(c.changes) // of a header or the like, which has a list of its own
		c.changes = n
		c.deletions = nil
		return
	case n.Name == "page" && c.isODF && !c.isRewriting():
		c.startSlide()
	case n.Name == "soft-page-break":
		c.breakPage()
	}
	switch {
	case c.isParagraph(n):
		c.readParagraph(n)
	case n.Name == "tbl" || n.Name == "table" && c.isODF && n.Parent.Name != "spreadsheet":
		c.readTable(n)
	default:
		c.readAttributes(n)
		for _, child := range n.Children {
			c.readBlocks(child)
		}
		return
	}
	later := c.later
	c.later = nil
	for _, inner := range later {
		c.readBlocks(inner)
	}
}

func (c *container) isParagraph(n *xmltree.Node) bool {
	switch n.Name {
	case "p", "h":
		return !strings.HasPrefix(c.current.key, "customxml/") && (n.Name == "p" || c.isODF)
	case "si", "is", "text": // Excel's rich text
		return n.Child("t") != nil || n.Child("r") != nil
	}
	return false
}

// A paragraph is one as far as it has been read.
type paragraph struct {
	line
	// fields are the instructions of Word's fields, such as HYPERLINK "mailto:…".
	fields line
	// A page may end before the paragraph's text, or after it.
	breaksBefore, breaksAfter bool
}

func (c *container) readParagraph(n *xmltree.Node) {
	var p paragraph
	c.readRuns(&p, n, prose)
	if p.breaksBefore {
		c.breakPage()
	}
	c.paragraph(c.prefixOf(n), p.line)
	c.readFields(p.fields)
	if p.breaksAfter {
		c.breakPage()
	}
}

func (c *container) readFields(fields line) {
	if c.isRewriting() || strings.Contains(fields.String(), "HYPERLINK") {
		c.link("", fields)
	}
}

// readRuns adds the pieces inside an element. The role says whether they are a tracked change.
func (c *container) readRuns(p *paragraph, n *xmltree.Node, as role) {
	c.readAttributes(n)
	for _, child := range n.Children {
		switch child.Name {
		case "":
			if c.isODF {
				child.Seen = true
				p.line = append(p.line, piece{child.Text, func(s string) { setODFText(child, s) }, as})
			} else if strings.TrimSpace(child.Text) != "" {
				c.later = append(c.later, child)
			}
		case "t", "delText":
			p.line = append(p.line, piece{textOf(child), func(s string) { setRunText(child, s) }, as})
		case "instrText", "delInstrText":
			p.fields = append(p.fields, instruction(child))
		case "ins", "moveTo":
			c.readRuns(p, child, inserted)
		case "del", "moveFrom":
			c.readRuns(p, child, deleted)
		case "change":
			c.readDeletion(p, child.Attr("change-id"))
		case "change-start":
			as = inserted
		case "change-end":
			as = prose
		case "rt", "rPh", "ruby-text":
			c.readFurigana(child)
		case "Fallback", "txbxContent", "text-box", "annotation", "note", "frame", "custom-shape":
			c.later = append(c.later, child)
		default:
			if !c.readMark(p, child, as) {
				c.readRuns(p, child, as)
			}
		}
	}
}

// readDeletion adds deleted text at the place where it stood. OpenDocument keeps it in a list of changes.
func (c *container) readDeletion(p *paragraph, id string) {
	if c.deletions == nil {
		c.deletions = map[string]*xmltree.Node{}
		for region := range c.changes.Named("changed-region") {
			c.deletions[region.Attr("id")] = region.Child("deletion")
		}
	}
	deletion := c.deletions[id]
	delete(c.deletions, id)
	if deletion == nil {
		return
	}
	isFirst := true
	for _, n := range deletion.Children {
		if !c.isParagraph(n) {
			continue
		}
		if !isFirst {
			p.line = append(p.line, piece{text: " ", role: deleted})
		}
		isFirst = false
		n.Seen = true
		c.readRuns(p, n, deleted)
	}
}

// textOf returns the text of an element that has nothing else.
func textOf(n *xmltree.Node) string {
	if len(n.Children) == 1 {
		n.Children[0].Seen = true
	}
	return sheet.Unescape(n.OwnText())
}

// instruction returns a part of a field's code. A value that would end the code's quotes is not put in.
func instruction(n *xmltree.Node) piece {
	code := textOf(n)
	return piece{text: code, set: func(s string) {
		if strings.Count(s, `"`) <= strings.Count(code, `"`) {
			n.SetText(s)
		}
	}}
}

// readMark adds an element that stands for a character or for the end of a page, and reports whether it is one.
func (c *container) readMark(p *paragraph, n *xmltree.Node, as role) bool {
	mark := piece{role: unchanging, set: func(string) { n.Remove() }}
	switch {
	case n.Name == "br" && n.Attr("type") == "page", n.Name == "lastRenderedPageBreak", n.Name == "soft-page-break",
		n.Name == "pageBreakBefore" && !slices.Contains([]string{"0", "false"}, n.Attr("val")):
		p.breaksBefore = p.breaksBefore || p.isBlank()
		p.breaksAfter = p.breaksAfter || !p.isBlank()
		return true
	case n.Name == "br", n.Name == "cr", n.Name == "line-break":
		mark.text = "\n"
	case n.Name == "tab" && n.Parent.Name != "tabs" && n.Parent.Name != "tabLst":
		mark.text = "\t"
	case n.Name == "noBreakHyphen":
		mark.text = "-"
	case n.Name == "s" && c.isODF:
		count, _ := strconv.Atoi(n.Attr("c")) // one by default
		mark.text = strings.Repeat(" ", min(max(count, 1), 100))
	case n.Name == "sectPr":
		p.breaksAfter = p.breaksAfter || n.Child("type").Attr("val") != "continuous"
		return false
	default:
		return false
	}
	if as == deleted {
		mark = piece{text: mark.text, role: deleted}
	}
	p.line = append(p.line, mark)
	return true
}

// readFurigana leaves a reading out of the text, where it would split its word. In a copy it is read on its own.
func (c *container) readFurigana(n *xmltree.Node) {
	if c.isRewriting() {
		c.later = append(c.later, n)
	}
}

// clearFurigana removes the reading of a text that has changed, since it spells the same value.
func clearFurigana(changed *xmltree.Node) {
	for n := changed; n != nil; n = n.Parent {
		for _, child := range n.Children {
			isReading := child.Name == "rPh" || n.Name == "ruby" && (child.Name == "rt" || child.Name == "ruby-text")
			if child.Name == "rPh" {
				child.Remove()
			}
			for inner := range child.All() {
				if !isReading {
					break
				}
				inner.Text = ""
			}
		}
		if n.Name == "p" || n.Name == "si" || n.Name == "is" || n.Name == "text" {
			return
		}
	}
}

// setRunText replaces the text of a Word, PowerPoint or Excel run. Line breaks and tabs become the elements for them.
func setRunText(t *xmltree.Node, text string) {
	clearFurigana(t)
	run := t.Parent
	isWord := t.Prefix == "w"
	for {
		end := strings.IndexAny(text, "\n\t")
		if !isWord {
			end = strings.IndexByte(text, '\n')
		}
		if end < 0 || !isWord && t.Prefix != "a" {
			break
		}
		before := t.New(t.Name, text[:end])
		switch {
		case !isWord: // in a drawing, a break stands between runs
			first := run.Clone()
			first.Child("t").SetText(text[:end])
			run.InsertBefore(first)
			run.InsertBefore(t.New("br", ""))
		default:
			before.SetAttr("xml:space", "preserve")
			t.InsertBefore(before)
			t.InsertBefore(t.New(map[byte]string{'\n': "br", '\t': "tab"}[text[end]], ""))
		}
		text = text[end+1:]
	}
	t.SetText(text)
	if t.Prefix != "a" {
		t.SetAttr("xml:space", "preserve")
	}
}

var odfMark = regexp.MustCompile(`\n|\t|  +`)

// setODFText replaces a run of text in OpenDocument, which has elements for line breaks, tabs and runs of spaces.
func setODFText(n *xmltree.Node, text string) {
	clearFurigana(n)
	done := 0
	for _, at := range odfMark.FindAllStringIndex(text, -1) {
		mark := &xmltree.Node{Prefix: "text", Name: map[byte]string{'\n': "line-break", '\t': "tab", ' ': "s"}[text[at[0]]]}
		if mark.Name == "s" {
			mark.SetAttr("text:c", strconv.Itoa(at[1]-at[0]))
		}
		n.InsertBefore(&xmltree.Node{Text: text[done:at[0]]})
		n.InsertBefore(mark)
		done = at[1]
	}
	n.Text = text[done:]
}

// prefixOf returns the Markdown for a heading or a list's item.
func (c *container) prefixOf(p *xmltree.Node) string {
	level := c.headings[p.Child("pPr", "pStyle").Attr("val")]
	if outline, err := strconv.Atoi(p.Child("pPr", "outlineLvl").Attr("val")); err == nil && outline < 9 {
		level = outline + 1
	}
	if p.Name == "h" {
		level, _ = strconv.Atoi(p.Attr("outline-level")) // 1 by default
		level = max(level, 1)
	}
	placeholder := p.Parent.Parent.Child("nvSpPr", "nvPr", "ph").Attr("type")
	if placeholder == "title" || placeholder == "ctrTitle" {
		level = 1
	}
	switch {
	case level > 0:
		return strings.Repeat("#", min(level, 6)) + " "
	case level < 0 || p.Child("pPr", "numPr") != nil || p.Parent.Name == "list-item":
		return "- "
	}
	return ""
}

// readHeadingStyles finds Word's headings by their styles' names, which unlike their ids are the same in every
// language. A list's style gets the level -1.
func (c *container) readHeadingStyles(main *part) {
	c.headings = map[string]int{}
	for _, rel := range c.relations(main) {
		if rel.kind != "styles" || c.isRewriting() {
			continue
		}
		for style := range c.tree(rel.target).Named("style") {
			name := strings.ToLower(style.Child("name").Attr("val"))
			level, _ := strconv.Atoi(strings.TrimPrefix(name, "heading ")) // 0 for any other style
			switch {
			case name == "title":
				level = 1
			case style.Child("pPr", "numPr") != nil && level == 0:
				level = -1
			}
			c.headings[style.Attr("styleId")] = level
		}
	}
}

func (c *container) readTable(n *xmltree.Node) {
	var g grid
	var fields []line
	var visit func(n *xmltree.Node, inCell bool)
	visit = func(n *xmltree.Node, inCell bool) {
		switch {
		case n.Name == "" || inCell && slices.Contains([]string{"tbl", "table", "annotation"}, n.Name):
			c.later = append(c.later, n)
			return
		case inCell && c.isParagraph(n):
			var p paragraph
			c.readRuns(&p, n, prose)
			fields = append(fields, p.fields)
			row := g[len(g)-1]
			if row[len(row)-1] != nil && p.line != nil {
				row[len(row)-1] = append(row[len(row)-1], piece{text: "\n"})
			}
			row[len(row)-1] = append(row[len(row)-1], p.line...)
			return
		case !inCell && (n.Name == "tr" || n.Name == "table-row"):
			g = append(g, make([]line, count(n.Child("trPr", "gridBefore").Attr("val"))))
		case !inCell && len(g) > 0 && slices.Contains([]string{"tc", "table-cell", "covered-table-cell"}, n.Name):
			g[len(g)-1] = append(g[len(g)-1], nil)
			inCell = true
			// Word has no element for the columns that a cell spans.
			more := max(count(n.Child("tcPr", "gridSpan").Attr("val")), count(n.Attr("number-columns-repeated")), 1) - 1
			defer func() { g[len(g)-1] = append(g[len(g)-1], make([]line, more)...) }()
		}
		c.readAttributes(n)
		for _, child := range n.Children {
			visit(child, inCell)
		}
	}
	visit(n, false)
	c.readGrid(g)
	for _, f := range fields {
		c.readFields(f)
	}
}

// count reads a number of columns.
func count(attribute string) int {
	const mostColumns = 64 // that Word allows
	n, _ := strconv.Atoi(attribute)
	return min(max(n, 0), mostColumns)
}

func (c *container) readSlides(main *part) {
	c.pages.isFixed = c.pages.isFixed || c.depth == 0
	slides := map[string]*part{}
	for _, rel := range c.relations(main) {
		slides[rel.id] = rel.target
	}
	for n := range main.tree.Named("sldId") {
		for _, a := range n.Attrs {
			if slide := slides[a.Value]; slide != nil && a.Name.Space != "" {
				c.startSlide()
				c.readWithRelated(slide)
			}
		}
	}
}

func (c *container) startSlide() {
	c.slides++
	c.startPage("Slide", c.slides)
}
