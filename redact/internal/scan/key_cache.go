package scan

import (
	"hash/maphash"
	"strings"
)

// A keyCache holds some of the keys that one search has judged. Prose has many keys that come once, and a log a few
// that come on every line, so adding one must be as cheap as finding one: each name has one slot, which the next
// name for that slot takes over.
type keyCache struct {
	slots [keySlots]cachedKey
	used  []uint16 // the slots to clear

	// New keys and their words are cut from these, which saves two allocations for each.
	spare []Key
	words strings.Builder
}

const (
	keySlots  = 1 << 10
	spareKeys = 16
)

type cachedKey struct {
	parent *Key
	name   string
	key    *Key
}

var keySeed = maphash.MakeSeed()

// slot returns where a name is kept, if it is.
func (c *keyCache) slot(parent *Key, name string) *cachedKey {
	hash := maphash.String(keySeed, name)
	if parent != nil {
		hash += uint64(len(parent.words))
	}
	slot := &c.slots[hash%keySlots]
	if slot.key == nil {
		c.used = append(c.used, uint16(hash%keySlots))
	}
	return slot
}

// newKey returns a Key that has only its words, and those words as the keys' automaton takes them.
func (c *keyCache) newKey(name string) (*Key, string) {
	var buffer [2 * longestKey]byte
	marked := append(appendWords(append(buffer[:0], keyStart...), name), keyEnd...)
	if c.words.Cap()-c.words.Len() < len(marked) {
		c.words.Reset()
		c.words.Grow(spareKeys * longestKey / 4)
	}
	c.words.Write(marked)
	spelling := c.words.String()[c.words.Len()-len(marked):]
	if len(c.spare) == 0 {
		c.spare = make([]Key, spareKeys)
	}
	k := &c.spare[0]
	c.spare = c.spare[1:]
	k.words = spelling[len(keyStart) : len(spelling)-len(keyEnd)]
	return k, spelling
}

// clear drops everything of the texts that were searched.
func (c *keyCache) clear() {
	for _, i := range c.used {
		c.slots[i] = cachedKey{}
	}
	c.used = c.used[:0]
	c.spare = nil
	c.words.Reset()
}
