package live

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"
)

var benchHome = flag.String("home", "", "a home for the benchmarks to write in, in place of one with 20,000 generated skills")

// BenchmarkLargeHome times a change from its write until a subscriber has it.
func BenchmarkLargeHome(b *testing.B) {
	h := newHome(b)
	if *benchHome == "" {
		for i := range 20_000 {
			h.skill(fmt.Sprint(workspace, "/skill-", i), "One of many.")
		}
	}
	h.dir = cmp.Or(*benchHome, h.dir)
	h.opts.Environ = append(h.opts.Environ, "HOME="+h.dir, "USERPROFILE="+h.dir, "PATH="+os.Getenv("PATH"))
	h.skill(workspace+"/edited", "Start.")
	h.open(math.MaxInt)
	changed, cancel := h.live.Subscribe()
	defer cancel()

	latency := func(name func() string) func(*testing.B) {
		return func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				name, description := name(), fmt.Sprint("At ", start.UnixNano())
				h.skill(workspace+"/"+name, description)
				h.hear(changed, offers(name, description))
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
		}
	}
	unchanged := func(b *testing.B) {
		for b.Loop() {
			h.snapshot()
		}
	}
	b.Run("edit", latency(func() string { return "edited" }))
	b.Run("add", latency(func() string { return fmt.Sprint("added-", time.Now().UnixNano()) }))
	b.Run("unchanged", unchanged)
	h.must(h.live.Close())
	b.Run("unchanged and unwatched", unchanged)
}
