package cli

import (
	"bytes"
	"testing"
)

func TestLongJSONIsPlainJSON(t *testing.T) {
	for _, n := range []int{0, 256, 257, 5000} {
		doc := struct {
			Dir    string           `json:"dir"`
			Skills []map[string]int `json:"skills"`
			Last   bool             `json:"last"`
		}{Dir: "\n  \"skills\": [", Skills: []map[string]int{}}
		for i := range n {
			doc.Skills = append(doc.Skills, map[string]int{"<n>": i})
		}
		var want, got bytes.Buffer
		if err := encodeJSON(&want, doc, ""); err != nil {
			t.Fatal(err)
		}
		if err := printLongJSON(&got, &doc, "skills", &doc.Skills); err != nil || got.String() != want.String() {
			t.Errorf("%d items differ (%v)", n, err)
		}
	}
}
