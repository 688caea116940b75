package source

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	dir := write(t, t.TempDir(), files{"demo/SKILL.md": "", "a.zip": ""})
	t.Chdir(dir)
	const github = "https://github.com/o/r.git"
	for arg, want := range map[string]Origin{
		"@Al/Demo":                           {Kind: Registry, Owner: "al", Slug: "demo"},
		"demo":                               {Kind: Registry, Slug: "demo"},
		"clawhub:@al/demo@1.2.0":             {Kind: Registry, Owner: "al", Slug: "demo", Version: "1.2.0"},
		"skills-sh:o/r/s":                    {Kind: SkillsSh, Slug: "s", Reference: "skills-sh:o/r/s"},
		"./demo/":                            {Kind: Folder, URL: filepath.Join(dir, "demo")},
		"a.zip":                              {Kind: Zip, URL: filepath.Join(dir, "a.zip")},
		"git:./demo@v1":                      {Kind: Git, URL: filepath.Join(dir, "demo"), Ref: "v1"},
		"git:o/r@feature/x":                  {Kind: Git, URL: github, Ref: "feature/x"},
		"git:o/r.git#pkg@1":                  {Kind: Git, URL: github, Ref: "pkg@1"},
		"git:o/r/skills/a":                   {Kind: Git, URL: github, Path: "skills/a"},
		"git:h.test/g/r":                     {Kind: Git, URL: "https://h.test/g/r"},
		"git@h.test:o/r.git@v1":              {Kind: Git, URL: "git@h.test:o/r.git", Ref: "v1"},
		"git://h.test/r":                     {Kind: Git, URL: "git://h.test/r"},
		"git+ssh://me:pw@h.test:22/r#v1":     {Kind: Git, URL: "ssh://me@h.test:22/r", Ref: "v1"},
		"https://token@h.test/r.git@v1":      {Kind: Git, URL: "https://h.test/r.git", Ref: "v1"},
		"https://github.com/o/r/tree/v1/s/a": {Kind: Git, URL: "https://github.com/o/r", Ref: "v1", Path: "s/a"},
		"https://h.test/docs/":               {Kind: WellKnown, URL: "https://h.test/docs" + indexPath},
		"https://h.test/a.ZIP?sig=1":         {Kind: Zip, URL: "https://h.test/a.ZIP"},
	} {
		if got, err := Parse(" " + arg + "\r\n"); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %#v, %v", arg, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, arg := range []string{
		"", "git:", "git:o", "o/r", "./missing", "skills-sh:o/../s", "git:ext::helper", "git:fd::3", "git:ftp://h.test/r", "git:-u/r", "git:-oX=y:r",
		"git:ssh://-oX=y/r", "git:me@-oX:r", "git:o/r@--flag", "git:o/r#a:b", "git:o/r#+a", "git:o/r#a*", "git:o/r\nx",
		"git:me:hunter2@h.test/o/r", "git:hunter2@h.test/o/r", "https://me:hunter2/@h.test/r.git", "me:hunter2@h.test:o/r",
	} {
		if o, err := Parse(arg); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %#v, %v", arg, o, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"h.test/r.git@v1", "github.com/o/r/blob/v/a/SKILL.md", "h.test/a.zip?x=1", "git:o/r#v", "me@h.test:r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		if o, err := Parse(arg); err == nil && (strings.HasPrefix(o.URL, "-") || strings.HasPrefix(o.Ref, "-")) {
			t.Errorf("%#v could pose as a flag", o)
		}
		o, err := Parse("https://me:hunter2@" + arg)
		if shown := fmt.Sprintf("%v %#v %v", o, o, err); strings.Contains(shown, "hunter2") && !strings.Contains(arg, "hunter2") {
			t.Errorf("the password is in %s", shown)
		}
	})
}
