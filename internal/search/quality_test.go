package search

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// openCorpus opens a file in the folder that KNACK_CORPUS names, or skips.
func openCorpus(tb testing.TB, name string) *os.File {
	tb.Helper()
	dir := os.Getenv("KNACK_CORPUS")
	if dir == "" {
		tb.Skip("set KNACK_CORPUS to the folder that holds " + name)
	}
	f, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = f.Close() })
	return f
}

// metaTool is the MetaTool benchmark: requests, each with the tool that serves it.
type metaTool struct {
	Tools   map[string]string
	Queries []struct{ Query, Tool string }
}

func readMetaTool(tb testing.TB) metaTool {
	tb.Helper()
	var m metaTool
	if err := json.NewDecoder(openCorpus(tb, "metatool.json")).Decode(&m); err != nil {
		tb.Fatal(err)
	}
	return m
}

// Changes to ranking are developed on the even queries; the odd ones are held out.
func TestQualityOnMetaTool(t *testing.T) {
	m := readMetaTool(t)
	var docs []Document
	for _, name := range slices.Sorted(maps.Keys(m.Tools)) {
		docs = append(docs, Document{name, m.Tools[name]})
	}
	ix := NewIndex(docs, nil)

	measure := func(label string, start, step int) (first, topFive float64) {
		var n float64
		for i := start; i < len(m.Queries); i += step {
			q := m.Queries[i]
			rank := slices.IndexFunc(ix.Find(q.Query, 5), func(h Hit) bool { return docs[h.Doc].Name == q.Tool })
			n++
			if rank == 0 {
				first++
			}
			if rank >= 0 {
				topFive++
			}
		}
		first, topFive = 100*first/n, 100*topFive/n
		t.Logf("%-4s %4.0f queries: first %.1f%%, top five %.1f%%", label, n, first, topFive)
		return first, topFive
	}
	measure("even", 0, 2)
	measure("odd", 1, 2)
	if first, topFive := measure("all", 0, 1); first < 42 || topFive < 62 {
		t.Error("want the right tool first for 42% and in the top five for 62%")
	}
}
