package field

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An element is an XML or HTML element that is still open.
type element struct {
	name       string
	attributes string
	first      int // the index of its first child's field
	firstText  int // the index of its first run of text
	hasTags    bool
}

// A markupReader reads a tag around a value, a label before one, and HTML's tables. An element's children
// are one record. Attributes are pairs, and are read as such.
type markupReader struct {
	sink   *Sink
	text   string
	open   []element
	fields []Field
	texts  []cell    // the runs of text so far
	label  *scan.Key // what the last run of text was, if that was a label
	tables []htmlTable
}

var tagNameBytes = func() *byteSet {
	set := newByteSet(alphanumerics + "_-.:")
	for c := 0x80; c < len(set); c++ {
		set[c] = true
	}
	return set
}()

var angleBrackets = newByteSet("<>")

const (
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

var (
	// labelTags hold the label of the text that follows them.
	labelTags = wordSet("key dt label b strong name Name Key")
	voidTags  = wordSet("br hr img input meta link col wbr")
	// namingAttributes may say what an element holds: <field name="last_name">.
	namingAttributes = []string{
		"name=", "Name=", "key=", "id=", "class=", "itemprop=", "data-label=",
		"data-title=", "data-field=", "data-testid=",
	}
)

func readMarkup(text string, sink *Sink) {
	r := markupReader{sink: sink, text: text}
	textStart := 0
	for at := indexFrom(text, 0, '<'); at < len(text); {
		next := at + 1
		if strings.HasPrefix(text[at:], cdataStart) {
			next = len(text)
			if length := strings.Index(text[at:], cdataEnd); length >= 0 {
				next = at + length
			}
		} else if t, ok := tagAt(text, at); ok {
			r.addText(textStart, at)
			r.addTag(t)
			next = t.end
			textStart = t.end
		}
		at = indexFrom(text, next, '<')
	}
	r.addText(textStart, indexFrom(text, textStart, '\n'))
	r.closeFrom(0)
	sink.Record("", r.fields)
}

// A tag is what stands between angle brackets.
type tag struct {
	name       string // without its namespace
	attributes string
	isClosing  bool
	end        int
}

func tagAt(text string, at int) (tag, bool) {
	t := tag{isClosing: byteAt(text, at+1) == '/'}
	start := at + 1
	if t.isClosing {
		start++
	}
	nameEnd := tagNameBytes.skip(text, start)
	end := angleBrackets.find(text, nameEnd)
	if nameEnd == start || byteAt(text, end) != '>' {
		return t, false
	}
	t.name = text[start:nameEnd]
	t.name = t.name[strings.LastIndexByte(t.name, ':')+1:]
	t.attributes = text[nameEnd:end]
	t.end = end + 1
	return t, true
}

func (r *markupReader) addTag(t tag) {
	r.addTableTag(t)
	if t.isClosing {
		r.closeElement(t.name)
		return
	}
	if len(r.open) > 0 {
		r.open[len(r.open)-1].hasTags = true
	}
	if strings.HasSuffix(t.attributes, "/") || voidTags[t.name] {
		r.addValueAttribute(t)
		r.label = nil
		return
	}
	// Unclosed tags pile up, so it is the outer ones that are forgotten.
	if len(r.open) == maxDepth {
		r.open = append(r.open[:0], r.open[maxDepth/2:]...)
	}
	r.open = append(r.open, element{
		name: t.name, attributes: t.attributes, first: len(r.fields), firstText: len(r.texts),
	})
}

// addValueAttribute reads the value of an input that follows its label, or of <birthDate value="…"/>.
func (r *markupReader) addValueAttribute(t tag) {
	value := attribute(t.attributes, "value=")
	if value.start == value.end || strings.Contains(t.attributes, "submit") {
		return
	}
	key := r.label
	if t.name != "input" {
		key = r.sink.Key(r.sink.Key(nil, r.innermost()), t.name)
	} else if attribute(t.attributes, "type=").in(t.attributes) == "password" {
		key = r.sink.Key(nil, "password")
	}
	if offset := t.end - 1 - len(t.attributes); key != nil {
		r.sink.Add(Field{Key: key, Start: offset + value.start, End: offset + value.end, Syntax: scan.Quoted})
	}
}

// attribute returns the range of an attribute's value. The name comes with its equals sign.
func attribute(attributes, name string) cell {
	found := strings.Index(attributes, name)
	quote := found + len(name)
	if found < 0 || isAlnum(byteAt(attributes, found-1)) && isLower(name[0]) || !isQuote(byteAt(attributes, quote)) {
		return cell{}
	}
	return cell{quote + 1, closingQuote(attributes, quote)}
}

// addText notes the text between two tags, which is a value if a label came before it.
func (r *markupReader) addText(start, end int) {
	c := r.trim(start, end)
	if c.start == c.end || c.in(r.text) == ":" || c.in(r.text) == "*" {
		return
	}
	r.texts = append(r.texts, c)
	label := r.label
	r.label = nil
	if text := c.in(r.text); len(text) <= longestLabel && r.isLabel(text) {
		if key := r.sink.Key(nil, text); masks(key) {
			r.label = key
		}
	}
	if label == nil || r.label != nil {
		return
	}
	f := Field{Key: label, Start: c.start, End: indexFrom(r.text[:c.end], c.start, '\n'), Syntax: scan.Setting}
	f.Start = len(r.text[:f.End]) - len(strings.TrimLeft(r.text[f.Start:f.End], ": "))
	if name := r.innermost(); name == "string" || strings.EqualFold(name, "value") {
		f.Syntax = scan.Cell
	} else if labelTags[name] && name != "b" && name != "strong" || scan.IsCodeWord(r.text[f.Start:f.End]) {
		return
	}
	r.sink.Add(f)
}

func (r *markupReader) innermost() string {
	if len(r.open) == 0 {
		return ""
	}
	return r.open[len(r.open)-1].name
}

func (r *markupReader) isLabel(text string) bool {
	isLabelElement := func(e element) bool {
		return labelTags[e.name] || len(e.attributes) < longestPath && strings.Contains(e.attributes, `label"`)
	}
	inHeader := len(r.tables) > 0 && r.tables[len(r.tables)-1].isInCell && !strings.HasSuffix(text, ":")
	return !inHeader && (strings.HasSuffix(text, ":") || slices.ContainsFunc(r.open[max(len(r.open)-2, 0):], isLabelElement))
}

// trim drops the white space, the margins of lines and the CDATA marks around a run of text.
func (r *markupReader) trim(start, end int) cell {
	for start < end {
		start, end = trimmed(r.text, start, end)
		from := lineStart(r.text, start, longestLabel)
		if from == 0 || r.text[from-1] != '\n' {
			break
		}
		content := from + skipToolPrefix(r.text[from:min(end+1, len(r.text))])
		if c := byteAt(r.text, content); content < end && (c == '+' || c == '-') && !isDigit(byteAt(r.text, content+1)) {
			content++
		}
		if content <= start {
			break
		}
		start = min(content, end)
	}
	// The margin of the closing tag's line.
	if last := start + strings.LastIndexByte(r.text[start:end], '\n'); last >= start {
		if margin := r.text[last+1 : end+1-max(end+1-len(r.text), 0)]; skipToolPrefix(margin) >= end-last-1 || margin == "+ " {
			start, end = trimmed(r.text, start, last)
		}
	}
	if inside, ok := strings.CutPrefix(r.text[start:end], cdataStart); ok {
		return cell{end - len(inside), end - len(inside) + len(strings.TrimSuffix(inside, cdataEnd))}
	}
	return cell{start, end}
}

// closeElement closes the innermost element with a name.
func (r *markupReader) closeElement(name string) {
	depth := len(r.open) - 1
	for depth >= 0 && r.open[depth].name != name {
		depth--
	}
	if depth < 0 {
		return
	}
	e := r.open[depth]
	r.closeFrom(depth)
	if len(r.texts) != e.firstText+1 {
		return
	}
	value := r.texts[e.firstText]
	var parent *scan.Key
	if depth > 0 {
		parent = r.sink.Key(nil, r.open[depth-1].name)
	}
	if key := r.sink.Key(parent, name); (matters(key) || key.IsContext()) && !e.hasTags {
		r.fields = append(r.fields, Field{Key: key, Start: value.start, End: value.end, Syntax: scan.Quoted})
		if key.IsContext() {
			r.sink.scanCell(r.fields[len(r.fields)-1])
		}
	}
	if e.attributes != "" && !labelTags[name] && name != "th" && name != "button" && name != "a" {
		r.addNamedByAttribute(e, value)
	}
}

// addNamedByAttribute reads the text of an element whose attribute says what it is.
func (r *markupReader) addNamedByAttribute(e element, value cell) {
	for _, naming := range namingAttributes {
		name := attribute(e.attributes, naming).in(e.attributes)
		if name == "" {
			continue
		}
		f := Field{Key: r.sink.Key(nil, name), Start: value.start, End: value.end, Syntax: scan.Cell}
		if naming == "class=" || naming == "id=" { // these name what styles a text as often as what it is
			f.Syntax = scan.Inline
		}
		if masks(f.Key) || f.Key.Evidence {
			r.fields = append(r.fields, f)
		}
	}
}

// closeFrom ends the records of the open elements from a depth inwards.
func (r *markupReader) closeFrom(depth int) {
	for i := len(r.open) - 1; i >= depth; i-- {
		e := r.open[i]
		r.sink.Record(e.name, r.fields[e.first:])
		r.fields = r.fields[:e.first]
	}
	r.open = r.open[:depth]
}
