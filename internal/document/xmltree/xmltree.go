// Package xmltree holds an XML part in memory, to be changed and written again. Prefixes, attribute order and white
// space survive. Comments, processing instructions and a DOCTYPE do not, since values could hide in them.
package xmltree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one part.
const (
	MaxDepth = 256
	MaxNodes = 3 << 20 // elements, attributes and texts held at once
)

// The errors, none of which quotes the part.
var (
	ErrSyntax = errors.New("the file is damaged; open it and save it again")
	ErrDeep   = fmt.Errorf("the file's elements are nested more than %d deep", MaxDepth)
	ErrLarge  = fmt.Errorf("a part of the file has more than %d million XML nodes; split the file", MaxNodes>>20)
)

// A Node is an element or, if it has no Name, a run of text.
type Node struct {
	// Name is the local name. Writers choose prefixes freely, so they only serve to write the part again.
	Name, Prefix string
	Attrs        []xml.Attr // each Name.Space is a prefix
	Children     []*Node
	Parent       *Node
	Text         string
	// Seen is for the reader to note the texts that it has dealt with.
	Seen bool
	// before is written before the node, and isRemoved leaves the node out.
	before    []*Node
	isRemoved bool
	frozen    []byte
}

// Parse reads a part. If closed is not nil it is given each element as that ends, and may [Node.Freeze] it.
func Parse(source io.Reader, closed func(*Node)) (*Node, error) {
	decoder := xml.NewDecoder(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	// A part is UTF-8, or UTF-16 with a mark, whatever it declares. The decoder refuses other bytes.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	top := &Node{}
	open := top
	var sizeAtOpen []int
	for size := 0; size <= MaxNodes; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && open == top && len(top.Children) == 1 {
			return top.Children[0], nil
		}
		if err != nil {
			return nil, ErrSyntax
		}
		switch t := token.(type) {
		case xml.StartElement:
			if len(sizeAtOpen) == MaxDepth {
				return nil, ErrDeep
			}
			sizeAtOpen = append(sizeAtOpen, size)
			size += 1 + len(t.Attr)
			open = open.Append(&Node{Name: t.Name.Local, Prefix: t.Name.Space, Attrs: t.Attr})
		case xml.EndElement:
			if open == top || open.Name != t.Name.Local {
				return nil, ErrSyntax
			}
			if closed != nil {
				closed(open)
			}
			if open.frozen != nil {
				size = sizeAtOpen[len(sizeAtOpen)-1] + 1
			}
			sizeAtOpen = sizeAtOpen[:len(sizeAtOpen)-1]
			open = open.Parent
		case xml.CharData:
			if open != top {
				size++
				open.Append(&Node{Text: string(t)})
			}
		}
	}
	return nil, ErrLarge
}

// Append adds a last child, and returns it.
func (n *Node) Append(child *Node) *Node {
	child.Parent = n
	n.Children = append(n.Children, child)
	return child
}

// New returns an element with the prefix of n, and with a text unless that is empty.
func (n *Node) New(name, text string) *Node {
	element := &Node{Name: name, Prefix: n.Prefix}
	element.SetText(text)
	return element
}

// Clone returns a deep copy.
func (n *Node) Clone() *Node {
	clone := &Node{Name: n.Name, Prefix: n.Prefix, Attrs: slices.Clone(n.Attrs), Text: n.Text}
	for _, child := range n.Children {
		clone.Append(child.Clone())
	}
	return clone
}

// Remove leaves the node out when the part is written.
func (n *Node) Remove() { n.isRemoved = true }

// InsertBefore has another node written before this one.
func (n *Node) InsertBefore(other *Node) { n.before = append(n.before, other) }

// Freeze replaces an element's content by its bytes, which take far less memory.
func (n *Node) Freeze() {
	n.frozen = n.appendTo(nil)
	n.before = nil
	n.Attrs = nil
	n.Children = nil
}

// Attr returns an attribute's value, or "". A nil node has none.
func (n *Node) Attr(name string) string {
	if i := n.index(name); i >= 0 {
		return n.Attrs[i].Value
	}
	return ""
}

