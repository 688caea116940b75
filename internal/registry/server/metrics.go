package server

import (
	"bytes"
	"fmt"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync/atomic"
	"time"
)

var latencyBounds = [...]time.Duration{
	time.Millisecond, 5 * time.Millisecond, 20 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second, 10 * time.Second,
}

// tally counts the requests of one route.
type tally struct {
	route     string
	byStatus  [500]atomic.Uint64 // from 100
	byLatency [len(latencyBounds) + 1]atomic.Uint64
	spent     atomic.Int64
}

func (t *tally) observe(status int, took time.Duration) {
	bucket, _ := slices.BinarySearch(latencyBounds[:], took)
	t.byStatus[min(max(status, 100), 599)-100].Add(1)
	t.byLatency[bucket].Add(1)
	t.spent.Add(int64(took))
}

// metrics are labelled by route pattern only, so they name no skill or person.
type metrics struct {
	started      time.Time
	routes       []*tally
	hits, misses atomic.Uint64
}

func (m *metrics) route(pattern string) *tally {
	t := &tally{route: pattern}
	m.routes = append(m.routes, t)
	return t
}

// text returns the metrics in Prometheus's text format.
func (m *metrics) text() []byte {
	var b bytes.Buffer
	declare := func(name, kind, help string) { fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind) }
	single := func(name, kind, help string, value any) {
		declare(name, kind, help)
		fmt.Fprintln(&b, name, value)
	}

	const requests, latency = "knack_http_requests_total", "knack_http_request_duration_seconds"
	declare(requests, "counter", "Requests answered.")
	for _, t := range m.routes {
		for i := range t.byStatus {
			if n := t.byStatus[i].Load(); n > 0 {
				fmt.Fprintf(&b, "%s{route=%q,code=\"%d\"} %d\n", requests, t.route, i+100, n)
			}
		}
	}
	declare(latency, "histogram", "Time taken to answer.")
	for _, t := range m.routes {
		if t.spent.Load() == 0 {
			continue
		}
		var n uint64
		for i, bound := range latencyBounds {
			n += t.byLatency[i].Load()
			fmt.Fprintf(&b, "%s_bucket{route=%q,le=\"%g\"} %d\n", latency, t.route, bound.Seconds(), n)
		}
		n += t.byLatency[len(latencyBounds)].Load()
		fmt.Fprintf(&b, "%s_bucket{route=%q,le=\"+Inf\"} %d\n", latency, t.route, n)
		fmt.Fprintf(&b, "%s_sum{route=%q} %g\n", latency, t.route, time.Duration(t.spent.Load()).Seconds())
		fmt.Fprintf(&b, "%s_count{route=%q} %d\n", latency, t.route, n)
	}

	memory := []runtimemetrics.Sample{{Name: "/memory/classes/total:bytes"}}
	runtimemetrics.Read(memory)
	single("knack_cache_hits_total", "counter", "Replies served from memory.", m.hits.Load())
	single("knack_cache_misses_total", "counter", "Cacheable replies that had to be made.", m.misses.Load())
	single("go_goroutines", "gauge", "Goroutines that exist.", runtime.NumGoroutine())
	single("go_memstats_sys_bytes", "gauge", "Memory obtained from the system.", memory[0].Value.Uint64())
	single("process_start_time_seconds", "gauge", "When the server started, in Unix seconds.", m.started.Unix())
	return b.Bytes()
}
