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

// A Table is a hash table with linear probing. Any number of its items may share a hash. Its zero value is empty.
type Table[T any] struct {
	tags  []uint8 // 0 for a free slot, and else a few bits of the item's hash
	items []T
	count int
	// salt differs between tables. Otherwise, copying one table into another in slot order would form long clusters.
	salt uint64
}

var seed = maphash.MakeSeed()

// Hash returns the hash of a string key.
func Hash(key string) uint64 { return maphash.String(seed, key) }

// place returns the first slot to probe for a hash, and the hash's tag, which is never 0.
func (t *Table[T]) place(hash uint64) (slot int, tag uint8) {
	hash = (hash ^ t.salt) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return int(hash >> 32 * uint64(len(t.tags)) >> 32), uint8(hash>>24) | 1
}

// Len is the number of items.
func (t *Table[T]) Len() int { return t.count }

// Add adds an item. hashOf must work for every item in the table, since growing hashes them all again.
func (t *Table[T]) Add(item T, hashOf func(T) uint64) {
	if 5*t.count >= 4*len(t.tags) { // at least 80% full
		t.grow(hashOf)
	}
	slot, tag := t.place(hashOf(item))
	for t.tags[slot] != 0 {
		slot++
		if slot == len(t.tags) {
			slot = 0
		}
	}
	t.tags[slot] = tag
	t.items[slot] = item
	t.count++
}

// grow moves the items to a table that is half as large again.
func (t *Table[T]) grow(hashOf func(T) uint64) {
	old := *t
	size := max(16, len(t.tags)+len(t.tags)/2)
	*t = Table[T]{tags: make([]uint8, size), items: make([]T, size), salt: cmp.Or(old.salt, rand.Uint64())}
	for item := range old.All() {
		t.Add(item, hashOf)
	}
}

// Near yields every item that has the hash, and sometimes others, so the caller must compare keys.
func (t *Table[T]) Near(hash uint64) iter.Seq[T] {
	return func(yield func(T) bool) {
		for slot, tag := t.place(hash); t.count > 0 && t.tags[slot] != 0; {
			if t.tags[slot] == tag && !yield(t.items[slot]) {
				return
			}
			slot++
			if slot == len(t.tags) {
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
