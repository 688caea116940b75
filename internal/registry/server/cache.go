package server

import "sync"

// cache keeps values for as long as the registry's generation stays the same,
// within a budget of bytes. When it is full, random entries make room.
type cache[K comparable, V any] struct {
	budget int

	mu         sync.RWMutex
	generation uint64
	size       int
	entries    map[K]cached[V]
}

type cached[V any] struct {
	value V
	size  int
}

// entryOverhead stands for the map's slot and the value's own structure.
const entryOverhead = 400

func (c *cache[K, V]) get(generation uint64, key K) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e, ok := c.entries[key]
	return e.value, ok && c.generation == generation
}

// put stores a value that was made after generation was read.
func (c *cache[K, V]) put(generation uint64, key K, value V, size int) {
	if size += entryOverhead; size > c.budget/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || generation != c.generation {
		c.generation, c.size, c.entries = generation, 0, map[K]cached[V]{}
	}
	c.size += size - c.entries[key].size
	delete(c.entries, key)
	for k, e := range c.entries {
		if c.size <= c.budget {
			break
		}
		c.size -= e.size
		delete(c.entries, k)
	}
	c.entries[key] = cached[V]{value, size}
}
