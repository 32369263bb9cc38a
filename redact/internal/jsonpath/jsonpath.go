// Package jsonpath selects nodes of a JSON tape by path.
package jsonpath

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ohler55/ojg/jp"

	"github.com/redactkit/redactkit/internal/jsontape"
)

const (
	maxBytes = 512
	maxSteps = 64
)

// A step leads from a node to some of its children.
type step struct {
	kind    stepKind
	key     string // a member's folded name
	index   int    // an element's position
	descend bool   // the step applies at any depth below the node, as in ..key
}

type stepKind uint8

const (
	member  stepKind = iota // .key or ['key']
	element                 // [n]
	every                   // .* or [*]
)

// A Path is a parsed expression. The empty Path selects the root.
type Path []step

var (
	// grammar is the subset of JSONPath that is accepted. Package jp would also take filters and slices.
	grammar = regexp.MustCompile(`^\$(?:\.\.?[A-Za-z0-9_-]+|\.\*|\[\*\]|\[[0-9]{1,9}\]|(?:\.\.)?\['[^'\r\n]+'\])*$`)
	// anyKey matches a key in either spelling.
	anyKey = regexp.MustCompile(`\['[^']*'\]|\.[A-Za-z0-9_-]+`)
	// loneDot is what quoting leaves of "..key".
	loneDot = regexp.MustCompile(`([$\]*])\.\['`)
)

var errSyntax = errors.New(
	"a path is $ followed by .key, ..key, .*, [*], [n] or ['key']; a key beyond ASCII needs the quoted form")

// quoteKeys respells every key as ['key'], so that jp gives no meaning to its hyphens and backslashes.
func quoteKeys(text string) string {
	quoted := anyKey.ReplaceAllStringFunc(text, func(key string) string {
		if key[0] == '.' {
			return "['" + key[1:] + "']"
		}
		return strings.ReplaceAll(key, `\`, `\\`)
	})
	return loneDot.ReplaceAllString(quoted, "$1..['")
}

// Parse reads a path. Its keys are stored as fold spells them.
func Parse(text string, fold func(string) string) (Path, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("a path is longer than %d bytes", maxBytes)
	}
	if !grammar.MatchString(text) {
		return nil, errSyntax
	}
	expr, err := jp.ParseString(quoteKeys(text))
	if err != nil {
		return nil, errSyntax
	}
	var path Path
	descend := false
	for _, fragment := range expr {
		switch f := fragment.(type) {
		case jp.Descent:
			descend = true
			continue
		case jp.Child:
			path = append(path, step{kind: member, key: fold(string(f)), descend: descend})
		case jp.Nth:
			path = append(path, step{kind: element, index: int(f)})
		case jp.Wildcard:
			path = append(path, step{kind: every})
		}
		descend = false
	}
	if len(path) > maxSteps {
		return nil, fmt.Errorf("a path has more than %d steps", maxSteps)
	}
	return path, nil
}

// Select returns the nodes that the path reaches from root. The function name
// gives a key node's folded name.
func (p Path) Select(t *jsontape.Tape, root int32, name func(key int32) string) []int32 {
	nodes := []int32{root}
	for _, s := range p {
		var next []int32
		covered := int32(0)
		for _, n := range nodes {
			if !s.descend {
				next = s.apply(t, n, name, next)
				continue
			}
			// Nodes come in document order, so one inside the last was searched with it.
			for inner := max(n, covered); inner < t.Node(n).Next; inner++ {
				next = s.apply(t, inner, name, next)
			}
			covered = max(covered, t.Node(n).Next)
		}
		slices.Sort(next)
		nodes = next
	}
	return nodes
}

// apply appends to found the children of n that the step selects.
func (s step) apply(t *jsontape.Tape, n int32, name func(int32) string, found []int32) []int32 {
	switch {
	case t.Is(n, jsontape.Object) && s.kind != element:
		for key, value := range t.Members(n) {
			if s.kind == every || name(key) == s.key {
				found = append(found, value)
			}
		}
	case t.Is(n, jsontape.Array) && s.kind == every:
		found = slices.AppendSeq(found, t.Children(n))
	case t.Is(n, jsontape.Array) && s.kind == element:
		if child := t.Element(n, s.index); child != jsontape.None {
			found = append(found, child)
		}
	}
	return found
}

// Container returns the path without a final wildcard. For $.rows[*] that is $.rows, the node that holds the records.
func (p Path) Container() Path {
	if last := len(p) - 1; last >= 0 && p[last].kind == every {
		return p[:last]
	}
	return p
}
