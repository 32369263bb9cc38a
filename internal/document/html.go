package document

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/redactkit/redactkit/internal/tabular/htmltable"
)

// A pageReader reads a web page, or a mail's HTML.
type pageReader struct {
	*reader
	// line is the paragraph or cell so far, and prefix is its Markdown.
	line   line
	prefix string
	inCell bool
	// later adds what belongs after the paragraph or table, such as its links.
	later []func()
}

var inlineElements = setOf(`a abbr b bdi bdo big br cite code data del dfn em font i img input ins kbd label mark nobr
	q rb rp rt ruby s samp small span strike strong sub sup time tt u var wbr o:p`)

func (r *reader) readHTMLFile() writer {
	if r.file.Data.Size() > MaxBytes {
		r.fail(errLarge)
		return nil
	}
	page, err := htmltable.Decode(r.file.Data, r.file.Encoding)
	r.fail(err)
	render := r.readHTML(page)
	return func() ([]byte, error) {
		out, err := render()
		if !utf8.Valid(r.bytes()) { // the copy is UTF-8, and must say so
			out = append([]byte("\ufeff"), out...)
		}
		return out, err
	}
}

func (r *reader) readHTML(page string) writer {
	root, err := htmltable.Parse(page)
	r.fail(err)
	if r.err != nil {
		return nil
	}
	p := &pageReader{reader: r}
	p.readChildren(root, prose)
	p.endParagraph()
	return func() ([]byte, error) {
		var out bytes.Buffer
		err := html.Render(&out, root)
		return out.Bytes(), err
	}
}

func (p *pageReader) endParagraph() {
	if p.inCell {
		if !p.line.isBlank() && p.line[len(p.line)-1].text != "\n" {
			p.line = append(p.line, piece{text: "\n"})
		}
		return
	}
	if !p.line.isBlank() {
		p.paragraph(p.prefix, p.line)
		p.prefix = ""
	}
	p.line = nil
	later := p.later
	p.later = nil
	for _, add := range later {
		add()
	}
}

func (p *pageReader) after(add func()) { p.later = append(p.later, add) }

func (p *pageReader) readChildren(n *html.Node, as role) {
	for child := range n.ChildNodes() {
		data := piece{text: child.Data, set: func(s string) { child.Data = s }}
		switch child.Type {
		case html.TextNode:
			p.readText(child, as)
		case html.CommentNode:
			p.after(func() { p.paragraph("Comment: ", line{data}) })
		case html.ElementNode:
			p.readElement(child, as)
		}
	}
}

func (p *pageReader) readText(n *html.Node, as role) {
	text := n.Data
	isPreformatted := n.Parent.DataAtom == atom.Pre || n.Parent.DataAtom == atom.Textarea ||
		n.Parent.Parent != nil && n.Parent.Parent.DataAtom == atom.Pre
	lead := ""
	if !isPreformatted {
		text = htmltable.Collapse(text)
		if len(p.line) == 0 || strings.TrimRight(p.line[len(p.line)-1].text, " \n") != p.line[len(p.line)-1].text {
			lead = text[:len(text)-len(strings.TrimLeft(text, " "))]
		}
	}
	if text == lead {
		return
	}
	p.line = append(p.line, piece{text[len(lead):], func(s string) { setHTMLText(n, lead+s, isPreformatted) }, as})
}

// setHTMLText replaces a text, which the page will show as it is.
func setHTMLText(n *html.Node, text string, isPreformatted bool) {
	for ruby := range n.Ancestors() {
		for reading := range ruby.ChildNodes() {
			if ruby.DataAtom != atom.Ruby {
				break
			}
			if reading.DataAtom == atom.Rt {
				reading.FirstChild = nil
				reading.LastChild = nil
			}
		}
	}
	for !isPreformatted && n.Parent.DataAtom != atom.Title && strings.Contains(text, "\n") {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: first}, n)
		n.Parent.InsertBefore(&html.Node{Type: html.ElementNode, DataAtom: atom.Br, Data: "br"}, n)
	}
	n.Data = text
}

func (p *pageReader) readElement(n *html.Node, as role) {
	p.readAttributes(n)
	switch n.DataAtom {
	case atom.Br:
		p.line = append(p.line, piece{"\n", func(string) { n.Parent.RemoveChild(n) }, lineBreak})
		return
	case atom.Script, atom.Style, atom.Iframe, atom.Noembed, atom.Noframes, atom.Xmp, atom.Plaintext:
		p.readCode(n.FirstChild)
		return
	case atom.Rt, atom.Rp:
		p.readAside(n)
		return
	case atom.Del:
		as = deleted
	case atom.Ins:
		as = inserted
	}
	if inlineElements[n.Data] {
		p.readChildren(n, as)
		return
	}
	p.endParagraph()
	switch {
	case htmltable.IsDataTable(n) && !p.inCell:
		p.readTable(n)
		return
	case len(n.Data) == 2 && n.Data[0] == 'h' && n.Data[1]-'1' < 6:
		p.prefix = strings.Repeat("#", int(n.Data[1]-'0')) + " "
	case n.DataAtom == atom.Title:
		p.prefix = "Title: "
	case n.DataAtom == atom.Li:
		p.prefix = "- "
	}
	p.readChildren(n, as)
	p.endParagraph()
	p.prefix = ""
}

