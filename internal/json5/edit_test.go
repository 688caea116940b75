package json5

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func document(t *testing.T, text string) Document {
	t.Helper()
	return Document{[]byte(text), mustParse(t, text)}
}

func TestAppendFollowsStyle(t *testing.T) {
	for _, c := range []struct{ before, after string }{
		{"{}", "{\n  \"k\": {\n    \"a-b\": [\"x\"]\n  }\n}"},
		{`{"a":1}`, `{"a":1,"k":{"a-b":["x"]}}`},
		{`{ a: 'b', }`, `{ a: 'b', k: { 'a-b': ['x'] }, }`},
		{"{\r\n\ta: 1 // one\r\n}", "{\r\n\ta: 1, // one\r\n\tk: {\r\n\t\t\"a-b\": [\"x\"]\r\n\t}\r\n}"},
		{"{\n    a: 1,\n    // b: 2,\n}", "{\n    a: 1,\n    // b: 2,\n    k: {\n        \"a-b\": [\"x\"],\n    },\n}"},
		{"{ // none\n}", "{ // none\n  \"k\": {\n    \"a-b\": [\"x\"]\n  }\n}"},
	} {
		d := document(t, c.before)
		if got := string(d.Append(d.Root, "k", mustParse(t, `{"a-b": ["x"]}`))); got != c.after {
			t.Errorf("%q became %q, want %q", c.before, got, c.after)
		}
	}
}

func TestRemoveKeepsComments(t *testing.T) {
	for before, after := range map[string]string{
		`{ k: 1, b: 2 }`:                        `{ b: 2 }`,
		`{ a: 1, k: 2 }`:                        `{ a: 1 }`,
		`{ k: 1 }`:                              `{ }`,
		"{\r\n  a: 1, // a\r\n  k: [\r\n]\r\n}": "{\r\n  a: 1 // a\r\n}",
		"{\n  // above\n  k: 1, // beside\n}":   "{\n  // above\n  // beside\n}",
	} {
		d := document(t, before)
		if got := string(d.Remove(d.Root, d.Root.Get("k"))); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

// writer makes random texts, with blanks and comments wherever they may stand.
type writer struct {
	*rand.Rand
	json bool
}

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) gap() string {
	if w.json {
		return w.pick("", " ", "\n  ", "\r\n\t")
	}
	return w.pick("", "", " ", "\n  ", "\r\n\t", "\r", "/* {, */", " // c, \n", "//\u2028", "/*\n // */ ")
}

func (w writer) value(depth int) string {
	kind := w.IntN(3)
	if depth == 0 || kind == 0 && depth < 3 {
		if w.json {
			return w.pick("1.5", "null", `"it's \"x\" // \n\u0001"`)
		}
		return w.pick("0x1f", "true", "-Infinity", `'a\'"b'`, `"//"`)
	}
	var parts []string
	for i := range w.IntN(4) {
		key := ""
		if kind != 1 {
			if key = `"k` + strconv.Itoa(i) + `"`; !w.json {
				key = strings.ReplaceAll(key, `"`, w.pick(`"`, `'`, ""))
			}
			key += w.gap() + ":" + w.gap()
		}
		parts = append(parts, w.gap()+key+w.value(depth-1)+w.gap())
	}
	inside := strings.Join(parts, ",")
	if !w.json && len(parts) > 0 {
		inside += w.pick("", ",")
	}
	if kind == 1 {
		return "[" + inside + w.gap() + "]"
	}
	return "{" + inside + w.gap() + "}"
}

func TestEditsChangeOneValueAndKeepOtherBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 10000 {
		w := writer{random, round%4 == 0}
		text := w.gap() + w.value(3) + w.gap()
		edited := checkEdit(t, text, mustParse(t, w.value(2)), random)
		if w.json && !json.Valid(edited) {
			t.Fatalf("%q is no longer JSON: %q", text, edited)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for text := range validTexts {
		f.Add(text, uint64(1))
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		if root, err := Parse([]byte(text)); err == nil && root.Kind >= Array && len(text) < MaxDepth && !strings.Contains(text, "NaN") {
			checkEdit(t, text, mustParse(t, `{a: [1, "b"]}`), rand.New(rand.NewPCG(seed, 0)))
		}
	})
}

// checkEdit makes one random edit to the text, and the same to its tree.
func checkEdit(t *testing.T, text string, value *Node, random *rand.Rand) (edited []byte) {
	t.Helper()
	d := document(t, text)
	container := d.Root
	for all := elements(container); len(all) > 0; all = elements(container) {
		next := all[random.IntN(len(all))].value
		if next.Kind < Array || random.IntN(3) == 0 {
			break
		}
		container = next
	}
	all := elements(container)
	i := random.IntN(max(1, len(all)))
	var kept bool
	switch op := random.IntN(3); {
	case op == 0 || len(all) == 0:
		edited = d.Append(container, "new key", value)
		kept = isSubsequence(text, string(edited))
		if container.Kind == Array {
			container.Items = append(container.Items, value)
		} else {
			container.Members = append(container.Members, Member{Key: "new key", Value: value})
		}
	case op == 1:
		old := all[i].value
		edited = d.Replace(old, value)
		kept = strings.HasPrefix(string(edited), text[:old.Start]) && strings.HasSuffix(string(edited), text[old.End:])
		*old = *value
	default:
		edited = d.Remove(container, all[i].value)
		rest := text[:all[i].start] + text[all[i].value.End:]
		ink := strings.NewReplacer(",", "", " ", "", "\t", "", "\r", "", "\n", "")
		kept = isSubsequence(string(edited), rest) && ink.Replace(rest) == ink.Replace(string(edited))
		if container.Kind == Array {
			container.Items = slices.Delete(container.Items, i, i+1)
		} else {
			container.Members = slices.Delete(container.Members, i, i+1)
		}
	}
	got, err := Parse(edited)
	if err != nil || !kept || !reflect.DeepEqual(got.Value(), d.Root.Value()) {
		t.Fatalf("%q became %q (error %v, other bytes kept %t), want %v", text, edited, err, kept, d.Root.Value())
	}
	return edited
}

func isSubsequence(short, long string) bool {
	for i := range len(long) {
		if short != "" && short[0] == long[i] {
			short = short[1:]
		}
	}
	return short == ""
}
