package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/document/xmltree"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/unzip"
)

// A container is an Office or OpenDocument file: a ZIP archive of parts, most of them XML.
type container struct {
	*reader
	parts []*part
	byKey map[string]*part
	isODF bool
	// current is the part that is being read, and later has the elements inside a paragraph that follow it.
	current *part
	later   []*xmltree.Node
	// changes is OpenDocument's list of tracked changes, and deletions has those not yet read, by id.
	changes   *xmltree.Node
	deletions map[string]*xmltree.Node
	// headings has the level of each Word style that is one.
	headings map[string]int
	book     book
	slides   int
}

// A part is one member of a container.
type part struct {
	member *zip.File
	key    string // its name, as [unzip.Key] spells it
	tree   *xmltree.Node
	// data replaces the content of a part that is not XML.
	data                   []byte
	isRead, isSet, dropped bool
}

// A relation is a reference from one part to another.
type relation struct {
	id, kind string
	target   *part
	node     *xmltree.Node
}

func (r *reader) openContainer() *container {
	head := make([]byte, len(sheet.CompoundMagic))
	_, _ = r.file.Data.ReadAt(head, 0) // a short file is refused below
	if string(head) == sheet.CompoundMagic {
		r.fail(errors.New("the file is password-protected, or in Office's old format; " +
			"save a copy in the current format, without a password"))
	}
	members, err := unzip.Open(r.file.Data)
	r.fail(err)
	c := &container{reader: r, byKey: map[string]*part{}}
	for _, m := range members {
		p := &part{member: m, key: unzip.Key(m.Name)}
		if c.byKey[p.key] != nil {
			r.fail(unzip.ErrDamaged)
		}
		c.parts = append(c.parts, p)
		c.byKey[p.key] = p
		r.spend(int(m.UncompressedSize64))
	}
	c.isODF = c.byKey["content.xml"] != nil
	for range c.tree(c.byKey["meta-inf/manifest.xml"]).Named("encryption-data") {
		r.fail(unzip.ErrPassword)
	}
	return c
}

func (r *reader) readPackage() writer {
	c := r.openContainer()
	main := cmp.Or(c.byKey["content.xml"], c.byKey["xl/workbook.xml"])
	for _, rel := range c.relations(&part{}) {
		if rel.kind == "officeDocument" {
			main = rel.target
		}
	}
	root := c.tree(main)
	switch {
	case r.err != nil:
		return nil
	case root == nil:
		r.fail(unzip.ErrDamaged)
		return nil
	case root.Name == "presentation":
		c.readSlides(main)
	case root.Name == "document":
		c.readHeadingStyles(main)
		c.readWithRelated(main)
	case !r.isRewriting() && !c.isODF:
		r.fail(errors.New("the file is no Word or PowerPoint file; give it its proper extension"))
	case c.isODF && r.isRewriting() && root.Child("body", "spreadsheet") != nil:
		c.rewriteODS(root)
	case c.isODF:
		c.readPart(main)
	default:
		c.rewriteXLSX(main)
	}
	c.readOtherParts()
	return c.write
}

// tree returns a part's root element, or nil if there is no such part.
func (c *container) tree(p *part) *xmltree.Node { return c.parse(p, nil) }

func (c *container) parse(p *part, closed func(*xmltree.Node)) *xmltree.Node {
	if p == nil || c.err != nil {
		return nil
	}
	if p.tree != nil {
		return p.tree
	}
	source, err := p.member.Open()
	if err != nil {
		c.fail(unzip.ErrDamaged)
		return nil
	}
	var content io.Reader = source
	if path.Ext(p.key) == ".vml" { // Excel writes HTML's line breaks in it
		content = bytes.NewReader(bytes.ReplaceAll(c.content(p), []byte("<br>"), []byte("<br/>")))
	}
	p.tree, err = xmltree.Parse(content, closed)
	c.fail(err)
	return p.tree
}

