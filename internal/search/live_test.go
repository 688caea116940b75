package search

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func ids(matches []Match) (ids []int64) {
	for _, m := range matches {
		ids = append(ids, m.ID)
	}
	return ids
}

func TestLiveRanking(t *testing.T) {
	var ix Live
	for id, doc := range []struct {
		name, description, body string
		use                     int64
	}{
		{"notes", "Keeps notes", "Can note the weather too.", 1e9},
		{"weather", "Weather, weather and more weather", "weather", 0},
		{"weather", "Forecasts", "", 3},
		{"weather-maps", "Draws the weather", "", 1e6},
		{"airquality", "Pollution readings", "Ask about ozone.", 0},
		{"tianqi", "查询天气预报", "", 0},
		{"smog", "Pollution readings", "Ask about ozone.", 1},
		{"the", "", "", 0},
	} {
		ix.Put(int64(id), NewDigest(Document{doc.name, doc.description}, []byte(doc.body)), doc.name, "Title of "+doc.name)
		ix.SetUse(int64(id), doc.use)
	}
	for query, want := range map[string][]int64{
		"weather":     {2, 1, 3, 0},
		" WEATHER\n":  {2, 1, 3, 0},
		"weathermaps": {3, 1, 2, 0},
		"ozone":       {6, 4},
		"pollut":      {6, 4},
		"quality":     {4},
		"sm":          {6},
		"天气":          {5},
		"气":           {5},
		"the":         {7},
		`"smog*" OR:`: {6},
		"":            nil,
		"*":           nil,
		"\xff\x00":    nil,
	} {
		if got := ids(ix.Find(query, 10)); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", query, got, want)
		}
	}
	if got := ids(ix.Find("title of notes", 1)); !slices.Equal(got, []int64{0}) {
		t.Errorf("a second name found %v", got)
	}
}

// After any changes, an index finds what a fresh one of the same documents finds.
func TestLiveFollowsChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprint("w", random.IntN(400), "x") }
	var ix Live
	held := map[int64]Document{}
	put := func(ix *Live, id int64) {
		ix.Put(id, NewDigest(held[id], nil), held[id].Name)
		ix.SetUse(id, id%7)
	}
	for step := range 4000 {
		id := random.Int64N(600)
		if random.IntN(3) == 0 {
			delete(held, id)
			ix.Remove(id)
		} else {
			held[id] = Document{word(), word() + " " + word()}
			put(&ix, id)
		}
		if step%200 != 0 {
			continue
		}
		var fresh Live
		for id := range held {
			put(&fresh, id)
		}
		for range 20 {
			query := word()
			got, want := ids(ix.Find(query, 1000)), ids(fresh.Find(query, 1000))
			if !slices.Equal(got, want) {
				t.Fatalf("step %d: Find(%q) = %v, want %v", step, query, got, want)
			}
			if few := ids(ix.Find(query, 2)); !slices.Equal(few, want[:min(2, len(want))]) {
				t.Fatalf("step %d: the first two for %q are %v, of %v", step, query, few, want)
			}
		}
	}
	for id := range held {
		ix.Remove(id)
	}
	if len(ix.docs) > 0 || len(ix.terms) > 0 {
		t.Errorf("an emptied index keeps %d documents and %d terms", len(ix.docs), len(ix.terms))
	}
}

func TestDigestIsBounded(t *testing.T) {
	var body strings.Builder
	for i := range 3 * maxDigestTerms {
		fmt.Fprint(&body, "w", i, " ")
	}
	terms := 0
	for range NewDigest(Document{Name: "a"}, []byte(body.String())).all() {
		terms++
	}
	if terms != maxDigestTerms {
		t.Errorf("%d terms, want %d", terms, maxDigestTerms)
	}
}

func FuzzLive(f *testing.F) {
	f.Add([]byte(NewDigest(Document{"web-search", "天气"}, nil)), "web")
	f.Fuzz(func(t *testing.T, digest []byte, name string) {
		var ix Live
		ix.Put(1, digest, "")
		ix.Put(2, NewDigest(Document{Name: name}, digest), name)
		if got := ids(ix.Find(name, 2)); len(words(name)) > 0 && (len(got) == 0 || got[0] != 2) {
			t.Errorf("its own name found %v", got)
		}
	})
}

func TestLiveQualityOnMetaTool(t *testing.T) {
	m := readMetaTool(t)
	names := slices.Sorted(maps.Keys(m.Tools))
	var ix Live
	for i, name := range names {
		ix.Put(int64(i), NewDigest(Document{name, m.Tools[name]}, nil), name)
	}
	found := 0
	for _, q := range m.Queries {
		if slices.ContainsFunc(ix.Find(q.Query, 5), func(m Match) bool { return names[m.ID] == q.Tool }) {
			found++
		}
	}
	share := 100 * float64(found) / float64(len(m.Queries))
	t.Logf("top five %.1f%%", share)
	if share < 60 {
		t.Error("want the right tool in the top five for 60%")
	}
}

func BenchmarkLive(b *testing.B) {
	l := realSkills(b, 25_000)
	digests := make([]Digest, len(l.docs))
	for i, doc := range l.docs {
		digests[i] = NewDigest(doc, []byte(l.bodies[i]))
	}
	var ix *Live
	b.Run("fill", func(b *testing.B) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for b.Loop() {
			ix = new(Live)
			for i, digest := range digests {
				ix.Put(int64(i), digest, l.docs[i].Name)
			}
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/(1<<20), "MiB-kept")
	})
	for _, query := range []string{"weather", "use", "con", "convert a scanned PDF invoice into a spreadsheet and email the totals"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				ix.Find(query, 20)
			}
		})
	}
}
