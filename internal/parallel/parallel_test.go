package parallel

import (
	"slices"
	"testing"
)

func TestEachIndexRunsOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		runs := make([]int, n)
		Limit(8, n, func(i int) { runs[i]++ })
		if !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
			t.Errorf("n=%d: runs %v", n, runs)
		}
	}
}
