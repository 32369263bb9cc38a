// Package pgtree reads PostgreSQL's own parse trees, in which every name is resolved, and
// reports what a query does with its columns to package lineage.
package pgtree

import (
	"errors"
	"strconv"
	"strings"
)

// A Node is "{TYPE :field value …}", a list "(…)", or an atom. Nil is "<>".
type Node struct {
	Type, Atom string
	Fields     map[string]*Node
	// Items holds a list's members, or the values of Fields in order.
	Items []*Node
	// Datum is a constant's value, as the server holds it in memory.
	Datum []byte
}

// Get returns a field, or nil.
func (n *Node) Get(field string) *Node {
	if n == nil {
		return nil
	}
	return n.Fields[field]
}

// List returns the members of a field that is a list.
func (n *Node) List(field string) []*Node {
	if list := n.Get(field); list != nil {
		return list.Items
	}
	return nil
}

// Text returns a field that is an atom.
func (n *Node) Text(field string) string {
	if atom := n.Get(field); atom != nil {
		return atom.Atom
	}
	return ""
}

// Int returns a field that is a number, or 0.
func (n *Node) Int(field string) int64 {
	i, _ := strconv.ParseInt(n.Text(field), 10, 64)
	return i
}

// Is reports whether a node has a type.
func (n *Node) Is(kind string) bool { return n != nil && n.Type == kind }

// Printable reports whether an identifier is safe to have in a logged tree.
// The server cuts a word of over 78 bytes anywhere, even after a backslash,
// which would let the rest of the name pass for structure.
func Printable(identifier string) bool {
	size := len(identifier)
	for _, c := range []byte(identifier) {
		if strings.IndexByte(" \n\t(){}\\", c) >= 0 {
			size++
		}
	}
	return size <= 70
}

var errTree = errors.New("the server's account of the statement cannot be read")

const maxDepth = 2000

type parser struct {
	src string
	bad bool
}

// Parse reads one tree.
func Parse(src string) (*Node, error) {
	p := &parser{src: src}
	root := p.value(0)
	if p.bad || root == nil || p.peek() != 0 {
		return nil, errTree
	}
	return root, nil
}

func (p *parser) peek() byte {
	if p.src = strings.TrimLeft(p.src, " \n\t"); p.src == "" {
		return 0
	}
	return p.src[0]
}

func (p *parser) word() string {
	var out []byte
	for p.peek(); p.src != "" && strings.IndexByte(" \n\t(){}", p.src[0]) < 0; p.src = p.src[1:] {
		c := p.src[0]
		if c == '\\' && len(p.src) > 1 {
			// The server may have put a line break in the place of a space.
			p.src = p.src[1:]
			c = p.src[0]
			if c == '\n' {
				c = ' '
			}
		}
		out = append(out, c)
	}
	p.bad = p.bad || out == nil
	return string(out)
}

func (p *parser) value(depth int) *Node {
	n := &Node{}
	p.bad = p.bad || depth > maxDepth
	switch p.peek() {
	case '(':
		p.src = p.src[1:]
		for !p.bad && p.peek() != ')' {
			n.Items = append(n.Items, p.value(depth+1))
		}
	case '{':
		p.src = p.src[1:]
		n.Type = p.word()
		n.Fields = map[string]*Node{}
		for !p.bad && p.peek() != '}' {
			// A field's first word is its value, whatever it looks like. A constant has more.
			word := p.word()
			if name, isField := strings.CutPrefix(word, ":"); isField && !p.bad {
				_, repeated := n.Fields[name]
				n.Fields[name] = p.value(depth + 1)
				n.Items = append(n.Items, n.Fields[name])
				p.bad = p.bad || repeated
			} else if b, err := strconv.Atoi(word); err == nil {
				n.Datum = append(n.Datum, byte(b))
			}
		}
	default:
		isNull := strings.HasPrefix(p.src, "<>")
		n.Atom = p.word()
		if isNull {
			return nil
		}
		return n
	}
	if !p.bad {
		p.src = p.src[1:]
	}
	return n
}