func (n *Node) index(name string) int {
	if n == nil {
		return -1
	}
	return slices.IndexFunc(n.Attrs, func(a xml.Attr) bool { return a.Name.Local == name && a.Name.Space != "xmlns" })
}

// SetAttr changes an attribute, or adds it. The name of a new one may have a prefix, as in "xml:space".
func (n *Node) SetAttr(name, value string) {
	prefix, local, hasPrefix := strings.Cut(name, ":")
	if !hasPrefix {
		prefix = ""
		local = name
	}
	i := slices.IndexFunc(n.Attrs, func(a xml.Attr) bool {
		return a.Name.Local == local && (a.Name.Space == "xmlns") == (prefix == "xmlns")
	})
	if i >= 0 {
		n.Attrs[i].Value = value
		return
	}
	n.Attrs = append(n.Attrs, xml.Attr{Name: xml.Name{Space: prefix, Local: local}, Value: value})
}

// RemoveAttrs removes attributes by their local names.
func (n *Node) RemoveAttrs(names ...string) {
	n.Attrs = slices.DeleteFunc(n.Attrs, func(a xml.Attr) bool {
		return a.Name.Space != "xmlns" && slices.Contains(names, a.Name.Local)
	})
}

// Child follows a path of names to the first such element, or returns nil.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name == name })
		if i < 0 {
			return nil
		}
		n = n.Children[i]
	}
	return n
}

// All yields the node and all below it, in document order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil || n.isRemoved {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Named yields the elements of one name among [Node.All].
func (n *Node) Named(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		n.walk(func(other *Node) bool { return other.Name != name || yield(other) })
	}
}

// OwnText returns the text directly inside an element.
func (n *Node) OwnText() string {
	if n == nil {
		return ""
	}
	if len(n.Children) == 1 {
		return n.Children[0].Text
	}
	var text strings.Builder
	for _, child := range n.Children {
		text.WriteString(child.Text)
	}
	return text.String()
}

// SetText makes a text the element's whole content.
func (n *Node) SetText(text string) {
	n.Children = nil
	if text != "" {
		n.Append(&Node{Text: text, Seen: true})
	}
}

// Bytes returns the part of which n is the root, in UTF-8.
func (n *Node) Bytes() []byte {
	return n.appendTo([]byte(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"))
}

func (n *Node) appendTo(out []byte) []byte {
	for _, other := range n.before {
		out = other.appendTo(out)
	}
	switch {
	case n.isRemoved:
		return out
	case n.frozen != nil:
		return append(out, n.frozen...)
	case n.Name == "":
		return appendEscaped(out, n.Text, false)
	}
	out = appendName(append(out, '<'), n.Prefix, n.Name)
	for _, a := range n.Attrs {
		out = appendName(append(out, ' '), a.Name.Space, a.Name.Local)
		out = append(appendEscaped(append(out, `="`...), a.Value, true), '"')
	}
	if len(n.Children) == 0 {
		return append(out, "/>"...)
	}
	out = append(out, '>')
	for _, child := range n.Children {
		out = child.appendTo(out)
	}
	return append(appendName(append(out, "</"...), n.Prefix, n.Name), '>')
}

func appendName(out []byte, prefix, name string) []byte {
	if prefix != "" {
		out = append(append(out, prefix...), ':')
	}
	return append(out, name...)
}

// appendEscaped writes a text so that it is never markup. What XML cannot hold becomes U+FFFD.
func appendEscaped(out []byte, text string, inAttribute bool) []byte {
	for _, r := range text {
		switch {
		case r == '<':
			out = append(out, "&lt;"...)
		case r == '>':
			out = append(out, "&gt;"...)
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '"' && inAttribute:
			out = append(out, "&quot;"...)
		case r == '\r' || inAttribute && (r == '\n' || r == '\t'):
			out = fmt.Appendf(out, "&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff:
			out = append(out, "\ufffd"...)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
