package rules

import (
	"slices"

	"github.com/redactkit/redactkit/redact/internal/jsonpath"
	"github.com/redactkit/redactkit/registry"
)

// A ResultKey is what a database tool has declared of one key of its result's rows.
type ResultKey struct {
	// CueName is the name that cues read in place of the key's own.
	CueName string
	// Exempt says that no rule reads the key's values.
	Exempt bool
	// IsMasked says that a [Call.Origins] entry masks each of its values whole.
	IsMasked bool
	Places   []Place
}

// A Place is masked inside the JSON documents under a [ResultKey].
type Place struct {
	// Path has the keys that lead to it, as they are spelt. It passes through arrays.
	Path     []string
	Policies []*Policy
}

// HasPlaces reports whether the tool declared any [Place].
func (c *Call) HasPlaces() bool {
	for _, key := range c.Keys {
		if key.Places != nil {
			return true
		}
	}
	return false
}

// maxArrayGuesses bounds the keys of a path before which an array is tried.
const maxArrayGuesses = 6

// ForPlace returns the json_path rules that mask a place inside a column's documents. The path's
// keys must be folded, the column's name first. An array may stand before any of the others.
func (s *Set) ForPlace(call *Call, filter *Filter, column registry.Column, path []string) []*Policy {
	if len(s.Paths) == 0 {
		return nil
	}
	var found []*Policy
	for _, asking := range s.callsFor(call, column) {
		for _, r := range s.FieldRulesFor(asking, filter, func(*Binding) []string { return nil }).Paths {
			if !slices.Contains(found, r.Policy) && r.masksPlace(column.Table, path) {
				found = append(found, r.Policy)
			}
		}
	}
	return found
}

func (r *PathRule) masksPlace(table string, path []string) bool {
	if !r.meetsTable(table) {
		return false
	}
	for arrays := range 1 << min(len(path), maxArrayGuesses) {
		route := []jsonpath.Hop{{Key: "rows"}, {IsElement: true}}
		for i, key := range path {
			route = append(route, jsonpath.Hop{Key: key})
			if arrays>>i&1 == 1 {
				route = append(route, jsonpath.Hop{IsElement: true})
			}
		}
		if masks, _ := r.masksRoute(route); masks {
			return true
		}
	}
	return false
}
