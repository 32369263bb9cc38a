package document

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/document/xmltree"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	formulaElements = setOf("f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula")
	pageTitles      = setOf("oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter")
	// bookkeeping are the properties that programs keep for themselves.
	bookkeeping = setOf(`created modified lastPrinted revision creation-date date print-date editing-cycles generator
		editing-duration language Application AppVersion TotalTime Pages Words Characters CharactersWithSpaces Lines
		Paragraphs Slides Notes HiddenSlides MMClips DocSecurity ScaleCrop LinksUpToDate SharedDoc HyperlinksChanged
		PresentationFormat i4 tableStyleId formatCode`)
)

// readLoose reads a text that is in no paragraph: a property, a chart's label, a formula and so on.
func (c *container) readLoose(n *xmltree.Node) {
	owner := n.Parent
	if n.Seen || strings.TrimSpace(n.Text) == "" || bookkeeping[owner.Name] {
		return
	}
	n.Seen = true
	value := piece{text: n.Text, set: func(s string) { n.Text = s }}
	key := c.current.key
	isProperty := strings.HasPrefix(key, "docprops/") || strings.HasPrefix(key, "customxml/") || key == "meta.xml"
	switch {
	case owner.Name == "binData" || owner.Name == "binary-data" || owner.Name == "fldData" ||
		strings.HasSuffix(owner.Attr("type"), "base64Binary") || owner.Name == "blob":
		c.clearEncoded(n)
	case !c.isRewriting() && (formulaElements[owner.Name] || key == "docprops/app.xml" && owner.Parent.Parent.Name != ""):
	case formulaElements[owner.Name] && !isProperty:
		n.Text = c.editFormula(n.Text)
	case pageTitles[owner.Name]:
		c.readPageTitle(n)
	case c.replaceCopyOfCell(owner, n.Text, value.set):
	case owner.Name == "author" || owner.Name == "creator" && !isProperty:
		c.comment(value)
	case isProperty:
		c.property(cmp.Or(owner.Attr("name"), owner.Parent.Attr("name"), owner.Name), value)
	case owner.Name == "rt" || owner.Name == "ruby-text" || owner.Name == "t" || owner.Name == "v":
		c.paragraph("", line{{text: n.Text, set: func(s string) { setUnlessCleared(n, s) }}})
	case strings.ContainsFunc(n.Text, unicode.IsLetter) && (c.isRewriting() || strings.Contains(n.Text, " ")):
		c.paragraph("", line{value})
	}
}

// setUnlessCleared leaves furigana alone once [clearFurigana] has removed it.
func setUnlessCleared(n *xmltree.Node, text string) {
	if n.Text != "" {
		n.Text = text
	}
}

// clearEncoded leaves out binary content that stands in XML as base64.
func (c *container) clearEncoded(n *xmltree.Node) {
	if c.isRestoring() {
		return
	}
	n.Text = ""
	if name := n.Parent.Name; name == "binData" || name == "binary-data" {
		c.withhold("an object in "+c.current.member.Name, errBinary)
	}
}

var (
	// freeText are the attributes that hold what a person typed.
	freeText = setOf(`name descr title tooltip display displayText alt prompt promptTitle error errorTitle caption
		uniqueName string string-value current-value label anchor v text userId email comment description formatCode
		totalsRowLabel sourceFile connection command url location`)
	peopleAttributes = setOf("author initials displayName userName refreshedBy")
	// freeValues are the elements whose attribute val or value is free text.
	freeValues = setOf(`docVar alias tag default listEntry listItem filter customFilter statusText helpText tblCaption
		tblDescription mailSubject query connectString attr list-item filter-condition filter-set-item`)
	// layout are the attributes, and styling the elements, that have spaces or CJK but are never a person's words.
	layout = setOf(`Ignorable Requires style typeface sqref ref path d points viewBox coordsize adj fmla eqn styleId
		transform enhanced-path panose id Id formula-value connectlocs text-areas glue-points modifiers val`)
	styling = setOf("lsdException rFonts font font-face style cellStyle text-properties effect guide gd")
)

func (c *container) readAttributes(n *xmltree.Node) {
	c.renamePageStyles(n)
	if styling[n.Name] {
		return
	}
	if c.isRewriting() && !c.isRestoring() {
		n.RemoveAttrs("gfxdata") // a zipped copy of the shape, for older programs
	}
	for _, a := range n.Attrs {
		if a.Value == "" || a.Name.Space == "xmlns" || a.Name.Local == "xmlns" {
			continue
		}
		set := func(s string) {
			if i := slices.IndexFunc(n.Attrs, func(other xml.Attr) bool { return other.Name == a.Name }); i >= 0 {
				n.Attrs[i].Value = s
			}
		}
		c.readAttribute(n, a.Name.Local, a.Value, set)
	}
}

func (c *container) readAttribute(n *xmltree.Node, name, value string, set func(string)) {
	isPerson := peopleAttributes[name] && n.Name != "table" ||
		name == "name" && (n.Name == "cmAuthor" || n.Name == "author" || n.Name == "userInfo") ||
		name == "userId" && !strings.ContainsAny(value, ":@{")
	switch {
	case name == "Target" && n.Attr("TargetMode") == "External", name == "href":
		if c.isRewriting() || strings.Contains(value, ":") {
			c.link("Link: ", line{urlPiece(c.renameSheets(value), set)})
		}
	case name == "instr":
		c.readFields(line{{text: value, set: set}})
	case isPerson && n.Name == "comment" && name == "author":
		c.comment(piece{text: value, set: set})
	case isPerson && (c.isRewriting() || name == "name"):
		c.paragraph("Author: ", line{{value, set, person}})
	case !c.isRewriting():
		if name == "descr" || name == "string" && n.Name == "textpath" {
			c.paragraph("Description: ", line{{text: value, role: fileName}})
		}
	case name == "formula" || name == "condition" || name == "location" || strings.HasSuffix(name, "-address"):
		set(c.editFormula(value))
	case (name == "v" || name == "val" || name == "sheet" || name == "name") && c.replaceCopyOfCell(n, value, set):
	case name == "v" && n.Name == "s":
		c.field(pivotField(n), line{{text: value, set: set}})
	case name == "name" || name == "anchor" || name == "descr":
		c.paragraph("", line{{value, set, fileName}})
	case freeText[name], freeValues[n.Name] && (name == "val" || name == "value"), mayBeTyped(name, value):
		c.paragraph("", line{{text: value, set: set}})
	}
}

// mayBeTyped reports whether an attribute that is not known could hold a person's words.
func mayBeTyped(name, value string) bool {
	if strings.Contains(value, "@") && name != "path" && name != "eqn" && strings.ContainsFunc(value, unicode.IsLetter) {
		return !layout[name] || name == "val"
	}
	isStyle := strings.Contains(name, "style") || strings.Contains(name, "font") || strings.Contains(name, "border")
	return !layout[name] && !isStyle && strings.ContainsFunc(value, unicode.IsLetter) &&
		strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r == '<' || r > unicode.MaxASCII })
}

// pivotField returns the name of the column that an item of a pivot table's cache is from.
func pivotField(item *xmltree.Node) string {
	return cmp.Or(item.Parent.Parent.Attr("name"), "item")
}
