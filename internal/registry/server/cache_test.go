package server

import (
	"math/rand/v2"
	"testing"
)

func TestCacheIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := cache[int, int]{budget: 20_000}
	for i := range 20_000 {
		key := random.IntN(100)
		c.put(random.IntN(100), -1, random.IntN(6000))
		c.put(key, i, random.IntN(4000))
		if value, _ := c.get(key); value != i {
			t.Fatalf("put %d and got %d", i, value)
		}
		size := 0
		for _, e := range c.entries {
			size += e.size
		}
		if size != c.size || size > c.budget {
			t.Fatalf("holds %d bytes and counts %d", size, c.size)
		}
	}
}
