//go:build unix

package run

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/knack-skills/knack/catalog"
	"github.com/knack-skills/knack/config"
	"github.com/knack-skills/knack/internal/run/sandbox"
	"github.com/knack-skills/knack/internal/store"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

const skills = ".openclaw/workspace/skills/"

// A home is a user's home folder, and the person at its terminal.
type home struct {
	*testing.T
	dir       string
	answer    Answer
	questions []Question
}

func newHome(t *testing.T) *home {
	h := &home{T: t, dir: resolve(t.TempDir())}
	t.Setenv("HOME", h.dir)
	t.Setenv("OPENCLAW_BUNDLED_SKILLS_DIR", h.path("bundled"))
	for _, name := range []string{"OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "XDG_CONFIG_HOME", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

func (h *home) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	must(0, os.WriteFile(h.path(name), []byte(content), 0o755))
}

// skill writes a skill of the user's own.
func (h *home) skill(name, metadata string) {
	h.write(skills+name+"/SKILL.md", "---\nname: "+name+"\ndescription: A test.\nmetadata: {openclaw: {"+metadata+"}}\n---\nDo it.\n")
}

// install takes the skill of that name through the write road.
func (h *home) install(name string) {
	source := h.path("source-" + name)
	must(0, os.Rename(h.path(skills+name), source))
	s := must(store.Open(h.Context(), store.Options{Root: h.path(skills), Data: h.path(".openclaw/knack")}))
	staged := must(s.Stage(h.Context(), os.DirFS(source), store.StageOptions{Name: name}))
	must(s.Commit(h.Context(), staged, store.CommitOptions{Confirm: func(store.Concern) (bool, error) { return true, nil }}))
}

func (h *home) load(name string) (*Runner, *catalog.Entry) {
	snap := must(catalog.Load(must(config.Load(config.Options{Dir: h.dir})), catalog.Options{}))
	if name == "" {
		return New(snap), nil
	}
	return New(snap), must(snap.Lookup(name))
}

// needSandbox skips where the workspace cannot be written confined.
func (h *home) needSandbox() {
	if b, err := sandbox.Choose("", sandbox.Container{}); err != nil || b.Name() == sandbox.Landlock {
		h.Skipf("no full sandbox here: %v", err)
	}
}

func (h *home) run(name string, c Command) (string, Result) {
	h.Helper()
	var out bytes.Buffer
	r, e := h.load(name)
	c.Skill, c.Stdout, c.Stderr = e, &out, &out
	c.Ask = func(_ context.Context, q Question) Answer {
		h.questions = append(h.questions, q)
		return h.answer
	}
	result, err := r.Run(h.Context(), c)
	if err != nil {
		h.Fatalf("%v\n%s", err, &out)
	}
	return out.String(), result
}
