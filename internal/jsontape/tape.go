package jsontape

import (
	"errors"
	"fmt"
	"strings"
)

// Kind is the type of a [Node].
type Kind uint8

// The kinds of node. Bare is an unquoted word that is not JSON, such as NaN.
const (
	Object Kind = iota
	Array
	String
	Number
	Bool
	Null
	Bare
)

// A Node is one value or key. A container's children follow it on the tape,
// an object's as key, value, key, value.
type Node struct {
	Start, End int32 // byte offsets; a string's leave out its quotes
	Next       int32 // index of the node after this one and its children
	Kind       Kind
	Escaped    bool // a string that holds a backslash
	Cut        bool // its closing quote or bracket never came
}

// A Tape holds every piece of JSON in one text. Node 0 is the first root, and
// each root's Next is the following root.
type Tape struct {
	Src string
	store
	// Pure is set when Src is nothing but valid JSON and white space.
	Pure bool
}

// ErrTooDeep is returned for nesting past [MaxDepth].
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d deep", MaxDepth)

// Parse reads a text that must be exactly one JSON value.
func Parse(src string) (Tape, error) {
	p := parser{Tape: Tape{Src: src, store: newStore(src), Pure: true}}
	end, err := p.value(skipSpace(src, 0))
	if err != nil {
		return Tape{}, err
	}
	if !p.Pure || p.Len() == 0 || skipSpace(src, end) < len(src) {
		return Tape{}, errors.New("not one valid JSON value")
	}
	return p.Tape, nil
}

// Find reads the objects and arrays in any text. In a text that is not pure,
// brackets that hold no string, such as [1] or [INFO], are left as prose.
// Members with no brace before them, as in a diff, are read as an object that
// starts at their first quote.
func Find(src string) (Tape, error) {
	p := parser{Tape: Tape{Src: src, Pure: true}}
	switch {
	case strings.IndexByte("[{", firstByte(src)) >= 0:
		p.store = newStore(src)
	case strings.Contains(src, `"`):
		p.store = newSparseStore(src)
	default:
		return Tape{Src: src}, nil
	}
	for at := skipSpace(src, 0); at < len(src); at = skipSpace(src, at) {
		if c := src[at]; c != '{' && c != '[' {
			p.Pure = false
			at = nextStart(src, at)
			if at == len(src) {
				break
			}
		}
		p.grammar.reset()
		if src[at] == '"' { // a loose member: act as if a brace stood before it
			p.grammar.accept('{')
			p.open(at, Object)
		}
		var err error
		at, err = p.value(at)
		if err != nil {
			return Tape{}, err
		}
	}
	if !p.Pure {
		p.dropStringless()
	}
	p.Pure = p.Pure && p.Len() > 0
	return p.Tape, nil
}

var mayStart = [256]bool{'{': true, '[': true, '"': true}

// indexStart returns the offset of the next bracket or quote, or len(s). Past the first few bytes it searches a
// window at a time, which is faster than a loop where there are few.
func indexStart(s string, at int) int {
	const near, window = 16, 256
	for end := min(at+near, len(s)); at < end; at++ {
		if mayStart[s[at]] {
			return at
		}
	}
	for ; at < len(s); at += window {
		clean := s[at:min(at+window, len(s))]
		length := len(clean)
		for _, c := range []byte(`"[{`) {
			if found := strings.IndexByte(clean, c); found >= 0 {
				clean = clean[:found]
			}
		}
		if len(clean) < length {
			return at + len(clean)
		}
	}
	return len(s)
}

// nextStart returns the offset of the next bracket or loose member.
func nextStart(s string, at int) int {
	previousQuote := -1
	for {
		at = indexStart(s, at)
		if at == len(s) || s[at] != '"' {
			return at
		}
		if previousQuote >= 0 && strings.HasPrefix(s[at:], `":`) && isLooseMember(s[previousQuote:at], s[at+2:]) {
			return previousQuote
		}
		previousQuote = at
		at++
	}
}

// isLooseMember reports whether a key and the text after its colon make a loose member.
func isLooseMember(key, afterColon string) bool {
	for _, c := range []byte(key) {
		if endsLooseKey(c) {
			return false
		}
	}
	value := strings.TrimLeft(afterColon, " ")
	return value != "" && startsLooseValue(value[0])
}

