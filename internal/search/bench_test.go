package search

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// realSkills repeats the corpus's skills until there are n.
func realSkills(tb testing.TB, n int) *library {
	tb.Helper()
	unzipped, err := gzip.NewReader(openCorpus(tb, "registry-skills.tar.gz"))
	if err != nil {
		tb.Fatal(err)
	}
	var l library
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			tb.Fatal(err)
		}
		if path.Base(header.Name) != "SKILL.md" {
			continue
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			tb.Fatal(err)
		}
		_, description, _ := strings.Cut(string(data), "\ndescription:")
		description, _, _ = strings.Cut(description, "\n")
		l.add(path.Base(path.Dir(header.Name)), description, string(data))
	}
	for i := 0; len(l.docs) < n; i++ {
		l.add(fmt.Sprint(l.docs[i].Name, "-", i), l.docs[i].Description, l.bodies[i])
	}
	return &l
}

func BenchmarkFind(b *testing.B) {
	l := realSkills(b, 20_000)
	for name, query := range map[string]string{
		"word":     "weather",
		"sentence": "I need to convert a scanned PDF invoice into a spreadsheet and email the totals to my accountant",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Find(l.docs, l.body, query, 10)
			}
		})
	}
}

func BenchmarkNewIndex(b *testing.B) {
	l := realSkills(b, 20_000)
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc) / (1 << 20)
	}
	before := heap()
	var ix *Index
	for b.Loop() {
		ix = NewIndex(l.docs, l.body)
	}
	b.ReportMetric(heap()-before, "MiB-kept")
	runtime.KeepAlive(ix)
	runtime.KeepAlive(l)
}

func BenchmarkIndexFind(b *testing.B) {
	l := realSkills(b, 20_000)
	ix, queries := NewIndex(l.docs, l.body), readMetaTool(b).Queries
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		ix.Find(queries[len(took)%len(queries)].Query, 10)
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}
