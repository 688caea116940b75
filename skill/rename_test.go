package skill

import (
	"testing"
	"testing/fstest"
)

func TestRename(t *testing.T) {
	for before, want := range map[string]string{
		"---\nname: old\ndescription: d\n---\nname: old\n":        "---\nname: new\ndescription: d\n---\nname: old\n",
		"\uFEFF---\r\ndescription: d\r\nName: 'old'\r\n---\r\n":   "---\r\ndescription: d\r\nname: new\r\n---\r\n",
		"---\nname: >-\n  old\n  one\ndescription: d # c\n---\nx": "---\nname: new\ndescription: d # c\n---\nx",
		"---\nname: a\ndescription: d\nname: b\n---\n":            "---\nname: new\ndescription: d\nname: new\n---\n",
		"---\ndescription: d\n---\n":                              "",
	} {
		changes, err := Rename(fstest.MapFS{FileName: {Data: []byte(before)}}, "new")
		got := ""
		if len(changes) > 0 {
			got = string(changes[0].After)
		}
		if err != nil || got != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func TestRenameToolSkill(t *testing.T) {
	changes, err := Rename(fstest.MapFS{
		FileName:     {Data: []byte("---\ndescription: d\n---\n")},
		ManifestName: {Data: []byte(`{ "name": "old", "tools": [{"name": "old"}] }`)},
		"index.js":   {},
	}, "123")
	if want := `{ "name": "123", "tools": [{"name": "old"}] }`; err != nil || string(changes[len(changes)-1].After) != want {
		t.Errorf("got %q, %v", changes, err)
	}
}
