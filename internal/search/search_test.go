package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A library is documents with their bodies.
type library struct {
	docs   []Document
	bodies []string
}

func (l *library) add(name, description, body string) {
	l.docs = append(l.docs, Document{name, description})
	l.bodies = append(l.bodies, body)
}

func (l *library) body(i int, buf *[]byte) []byte {
	*buf = append((*buf)[:0], l.bodies[i]...)
	return *buf
}

// find searches both ways, and fails unless they agree.
func (l *library) find(t *testing.T, text string) []Hit {
	t.Helper()
	hits := Find(l.docs, l.body, text, 0)
	if indexed := NewIndex(l.docs, l.body).Find(text, 0); !slices.Equal(hits, indexed) {
		t.Fatalf("%q: Find gives %v, the index %v", text, hits, indexed)
	}
	return hits
}

func (l *library) names(hits []Hit) string {
	var names []string
	for _, h := range hits {
		names = append(names, l.docs[h.Doc].Name)
	}
	return strings.Join(names, " ")
}

func TestMatching(t *testing.T) {
	var l library
	l.add("translator", "Translates documents between languages", "Mind the glossary.")
	l.add("k8s", "Deploy to Kubernetes", "Run `rollout_status` or call getPodLogs.")
	l.add("forge", "Open pull requests on GitHub", "")
	l.add("vcs", "Rebase with git", "")
	l.add("web-search", "Look things up", "")
	l.add("cityairquality", "Pollution levels", "")
	l.add("menu", "Crème brûlée at a CAFÉ on the Straße", "")
	l.add("pogoda", "Прогноз ПОГОДЫ", "")
	l.add("tianqi", "查询天气预报", "")
	l.add("riji", "记录今天的猫", "")
	l.add("yotei", "Googleカレンダーの予定", "")
	l.add("nalssi", "날씨를 알려줍니다", "")
	l.add("do-it", "Chores", "")
	l.add("🦞", "Shellfish", "")

	for query, want := range map[string]string{
		"translating a document": "translator",
		"translati":              "translator",
		"glossaries":             "translator",
		"kuber":                  "k8s",
		"rollout":                "k8s",
		"pod logs":               "k8s",
		"getpodlogs":             "k8s",
		"GitHub":                 "forge",
		"github":                 "forge",
		"pullRequest":            "forge",
		"git":                    "vcs forge",
		"my websearch":           "web-search",
		"quality":                "cityairquality",
		"creme BRULEE":           "menu",
		"cafe\u0301":             "menu",
		"ｃａｆｅ":                   "menu",
		"strasse":                "menu",
		"погоды":                 "pogoda",
		"天气":                     "tianqi",
		"明天天气怎么样":                "tianqi",
		"猫":                      "riji",
		"カレンダー":                  "yotei",
		"ｶﾚﾝﾀﾞｰ":                 "yotei",
		"google":                 "yotei",
		"날씨":                     "nalssi",
		"do it":                  "do-it",
		"🦞":                      "🦞",
		"":                       "",
		" ?! ":                   "",
		"the":                    "",
		"ku":                     "",
		"xylophone":              "",
		"lookingglass":           "",
		"what is a zeppelin":     "",
	} {
		if got := l.names(l.find(t, query)); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestRanking(t *testing.T) {
	filler := strings.Repeat("step ", 200)
	tests := []struct {
		name, query, want string
		docs              [][3]string
	}{
		{"name, then description, then body", "invoice", "invoice-maker b a", [][3]string{
			{"a", "Send bills", "An invoice"}, {"b", "Send invoices", "A bill"}, {"invoice-maker", "Send bills", "A bill"},
		}},
		{"exact name first", "PDF", "pdf pdf-pdf", [][3]string{
			{"pdf-pdf", "PDF PDF", "pdf"}, {"pdf", "Documents", ""},
		}},
		{"exact name in another spelling", "Web Search", "web_search search-web", [][3]string{
			{"search-web", "Web search", ""}, {"web_search", "Look up", ""},
		}},
		{"punctuation decides between exact names", "c++", "c++ c#", [][3]string{
			{"c#", "C", ""}, {"c++", "Compile", ""},
		}},
		{"the word before a longer one", "car", "b a", [][3]string{
			{"a", "Sell cards", ""}, {"b", "Sell cars", ""},
		}},
		{"a rare word before a common one", "send fax", "c a b", [][3]string{
			{"a", "Send mail", ""}, {"b", "Send texts", ""}, {"c", "Receive fax", ""},
		}},
		{"a stuffed body loses to a description", "resize images", "b a", [][3]string{
			{"a", "Best skill", strings.Repeat("resize images ", 100_000)}, {"b", "Resize images", filler},
		}},
		{"a huge body loses to a focused one", "resize", "b a", [][3]string{
			{"a", "Manual", strings.Repeat(filler, 500) + "resize resize"}, {"b", "Manual", filler + "resize"},
		}},
		{"ties go by name", "mail", "x y z", [][3]string{
			{"z", "Mail", ""}, {"x", "Mail", ""}, {"y", "Mail", ""},
		}},
		{"no documents", "mail", "", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var l library
			for _, d := range tt.docs {
				l.add(d[0], d[1], d[2])
			}
			if got := l.names(l.find(t, tt.query)); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestMatchesFarApart(t *testing.T) {
	l := library{docs: make([]Document, 20_000), bodies: make([]string, 20_000)}
	want := []int{0, 127, 255, 256, 19_999}
	for _, doc := range want {
		l.bodies[doc] = "needle"
	}
	hits := l.find(t, "needle")
	if !slices.EqualFunc(hits, want, func(h Hit, doc int) bool { return h.Doc == doc }) {
		t.Errorf("got %v, want documents %v", hits, want)
	}
}

func TestLongQueryIsCut(t *testing.T) {
	var l library
	l.add("early", "First", "")
	l.add("late", "Last", "")
	var query strings.Builder
	query.WriteString("first")
	for i := range 10_000 {
		fmt.Fprintf(&query, " w%d", i)
	}
	if got := l.names(l.find(t, query.String()+" last")); got != "early" {
		t.Errorf("got %q, want only the match among the first words", got)
	}
}

func TestRandomLibraries(t *testing.T) {
	pieces := strings.Fields(`die dying lie lying tie ties sky skies news a an the it i y by cry cried
		run running runner re search searching research Search HTTP Server git Hub s 2 é É ß ı 天 气 カ ー 날 🦞`)
	joints := []string{" ", " ", " ", "", "-", "_", "\r\n", "\xff"}
	rng := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		var s strings.Builder
		for range rng.IntN(most + 1) {
			s.WriteString(pieces[rng.IntN(len(pieces))] + joints[rng.IntN(len(joints))])
		}
		return s.String()
	}
	matched := 0
	for range 40 {
		var l library
		for range rng.IntN(40) {
			l.add(text(3), text(8), text(40))
		}
		for range 10 {
			query := text(4)
			all := l.find(t, query)
			matched += len(all)
			for i, h := range all {
				if h.Score <= 0 || i > 0 && h.Score > all[i-1].Score {
					t.Fatalf("%q: scores are not positive and falling: %v", query, all)
				}
			}
			limit := 1 + rng.IntN(5)
			if top := Find(l.docs, l.body, query, limit); !slices.Equal(top, all[:min(limit, len(all))]) {
				t.Fatalf("%q: the top %d are %v, but all are %v", query, limit, top, all)
			}
		}
	}
	if matched == 0 {
		t.Error("no query matched anything")
	}
}

func FuzzFindAgreesWithIndex(f *testing.F) {
	f.Add("dying", "webSearch", "Lies and ties", "die 天气 cafe\u0301")
	f.Add("カ\u3099 aed", "\xff", "ǅ İ ™", "ガ a")
	f.Fuzz(func(t *testing.T, query, name, description, body string) {
		var l library
		l.add(name, description, body)
		l.add(description, body, query)
		l.find(t, query)
	})
}
