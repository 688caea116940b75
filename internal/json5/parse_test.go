package json5

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var validTexts = map[string]string{ // JSON5, and the same in JSON
	`{a: 1, 'b': "two", "c": [true, false, null,],}`: `{"a":1,"b":"two","c":[true,false,null]}`,
	"// top\n{a/*c*/:/**/1 // end\r}//":              `{"a":1}`,
	"\ufeff\u00a0{\t\v\f}\u2028":                     `{}`,
	`{ключ: 1, $_a1: 2, \u0061b: 3, aé: 4, null: 5}`: `{"ключ":1,"$_a1":2,"ab":3,"aé":4,"null":5}`,
	`{a: 1, a: 2}`:                       `{"a":2}`,
	`[.5, 5., +1, -0x1F, 1e3, 0, 0.0]`:   `[0.5,5,1,-31,1000,0,0]`,
	`'\x41\u0042\0\v\'"\d'`:              `"AB\u0000\u000b'\"d"`,
	`'\ud83d\ude00 \ud83d \ud83d\u0041'`: `"😀 \ufffd \ufffdA"`,
	"'a\\\nb\\\r\nc'":                    `"abc"`,
	`"// not /* a comment"`:              `"// not /* a comment"`,
}

func TestParse(t *testing.T) {
	for text, same := range validTexts {
		var want any
		if err := json.Unmarshal([]byte(same), &want); err != nil {
			t.Fatal(err)
		}
		if got := mustParse(t, text).Value(); !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %#v, want %#v", text, got, want)
		}
	}
}

func TestParseNumbersBeyondJSON(t *testing.T) {
	items := mustParse(t, "[-Infinity, NaN, 1e999]").Items
	if !math.IsInf(items[0].Number, -1) || !math.IsNaN(items[1].Number) || !math.IsInf(items[2].Number, 1) {
		t.Errorf("got %v, %v, %v", items[0].Number, items[1].Number, items[2].Number)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "line 1, column 1: expected a value",
		"{\r\n a: 1\r\n b: 2}":   "line 3, column 2: expected ',' or '}', found 'b'",
		"{\r é: [1,,]}":          "line 2, column 8: expected a value",
		"{\n a: {\n}":            "line 1, column 1: this '{' is never closed",
		"{my-skill: 1}":          "put the key in quotes",
		"{1a: 1}":                "starts with a digit",
		"{a: yes}":               "put text in quotes",
		"{a: “x”}":               "use straight quotes",
		"{ # note\n}":            "a comment starts with //",
		"'a\nb'":                 "not closed on its line",
		`'a\`:                    "never closed",
		`'C:\users'`:             `write a backslash as \\`,
		`'\01'`:                  "invalid escape",
		"/* {}":                  "comment is never closed",
		"{} {}":                  "expected the end of the text",
		"010":                    "not a number",
		"1_0":                    "not a number",
		"--1":                    "not a number",
		"0x":                     "not a number",
		"inf":                    "not a number",
		strings.Repeat("[", 1e6): "deeper than 200 levels",
	} {
		_, err := Parse([]byte(text))
		if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q): got %v, want %q", text, err, want)
		}
	}
}

// FuzzParse holds the parser to encoding/json on what both accept, and checks every node's offsets.
func FuzzParse(f *testing.F) {
	for text, same := range validTexts {
		f.Add([]byte(text))
		f.Add([]byte(same))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := Parse(data)
		var want any
		if utf8.Valid(data) && len(data) < 2*MaxDepth && json.Unmarshal(data, &want) == nil {
			if err != nil || !reflect.DeepEqual(root.Value(), want) {
				t.Fatalf("disagrees with encoding/json: %v", err)
			}
		}
		if err == nil {
			checkOffsets(t, data, root)
		}
	})
}

func checkOffsets(t *testing.T, data []byte, n *Node) {
	t.Helper()
	if alone := mustParse(t, string(data[n.Start:n.End])); alone.Kind != n.Kind || alone.Text != n.Text || alone.End != n.End-n.Start {
		t.Fatalf("bytes %d to %d are not the node", n.Start, n.End)
	}
	for _, item := range n.Items {
		checkOffsets(t, data, item)
	}
	for _, m := range n.Members {
		checkOffsets(t, data, m.Value)
	}
}

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	root, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return root
}

func BenchmarkParseMetadata(b *testing.B) {
	data := []byte(`{"openclaw":{"emoji":"🌤","requires":{"bins":["curl","jq"],"env":["WEATHER_KEY"]},"primaryEnv":"WEATHER_KEY"}}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
