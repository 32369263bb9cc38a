package find

import (
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// maxCachedKeys bounds the caches of one pass, for objects keyed by ids.
const maxCachedKeys = 1 << 14

// A keyInfo is a key at one place in a document's shape. Every row of a table
// shares the same ones, so each key is judged once.
type keyInfo struct {
	key      *scan.Key
	name     string
	isClean  bool // no rule matches the key's own text
	isProse  bool // it is no identifier, and may be a name, as in totals by customer
	isInCell bool // it is inside a row whose keys the tool declared
	children map[string]*keyInfo
}

// cues returns what the rules make of the key, or nil for no key.
func (k *keyInfo) cues() *scan.Key {
	if k == nil {
		return nil
	}
	return k.key
}

func (p *Pass) childKey(parent *keyInfo, name string) *keyInfo {
	if parent == nil {
		parent = &p.rootKey
	}
	if child := parent.children[name]; child != nil {
		return child
	}
	key, err := p.search.Key(parent.key, name)
	if err != nil {
		p.fail(err)
		key = &scan.Key{}
	}
	child := &keyInfo{key: key, name: name, isInCell: parent.isInCell}
	child.isProse = strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf })
	if p.cachedKeys < maxCachedKeys {
		p.cachedKeys++
		if parent.children == nil {
			parent.children = map[string]*keyInfo{}
		}
		parent.children[name] = child
	}
	return child
}

// readData scans a JSON value in which nothing is trusted, its keys included.
// The parent is the object that it is a member of, or None.
func (p *Pass) readData(l *layer, parent, node int32, key *keyInfo, inPerson bool) {
	if p.err != nil {
		return
	}
	switch l.Node(node).Kind {
	case jsontape.Object:
		if p.Layout == nil || !p.withholdMedia(l, node) {
			p.readRecord(l, node, key)
		}
	case jsontape.Array:
		if grid, ok := field.FindGrid(&l.Tape, l.recordAround(parent), parent, node); ok {
			p.readGrid(l, grid, key, inPerson)
			return
		}
		p.readList(l, node, key, inPerson)
	default:
		p.readLeaf(l, node, key, inPerson, parent != jsontape.None || key != nil)
		p.shed(l)
	}
}

func (p *Pass) readRecord(l *layer, record int32, key *keyInfo) {
	if p.isDeclaredRow(key) {
		p.readRow(l, record, key)
		return
	}
	p.readMembersFrom(l, record, record+1, key)
}

// readMembersFrom reads a record's members, starting with the one whose key is at a node.
func (p *Pass) readMembersFrom(l *layer, record, name int32, key *keyInfo) {
	around := l.records
	l.records = [2]int32{record, around[0]}
	person := personTest{record: record, key: key}
	end := l.Node(record).Next
	for ; name+1 < end; name = l.Node(name + 1).Next {
		member := p.readKey(l, name, key)
		inPerson := p.isInPerson(l, &person, member)
		if !p.readBase64(l, record, name) {
			p.readMember(l, record, name+1, key, member, inPerson)
		}
	}
	if name < end { // a last key whose value was cut off
		p.readKey(l, name, key)
	}
	l.records = around
}

// recordAround returns the record that holds the one being read, or None.
func (l *layer) recordAround(record int32) int32 {
	outer := l.records[1]
	if record != l.records[0] || outer >= record || l.Node(outer).Next <= record {
		return jsontape.None
	}
	return outer
}

// readKey scans a key's own text, and returns what it says of its value.
func (p *Pass) readKey(l *layer, node int32, parent *keyInfo) *keyInfo {
	info := p.childKey(parent, l.Text(node))
	if info.isClean && !l.Node(node).Escaped {
		l.leaves[node] = leafOpen
		if info.isProse {
			p.addPassage(passage{layer: l, node: node}, nil)
		}
		return info
	}
	marksBefore := len(l.marks)
	innerBefore := len(l.inner)
	passagesBefore := len(p.passages)
	p.readLeaf(l, node, nil, false, true)
	info.isClean = len(l.marks) == marksBefore && len(l.inner) == innerBefore && l.leaves[node] == leafOpen
	if !info.isProse {
		p.passages = p.passages[:min(passagesBefore, len(p.passages))]
	}
	return info
}

// A personTest finds out, at most once, whether a record is a person's.
type personTest struct {
	record       int32
	key          *keyInfo
	done, result bool
}

// isInPerson runs the test if a member, such as "name", is a cue only in a person's record.
func (p *Pass) isInPerson(l *layer, test *personTest, member *keyInfo) bool {
	if !test.done && member.key.NeedsPerson() {
		test.done = true
		test.result = p.isPerson(l, test.record, test.key)
	}
	return test.result
}

// isPerson reports whether a record has a key such as "birthday", or a type such as "customer".
func (p *Pass) isPerson(l *layer, record int32, key *keyInfo) bool {
	for name, value := range l.Members(record) {
		member := p.childKey(key, l.Text(name)).key
		if member.Evidence {
			return true
		}
		if member.Is(scan.TypePart) && l.Is(value, jsontape.String) && p.childKey(nil, l.Text(value)).key.IsPersonType() {
			return true
		}
	}
	return false
}
