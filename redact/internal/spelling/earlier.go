package spelling

import (
	"slices"
)

// A Source has names that are too many to add to an [Index]. It has what [Analyse] reported of each.
type Source[V comparable] interface {
	// Part returns, in order, the first values that have a part, at most limit, and the initials of all that have it.
	// It reports false if it failed.
	Part(word []byte, limit int) (values []V, initials uint32, ok bool)
	// Spelled returns in the same way the values that have a CJK spelling.
	Spelled(term string, limit int) []V
	// Spellings returns the start and end of at least every CJK spelling in a text. It takes no callback, which
	// would move those of every search to the heap.
	Spellings(text string) ([][2]int, error)
}

// SetEarlier makes the index find what it would if a source's names had been added before all others.
// Searches then change the index, and must not run together.
func (x *Index[V]) SetEarlier(source Source[V]) { x.earlier = source }

// AddLengths tells the index of the parts that its source has.
func (x *Index[V]) AddLengths(lengths *Lengths) {
	x.makeParts()
	for i, bits := range lengths {
		x.lengths[i] |= bits
	}
}

// find returns the part for a folded word, or nil.
func (x *Index[V]) find(word []byte) *part[V] {
	p := x.parts[string(word)]
	if x.earlier == nil || p != nil && p.hasEarlier {
		return p
	}
	// The copy keeps the caller's buffer on its stack.
	x.word = append(x.word[:0], word...)
	values, initials, ok := x.earlier.Part(x.word, mostValues)
	if !ok || p == nil && len(values) == 0 {
		return p
	}
	p = x.part(string(word))
	later := p.values
	p.values = values
	p.initials |= initials
	for _, value := range later {
		p.add(value, 0)
	}
	p.hasEarlier = true
	return p
}

func (x *Index[V]) eachCJKWithEarlier(text string, found func(start, end int, value V)) error {
	ranges, err := x.earlier.Spellings(text)
	if err != nil {
		return err
	}
	for _, at := range ranges {
		for _, value := range x.earlier.Spelled(text[at[0]:at[1]], mostValues) {
			found(at[0], at[1], value)
		}
	}
	return x.cjk.Each(text, func(start, end int, value V) {
		term := text[start:end]
		first := part[V]{values: slices.Clone(x.earlier.Spelled(term, mostValues))}
		earlier := len(first.values)
		for _, added := range x.cjk.InOrder(term) {
			first.add(added, 0)
		}
		if slices.Contains(first.values[earlier:], value) {
			found(start, end, value)
		}
	})
}
