package find

import (
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A pointer spells where a node is. Nodes are asked for in document order, so
// its path only ever moves forward.
type pointer struct {
	layer *layer
	outer *pointer // at the string that the layer was decoded from
	node  int32
	path  []pathStep
}

// A pathStep is the child of a container, or of the text, that leads on to the node.
type pathStep struct {
	container, child int32
	index            int // of the child; an object's keys and values both count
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
	for _, step := range p.path[1:] {
		out.WriteByte('/')
		key := step.child - int32(step.index%2)
		switch {
		case p.layer.Is(step.container, jsontape.Array):
			out.WriteString(strconv.Itoa(step.index))
		case p.layer.leaves[key] == leafMasked:
			out.WriteByte('*')
		default:
			out.WriteString(pointerEscapes.Replace(p.layer.Text(key)))
		}
	}
	return out.String()
}

// advance moves the path on to the node.
func (p *pointer) advance() {
	l := p.layer
	if p.path == nil {
		p.path = []pathStep{{container: jsontape.None}}
	}
	for len(p.path) > 1 && l.Node(p.path[len(p.path)-1].container).Next <= p.node {
		p.path = p.path[:len(p.path)-1]
	}
	for {
		step := &p.path[len(p.path)-1]
		for l.Node(step.child).Next <= p.node {
			step.child = l.Node(step.child).Next
			step.index++
		}
		if step.child >= p.node {
			return
		}
		p.path = append(p.path, pathStep{container: step.child, child: step.child + 1})
	}
}
