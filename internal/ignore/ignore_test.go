package ignore

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLoad(t *testing.T) {
	rules, err := Load(fstest.MapFS{
		".gitignore":     {Data: []byte("\uFEFF*.LOG\r\n# note\r\n\r\nout/ \r\n!out/kept.md\r\n")},
		".clawhubignore": {Data: []byte("!keep.log")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"a/Run.log": true, "keep.log": false, "out/kept.md": true, "out": false, "# note": false, "a/node_modules/x": true,
	} {
		if got := rules.Ignores(name, false); got != want {
			t.Errorf("Ignores(%q) = %v", name, got)
		}
	}
}

func TestAgreesWithGit(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "git", append([]string{"-C", dir, "-c", "core.excludesFile=" + os.DevNull}, args...)...)
	}
	if err := git("init", "--template=").Run(); err != nil {
		t.Skip("needs git: ", err)
	}
	random := rand.New(rand.NewPCG(4, 4))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	joined := func(from ...string) string {
		return pick(from...) + pick("", "/"+pick(from...), "/"+pick(from...)+"/"+pick(from...))
	}
	for range 100 {
		var lines string
		for range 3 {
			lines += pick("", "", "!") + pick("", "/") + joined("a", "b", "*", "**", "?", "*.md", "[!a]", "[a-b]*", `\#`, `x\ `) + pick("", "/", " ") + "\n"
		}
		names := make([]string, 60)
		for i := range names {
			names[i] = joined("a", "b", "ab", "a.md", "#", "x ")
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(lines), 0o644); err != nil {
			t.Fatal(err)
		}
		out, _ := git(append([]string{"check-ignore", "--"}, names...)...).Output() // it exits 1 if none is ignored
		for _, name := range names {
			if got := Parse(lines).Ignores(name, false); got != slices.Contains(strings.Split(string(out), "\n"), name) {
				t.Fatalf("Ignores(%q) = %v, unlike git, under:\n%s", name, got, lines)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a/**/[!b]\\ \n!/", "a/c")
	f.Fuzz(func(t *testing.T, lines, name string) {
		if rules := Parse(lines); rules.Ignores(name, true) && !rules.Ignores(name+"/x", false) {
			t.Errorf("a file in the ignored folder %q is kept", name)
		}
	})
}
