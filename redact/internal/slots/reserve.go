package slots

import "math/rand/v2"

// Reserve gives a table that is still empty room for a number of items, so that adding them moves none.
func (t *Table[T]) Reserve(items int) {
	if t.count == 0 {
		size := max(16, items+items/2)
		*t = Table[T]{tags: make([]uint8, size), items: make([]T, size), salt: rand.Uint64()}
	}
}