func (c *container) content(p *part) []byte {
	data, err := unzip.Read(p.member)
	c.fail(err)
	return data
}

func (c *container) relationsPart(of *part) *part {
	dir, base := path.Split(of.key)
	return c.byKey[dir+"_rels/"+base+".rels"]
}

// relations returns the parts that a part refers to.
func (c *container) relations(of *part) (list []relation) {
	for n := range c.tree(c.relationsPart(of)).Named("Relationship") {
		target, _ := url.PathUnescape(n.Attr("Target")) // a malformed one leads to no part
		if !strings.HasPrefix(target, "/") {
			target = path.Join(path.Dir(of.key), target)
		}
		if p := c.byKey[unzip.Key(target)]; p != nil && n.Attr("TargetMode") != "External" {
			list = append(list, relation{n.Attr("Id"), path.Base(n.Attr("Type")), p, n})
		}
	}
	return list
}

// related says in which order, and under which heading, the parts that a page or a document refers to are read.
var related = []struct{ kind, heading string }{
	{"chart", "Chart"}, {"diagramData", "Diagram"}, {"aFChunk", ""}, {"image", ""}, {"package", ""}, {"oleObject", ""},
	{"header", "Header"}, {"footer", "Footer"}, {"footnotes", "Footnotes"}, {"endnotes", "Endnotes"},
	{"notesSlide", "Notes"}, {"comments", "Comments"},
}

func (c *container) readWithRelated(p *part) {
	c.readPart(p)
	c.readPart(c.relationsPart(p))
	relations := c.relations(p)
	for _, kind := range related {
		for _, rel := range relations {
			if rel.kind != kind.kind || rel.target.isRead {
				continue
			}
			if kind.heading != "" && hasText(c.tree(rel.target)) {
				c.paragraph("## ", line{{text: kind.heading}})
			}
			c.readWithRelated(rel.target)
		}
	}
}

func hasText(root *xmltree.Node) bool {
	for n := range root.All() {
		if strings.TrimSpace(n.Text) != "" {
			return true
		}
	}
	return false
}

// readOtherParts reads what is left: in a copy every part, and otherwise those that may have something to say.
func (c *container) readOtherParts() {
	worthReading := []string{
		"docprops/core", "docprops/custom", "docprops/app", "customxml/item", "ppt/commentauthors", "ppt/authors",
		"meta.xml", "styles.xml", "pictures/", "object",
	}
	for _, p := range c.parts {
		if c.isRewriting() || slices.ContainsFunc(worthReading, func(s string) bool { return strings.HasPrefix(p.key, s) }) {
			c.readPart(p)
		}
		if c.isRewriting() && !c.isRestoring() {
			c.paragraph("", line{{text: p.member.Name, set: func(string) { c.fail(errPartName) }}})
		}
	}
}

var errPartName = errors.New("the name of one of its parts holds a value; open it and save it again")

func (c *container) readPart(p *part) {
	if p == nil || p.isRead || c.err != nil {
		return
	}
	p.isRead = true
	isXML := slices.Contains([]string{".xml", ".rels", ".vml", ".rdf"}, path.Ext(p.key))
	switch {
	case p.key == "mimetype" || p.key == "[content_types].xml" || p.member.UncompressedSize64 == 0:
	case isXML:
		outer := c.current
		c.current = p
		c.readBlocks(c.tree(p))
		c.readBlocks(c.changes)
		c.changes = nil
		c.current = outer
	default:
		c.readBinary(p)
	}
}

func (c *container) write() ([]byte, error) {
	var members []member
	for _, p := range c.parts {
		m := member{name: p.member.Name, data: p.data}
		switch {
		case p.dropped:
			continue
		case p.tree != nil:
			m.data = p.tree.Bytes()
		case !p.isSet:
			m.data = c.content(p)
		}
		members = append(members, m)
	}
	return writeZip(members)
}
