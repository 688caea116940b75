package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/skill"
)

const workspaceRoot = ".openclaw/workspace/skills"

// testHome is a real home folder with nothing on PATH.
type testHome struct {
	testing.TB
	dir string
	env []string
}

func newHome(t testing.TB) *testHome {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &testHome{t, dir, []string{
		"HOME=" + dir, "USERPROFILE=" + dir, "PATH=" + filepath.Join(dir, "bin"),
		"OPENCLAW_BUNDLED_SKILLS_DIR=" + filepath.Join(dir, "bundled"),
	}}
}

func (h *testHome) path(name string) string { return filepath.Join(h.dir, filepath.FromSlash(name)) }

func (h *testHome) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *testHome) write(name, content string) {
	h.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	h.must(os.WriteFile(h.path(name), []byte(content), 0o755))
}

// skill writes a skill named after its folder, with more frontmatter lines.
func (h *testHome) skill(dir string, lines ...string) {
	h.Helper()
	name := filepath.Base(dir)
	h.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: About %s.\n%s---\nRun {baseDir}/go.\n",
		name, name, strings.Join(append(lines, ""), "\n")))
}

func (h *testHome) config(json5 string) { h.write(".openclaw/openclaw.json", json5) }

func (h *testHome) load() *Snapshot {
	h.Helper()
	cfg, err := config.Load(config.Options{Environ: h.env, Dir: h.dir})
	h.must(err)
	snap, err := Load(cfg, Options{})
	h.must(err)
	return snap
}

func wantNames(t *testing.T, snap *Snapshot, want ...string) {
	t.Helper()
	var got []string
	for _, e := range snap.Skills {
		got = append(got, e.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("skills %v, want %v; diagnostics: %v", got, want, snap.Diagnostics)
	}
}

func wantCodes(t *testing.T, diagnostics []skill.Diagnostic, want ...string) {
	t.Helper()
	var got []string
	for _, d := range diagnostics {
		got = append(got, d.Code)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("diagnostics %v, want codes %v", diagnostics, want)
	}
}
