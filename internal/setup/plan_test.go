package setup

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/skill"
)

// load returns the Setup of a skill with this metadata, on a machine that has only the given programs.
func load(t *testing.T, metadata string, programs ...string) *Setup {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the cases are written for Unix")
	}
	home := t.TempDir()
	dir := filepath.Join(home, ".openclaw", "skills", "demo")
	must(t, os.MkdirAll(dir, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\nname: demo\ndescription: d\nmetadata: {openclaw: {"+metadata+"}}\n---\n"), 0o644))
	cfg, err := config.Load(config.Options{Dir: home, Environ: []string{"HOME=" + home, "OPENCLAW_BUNDLED_SKILLS_DIR=" + home + "/none"}})
	must(t, err)
	host := catalog.Host{OS: "linux", LookPath: func(name string) string {
		if slices.Contains(programs, name) || filepath.IsAbs(name) && catalog.LocalHost(cfg).LookPath(name) != "" {
			return name
		}
		return ""
	}}
	snap, err := catalog.Load(cfg, catalog.Options{Host: &host})
	must(t, err)
	return &Setup{cfg: cfg, entry: snap.Skills[0], host: host, arch: "arm64"}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlan(t *testing.T) {
	const every = `requires: {bins: [a]}, install: [{kind: download, url: "http://127.0.0.1/a.zip"}, {kind: go, module: "x.test/a@v1"},
    {kind: node, package: a}, {kind: uv, package: "a[x]>=1"}, {kind: brew, formula: a}]`
	for _, c := range []struct{ metadata, programs, want string }{
		{every, "brew uv npm go", "brew install a"},
		{every, "uv npm go", "uv tool install a[x]>=1"},
		{every, "npm go", "npm install -g --ignore-scripts a"},
		{every, "go", "go install x.test/a@v1"},
		{every, "", "http://127.0.0.1/a.zip"},
		{every, "a brew", ""},
		{`requires: {bins: [a, b, c]}, install: [{kind: brew, formula: a}, {kind: brew, formula: x, bins: [b, c]}]`, "brew", "brew install a; brew install x"},
		{`requires: {bins: [a, b]}, install: [{kind: brew, formula: a}]`, "brew a", ""},
		{`requires: {anyBins: [a, b]}, install: [{kind: uv, package: a}, {kind: brew, formula: b}]`, "brew uv", "brew install b"},
		{`requires: {bins: [rg, fd]}, install: [{kind: brew, formula: ripgrep}, {kind: uv, package: z}, {kind: brew, formula: fdfind}]`, "brew uv", "brew install ripgrep; brew install fdfind"},
		{`requires: {bins: [a]}, install: [{kind: brew, formula: a, os: [darwin]}]`, "brew", ""},
		{`install: [{kind: brew, formula: x, bins: [a]}]`, "brew", "brew install x"},
		{`requires: {env: [MODEL]}, install: [{kind: download, url: "http://127.0.0.1/r-x64.zip"}, {kind: download, url: "http://127.0.0.1/r-aarch64.zip"},
    {kind: download, url: "http://127.0.0.1/model.zip"}]`, "", "http://127.0.0.1/r-aarch64.zip; http://127.0.0.1/model.zip"},
	} {
		plan, err := load(t, c.metadata, strings.Fields(c.programs)...).Plan()
		must(t, err)
		var got []string
		for _, step := range plan.Steps {
			if step.Download != nil {
				step.Argv = []string{step.Download.URL}
			}
			got = append(got, strings.Join(step.Argv, " "))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.metadata, c.programs, got, c.want)
		}
	}
}

func TestOnlyPackageNamesReachACommand(t *testing.T) {
	s := load(t, "", "brew", "uv", "npm", "go")
	for kind, own := range map[string][]string{
		"brew": {"a.rb", "dir/a", "a/b/c/d"}, "node": {"a.tgz", "user/repo", "a@file:x"}, "uv": {"a.whl", "a.tar.gz[x]"}, "go": {"a@-x"},
	} {
		for _, value := range append(own, "", "-g", "--registry=x", " -x", "a --force", "a\n", "./a", "/a", "a;b", "$(a)", "https://127.0.0.1/a") {
			if argv, err := s.command(skill.InstallSpec{Kind: kind, Formula: value, Package: value, Module: value}); err == nil {
				t.Errorf("%s accepted %q: %q", kind, value, argv)
			}
		}
	}
}
