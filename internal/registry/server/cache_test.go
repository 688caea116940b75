package server

import (
	"math/rand/v2"
	"testing"
)

func TestCacheIsBoundedAndNeverStale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c := cache[int, uint64]{budget: 20_000}
	generation := uint64(1)
	for range 20_000 {
		if random.IntN(500) == 0 {
			generation++
		}
		made := generation - uint64(random.IntN(100)/99) // now and then, a slow request's
		c.put(made, random.IntN(100), made, random.IntN(6000))
		if value, ok := c.get(generation, random.IntN(100)); ok && value != generation {
			t.Fatalf("generation %d was given a value of %d", generation, value)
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