// firstByte returns the first byte that is not white space, or 0.
func firstByte(s string) byte {
	if at := skipSpace(s, 0); at < len(s) {
		return s[at]
	}
	return 0
}

// skipSpace skips white space, and a byte order mark at the start of s.
func skipSpace(s string, at int) int {
	if at == 0 && strings.HasPrefix(s, "\ufeff") {
		at = len("\ufeff")
	}
	for at < len(s) && isSpace(s[at]) {
		at++
	}
	return at
}

type parser struct {
	Tape
	grammar grammar
	parents []int32 // the containers that are open, outermost first
}

// value reads one root, and returns where it ends or stops being JSON.
func (p *parser) value(at int) (int, error) {
	src := p.Src
	for at < len(src) {
		c := src[at]
		if isSpace(c) {
			at++
			continue
		}
		if !p.grammar.accept(c) {
			break
		}
		self := p.Len()
		switch c {
		case ',', ':':
			at++
		case '{', '[':
			if len(p.parents) == MaxDepth {
				return 0, ErrTooDeep
			}
			kind := Array
			if c == '{' {
				kind = Object
			}
			p.open(at, kind)
			at++
		case '}', ']':
			at++
			p.close(at, false)
		case '"':
			end, escaped, closed := stringEnd(src, at+1)
			p.add(Node{
				Start: int32(at + 1), End: int32(end), Next: self + 1, Kind: String, Escaped: escaped, Cut: !closed,
			})
			if !closed {
				return p.abandon(end), nil
			}
			at = end + 1
		default:
			start := at
			for at < len(src) && isBare(src[at]) {
				at++
			}
			kind := bareKind(src[start:at])
			p.Pure = p.Pure && kind != Bare
			p.add(Node{Start: int32(start), End: int32(at), Next: self + 1, Kind: kind})
		}
		if len(p.parents) == 0 {
			return at, nil
		}
	}
	return p.abandon(at), nil
}

// open adds a container, which stays open until close.
func (p *parser) open(start int, kind Kind) {
	self := p.Len()
	p.parents = append(p.parents, self)
	p.add(Node{Start: int32(start), End: int32(start), Next: self + 1, Kind: kind})
}

// close ends the innermost open container.
func (p *parser) close(end int, cut bool) {
	last := len(p.parents) - 1
	n := p.Node(p.parents[last])
	n.End = int32(end)
	n.Next = p.Len()
	n.Cut = cut
	p.set(p.parents[last], n)
	p.parents = p.parents[:last]
}

// abandon marks every open container as cut off at the offset, and returns the offset.
func (p *parser) abandon(at int) int {
	p.Pure = false
	for len(p.parents) > 0 {
		p.close(at, true)
	}
	return at
}

// dropStringless removes the roots that hold no string.
func (p *parser) dropStringless() {
	kept := p.emptied()
	for root := int32(0); root < p.Len(); {
		end := p.Node(root).Next
		if p.Holds(root, String) {
			shift := root - kept.Len()
			for n := root; n < end; n++ {
				node := p.Node(n)
				node.Next -= shift
				kept.add(node)
			}
		}
		root = end
	}
	p.store = kept
}

// bareKind returns the kind of an unquoted word.
func bareKind(s string) Kind {
	switch s {
	case "true", "false":
		return Bool
	case "null":
		return Null
	}
	skipDigits := func() bool { // it reports whether there were any
		n := 0
		for n < len(s) && s[n]-'0' < 10 {
			n++
		}
		s = s[n:]
		return n > 0
	}
	s = strings.TrimPrefix(s, "-")
	if s != "" && s[0] == '0' {
		s = s[1:]
	} else if !skipDigits() {
		return Bare
	}
	if s != "" && s[0] == '.' {
		s = s[1:]
		if !skipDigits() {
			return Bare
		}
	}
	if s != "" && s[0]|0x20 == 'e' {
		s = s[1:]
		if s != "" && (s[0] == '+' || s[0] == '-') {
			s = s[1:]
		}
		if !skipDigits() {
			return Bare
		}
	}
	if s != "" {
		return Bare
	}
	return Number
}
