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

func newAlphabet(progs []*syntax.Prog) (*alphabet, error) {
	// Each distinct set of characters toggles its hash at its edges, so the
	// running XOR identifies which sets a stretch belongs to.
	toggles := map[rune]uint64{utf8.RuneSelf: 0}
	seen := map[uint64]bool{}
	seenSlices := map[*rune]bool{}
	seed := maphash.MakeSeed()
	for _, prog := range progs {
		for i := range prog.Inst {
			inst := &prog.Inst[i]
			if len(inst.Rune) == 0 || len(inst.Rune) > 2 && seenSlices[&inst.Rune[0]] {
				continue
			}
			if len(inst.Rune) > 2 {
				seenSlices[&inst.Rune[0]] = true
			}
			ranges := wideRanges(inst)
			var id uint64
			for _, r := range ranges {
				id = maphash.Comparable(seed, [2]uint64{id, uint64(r)})
			}
			if !seen[id] {
				seen[id] = true
				for j := 0; j < len(ranges); j += 2 {
					toggles[ranges[j]] ^= id
					toggles[ranges[j+1]+1] ^= id
				}
			}
		}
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

// wideRanges returns the low, high pairs beyond ASCII that an instruction matches.
func wideRanges(inst *syntax.Inst) []rune {
	all := inst.Rune
	if len(all) == 1 {
		first := all[0]
		all = []rune{first, first}
		for r := unicode.SimpleFold(first); r != first && syntax.Flags(inst.Arg)&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
			all = append(all, r, r)
		}
	}
	var wide []rune
	for i := 0; i < len(all); i += 2 {
		if all[i+1] >= utf8.RuneSelf {
			wide = append(wide, max(all[i], utf8.RuneSelf), all[i+1])
		}
	}
	return wide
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
