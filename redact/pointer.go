package redact

import (
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A pointer spells where a node is. Nodes are asked for in document order, so
// it only ever moves forward.
type pointer struct {
	*layer
	outer *pointer
	node  int32
	path  []pathStep
}

// A pathStep is the child of a container, or of the text, that leads on to the node.
type pathStep struct {
	container, child int32
	index            int
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// String returns a JSON pointer, with # before the part inside a string. A key
// that is itself masked shows as *.
func (p *pointer) String() string {
	var out strings.Builder
	if p.outer != nil {
		out.WriteString(p.outer.String())
	}
	if p.node == jsontape.None {
		return out.String()
	}
	if p.outer != nil {
		out.WriteByte('#')
	}
	p.advance()
	for _, s := range p.path[1:] {
		out.WriteByte('/')
		key := s.child - int32(s.index%2)
		switch {
		case p.Is(s.container, jsontape.Array):
			out.WriteString(strconv.Itoa(s.index))
		case p.leaves[key] == leafMasked:
			out.WriteByte('*')
		default:
			out.WriteString(pointerEscapes.Replace(p.Text(key)))
		}
	}
	return out.String()
}

func (p *pointer) advance() {
	if p.path == nil {
		p.path = []pathStep{{container: jsontape.None}}
	}
	for len(p.path) > 1 && p.Nodes[p.path[len(p.path)-1].container].Next <= p.node {
		p.path = p.path[:len(p.path)-1]
	}
	for {
		s := &p.path[len(p.path)-1]
		for p.Nodes[s.child].Next <= p.node {
			s.child, s.index = p.Nodes[s.child].Next, s.index+1
		}
		if s.child >= p.node {
			return
		}
		p.path = append(p.path, pathStep{container: s.child, child: s.child + 1})
	}
}
