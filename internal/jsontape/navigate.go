package jsontape

import (
	"iter"
	"strconv"
	"strings"
)

// None is the index of a node that is not there.
const None int32 = -1

// Raw returns a node's bytes, a string's without its quotes.
func (t *Tape) Raw(n int32) string {
	node := t.Node(n)
	return t.Src[node.Start:node.End]
}

// Text returns a scalar's value, with its escapes decoded.
func (t *Tape) Text(n int32) string {
	node := t.Node(n)
	if node.Escaped {
		return Unescape(t.Src[node.Start:node.End])
	}
	return t.Src[node.Start:node.End]
}

// Is reports whether n is a node of that kind.
func (t *Tape) Is(n int32, kind Kind) bool { return n != None && t.Node(n).Kind == kind }

// IsScalar reports whether n is a string, number or boolean.
func (t *Tape) IsScalar(n int32) bool {
	return n != None && t.Node(n).Kind >= String && t.Node(n).Kind != Null
}

// Holds reports whether n, or any node inside it, is of that kind.
func (t *Tape) Holds(n int32, kind Kind) bool {
	for end := t.Node(n).Next; n < end; n++ {
		if t.Node(n).Kind == kind {
			return true
		}
	}
	return false
}

// Roots yields the outermost values.
func (t *Tape) Roots() iter.Seq[int32] { return t.siblings(0, t.Len()) }

// Children yields an array's elements, or an object's keys and values in turn.
func (t *Tape) Children(n int32) iter.Seq[int32] { return t.siblings(n+1, t.Node(n).Next) }

func (t *Tape) siblings(from, to int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := from; n < to && yield(n); {
			n = t.Node(n).Next
		}
	}
}

// Members yields an object's keys with their values, and nothing for any
// other node. A last key whose value was cut off is left out.
func (t *Tape) Members(n int32) iter.Seq2[int32, int32] {
	return func(yield func(key, value int32) bool) {
		if !t.Is(n, Object) {
			return
		}
		for key, end := n+1, t.Node(n).Next; key+1 < end && yield(key, key+1); {
			key = t.Node(key + 1).Next
		}
	}
}

// Member returns the value of an object's key. A key that is repeated has no
// one value, so it gives None, as a missing one does.
func (t *Tape) Member(n int32, name string) int32 {
	found := None
	for key, value := range t.Members(n) {
		if t.Text(key) == name {
			if found != None {
				return None
			}
			found = value
		}
	}
	return found
}

// MemberText returns a member that is a string, or else "".
func (t *Tape) MemberText(n int32, name string) string {
	if value := t.Member(n, name); t.Is(value, String) {
		return t.Text(value)
	}
	return ""
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Pointer follows an RFC 6901 pointer from n.
func (t *Tape) Pointer(n int32, pointer string) int32 {
	for _, step := range strings.Split(pointer, "/")[1:] {
		if !t.Is(n, Array) {
			n = t.Member(n, pointerEscapes.Replace(step))
			continue
		}
		index, err := strconv.Atoi(step)
		if err != nil {
			return None
		}
		n = t.Element(n, index)
	}
	return n
}

// Element returns an array's element.
func (t *Tape) Element(n int32, index int) int32 {
	for child := range t.Children(n) {
		if index == 0 {
			return child
		}
		index--
	}
	return None
}

// IsLoose reports whether a root is members that had no brace before them.
func (t *Tape) IsLoose(root int32) bool {
	return t.Is(root, Object) && t.Src[t.Node(root).Start] == '"'
}
