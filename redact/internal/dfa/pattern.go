// Package dfa runs many regular expressions over a text in one pass, and finds
// for each the matches that package regexp would.
//
// One lazily built automaton over loosened copies of all the patterns marks
// where a match may end. Only then, for a pattern that has such marks, a
// backward automaton finds the exact starts and a forward one the exact ends.
package dfa

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// maxInstructions bounds the work that one pattern can cause per byte.
const maxInstructions = 20000

// A Pattern is one parsed expression.
type Pattern struct {
	tree              *syntax.Regexp
	loose             *syntax.Prog        // for the shared pass: it misses no match, but may find false ones
	forward, backward func() *syntax.Prog // for the exact passes, compiled on first use
	groups            []int               // the indexes of the groups named "value"
	// exact matches a known match again, to locate its groups. It also takes the character on each side, which \b
	// needs. Bit 0 of the index is set if there is a character before the match, and bit 1 if there is one after.
	exact [4]func() *regexp.Regexp
}

// NewPattern prepares a parsed expression. Groups named "value" narrow a
// match; see [Pattern.Value].
func NewPattern(tree *syntax.Regexp) (*Pattern, error) {
	if shortest(tree) == 0 {
		return nil, errors.New("the pattern can match an empty text")
	}
	if size(tree) > maxInstructions {
		return nil, fmt.Errorf("the pattern expands to more than %d steps", maxInstructions)
	}
	// A match starts wherever one of its shortest beginnings does, and one of
	// those ends wherever one of its shortest endings does.
	withoutGroups := rewrite(tree, func(*syntax.Regexp) {})
	beginning := shorten(withoutGroups, atTail)
	core := shorten(beginning, atHead)
	p := &Pattern{tree: tree, loose: compile(rewrite(core, loosen))}
	p.forward = sync.OnceValue(func() *syntax.Prog { return compile(tree) })
	p.backward = sync.OnceValue(func() *syntax.Prog { return compile(rewrite(beginning, mirror)) })
	for i, name := range tree.CapNames() {
		if name == "value" {
			p.groups = append(p.groups, i)
		}
	}
	for i := range p.exact {
		p.exact[i] = sync.OnceValue(func() *regexp.Regexp {
			neighbour := []string{"", "(?s:.)"}
			return regexp.MustCompile(`\A` + neighbour[i&1] + "(?:" + tree.String() + ")" + neighbour[i>>1] + `\z`)
		})
	}
	return p, nil
}

func (p *Pattern) String() string { return p.tree.String() }

// Value narrows a match to the first group named "value" that took part. If
// none did, the whole match stands.
func (p *Pattern) Value(text string, start, end int) (int, int) {
	if p.groups == nil {
		return start, end
	}
	_, before := utf8.DecodeLastRuneInString(text[:start])
	_, after := utf8.DecodeRuneInString(text[end:])
	from := start - before
	exact := p.exact[min(before, 1)|min(after, 1)<<1]()
	found := exact.FindStringSubmatchIndex(text[from : end+after])
	for _, group := range p.groups {
		if found != nil && found[2*group] >= 0 {
			return from + found[2*group], from + found[2*group+1]
		}
	}
	return start, end
}

func compile(tree *syntax.Regexp) *syntax.Prog {
	prog, _ := syntax.Compile(tree.Simplify()) // it has no failing path
	return prog
}

// rewrite copies a tree without its capture groups, changing each node after its children.
func rewrite(tree *syntax.Regexp, change func(*syntax.Regexp)) *syntax.Regexp {
	node := *tree
	node.Sub = make([]*syntax.Regexp, len(tree.Sub))
	for i, sub := range tree.Sub {
		node.Sub[i] = rewrite(sub, change)
	}
	if node.Op == syntax.OpCapture {
		return node.Sub[0]
	}
	change(&node)
	return &node
}

// A side is one end of a pattern.
type side uint8

const (
	atHead side = iota
	atTail
)

// shorten cuts what is optional from one end of a tree: at its tail, ab+c* becomes ab.
func shorten(tree *syntax.Regexp, where side) *syntax.Regexp {
	node := *tree
	switch node.Op {
	case syntax.OpStar, syntax.OpQuest:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case syntax.OpPlus:
		return shorten(node.Sub[0], where)
	case syntax.OpRepeat:
		if node.Min == 0 {
			return &syntax.Regexp{Op: syntax.OpEmptyMatch}
		}
		node.Max = node.Min
	case syntax.OpAlternate:
		node.Sub = slices.Clone(node.Sub)
		for i, sub := range node.Sub {
			node.Sub[i] = shorten(sub, where)
		}
	case syntax.OpConcat:
		node.Sub = slices.Clone(node.Sub)
		for len(node.Sub) > 0 {
			edge := 0
			if where == atTail {
				edge = len(node.Sub) - 1
			}
			node.Sub[edge] = shorten(node.Sub[edge], where)
			if node.Sub[edge].Op != syntax.OpEmptyMatch {
				return &node
			}
			node.Sub = slices.Delete(node.Sub, edge, edge+1)
		}
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	}
	return &node
}

// loosen stops counting long repeats. Counting is what multiplies the states
// of a shared automaton, and the exact passes count again.
func loosen(node *syntax.Regexp) {
	const counted = 12
	if node.Op == syntax.OpRepeat && (node.Min > counted || node.Max > counted || node.Max-node.Min > counted/2) {
		node.Min = min(node.Min, counted)
		node.Max = -1 // no upper bound
	}
}

var mirrored = map[syntax.Op]syntax.Op{
	syntax.OpBeginLine: syntax.OpEndLine, syntax.OpEndLine: syntax.OpBeginLine,
	syntax.OpBeginText: syntax.OpEndText, syntax.OpEndText: syntax.OpBeginText,
}

// mirror changes a node to match its text read backward.
func mirror(node *syntax.Regexp) {
	switch node.Op {
	case syntax.OpConcat:
		slices.Reverse(node.Sub)
	case syntax.OpLiteral:
		node.Rune = slices.Clone(node.Rune)
		slices.Reverse(node.Rune)
	default:
		if op, ok := mirrored[node.Op]; ok {
			node.Op = op
		}
	}
}

// shortest is the fewest characters that a match can have.
func shortest(node *syntax.Regexp) int {
	switch node.Op {
	case syntax.OpLiteral:
		return len(node.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return 1
	case syntax.OpCapture, syntax.OpPlus:
		return shortest(node.Sub[0])
	case syntax.OpRepeat:
		return node.Min * shortest(node.Sub[0])
	case syntax.OpConcat:
		total := 0
		for _, sub := range node.Sub {
			total += shortest(sub)
		}
		return total
	case syntax.OpAlternate:
		least := shortest(node.Sub[0])
		for _, sub := range node.Sub[1:] {
			least = min(least, shortest(sub))
		}
		return least
	}
	return 0
}

// size estimates how many instructions a tree compiles to.
func size(node *syntax.Regexp) int {
	total := 1
	if node.Op == syntax.OpLiteral {
		total = len(node.Rune)
	}
	for _, sub := range node.Sub {
		total += size(sub)
	}
	if node.Op == syntax.OpRepeat {
		total *= max(node.Min, node.Max, 1)
	}
	return total
}