// readCode adds the text of a script or the like to a copy, in which it could hold values. Reading leaves it out.
func (p *pageReader) readCode(n *html.Node) {
	if n == nil || !p.isRewriting() {
		return
	}
	n.Data = p.withoutDataURLs(n.Data)
	p.after(func() { p.link("", line{{text: n.Data, set: func(s string) { n.Data = s }}}) })
}

// readAside adds furigana to a copy, apart from the word that it would split.
func (p *pageReader) readAside(n *html.Node) {
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode && p.isRewriting() {
			p.after(func() { p.paragraph("", line{{text: inner.Data, set: func(s string) { inner.Data = s }}}) })
		}
	}
}

func (p *pageReader) readTable(n *html.Node) {
	places, err := htmltable.Grid(n)
	p.fail(err)
	for inner := range n.Descendants() {
		switch {
		case inner.Type == html.ElementNode && inner.Parent == n && inner.DataAtom == atom.Caption:
			p.readElement(inner, prose)
		case inner.Type == html.CommentNode && !isInCell(inner):
			p.after(func() { p.paragraph("Comment: ", line{{text: inner.Data, set: func(s string) { inner.Data = s }}}) })
		case inner.Type == html.TextNode && !isInCell(inner):
			p.readCode(inner)
		case inner.Type == html.ElementNode && !isInCell(inner):
			p.readAttributes(inner)
		}
	}
	var g grid
	p.inCell = true
	for _, row := range places {
		var cells []line
		for _, place := range row {
			p.line = nil
			p.readChildren(place.Node, prose)
			if last := len(p.line) - 1; last >= 0 && p.line[last].text == "\n" {
				p.line = p.line[:last]
			}
			cells = append(cells, make([]line, place.Column+1-len(cells))...)
			cells[place.Column] = p.line
		}
		g = append(g, cells)
	}
	p.inCell = false
	p.line = nil
	p.readGrid(g)
	p.endParagraph()
}

// isInCell reports whether a node is inside a cell or a caption of the nearest table.
func isInCell(n *html.Node) bool {
	for outer := range n.Ancestors() {
		switch outer.DataAtom {
		case atom.Td, atom.Th, atom.Caption:
			return true
		case atom.Table:
			return false
		}
	}
	return false
}

func attribute(n *html.Node, name string) string {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val
	}
	return ""
}

var (
	shownAttributes  = setOf("alt title placeholder aria-label summary")
	layoutAttributes = setOf("class colspan rowspan width height align valign lang dir type border d points viewBox")
)

func (p *pageReader) readAttributes(n *html.Node) {
	if n.DataAtom == atom.Img && !p.isRewriting() {
		p.after(func() { p.withhold("an image", errImage) })
	}
	for i := range n.Attr {
		a := &n.Attr[i]
		if p.isRewriting() {
			a.Val = p.withoutDataURLs(a.Val)
		}
		value := piece{text: a.Val, set: func(s string) { a.Val = s }}
		switch {
		case n.DataAtom == atom.Meta && a.Key == "charset":
			a.Val = "utf-8"
		case n.DataAtom == atom.Meta && strings.EqualFold(attribute(n, "http-equiv"), "content-type"):
			if a.Key == "content" {
				a.Val = "text/html; charset=utf-8"
			}
		case a.Key == "value" || a.Key == "content" && attribute(n, "name") != "" && attribute(n, "name") != "viewport":
			p.after(func() { p.property(strings.Join(strings.Fields(cmp.Or(attribute(n, "name"), a.Key)), " "), value) })
		case shownAttributes[a.Key] || strings.HasPrefix(a.Key, "data-") && p.isRewriting():
			p.after(func() { p.field(strings.TrimPrefix(a.Key, "data-"), line{value}) })
		case a.Key == "href" && (p.isRewriting() || n.DataAtom == atom.A && hasScheme.MatchString(a.Val)):
			p.after(func() { p.link("Link: ", line{urlPiece(a.Val, value.set)}) })
		case p.isRewriting() && !layoutAttributes[a.Key]:
			p.after(func() { p.link("", line{value}) })
		}
	}
}

var (
	hasScheme = regexp.MustCompile(`^(?i:https?|mailto|tel):`)
	dataURL   = regexp.MustCompile(`(?i)data:[\w/+.-]*(?:;[\w=-]+)*;base64,[\w+/=%\s-]+`)
)

// withoutDataURLs leaves out the files that a page has inside it as base64.
func (p *pageReader) withoutDataURLs(text string) string {
	if p.isRestoring() || !strings.Contains(text, ",") {
		return text
	}
	return dataURL.ReplaceAllStringFunc(text, func(url string) string {
		if p.editor.KeepImages && strings.HasPrefix(strings.ToLower(url), "data:image/") {
			return url
		}
		p.withhold("a file inside the page", errBinary)
		return "data:,"
	})
}
