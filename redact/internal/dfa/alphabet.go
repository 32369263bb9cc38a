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
	basic   [0x10000]uint16
	bounds  []rune // where each stretch of one class begins
	classes []uint16
	count   int
}

func newAlphabet(patterns []*Pattern) (*alphabet, error) {
	// Each distinct set of characters toggles its hash at its edges, so the
	// running XOR identifies which sets a stretch belongs to.
	toggles := map[rune]uint64{utf8.RuneSelf: 0}
	seen := map[uint64]bool{}
	seed := maphash.MakeSeed()
	add := func(ranges []rune) {
		var id uint64
		for _, r := range ranges {
			id = maphash.Comparable(seed, [2]uint64{id, uint64(r)})
		}
		for i := 0; i < len(ranges) && !seen[id]; i += 2 {
			if ranges[i+1] >= utf8.RuneSelf {
				toggles[max(ranges[i], utf8.RuneSelf)] ^= id
				toggles[ranges[i+1]+1] ^= id
			}
		}
		seen[id] = true
	}
	for _, p := range patterns {
		eachSet(p.tree, add)
	}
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
	if a.count = len(bySets); a.count > math.MaxUint16 {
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
	for i := 0; node.Op == syntax.OpLiteral && i < len(node.Rune); i++ {
		first := node.Rune[i]
		set := []rune{first, first}
		for r := unicode.SimpleFold(first); r != first && node.Flags&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
			set = append(set, r, r)
		}
		if slices.Max(set) >= utf8.RuneSelf {
			visit(set)
		}
	}
}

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
