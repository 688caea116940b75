// Package parallel spreads independent work over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work(i) for each i below n, on every core, and waits for all.
func For(n int, work func(i int)) {
	Limit(runtime.GOMAXPROCS(0), n, work)
}

// Limit is For with a chosen number of workers, for work that mostly waits.
func Limit(workers, n int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var wg sync.WaitGroup
	for range min(workers, n) - 1 {
		wg.Go(drain)
	}
	drain()
	wg.Wait()
}
