package skill

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
)

func TestFind(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	fsys := fstest.MapFS{
		"skills/a/SKILL.md":         {},
		"skills/a/inner/SKILL.md":   {},
		"skills/group/b/skill.md":   {},
		".claude/skills/c/SKILL.md": {},
		".git/d/SKILL.md":           {},
		"tool/manifest.json":        {Data: []byte(`{"name":"tool","description":"d","tools":[{"name":"t","description":"d"}]}`)},
		"tool/index.js":             {},
		"web/manifest.json":         {Data: []byte(`{"name":"web"}`)},
		"web/e/SKILL.md":            {},
		"linked":                    link("skills/a"),
		"unsearched":                link("skills"),
	}
	want := []string{".claude/skills/c", "linked", "skills/a", "skills/group/b", "tool", "web/e"}
	if got := Find(fsys); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	fsys[FileName] = &fstest.MapFile{}
	if got := Find(fsys); !slices.Equal(got, []string{"."}) {
		t.Errorf("with a skill at the root, got %q", got)
	}
}
