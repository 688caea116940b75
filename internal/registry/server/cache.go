package server

import "sync"

// cache keeps values within a budget of bytes. When it is full, random entries make room.
type cache[K comparable, V any] struct {
	budget int

	mu      sync.RWMutex
	size    int
	entries map[K]cached[V]
}

type cached[V any] struct {
	value V
	size  int
}

// entryOverhead stands for the map's slot and the value's own structure.
const entryOverhead = 600

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	e, ok := c.entries[key]
	return e.value, ok
}

func (c *cache[K, V]) put(key K, value V, size int) {
	if size += entryOverhead; size > c.budget/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[K]cached[V]{}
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
