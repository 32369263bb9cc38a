package dfa

import (
	"errors"
	"hash/maphash"
	"maps"
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An alphabet sorts the characters beyond ASCII into classes that no pattern
// tells apart.
type alphabet struct {
	basic   [0x10000]uint16 // the class of each character of the Basic Multilingual Plane
	bounds  []rune          // where each range of characters of one class begins
	classes []uint16        // the class of each of those ranges
	count   int             // the number of classes
}

// setEdges returns the characters at which one of the patterns' character sets begins or has just ended. Each
// distinct set XORs its hash into both of its edges, so a running XOR identifies the sets that a character is in.
func setEdges(patterns []*Pattern) map[rune]uint64 {
	toggles := map[rune]uint64{utf8.RuneSelf: 0}
	seen := map[uint64]bool{}
	seed := maphash.MakeSeed()
	add := func(ranges []rune) {
		var id uint64
		for _, r := range ranges {
			id = maphash.Comparable(seed, [2]uint64{id, uint64(r)})
		}
		if seen[id] {
			return
		}
		seen[id] = true
		for i := 0; i < len(ranges); i += 2 {
			if high := ranges[i+1]; high >= utf8.RuneSelf {
				toggles[max(ranges[i], utf8.RuneSelf)] ^= id
				toggles[high+1] ^= id
			}
		}
	}
	for _, p := range patterns {
		eachSet(p.tree, add)
	}
	return toggles
}

func newAlphabet(patterns []*Pattern) (*alphabet, error) {
	toggles := setEdges(patterns)
	a := &alphabet{bounds: slices.Sorted(maps.Keys(toggles))}
	bySets := map[uint64]int{}
	var sets uint64
	for i, from := range a.bounds {
		sets ^= toggles[from]
		class, ok := bySets[sets]
		if !ok {
			class = len(bySets)
			bySets[sets] = class
		}
		a.classes = append(a.classes, uint16(class))
		to := rune(len(a.basic))
		if i+1 < len(a.bounds) {
			to = min(to, a.bounds[i+1])
		}
		for r := from; r < to; r++ {
			a.basic[r] = uint16(class)
		}
	}
	a.count = len(bySets)
	if a.count > math.MaxUint16 {
		return nil, errors.New("the patterns tell too many characters apart")
	}
	return a, nil
}

// eachSet visits the sets of characters in a tree, as pairs of low and high.
func eachSet(node *syntax.Regexp, visit func([]rune)) {
	for _, sub := range node.Sub {
		eachSet(sub, visit)
	}
	if node.Op == syntax.OpCharClass {
		visit(node.Rune)
	}
	if node.Op != syntax.OpLiteral {
		return
	}
	for _, first := range node.Rune {
		set := []rune{first, first}
		if node.Flags&syntax.FoldCase != 0 {
			for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
				set = append(set, r, r)
			}
		}
		if slices.Max(set) >= utf8.RuneSelf {
			visit(set)
		}
	}
}

// class returns the class of a character beyond ASCII.
func (a *alphabet) class(r rune) int32 {
	if r < rune(len(a.basic)) {
		return int32(a.basic[r])
	}
	i, exact := slices.BinarySearch(a.bounds, r)
	if !exact {
		i--
	}
	return int32(a.classes[i])
}
