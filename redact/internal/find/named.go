package find

import (
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/field"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Some JSON gives a value its key in another value: {"name": "DB_PASSWORD", "value": …}, or ["last_name", …].

// mostNamedMembers bounds the search for the name, which is made once for each value in a record.
const mostNamedMembers = 32

// readMember reads the value of a record's member. The record stands under the key outer.
func (p *Pass) readMember(l *layer, record, value int32, outer, member *keyInfo, inPerson bool) {
	switch {
	case member.key.Is(scan.ValuePart) && !member.key.IsCue():
		if named := p.namedKey(l, record, outer); named != nil {
			member = named
		}
	case member.key.Is(scan.DataPart) && l.Is(value, jsontape.Object) && isKubernetesSecret(l, record):
		p.readSecretData(l, value, member)
		return
	}
	p.readData(l, record, value, member, inPerson)
}

// namedKey returns the key that a member such as "name" gives its record's value, or nil if no rule knows it.
func (p *Pass) namedKey(l *layer, record int32, outer *keyInfo) *keyInfo {
	members := 0
	isPatch := false
	path := ""
	for name, value := range l.Members(record) {
		switch {
		case !l.Is(value, jsontape.String):
		case l.Raw(name) == "op":
			isPatch = true
		case l.Raw(name) == "path":
			path = l.Text(value)
		case p.childKey(outer, l.Text(name)).key.Is(scan.NamePart):
			if named := p.childKey(nil, l.Text(value)); named.key.HasRules() {
				return named
			}
		}
		members++
		if members == mostNamedMembers {
			break
		}
	}
	// In JSON Patch and SCIM the path ends in the key. Elsewhere it is a file's.
	if isPatch {
		if named := p.childKey(nil, path); named.key.HasRules() {
			return named
		}
	}
	return nil
}

func isKubernetesSecret(l *layer, record int32) bool {
	members := 0
	for name, value := range l.Members(record) {
		if l.Raw(name) == "kind" {
			return l.Raw(value) == field.SecretKind
		}
		members++
		if members == mostNamedMembers {
			break
		}
	}
	return false
}

// readSecretData reads an object whose values are all secrets, whatever their keys.
func (p *Pass) readSecretData(l *layer, data int32, key *keyInfo) {
	secret := p.childKey(nil, field.SecretDataKey)
	last := data + 1
	for name, value := range l.Members(data) {
		p.readKey(l, name, key)
		p.readData(l, data, value, secret, false)
		last = l.Node(value).Next
	}
	if last < l.Node(data).Next { // a last key whose value was cut off
		p.readKey(l, last, key)
	}
}

// readList reads an array that is no table.
func (p *Pass) readList(l *layer, list int32, key *keyInfo, inPerson bool) {
	pair := p.pairKey(l, list)
	var named *keyInfo // what the last element makes of the next
	for child := range l.Children(list) {
		flag := p.flagKey(l, child)
		if named != nil && flag == nil {
			p.readData(l, jsontape.None, child, named, inPerson)
		} else {
			p.readData(l, jsontape.None, child, key, inPerson)
		}
		named = pair
		if flag != nil && flag.key.IsCue() {
			named = flag
		}
	}
}

// flagKey returns the key of a command's argument such as "--password", or nil.
func (p *Pass) flagKey(l *layer, node int32) *keyInfo {
	if !l.Is(node, jsontape.String) || !strings.HasPrefix(l.Raw(node), "--") || strings.Contains(l.Raw(node), "=") {
		return nil
	}
	return p.childKey(nil, l.Raw(node))
}

// pairKey returns the key of a list such as ["last_name", "Lee"], or nil. A list of two keys has none.
func (p *Pass) pairKey(l *layer, list int32) *keyInfo {
	if l.Node(list).Next != list+3 || !l.Is(list+1, jsontape.String) || !l.IsScalar(list+2) || !l.Pure {
		return nil
	}
	if strings.HasSuffix(strings.TrimRight(l.Src[:l.Node(list).Start], " "), ":") { // as in "enum": ["password", "oauth"]
		return nil
	}
	named := p.childKey(nil, l.Text(list+1))
	if !named.key.IsCue() {
		return nil
	}
	if second := l.Text(list + 2); field.IsLabel(second, p.childKey(nil, second).key) {
		return nil
	}
	return named
}
