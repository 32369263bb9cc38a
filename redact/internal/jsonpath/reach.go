package jsonpath

import "slices"

// A Hop leads from a node to one of its children: a member, or any element.
type Hop struct {
	// Key is a member's folded name.
	Key       string
	IsElement bool
}

// Reaches answers for a route from the root what [Path.Select] answers for a
// document. It returns after how many hops the route is at a selected node.
func (p Path) Reaches(route []Hop) []int {
	depths := []int{0}
	for _, s := range p {
		var next []int
		for at, hop := range route {
			mayStart := slices.Contains(depths, at) || s.descend && len(depths) > 0 && depths[0] < at
			if mayStart && s.takes(hop) {
				next = append(next, at+1)
			}
		}
		depths = next
	}
	return depths
}

func (s step) takes(hop Hop) bool {
	if hop.IsElement {
		return s.kind != member
	}
	return s.kind == every || s.kind == member && s.key == hop.Key
}

// EndsInKey reports whether the path's last step names a member.
func (p Path) EndsInKey() bool { return len(p) > 0 && p[len(p)-1].kind == member }

// Keys returns the members that the path names, in order.
func (p Path) Keys() []string {
	var keys []string
	for _, s := range p {
		if s.kind == member {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// KeyAnywhere returns the key of a path such as $..salary, which selects it wherever it stands.
func (p Path) KeyAnywhere() (key string, ok bool) {
	if len(p) != 1 || p[0].kind != member || !p[0].descend {
		return "", false
	}
	return p[0].key, true
}
