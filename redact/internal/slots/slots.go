// Package slots is a hash table whose items hold their own keys. A session can
// have millions of values, each in several tables, and a map's copy of every
// key would be most of its memory.
package slots

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math/rand/v2"
)

// A Table holds any number of items with one hash. Its zero value is empty.
type Table[T any] struct {
	tags  []uint8 // 0 for a free slot, and else a few bits of the item's hash
	items []T
	count int
	// salt keeps the order of one table from piling items up at the start of another.
	salt uint64
}

var seed = maphash.MakeSeed()

// Hash is for a key that is a string.
func Hash(key string) uint64 { return maphash.String(seed, key) }

func (t *Table[T]) place(hash uint64) (slot int, tag uint8) {
	hash = (hash ^ t.salt) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return int(hash >> 32 * uint64(len(t.tags)) >> 32), uint8(hash>>24) | 1
}

// Len is the number of items.
func (t *Table[T]) Len() int { return t.count }

// Add adds an item. It needs hashOf for all the others too, when it grows.
func (t *Table[T]) Add(item T, hashOf func(T) uint64) {
	if 5*t.count >= 4*len(t.tags) {
		old, size := *t, max(16, len(t.tags)+len(t.tags)/2)
		*t = Table[T]{tags: make([]uint8, size), items: make([]T, size), salt: cmp.Or(old.salt, rand.Uint64())}
		for other := range old.All() {
			t.Add(other, hashOf)
		}
	}
	slot, tag := t.place(hashOf(item))
	for t.tags[slot] != 0 {
		if slot++; slot == len(t.tags) {
			slot = 0
		}
	}
	t.tags[slot], t.items[slot], t.count = tag, item, t.count+1
}

// Near yields the items with a hash, and now and then another.
func (t *Table[T]) Near(hash uint64) iter.Seq[T] {
	return func(yield func(T) bool) {
		for slot, tag := t.place(hash); t.count > 0 && t.tags[slot] != 0; {
			if t.tags[slot] == tag && !yield(t.items[slot]) {
				return
			}
			if slot++; slot == len(t.tags) {
				slot = 0
			}
		}
	}
}

// All yields every item.
func (t *Table[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for slot, tag := range t.tags {
			if tag != 0 && !yield(t.items[slot]) {
				return
			}
		}
	}
}
