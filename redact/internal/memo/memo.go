// Package memo remembers what was found in the messages that were used last, in bounded memory.
package memo

import (
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxKeys = 1 << 16
	// maxItems bounds all of the lists together, and maxListItems one of them.
	maxItems     = 1 << 19
	maxListItems = maxItems / 4
)

// A Memo maps keys to lists. Its zero value is empty, and it is safe for concurrent use.
type Memo[K comparable, T any] struct {
	mu    sync.Mutex
	cache *simplelru.LRU[K, []T] // nil until the first list is added
	items int
}

// Get returns a key's list, which must not be changed.
func (m *Memo[K, T]) Get(key K) ([]T, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cache == nil {
		return nil, false
	}
	return m.cache.Get(key)
}

// Add keeps a copy of a list, unless the list is too long or the key has one.
func (m *Memo[K, T]) Add(key K, list []T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cache == nil {
		// NewLRU fails only for a size below 1.
		m.cache, _ = simplelru.NewLRU(maxKeys, func(_ K, dropped []T) { m.items -= len(dropped) })
	}
	if len(list) > maxListItems || m.cache.Contains(key) {
		return
	}
	m.cache.Add(key, slices.Clone(list))
	m.items += len(list)
	for m.items > maxItems {
		m.cache.RemoveOldest()
	}
}
